#include "chain/convert.h"

#include "backend/launch.cuh"

constexpr int SHARE = 4;

struct conversion_job {
    fl_plane in[FL_MAX_PLANES], out[FL_MAX_PLANES];
    fl_mix mixes[FL_MAX_PLANES];
    int white;
};

template <typename In> static __device__ int resample_across(fl_plane in, fl_quarters q, int y)
{
    const In *row = fl_row_of<In>(in, fl_clamp(y, 0, in.height - 1));
    const int last = in.width - 1;
    return (q.before ? q.before * row[fl_clamp(q.centre - 1, 0, last)] : 0) +
           q.at * row[fl_min(q.centre, last)] + (q.after ? q.after * row[fl_min(q.centre + 1, last)] : 0);
}

template <typename In>
static __device__ __forceinline__ void add_term(float (&sums)[SHARE], fl_plane in, fl_term term, int x, int y)
{
    if (term.across == FL_SAME && term.down == FL_SAME && x + SHARE <= in.width && y < in.height) {
        const auto run = fl_load_run<In, SHARE>(in, x, y);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            sums[i] += term.weight * float(16 * run.at[i]);
        return;
    }
    const fl_quarters down = fl_resampling_at(term.down, y);
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        const fl_quarters across = fl_resampling_at(term.across, x + i);
        int value = down.at * resample_across<In>(in, across, down.centre);
        if (down.before)
            value += down.before * resample_across<In>(in, across, down.centre - 1);
        if (down.after)
            value += down.after * resample_across<In>(in, across, down.centre + 1);
        sums[i] += term.weight * float(value);
    }
}

template <typename In, typename Out>
static __global__ void convert(const __grid_constant__ conversion_job job)
{
    const fl_plane out = job.out[blockIdx.z];
    const fl_mix &mix = job.mixes[blockIdx.z];
    const int x = fl_thread_x() * SHARE, y = fl_thread_y();
    if (x >= out.width || y >= out.height)
        return;

    float sums[SHARE] = { mix.bias, mix.bias, mix.bias, mix.bias };
    for (int t = 0; t < mix.count; t++)
        add_term<In>(sums, job.in[mix.terms[t].component], mix.terms[t], x, y);
    fl_run<Out, SHARE> result;
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        result.at[i] = fl_round_level(sums[i], job.white);
    fl_store_run(out, x, y, result);
}

void fl_convert_cuda(fl_stream *stream, const fl_work *work)
{
    static void (*const kernels[2][2])(conversion_job) = {
        { convert<uint8_t, uint8_t>, convert<uint8_t, uint16_t> },
        { convert<uint16_t, uint8_t>, convert<uint16_t, uint16_t> },
    };
    conversion_job job = {};
    job.white = fl_white(&work->out.format);
    dim3 size(0, 0, 0);
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        job.in[p] = work->in.planes[p];
        if (!out.data)
            continue;
        job.out[size.z] = out;
        job.mixes[size.z++] = static_cast<const fl_conversion *>(work->planned)->planes[p];
        size.x = fl_max(size.x, fl_divide_up(out.width, SHARE));
        size.y = fl_max(size.y, out.height);
    }
    fl_launch_over(stream,
                   kernels[fl_sample_bytes(&work->in.format) - 1][fl_sample_bytes(&work->out.format) - 1],
                   size, job);
}
