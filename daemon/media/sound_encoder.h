/* Turns packets of any sound into packets of one codec, rate and layout. Times count its own samples.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "media/libav.h"

typedef struct fl_sound_encoder fl_sound_encoder;
/* It is given NULL whenever memory runs out, in any of these calls. */
typedef void fl_take_packet(void *context, AVPacket *packet);

/* Takes the codec, rate and channels from `wanted`. NULL if they cannot be encoded. */
fl_sound_encoder *fl_sound_encoder_open(const AVCodecParameters *wanted, fl_take_packet *take, void *context);
void fl_sound_encoder_close(fl_sound_encoder *encoder);
const AVCodecContext *fl_sound_encoder_context(const fl_sound_encoder *encoder);

/* False if that input cannot be decoded. */
bool fl_sound_encoder_expect(fl_sound_encoder *encoder, const AVCodecParameters *input);
/* The first of these two calls sets where the sound begins. */
void fl_sound_encoder_feed(fl_sound_encoder *encoder, const AVPacket *packet);
void fl_sound_encoder_fill(fl_sound_encoder *encoder, int64_t until);
void fl_sound_encoder_flush(fl_sound_encoder *encoder);

/* A longer gap is a jump of the clock, and is left open. */
enum { FL_MAX_SILENCE_SECONDS = 30 };
