#include "filters/bilateral/bilateral.h"

#include "common/neighbours.cuh"

template <typename Sample> using bilateral_tile = fl_wide_tile<Sample, FL_MOST_REACH>;

template <typename Sample>
static __global__ void __launch_bounds__(bilateral_tile<Sample>::threads)
    bilateral(const __grid_constant__ fl_plane_set planes,
              const __grid_constant__ fl_bilateral_weights weights)
{
    using tile = bilateral_tile<Sample>;
    __shared__ tile samples;
    const float *likeness = weights.likeness;
    if constexpr (sizeof(Sample) == 1) {
        __shared__ float near_likeness[256];
        if (threadIdx.x < 256)
            near_likeness[threadIdx.x] = likeness[threadIdx.x];
        likeness = near_likeness;
    }
    const Sample *centre = samples.load(planes.in[blockIdx.z]);
    if (!tile::is_inside(planes.out[blockIdx.z]))
        return;

    const fl_radii radii = weights.radii;
    int centres[tile::share];
    fl_bilateral_sum totals[tile::share] = {};
#pragma unroll
    for (int r = 0; r < tile::share; r++)
        centres[r] = centre[r * tile::pitch];
    for (int dy = -radii.down; dy <= radii.down; dy++) {
        fl_bilateral_sum lines[tile::share] = {};
        for (int dx = -radii.across; dx <= radii.across; dx++)
#pragma unroll
            for (int r = 0; r < tile::share; r++)
                lines[r] = fl_bilateral_add_sample(lines[r], centre[(dy + r) * tile::pitch + dx] - centres[r],
                                                   weights.across[abs(dx)], likeness);
#pragma unroll
        for (int r = 0; r < tile::share; r++)
            totals[r] = fl_bilateral_add_line(totals[r], lines[r], weights.down[abs(dy)]);
    }
#pragma unroll
    for (int r = 0; r < tile::share; r++)
        tile::store(planes.out[blockIdx.z], r,
                    fl_bilateral_level(centres[r], totals[r], (1 << planes.depth) - 1));
}

void fl_bilateral_cuda(fl_stream *stream, const fl_plane_set *planes, const fl_bilateral_weights *weights)
{
    using shape = bilateral_tile<uint8_t>;
    if (planes->count)
        fl_launch(stream, planes->depth == 8 ? bilateral<uint8_t> : bilateral<uint16_t>, shape::grid(*planes),
                  shape::threads, *planes, *weights);
}
