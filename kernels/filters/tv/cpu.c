#include "filters/tv/tv.h"

#include <string.h>

#include "common/window.h"

enum { VALUES = FL_TV_PLANES, CELL_BYTES = (FL_TV_PLANES + 1) * sizeof(float) };

size_t fl_tv_cpu_scratch(int width, int height)
{
    return fl_windows_scratch(width, height, CELL_BYTES);
}

FL_PIXEL_FN float *row_of(const fl_plane *planes, int index, int y)
{
    return (float *)fl_row(planes[index], y);
}

FL_PIXEL_FN void step_dual(float *restrict dual_x, float *restrict dual_y, const float *ahead,
                           const float *below, int width, float step)
{
    const int last = width - 1;
    for (int x = 0; x < last; x++)
        fl_tv_dual(&dual_x[x], &dual_y[x], step * (ahead[x + 1] - ahead[x]), step * (below[x] - ahead[x]));
    fl_tv_dual(&dual_x[last], &dual_y[last], 0, step * (below[last] - ahead[last]));
}

FL_PIXEL_FN void step_primal(float *restrict change, float *restrict ahead, const fl_plane *planes, int y,
                             fl_tv_iteration iteration)
{
    const float *values = row_of(planes, VALUES, y), *dual_x = row_of(planes, FL_TV_DUAL_X, y),
                *dual_y = row_of(planes, FL_TV_DUAL_Y, y), *above = row_of(planes, FL_TV_DUAL_Y, y - 1);
    const int width = planes[0].width;
    fl_tv_primal(iteration, &change[0], &ahead[0], values[0], dual_x[0], dual_y[0] - above[0]);
    for (int x = 1; x < width; x++)
        fl_tv_primal(iteration, &change[x], &ahead[x], values[x], dual_x[x] - dual_x[x - 1],
                     dual_y[x] - above[x]);
}

FL_PIXEL_FN void load(const fl_tv_pass *pass, const fl_window *window, const fl_plane *planes, int bytes)
{
    const fl_rect whole = window->whole;
    const int white = (1 << pass->depth) - 1;
    const size_t row_bytes = whole.width * sizeof(float);
    memset(row_of(planes, FL_TV_DUAL_Y, -1), 0, row_bytes);
    for (int y = 0; y < whole.height; y++) {
        const uint8_t *in = fl_row(pass->in, whole.y + y);
        float *restrict values = row_of(planes, VALUES, y);
        for (int x = 0; x < whole.width; x++)
            values[x] = fl_tv_value(fl_load(in, whole.x + x, bytes), white);
        for (int i = 0; pass->is_first && i < FL_TV_PLANES; i++) {
            if (i == FL_TV_AHEAD)
                memcpy(row_of(planes, i, y), values, row_bytes);
            else
                memset(row_of(planes, i, y), 0, row_bytes);
        }
    }
    for (int i = 0; !pass->is_first && i < FL_TV_PLANES; i++)
        fl_window_load(window, planes[i], pass->before[i], sizeof(float));
}

FL_PIXEL_FN void store(const fl_tv_pass *pass, const fl_window *window, const fl_plane *planes, int bytes)
{
    const fl_rect whole = window->whole, middle = window->middle;
    const int white = (1 << pass->depth) - 1;
    for (int i = 0; !pass->is_last && i < FL_TV_PLANES; i++)
        fl_window_store(window, pass->after[i], planes[i], sizeof(float));
    for (int y = middle.y; pass->is_last && y < middle.y + middle.height; y++) {
        const uint8_t *in = fl_row(pass->in, whole.y + y);
        const float *change = row_of(planes, FL_TV_CHANGE, y);
        uint8_t *restrict out = fl_row(pass->out, whole.y + y);
        for (int x = middle.x; x < middle.x + middle.width; x++)
            fl_store(out, whole.x + x, bytes,
                     fl_tv_sample(fl_load(in, whole.x + x, bytes), change[x], white));
    }
}

FL_PIXEL_FN void iterate(const fl_tv_pass *pass, const fl_window *window, int bytes)
{
    const int height = window->whole.height;
    fl_plane planes[FL_TV_PLANES + 1];
    for (int i = 0; i < FL_COUNT(planes); i++)
        planes[i] = fl_window_plane(window, i, sizeof(float));
    load(pass, window, planes, bytes);
    for (int i = 0; i < pass->count; i++) {
        for (int y = 0; y < height; y++) {
            float *ahead = row_of(planes, FL_TV_AHEAD, y);
            step_dual(row_of(planes, FL_TV_DUAL_X, y), row_of(planes, FL_TV_DUAL_Y, y), ahead,
                      row_of(planes, FL_TV_AHEAD, fl_min(y + 1, height - 1)), window->whole.width,
                      pass->iterations[i].dual_step);
            step_primal(row_of(planes, FL_TV_CHANGE, y), ahead, planes, y, pass->iterations[i]);
        }
    }
    store(pass, window, planes, bytes);
}

FL_VECTORISED static void iterate_window(const void *context, const fl_window *window)
{
    const fl_tv_pass *pass = context;
    if (pass->depth == 8)
        iterate(pass, window, 1);
    else
        iterate(pass, window, 2);
}

void fl_tv_pass_cpu(fl_stream *unused, const fl_tv_pass *pass)
{
    (void)unused;
    fl_for_windows(pass->in.width, pass->in.height, pass->count, pass->scratch, CELL_BYTES, iterate_window,
                   pass);
}
