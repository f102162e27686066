/* Which way up a picture is stored, as EXIF's 1 to 8; 0 where nothing says. Private to this folder. Threads:
 * any. */
#pragma once

#include "media/libav.h"

int fl_orientation_of_track(const AVStream *track);
int fl_orientation_of_frame(const AVFrame *frame);
/* From a whole PNG or TIFF file, whose tag older decoders pass over. */
int fl_orientation_of_file(enum AVCodecID codec, const uint8_t *data, size_t size);
