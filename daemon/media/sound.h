/* One track of sound in one codec, which lasts while inputs come and go. Packets that are in that codec pass
 * as they are; others are decoded and encoded; gaps become silence, so that no player loses step.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "media/libav.h"
#include "media/tracks.h"

typedef struct fl_sound fl_sound;

/* Encodes as `codec`; AV_CODEC_ID_NONE keeps the input's. A live one starts at zero. */
FL_MUST_USE fl_status fl_sound_create(fl_sound **out, const AVCodecParameters *input, enum AVCodecID codec,
                                      bool is_live, fl_packet_outlet outlet, int track, fl_error *err);
void fl_sound_destroy(fl_sound *sound);
const AVCodecParameters *fl_sound_parameters(const fl_sound *sound);

/* What the next packets hold. Fails if they cannot be made to fit; they are then left out. */
FL_MUST_USE fl_status fl_sound_expect(fl_sound *sound, const AVCodecParameters *input, fl_error *err);
/* A packet that cannot be decoded becomes a gap. */
void fl_sound_feed(fl_sound *sound, const AVPacket *packet);
void fl_sound_fill(fl_sound *sound, double until_seconds);
void fl_sound_flush(fl_sound *sound);
