/* A plan from the inside: steps in order, and the planes that flow between them. Private to this folder. */
#pragma once

#include "chain/plan.h"
#include "filters/scale/scale.h"

enum { FL_NO_VALUE = -1 };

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
    bool runs;
    fl_block state;
} fl_node;

typedef struct {
    size_t bytes;
    int busy_until; /* The last node that reads what it holds now. */
    fl_block block;
} fl_home;

struct fl_plan {
    fl_plan_request request;
    fl_node *nodes;
    fl_value *values;
    fl_home *homes;
    int node_count, value_count, home_count;
    fl_block scratch;
    fl_scale_params fits[FL_MAX_BRANCHES]; /* For pictures that no longer have their output's size. */
    int64_t frames_run;
};

/* Results lie one after another, in the order of their filters. */
static inline size_t fl_result_stride(const fl_filter *filter)
{
    return fl_round_up(filter->result_size, 16);
}

/* Plans one filter. On success or not, fl_step_free follows. */
FL_MUST_USE fl_status fl_step_plan(fl_step *step, const fl_filter *filter, const void *params,
                                   const fl_format *in, fl_backend_kind backend, fl_error *err);
void fl_step_free(fl_step *step);
