#include "filters/deinterlace/deinterlace.h"

#include <assert.h>

enum { FRAME, FIELD };
enum { FLAGGED, ALWAYS };
enum { AUTO, TFF, BFF };
enum { POLL_BYTES = FL_PITCH_MULTIPLE };

static_assert(sizeof(fl_field_poll) <= POLL_BYTES, "the pictures follow the poll");

typedef struct {
    int mode, when, parity;
} params;

static const fl_option options[] = {
    { FL_OPTION_CHOICE(params, mode, "frame", "field"),
      .help = "A picture for each frame, or for each field, at twice the rate" },
    { FL_OPTION_CHOICE(params, when, "flagged", "always"),
      .help = "Only frames that the stream flags as interlaced, or all" },
    { FL_OPTION_CHOICE(params, parity, "auto", "tff", "bff"),
      .help =
          "Which field is the earlier: top or bottom. auto goes by the flag, and with always by the pixels" },
    { 0 },
};

static bool acts_on(const params *wanted, fl_field_order order)
{
    return wanted->when == ALWAYS || order != FL_PROGRESSIVE;
}

static bool splits(const void *untyped, fl_field_order order)
{
    const params *wanted = untyped;
    return wanted->mode == FIELD && acts_on(wanted, order);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    fl_step_planes_apart(step);
    step->state_bytes = POLL_BYTES + 2 * fl_picture_bytes(&step->in);
    step->cpu_ns_per_pixel = 1.1;
    return FL_OK;
}

/* Two earlier pictures take turns, since a row is still read after it has been replaced. */
static fl_picture remembered(const fl_work *work, int64_t frame)
{
    const fl_format *format = &work->in.format;
    return fl_picture_in(format, (uint8_t *)work->state + POLL_BYTES + frame % 2 * fl_picture_bytes(format));
}

static fl_field_job job_of(const fl_work *work)
{
    const params *wanted = work->params;
    const bool is_second = work->scan.part == FL_SECOND_FIELD;
    const bool polls = wanted->when == ALWAYS && wanted->parity == AUTO;
    fl_field_job job = {
        .poll = polls ? work->state : NULL,
        .first_row = wanted->parity == AUTO ? work->scan.order == FL_BOTTOM_FIRST : wanted->parity == BFF,
        .white = fl_white(&work->in.format),
        .leaves_alone = !acts_on(wanted, work->scan.order),
        .is_second = is_second,
        .has_before = work->frame > is_second,
        .comes_again = work->scan.part == FL_FIRST_FIELD,
    };
    const fl_picture before = job.has_before ? remembered(work, work->frame) : work->in,
                     next = remembered(work, work->frame + 1);
    for (int p = 0; p < fl_plane_count(&work->in.format); p++)
        if (work->out.planes[p].data)
            job.planes[p] = (fl_field_planes){ work->out.planes[p], work->in.planes[p], before.planes[p],
                                               next.planes[p] };
    return job;
}

static void run_cpu(const fl_work *work)
{
    const fl_field_job job = job_of(work);
    fl_deinterlace_cpu(&job, &work->in.format);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_field_job job = job_of(work);
    fl_deinterlace_cuda(stream, &job, &work->in.format);
}
#endif

const fl_filter fl_filter_deinterlace = {
    .name = "deinterlace",
    .help = "Make whole pictures of interlaced video",
    .details =
        "A field's own rows stay exactly. The rows between come from the other field where nothing moves, "
        "and are interpolated where something does. It looks at no later frame, so it adds no delay; the "
        "first frame is wholly interpolated, and the pixels can tell the field order only from the second. "
        "Put it first: before anything that scales, turns, crops or blurs. `mode=field` belongs in a "
        "pipeline's filters, not an output's. Alpha is treated as one more plane.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .splits = splits,
};
