#include "filters/tv/tv.h"

#include "common/patch.cuh"

template <typename Sample, typename Tiling>
static __global__ void __launch_bounds__(Tiling::threads) iterate(const __grid_constant__ fl_tv_pass pass)
{
    constexpr int rows = Tiling::rows, columns = Tiling::columns;
    using row = fl_run<float, columns>;
    __shared__ fl_seam<float, Tiling> ahead_seam, dual_seam;
    const fl_patch<Tiling> patch(pass.in, pass.count);
    const int white = (1 << pass.depth) - 1;

    row values[rows], state[FL_TV_PLANES][rows] = {};
    auto &change = state[FL_TV_CHANGE], &ahead = state[FL_TV_AHEAD], &dual_x = state[FL_TV_DUAL_X],
         &dual_y = state[FL_TV_DUAL_Y];
    if (!pass.is_first) {
#pragma unroll
        for (int i = 0; i < FL_TV_PLANES; i++)
#pragma unroll
            for (int r = 0; r < rows; r++)
                state[i][r] = patch.template load<float>(pass.before[i], r);
    }
#pragma unroll
    for (int r = 0; r < rows; r++) {
        const auto samples = patch.template load<Sample>(pass.in, r);
#pragma unroll
        for (int c = 0; c < columns; c++)
            values[r].at[c] = fl_tv_value(samples.at[c], white);
        if (pass.is_first)
            ahead[r] = values[r];
    }

    for (int i = 0; i < pass.count; i++) {
        const fl_tv_iteration iteration = pass.iterations[i];
        ahead_seam.show(ahead[0]);
        __syncthreads();
#pragma unroll
        for (int r = 0; r < rows; r++) {
            const row below = r < rows - 1 ? ahead[r + 1] : ahead_seam.look(1);
            const float right = fl_from_right(ahead[r].at[0]);
            const float step_y = patch.y + r < pass.in.height - 1 ? iteration.dual_step : 0;
#pragma unroll
            for (int c = 0; c < columns; c++) {
                const float own = ahead[r].at[c],
                            step_x = patch.x + c < pass.in.width - 1 ? iteration.dual_step : 0;
                fl_tv_dual(&dual_x[r].at[c], &dual_y[r].at[c],
                           step_x * ((c < columns - 1 ? ahead[r].at[c + 1] : right) - own),
                           step_y * (below.at[c] - own));
            }
        }
        dual_seam.show(dual_y[rows - 1]);
        __syncthreads();
#pragma unroll
        for (int r = 0; r < rows; r++) {
            const row above = r ? dual_y[r - 1] : patch.y ? dual_seam.look(-1) : row{};
            const float left = fl_from_left(dual_x[r].at[columns - 1]);
#pragma unroll
            for (int c = 0; c < columns; c++)
                fl_tv_primal(iteration, &change[r].at[c], &ahead[r].at[c], values[r].at[c],
                             dual_x[r].at[c] - (c         ? dual_x[r].at[c - 1]
                                                : patch.x ? left
                                                          : 0),
                             dual_y[r].at[c] - above.at[c]);
        }
    }

#pragma unroll
    for (int r = 0; r < rows; r++) {
        if (patch.stores(r) && pass.is_last) {
            auto samples = patch.template load<Sample>(pass.in, r);
#pragma unroll
            for (int c = 0; c < columns; c++)
                samples.at[c] = fl_tv_sample(samples.at[c], change[r].at[c], white);
            fl_store_run(pass.out, patch.x, patch.y + r, samples);
        } else if (patch.stores(r)) {
#pragma unroll
            for (int i = 0; i < FL_TV_PLANES; i++)
                patch.store_whole(pass.after[i], r, state[i][r]);
        }
    }
}

template <typename Tiling> static void launch(fl_stream *stream, const fl_tv_pass *pass)
{
    fl_launch(stream, pass->depth == 8 ? iterate<uint8_t, Tiling> : iterate<uint16_t, Tiling>,
              Tiling::grid(pass->in, pass->count), Tiling::threads, *pass);
}

void fl_tv_pass_cuda(fl_stream *stream, const fl_tv_pass *pass)
{
    launch<fl_tiling<4, 4, 16>>(stream, pass);
}
