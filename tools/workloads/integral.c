/* The integral image alone, through a filter whose result is the integral's bytes. */
#include "workloads.h"

#include "common/integral.h"

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    step->out.width = (int)sizeof(uint32_t) * step->in.width;
    step->scratch_bytes = fl_integral_scratch(step->in.width, step->in.height, 1, step->backend);
    return FL_OK;
}

static fl_plane integral_of(const fl_work *work)
{
    return fl_plane_in(work->out.planes[0].data, 0, work->in.format.width, work->in.format.height,
                       sizeof(uint32_t));
}

static void run_cpu(const fl_work *work)
{
    fl_integral_cpu(integral_of(work), work->in.planes[0], 1, work->scratch);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    fl_integral_cuda(stream, integral_of(work), work->in.planes[0], 1, work->scratch);
}
#endif

void time_integral(fl_backend *gpu, const fl_chain *unused, const fl_format *format)
{
    (void)unused;
    static const fl_filter filter = {
        .name = "integral", .plan = plan, .cpu = run_cpu, .cuda = FL_IF_CUDA(run_cuda)
    };
    time_kernel(gpu, &(fl_chain){ { { &filter } }, 1 }, format);
}
