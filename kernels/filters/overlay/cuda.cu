#include "filters/overlay/overlay.h"

#include "backend/launch.cuh"

template <typename Sample, bool HasAlpha>
static __global__ void stick_on(const __grid_constant__ fl_picture out, const __grid_constant__ fl_picture in,
                                const __grid_constant__ fl_sticker sticker, void *state)
{
    using dab_run = fl_run<fl_dab>;
    const int x = fl_thread_x() * fl_run<Sample>::count, y = fl_thread_y(), p = blockIdx.z;
    if (x >= out.planes[p].width || y >= out.planes[p].height)
        return;
    auto run = fl_load_run<Sample>(in.planes[p], x, y);
    const fl_rect box = sticker.planes[p].box;
    if (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height) {
        const auto *from = reinterpret_cast<const dab_run *>(fl_dab_at(&sticker.planes[p], state, x, y));
        dab_run dabs[fl_run<Sample>::count / dab_run::count];
#pragma unroll
        for (int i = 0; i < FL_COUNT(dabs); i++)
            dabs[i] = from[i];
#pragma unroll
        for (int i = 0; i < run.count; i++) {
            const fl_dab dab = dabs[i / dab_run::count].at[i % dab_run::count];
            const fl_layer over = fl_dab_layer(dab.level, dab.opacity, sticker.level_unit);
            run.at[i] = HasAlpha && p < fl_colour_count(&in.format)
                            ? fl_overlay_sample_with_alpha(&in, p, fl_min(x + i, out.planes[p].width - 1), y,
                                                           run.at[i], over, sizeof(Sample))
                            : fl_overlay_sample(run.at[i], over, fl_white(&in.format));
        }
    }
    fl_store_run(out.planes[p], x, y, run);
}

void fl_overlay_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_format *format = &work->in.format;
    const auto kernel = format->depth == 8
                            ? (format->has_alpha ? stick_on<uint8_t, true> : stick_on<uint8_t, false>)
                            : (format->has_alpha ? stick_on<uint16_t, true> : stick_on<uint16_t, false>);
    fl_launch_over(stream, kernel, fl_runs_of(format), work->out, work->in,
                   *static_cast<const fl_sticker *>(work->planned), work->state);
}
