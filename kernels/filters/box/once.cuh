/* One 3x3 iteration. Threads share too few loads for shared memory to repay its barrier: the benchmark times
 * this beside a form that uses it. */
#pragma once

#include "backend/launch.cuh"
#include "filters/box/box.h"

constexpr int FL_ONCE_ROWS = 4, FL_ONCE_COLUMNS = 8;

template <typename Sample> static __global__ void fl_box_once(fl_plane out, fl_plane in)
{
    const int x = fl_thread_x() * FL_ONCE_COLUMNS, top = fl_thread_y() * FL_ONCE_ROWS, last = in.width - 1;
    if (x > last || top >= in.height)
        return;
    fl_run<Sample, FL_ONCE_COLUMNS> runs[FL_ONCE_ROWS + 2];
    uint32_t left[FL_ONCE_ROWS + 2], right[FL_ONCE_ROWS + 2], sums[FL_ONCE_ROWS + 2][FL_ONCE_COLUMNS];
#pragma unroll
    for (int r = 0; r < FL_ONCE_ROWS + 2; r++) {
        const int y = fl_clamp(top + r - 1, 0, in.height - 1);
        runs[r] = fl_load_run<Sample, FL_ONCE_COLUMNS>(in, x, y);
        left[r] = fl_row_of<Sample>(in, y)[fl_max(x - 1, 0)];
        right[r] = fl_row_of<Sample>(in, y)[fl_min(x + FL_ONCE_COLUMNS, last)];
    }
    if (x + FL_ONCE_COLUMNS > in.width) {
#pragma unroll
        for (int r = 0; r < FL_ONCE_ROWS + 2; r++)
#pragma unroll
            for (int i = 1; i < FL_ONCE_COLUMNS; i++)
                runs[r].at[i] = x + i > last ? right[r] : runs[r].at[i];
    }
#pragma unroll
    for (int r = 0; r < FL_ONCE_ROWS + 2; r++)
#pragma unroll
        for (int i = 0; i < FL_ONCE_COLUMNS; i++)
            sums[r][i] = (i ? runs[r].at[i - 1] : left[r]) + runs[r].at[i] +
                         (i < FL_ONCE_COLUMNS - 1 ? runs[r].at[i + 1] : right[r]);
#pragma unroll
    for (int r = 0; r < FL_ONCE_ROWS; r++) {
        fl_run<Sample, FL_ONCE_COLUMNS> result;
#pragma unroll
        for (int i = 0; i < FL_ONCE_COLUMNS; i++)
            result.at[i] = fl_mean_of_nine(sums[r][i] + sums[r + 1][i] + sums[r + 2][i], sizeof(Sample));
        if (top + r < in.height)
            fl_store_run(out, x, top + r, result);
    }
}
