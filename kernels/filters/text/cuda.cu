#include "filters/text/text.h"

#include "backend/launch.cuh"

/* The label's place is read on the device, so one launch suits any text. */
template <typename Sample, bool HasAlpha>
static __global__ void draw_label(const __grid_constant__ fl_text_job job)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y(), p = blockIdx.z;
    const fl_format *format = &job.in.format;
    if (x >= job.out.planes[p].width || y >= job.out.planes[p].height)
        return;
    auto run = fl_load_run<Sample>(job.in.planes[p], x, y);
    const int shift_x = fl_shift_x(format, p), shift_y = fl_shift_y(format, p), white = fl_white(format);
    const fl_rect box = fl_label_box(job.label, shift_x, shift_y);
    if (y >= box.y && y < box.y + box.height && x + count > box.x && x < box.x + box.width) {
        const fl_plane inks = fl_label_ink(job.label);
#pragma unroll
        for (int i = 0; i < count; i++) {
            /* No branch, so that all the loads are in flight at once. */
            const int at = fl_clamp(x + i, box.x, box.x + box.width - 1);
            const int ink = fl_sum_under(inks, at - box.x, y - box.y, shift_x, shift_y, 1);
            int drawn = fl_text_sample(job.colours[p], run.at[i], ink, white);
            if (HasAlpha && fl_text_minds_alpha(format, p)) {
                const int alpha = fl_sum_under(job.in.planes[fl_colour_count(format)], at, y, shift_x,
                                               shift_y, sizeof(Sample));
                drawn = fl_text_sample_with_alpha(job.colours[p], run.at[i], alpha, ink, white);
            }
            run.at[i] = at == x + i ? drawn : run.at[i];
        }
    }
    fl_store_run(job.out.planes[p], x, y, run);
}

template <typename Sample> static void launch(fl_stream *stream, const fl_text_job *job)
{
    const fl_format *format = &job->in.format;
    fl_launch_over(stream, format->has_alpha ? draw_label<Sample, true> : draw_label<Sample, false>,
                   fl_runs_of(format), *job);
}

void fl_text_cuda(fl_stream *stream, const fl_text_job *job)
{
    (fl_sample_bytes(&job->in.format) == 1 ? launch<uint8_t> : launch<uint16_t>)(stream, job);
}
