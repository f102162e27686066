/* What a filter is. It is planned once for a picture format, which fixes all the memory that it needs, and
 * then run for each frame. Both back ends must give the same bytes.
 * Ownership: the plan owns everything that a step or a work points at.
 * Threads: `cpu` runs on the stream's thread, and `collect` on the completion thread. The other hooks that
 *   take a step or a work run on the planner's; `conclude` only while no frame is in flight. `cuda` only
 *   queues kernels. Any thread may call the rest. A function that a filter's own header declares runs where
 *   the hook that calls it does. */
#pragma once

#include "backend/backend.h"
#include "base/option.h"
#include "base/picture.h"
#include "common/surroundings.h"

FL_BEGIN_C

enum { FL_COMPUTED = -1, FL_MAX_BOXES = 32 };
/* In `reads`, the first plane of a second picture, which only the planner's own steps can have. */
enum { FL_SECOND = FL_MAX_PLANES };

/* Whether a sample is made from its neighbours, and whether it may then lie outside their range. If so, and
 * the picture has alpha, the filter is planned again and run on a premultiplied picture of 16 bits: see
 * chain/alpha.h. It must treat all planes of a size alike, keep the alpha, and have no `collect`. */
typedef enum { FL_MIXES_NOTHING, FL_AVERAGES, FL_OVERSHOOTS } fl_mixing;

typedef struct {
    double wall;     /* Seconds since 1970. */
    double position; /* Seconds in the stream. */
    int64_t number;
} fl_frame_time;

typedef enum { FL_PROGRESSIVE, FL_TOP_FIRST, FL_BOTTOM_FIRST } fl_field_order;

/* A frame that is split goes through the whole chain twice, once for each field. */
typedef struct {
    fl_field_order order; /* As the stream flags the frame. */
    enum { FL_WHOLE_FRAME, FL_FIRST_FIELD, FL_SECOND_FIELD } part;
} fl_scan;

/* The planner fills the first five fields, and presets the rest for a filter that changes no format. */
typedef struct {
    const void *params;
    const void *loaded; /* What `load` gave. Other plans, on other threads, read it too. */
    fl_format in;
    fl_backend_kind backend;
    void *planned; /* planned_size zeroed bytes on the host, for what the filter works out in advance. */

    fl_format out;
    int keeps[FL_MAX_PLANES];      /* The input plane that passes on untouched as this one, or FL_COMPUTED. */
    unsigned reads[FL_MAX_PLANES]; /* A bit for each input plane that computing this one reads. */
    fl_mixing mixing;
    size_t scratch_bytes;    /* Device memory that other steps use too. */
    size_t state_bytes;      /* Device memory of its own, which lasts from frame to frame. */
    size_t staging_bytes;    /* Pinned memory for `prepare`, in each slot; no more than the state. */
    double cpu_ns_per_pixel; /* Roughly, on one core: decides whether a job repays starting a GPU. */
} fl_step;

/* One frame's run. */
typedef struct {
    /* They never overlap. An output plane with NULL data is not to be computed: it is kept, or unread. */
    fl_picture in, out;
    fl_plane second[FL_MAX_PLANES];
    const void *params;
    const void *planned;
    void *scratch;
    void *state;  /* Undefined at frame 0, unless the filter has `fill_state`. */
    void *result; /* Pinned host memory that kernels reach: for writing only. */
    /* How often the step has run since the plan began, or since a break in the input, such as a reconnect. At
     * 0 a filter forgets all earlier pictures. */
    int64_t frame;
    double position; /* Seconds in the stream. Stills and benchmarks repeat one value. */
    fl_scan scan;    /* Progressive and whole, once a filter has deinterlaced the frame. */
} fl_work;

/* What a filter saw in a frame. Boxes are x, y, width and height, as shares of the frame. */
typedef struct {
    const char *type;
    int box_count;
    double boxes[FL_MAX_BOXES][4];
    const char *reason; /* May be NULL. */
} fl_finding;

typedef struct {
    void (*found)(void *context, const fl_finding *finding);
    void *context;
} fl_listener;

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
    /* Reads the files that the options name, once, before any plan. It may leave `loaded` NULL if there are
     * none. Whatever it leaves there goes to `unload`, after a failure too. `plan` must refuse to go without.
     */
    fl_status (*load)(const void *params, const fl_surroundings *surroundings, void **loaded, fl_error *err);
    void (*unload)(void *loaded);
    bool (*loaded_equal)(const void *a, const void *b);
    /* Whether, as the first filter, it takes this packed input as it is, which saves a pass. */
    bool (*reads_packed)(const fl_format *format);
    /* Marks a filter that deinterlaces: whether a frame with that flag is to give a picture for each field.
     */
    bool (*splits)(const void *params, fl_field_order order);
    /* Writes the state's first contents, such as tables, into zeroed host memory. */
    void (*fill_state)(const fl_step *step, void *state);
    /* For what `planned` must hold in a plan that will run. `close` follows, after a failure too. */
    fl_status (*open)(const fl_step *step, fl_error *err);
    void (*close)(const fl_step *step);
    /* On the host, before a frame is queued. Returns how many bytes of `staging` are to replace the start of
     * the state; 0 leaves that as it is. What `staging` holds at first is undefined. */
    size_t (*prepare)(const fl_step *step, fl_frame_time time, void *staging);
    /* A filter that detects writes a result for each frame, which `collect` turns into any number of
     * findings. What it remembers for that, it keeps in a part of `planned` that only these two hooks touch.
     */
    size_t result_size;
    void (*collect)(const fl_step *step, const void *result, double position, fl_listener listener);
    /* The frames break off or end: closes what `collect` has begun, and forgets it. */
    void (*conclude)(const fl_step *step, fl_listener listener);
} fl_filter;

#ifdef FL_HAVE_CUDA
#define FL_IF_CUDA(function) function
#else
#define FL_IF_CUDA(function) NULL
#endif

static inline fl_status fl_fail_unloaded(const char *filter, fl_error *err)
{
    return fl_fail(err, FL_ERR_USAGE, "the files of %s were never loaded; call fl_chain_load before planning",
                   filter);
}

/* For filters that enlarge. libav refuses a frame of many more pixels. */
static inline fl_status fl_step_check_size(const fl_step *step, const char *filter, fl_error *err)
{
    const double most_pixels = 16384.0 * 16000;
    const fl_format *in = &step->in, *out = &step->out;
    if (out->width <= FL_MAX_SIDE && out->height <= FL_MAX_SIDE &&
        (double)out->width * out->height <= most_pixels)
        return FL_OK;
    return fl_fail(err, FL_ERR_USAGE,
                   "%s would make %dx%d of %dx%d; ask for at most %d on a side and %.0f million pixels",
                   filter, out->width, out->height, in->width, in->height, FL_MAX_SIDE, most_pixels / 1e6);
}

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
