/* What an output's URL, format and codec mean, worked out before anything is opened. Threads: any. */
#pragma once

#include "config/spec.h"

enum { FL_MAX_ENCODER_CHOICES = 4 };

typedef enum {
    FL_TARGET_FILE,      /* Or a pipe: written once, and of use only when it is finished. */
    FL_TARGET_RECORDING, /* Files that play at every moment. */
    FL_TARGET_PLAYLIST,
    FL_TARGET_NETWORK,
    FL_TARGET_PICTURES, /* A numbered file for each frame. */
} fl_target_kind;

typedef struct {
    fl_target_kind kind;
    double keyframe_seconds;            /* The most from one to the next; 0 leaves it to the encoder. */
    const struct AVOutputFormat *muxer; /* NULL if frames are dropped without being encoded. */
    const struct AVCodec *encoders[FL_MAX_ENCODER_CHOICES + 1]; /* To try in order; ends with NULL. */
    bool is_picture;                                            /* Each frame is a file of its own. */
    bool global_header; /* The container wants the codec's parameters up front. */
    bool fixed_rate;    /* It counts frames instead of stamping them. */
    bool is_y4m;
} fl_target;

FL_MUST_USE fl_status fl_target_resolve(fl_target *target, const fl_output_spec *spec, fl_error *err);

/* A live pipeline may be killed at any moment, so its files become recordings where they can. */
void fl_target_make_live(fl_target *target, const fl_output_spec *spec);
/* Where no codec is named, HDR gets HEVC: players take H.264 at 8 bits only, which would band. */
void fl_target_suit(fl_target *target, const fl_output_spec *spec, const fl_format *filtered);

static inline bool fl_target_takes_one_frame(const fl_target *target)
{
    return target->is_picture && target->kind == FL_TARGET_FILE;
}

/* Whether one encoder's packets would suit both. */
bool fl_targets_share_encoder(const fl_target *a, const fl_target *b);
