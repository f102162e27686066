/* A plan from the inside: steps in order, and the planes that flow between them. Private to this folder. */
#pragma once

#include "chain/alpha.h"
#include "chain/join.h"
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

/* For a picture that no longer has its output's size. */
typedef struct {
    fl_scale_params scale;
    fl_pad_params pad;
} fl_fit;

/* The params of any step that the planner adds. */
typedef union {
    int orientation;
    fl_format format;
    fl_scale_params scale;
    fl_pad_params pad;
    fl_premultiplying premultiplying;
    fl_join join;
} fl_own_params;

typedef struct {
    const fl_filter *filter;
    fl_own_params own_params;
    fl_step step;
    /* Values; FL_NO_VALUE for those not read or not computed. */
    int in[FL_SECOND + FL_MAX_PLANES], out[FL_MAX_PLANES];
    int branch; /* Or FL_TRUNK. */
    bool runs, is_open, is_deinterlaced;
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

struct fl_plan {
    fl_plan_request request;
    fl_node *nodes;
    fl_value *values;
    fl_home *homes;
    int node_count, value_count, home_count;
    fl_block scratch;
    fl_backend_kind backend;
    fl_format after_trunk;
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

/* The picture at some point of the graph. */
typedef struct {
    fl_format format;
    int values[FL_MAX_PLANES];
    int branch;
    int first_own_value; /* Those before it are the trunk's, or another branch's. */
    bool is_deinterlaced;
} fl_cursor;

/* A filter with what it is to work from: a link's params, or else its own. */
typedef struct {
    const fl_filter *filter;
    fl_own_params own_params;
    const fl_link *link;
    const fl_cursor *second; /* For a step that reads two pictures. */
} fl_recipe;

/* Plans the request's steps and joins them up, but reserves nothing and does not look at the account.
 * On success or not, fl_graph_free follows. */
FL_MUST_USE fl_status fl_graph_build(fl_plan *plan, fl_backend_kind backend, fl_error *err);
void fl_graph_free(fl_plan *plan);

int fl_graph_add_value(fl_plan *plan, const fl_format *format, int plane);
/* Plans a step as the last node, which has no outputs yet. */
FL_MUST_USE fl_status fl_graph_start_node(fl_plan *plan, const fl_recipe *recipe, const fl_cursor *at,
                                          fl_error *err);
/* Gives the last node its outputs, and moves the cursor on to them. */
void fl_graph_finish_node(fl_plan *plan, fl_cursor *at);
/* Both of those. */
FL_MUST_USE fl_status fl_graph_add_step(fl_plan *plan, const fl_recipe *recipe, fl_cursor *at, fl_error *err);

/* The most nodes that one of the following makes of a step. */
enum { FL_NODES_PER_STEP = 5 };

/* Adds a step, with what keeps hidden colour from bleeding if it mixes samples of a picture with alpha. */
FL_MUST_USE fl_status fl_graph_add_filter(fl_plan *plan, const fl_recipe *recipe, fl_cursor *at,
                                          fl_error *err);
/* Two steps, as fl_fit_for says. */
FL_MUST_USE fl_status fl_graph_add_fit(fl_plan *plan, const fl_format *frame, fl_cursor *at, fl_error *err);
/* One or two steps. `to` has alpha if the picture has. */
FL_MUST_USE fl_status fl_graph_add_conversion(fl_plan *plan, const fl_format *to, fl_cursor *at,
                                              fl_error *err);
/* Up to seven steps, which put `original` beside the picture as the request says. */
FL_MUST_USE fl_status fl_graph_add_comparison(fl_plan *plan, fl_cursor original, fl_cursor *at,
                                              fl_error *err);
