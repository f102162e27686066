/* Turns subtitles of one text form into another, as containers each have their own.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "media/libav.h"
#include "media/tracks.h"

typedef struct fl_subtitles fl_subtitles;

/* FL_ERR_USAGE if they are pictures, or cannot be converted for another reason. */
FL_MUST_USE fl_status fl_subtitles_create(fl_subtitles **out, const AVStream *input, enum AVCodecID codec,
                                          fl_error *err);
void fl_subtitles_destroy(fl_subtitles *subtitles);
const AVCodecParameters *fl_subtitles_parameters(const fl_subtitles *subtitles);
/* Gives a new packet with the same times, unless this one holds no text. */
void fl_subtitles_convert(fl_subtitles *subtitles, const AVPacket *packet, fl_packet_outlet outlet,
                          int track);
