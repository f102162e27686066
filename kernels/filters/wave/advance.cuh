/* The steps of one pass. `Rows` finds a row of a plane: the benchmark puts another way in our pitch's place.
 */
#pragma once

#include "common/patch.cuh"
#include "filters/wave/wave.h"

struct fl_pitched_rows {
    template <typename Real> static __device__ Real *at(fl_plane plane, int x, int y)
    {
        return fl_row_of<Real>(plane, y) + x;
    }
};

template <typename Real> using fl_wave_tiling = fl_tiling<4, 8, sizeof(Real) == 8 ? 12 : 8>;

template <typename Real, typename Rows, typename Tiling = fl_wave_tiling<Real>>
static __global__ void __launch_bounds__(Tiling::threads)
    fl_wave_advance(const __grid_constant__ fl_wave_pass pass)
{
    constexpr int rows = Tiling::rows, columns = Tiling::columns;
    using row = fl_run<Real, columns>;
    __shared__ fl_seam<Real, Tiling> tops, bottoms;
    const fl_patch<Tiling> patch(pass.from.heights, pass.steps);
    const auto run_of = [&](fl_plane plane, int r) -> row & {
        return *reinterpret_cast<row *>(Rows::template at<Real>(plane, patch.x, patch.y + r));
    };

    row heights[rows], speeds[rows];
#pragma unroll
    for (int r = 0; r < rows; r++) {
        heights[r] = r < patch.rows_inside ? run_of(pass.from.heights, r) : row{};
        speeds[r] = r < patch.rows_inside ? run_of(pass.from.speeds, r) : row{};
    }

    const Real kept = pass.kept, stiffness = pass.stiffness;
    const int last_x = pass.from.heights.width - 1, last_y = pass.from.heights.height - 1;
    for (int step = 0; step < pass.steps; step++) {
        __syncthreads();
        tops.show(heights[0]);
        bottoms.show(heights[rows - 1]);
        __syncthreads();
#pragma unroll
        for (int r = 0; r < rows; r++) {
            const row &own = heights[r], above = r ? heights[r - 1] : bottoms.look(-1),
                      below = r < rows - 1 ? heights[r + 1] : tops.look(1);
            const Real left = fl_from_left(own.at[columns - 1]), right = fl_from_right(own.at[0]);
#pragma unroll
            for (int c = 0; c < columns; c++) {
                const Real around = ((c ? own.at[c - 1] : left) + (c < columns - 1 ? own.at[c + 1] : right)) +
                                    (above.at[c] + below.at[c]);
                /* Four times is exact, so fusing it changes nothing. */
                const Real speed = kept * speeds[r].at[c] + stiffness * fma(Real(-4), own.at[c], around);
                const int x = patch.x + c, y = patch.y + r;
                speeds[r].at[c] = x > 0 && x < last_x && y > 0 && y < last_y ? speed : 0;
            }
        }
#pragma unroll
        for (int r = 0; r < rows; r++)
#pragma unroll
            for (int c = 0; c < columns; c++)
                heights[r].at[c] += speeds[r].at[c];
    }

#pragma unroll
    for (int r = 0; r < rows; r++) {
#pragma unroll
        for (int c = 0; c < columns; c++) {
            heights[r].at[c] = fabs(heights[r].at[c]) < Real(FL_WAVE_STILL) ? 0 : heights[r].at[c];
            speeds[r].at[c] = fabs(speeds[r].at[c]) < Real(FL_WAVE_STILL) ? 0 : speeds[r].at[c];
        }
        if (patch.stores(r)) {
            run_of(pass.to.heights, r) = heights[r];
            run_of(pass.to.speeds, r) = speeds[r];
        }
    }
}
