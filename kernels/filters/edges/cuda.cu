#include "filters/edges/edges.h"

#include "common/neighbours.cuh"

constexpr int ROWS = 2;

template <typename Sample> static __global__ void flatten(const __grid_constant__ fl_edges_job job)
{
    const int x = fl_thread_x() * fl_run<Sample>::count, y = fl_thread_y();
    if (x >= job.out.width || y >= job.out.height)
        return;
    const fl_format &format = job.in.format;
    fl_run<Sample> colours[3] = {}, alpha = {}, result;
#pragma unroll
    for (int p = 0; p < 3; p++)
        if (p == 0 || format.model == FL_RGB)
            colours[p] = fl_load_run<Sample>(job.in.planes[p], x, y);
    if (format.has_alpha)
        alpha = fl_load_run<Sample>(job.in.planes[fl_colour_count(&format)], x, y);
#pragma unroll
    for (int i = 0; i < result.count; i++) {
        int luma = colours[0].at[i];
        if (format.model == FL_RGB)
            luma = fl_luma_of_rgb(luma, colours[1].at[i], colours[2].at[i]);
        result.at[i] = format.has_alpha ? fl_edges_over_black(luma, alpha.at[i], job.scale) : luma;
    }
    fl_store_run(job.brightness, x, y, result);
}

template <typename Sample> static __global__ void sobel(fl_plane_set planes, fl_edges_scale scale)
{
    const fl_plane out = planes.out[0];
    const int x = fl_thread_x() * fl_run<Sample>::count, top = fl_thread_y() * ROWS;
    if (x >= out.width || top >= out.height)
        return;
    const fl_ringed_runs<Sample, ROWS> in(planes.in[0], x, top);
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const auto column = [&](int i) {
            return fl_sobel_line_of(in.at(r - 1, i), in.at(r, i), in.at(r + 1, i));
        };
        const auto level = [&](int i) {
            return fl_sobel_level(column(i - 1), column(i), column(i + 1), scale);
        };
        const fl_run<uint32_t> words = fl_words_of<Sample>(level);
        if (top + r < out.height)
            fl_store_words<Sample>(out, x, top + r, words);
    }
}

void fl_edges_cuda(fl_stream *stream, const fl_edges_job *job)
{
    const fl_plane_set plane = { { job->brightness }, { job->out }, 1, job->in.format.depth };
    const dim3 runs = fl_runs_of(&job->in.format);
    if (job->flattens)
        fl_launch_over(stream, plane.depth == 8 ? flatten<uint8_t> : flatten<uint16_t>, dim3(runs.x, runs.y),
                       *job);
    fl_launch_over_runs(stream, plane.depth == 8 ? sobel<uint8_t> : sobel<uint16_t>, plane, ROWS, job->scale);
}
