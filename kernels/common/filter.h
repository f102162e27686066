/* What a filter is. It is planned once for a picture format, which fixes all the memory that it needs, and
 * then run for each frame. Both back ends must give the same bytes. Ownership: the plan owns everything that
 * a step or a work points at. Threads: `plan` runs on the planner's thread; `cpu` on the stream's; `cuda`
 * only queues kernels. */
#pragma once

#include "backend/backend.h"
#include "base/option.h"
#include "base/picture.h"

FL_BEGIN_C

enum { FL_COMPUTED = -1 };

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
    double cpu_ns_per_pixel;       /* Roughly, on one core: decides whether a job repays starting a GPU. */
} fl_step;

/* One frame's run. Output planes with NULL data are not to be computed: they are kept, or nobody reads them.
 */
typedef struct {
    fl_picture in, out; /* They never overlap. */
    const void *params;
    const void *planned;
    void *scratch;
} fl_work;

typedef struct {
    const char *name;
    const char *help;
    const fl_option *options; /* Bare values set them in this order. */
    size_t params_size, planned_size;
    fl_status (*plan)(fl_step *step, fl_error *err);
    void (*cpu)(const fl_work *work);
    void (*cuda)(fl_stream *stream, const fl_work *work);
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

static inline void fl_step_need_scratch(fl_step *step, size_t bytes)
{
    if (bytes > step->scratch_bytes)
        step->scratch_bytes = bytes;
}

FL_END_C
