/* What a filter is. It is planned once for a picture format, which fixes all the memory that it needs, and
 * then run for each frame. Both back ends must give the same bytes.
 * Ownership: the plan owns everything that a step or a work points at.
 * Threads: `cpu` runs on the stream's thread, `collect` on the completion thread, and the rest on the
 *   planner's. `cuda` only queues kernels. */
#pragma once

#include "backend/backend.h"
#include "base/option.h"
#include "base/picture.h"

FL_BEGIN_C

enum { FL_COMPUTED = -1, FL_MAX_BOXES = 32 };

/* The planner fills the first four fields, and presets the rest for a filter that changes no format. */
typedef struct {
    const void *params;
    fl_format in;
    fl_backend_kind backend;
    void *planned; /* planned_size zeroed bytes on the host, for what the filter works out in advance. */

    fl_format out;
    int keeps[FL_MAX_PLANES];      /* The input plane that passes on untouched as this one, or FL_COMPUTED. */
    unsigned reads[FL_MAX_PLANES]; /* A bit for each input plane that computing this one reads. */
    size_t scratch_bytes;          /* Device memory that other steps use too. */
    size_t state_bytes;            /* Device memory of its own, which lasts from frame to frame. */
    double cpu_ns_per_pixel;       /* Roughly, on one core: decides whether a job repays starting a GPU. */
} fl_step;

/* One frame's run. */
typedef struct {
    /* They never overlap. An output plane with NULL data is not to be computed: it is kept, or unread. */
    fl_picture in, out;
    const void *params;
    const void *planned;
    void *scratch;
    void *state;   /* Undefined at frame 0, unless the filter has `fill_state`. */
    void *result;  /* Pinned host memory that kernels reach: for writing only. */
    int64_t frame; /* Counted from this plan's first. */
} fl_work;

/* What a filter saw in a frame. Boxes are x, y, width and height, as shares of the frame. */
typedef struct {
    const char *type;
    int box_count;
    double boxes[FL_MAX_BOXES][4];
} fl_finding;

typedef struct {
    const char *name;
    const char *help;
    const char *details;      /* What it computes, for the reference. */
    const fl_option *options; /* Bare values set them in this order. */
    size_t params_size, planned_size;
    fl_status (*plan)(fl_step *step, fl_error *err);
    void (*cpu)(const fl_work *work);
    void (*cuda)(fl_stream *stream, const fl_work *work);

    /* The rest may be left out. */
    /* Refuses options that contradict each other. */
    fl_status (*check)(const void *params, fl_error *err);
    /* Whether, as the first filter, it takes this packed input as it is, which saves a pass. */
    bool (*reads_packed)(const fl_format *format);
    /* Writes the state's first contents, such as tables, into zeroed host memory. */
    void (*fill_state)(const fl_step *step, void *state);
    /* A filter that detects writes a result for each frame; `collect` says whether that holds a finding. */
    size_t result_size;
    bool (*collect)(const void *result, fl_finding *finding);
} fl_filter;

#ifdef FL_HAVE_CUDA
#define FL_IF_CUDA(function) function
#else
#define FL_IF_CUDA(function) NULL
#endif

/* For filters in which no plane affects another. */
static inline void fl_step_planes_apart(fl_step *step)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        step->reads[p] = 1U << p;
}

static inline void fl_step_keep_planes(fl_step *step)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        step->keeps[p] = p;
}

static inline void fl_step_need_scratch(fl_step *step, size_t bytes)
{
    if (bytes > step->scratch_bytes)
        step->scratch_bytes = bytes;
}

/* For filters that draw what they have computed in place of the picture: one plane, black to white. */
static inline void fl_step_gives_gray(fl_step *step)
{
    step->out.model = FL_GRAY;
    step->out.has_alpha = step->out.chroma_shift_x = step->out.chroma_shift_y = 0;
    step->out.siting = FL_SITING_UNSPECIFIED;
    step->out.matrix = FL_TAG_UNSPECIFIED;
    step->out.full_range = true;
}

FL_END_C
