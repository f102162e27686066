/* Turns subtitles of one text form into another, as containers each have their own.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "media/libav.h"

typedef struct fl_subtitles fl_subtitles;

/* NULL if they are pictures, or cannot be converted for another reason. */
fl_subtitles *fl_subtitles_create(const AVStream *input, enum AVCodecID codec);
void fl_subtitles_destroy(fl_subtitles *subtitles);
const AVCodecParameters *fl_subtitles_parameters(const fl_subtitles *subtitles);
/* A new packet with the same times; NULL if this one holds no text. */
AVPacket *fl_subtitles_convert(fl_subtitles *subtitles, const AVPacket *packet);
