/* Finds where a stream of H.264 or HEVC can be cut, so that a new decoder gives the same frames from there on
 * as the old one would. Private to this folder. Threads: any. */
#pragma once

#include "media/libav.h"

typedef enum {
    FL_NO_CUT,
    FL_CUT_BEFORE, /* An IDR picture. */
    FL_CUTS_END,   /* What follows depends on this packet, or cannot be put in order. */
} fl_cut;

bool fl_codec_has_cuts(enum AVCodecID id);
fl_cut fl_find_cut(const AVCodecParameters *track, const AVPacket *packet);
