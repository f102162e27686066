/* A plan from the inside: steps in order, and the planes that flow between them. Private to this folder. */
#pragma once

#include "chain/plan.h"
#include "filters/pad/pad.h"
#include "filters/scale/scale.h"

enum { FL_NO_VALUE = -1, FL_TRUNK = -1 };

/* One plane, from the step that computes it to the last that reads it. */
typedef struct {
    enum { FL_HOME_NONE, FL_HOME_INPUT, FL_HOME_OUTPUT, FL_HOME_PLAN } home;
    int index; /* Which branch's output, or which of the plan's blocks. */
    int plane; /* Of the input or that output. */
    int last_reader;
    fl_plane shape;
} fl_value;

typedef struct {
    const fl_filter *filter;
    fl_step step;
    int in[FL_MAX_PLANES], out[FL_MAX_PLANES]; /* Values; FL_NO_VALUE for those not read or not computed. */
    int branch;                                /* Or FL_TRUNK. */
    bool runs, is_open;
    fl_block state;
    fl_block staging; /* A part for each slot. */
    int64_t frames_run;
    fl_frame_time latest; /* Of the frame that it ran last. */
} fl_node;

typedef struct {
    size_t bytes;
    int busy_until; /* The last node that reads what it holds now. */
    fl_block block;
} fl_home;

/* For a picture that no longer has its output's size. */
typedef struct {
    fl_scale_params scale;
    fl_pad_params pad;
} fl_fit;

struct fl_plan {
    fl_plan_request request;
    fl_node *nodes;
    fl_value *values;
    fl_home *homes;
    int node_count, value_count, home_count;
    fl_block scratch;
    fl_fit fits[FL_MAX_BRANCHES];
};

/* Results lie one after another, in the order of their filters. Each starts with a header, whose first byte
 * the host sets if the filter ran. */
enum { FL_RESULT_HEADER = 16 };

static inline size_t fl_result_stride(const fl_filter *filter)
{
    return filter->collect ? FL_RESULT_HEADER + fl_round_up(filter->result_size, 16) : 0;
}

static inline size_t fl_staging_stride(const fl_step *step)
{
    return fl_round_up(step->staging_bytes, FL_PITCH_MULTIPLE);
}

/* Scales to the largest size that keeps the displayed shape, and pads the rest with black. */
fl_fit fl_fit_for(const fl_format *in, const fl_format *out);

typedef struct {
    const void *params, *loaded;
} fl_settings;

static inline fl_settings fl_link_settings(const fl_link *link)
{
    return (fl_settings){ link->params, link->loaded };
}

/* Plans one filter. On success or not, fl_step_free follows. */
FL_MUST_USE fl_status fl_step_plan(fl_step *step, const fl_filter *filter, fl_settings settings,
                                   const fl_format *in, fl_backend_kind backend, fl_error *err);
void fl_step_free(fl_step *step);
