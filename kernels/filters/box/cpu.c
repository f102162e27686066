#include "filters/box/box.h"

#include "backend/parallel.h"
#include "common/window.h"

enum { CELL_BYTES = 2 * sizeof(uint16_t) }; /* Two planes that take turns. */

size_t fl_box_cpu_scratch(fl_plane shape, const fl_box *wide, int bytes)
{
    if (!wide)
        return fl_windows_scratch(shape.width, shape.height, CELL_BYTES);
    return fl_band_count(shape.width, shape.height, 1) *
           fl_window_sums_bytes(shape.width, wide->reach, bytes);
}

/* 8-bit sums fit 16 bits, which doubles the vectors' width. */
FL_PIXEL_FN void blur_3x3(fl_plane out, fl_plane in, int bytes)
{
    const int width = in.width;
    uint16_t narrow[FL_WINDOW_WIDTH + 2] = { 0 };
    uint32_t wide[FL_WINDOW_WIDTH + 2] = { 0 };
    for (int y = 0; y < in.height; y++) {
        const uint8_t *above = fl_row(in, fl_max(y - 1, 0)), *middle = fl_row(in, y),
                      *below = fl_row(in, fl_min(y + 1, in.height - 1));
        uint8_t *restrict to = fl_row(out, y);
        for (int x = 0; x < width; x++) {
            const int sum = fl_load(above, x, bytes) + fl_load(middle, x, bytes) + fl_load(below, x, bytes);
            if (bytes == 1)
                narrow[x + 1] = (uint16_t)sum;
            else
                wide[x + 1] = sum;
        }
        if (bytes == 1) {
            narrow[0] = narrow[1];
            narrow[width + 1] = narrow[width];
        } else {
            wide[0] = wide[1];
            wide[width + 1] = wide[width];
        }
        for (int x = 0; x < width; x++) {
            const uint32_t sum = bytes == 1 ? (uint16_t)(narrow[x] + narrow[x + 1] + narrow[x + 2])
                                            : wide[x] + wide[x + 1] + wide[x + 2];
            fl_store(to, x, bytes, (int)fl_mean_of_nine(sum, bytes));
        }
    }
}

FL_VECTORISED static void blur_window(const void *context, const fl_window *window)
{
    const fl_box_pass *pass = context;
    const fl_plane turns[2] = { fl_window_plane(window, 0, pass->bytes),
                                fl_window_plane(window, 1, pass->bytes) };
    fl_window_load(window, turns[0], pass->in, pass->bytes);
    for (int i = 0; i < pass->iterations; i++) {
        if (pass->bytes == 1)
            blur_3x3(turns[(i + 1) % 2], turns[i % 2], 1);
        else
            blur_3x3(turns[(i + 1) % 2], turns[i % 2], 2);
    }
    fl_window_store(window, pass->out, turns[pass->iterations % 2], pass->bytes);
}

void fl_box_3x3_cpu(fl_stream *unused, const fl_box_pass *pass)
{
    (void)unused;
    fl_for_windows(pass->in.width, pass->in.height, pass->iterations, pass->scratch, CELL_BYTES, blur_window,
                   pass);
}

FL_PIXEL_FN void store_means(uint8_t *restrict out, const void *restrict sums, int width, fl_box box,
                             int bytes)
{
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes, fl_box_mean(box, fl_load_sum(sums, x, bytes), bytes));
}

FL_VECTORISED static void look_up_band(const void *context, fl_band band)
{
    const fl_box_pass *pass = context;
    const int width = pass->out.width;
    void *sums =
        (uint8_t *)pass->scratch + band.index * fl_window_sums_bytes(width, pass->box.reach, pass->bytes);
    for (int y = band.top; y < band.bottom; y++) {
        fl_window_sums(sums, pass->integral, y, pass->box.reach, pass->bytes);
        if (pass->bytes == 1)
            store_means(fl_row(pass->out, y), sums, width, pass->box, 1);
        else
            store_means(fl_row(pass->out, y), sums, width, pass->box, 2);
    }
}

void fl_box_wide_cpu(fl_stream *unused, const fl_box_pass *pass)
{
    (void)unused;
    fl_integral_cpu(pass->integral, pass->in, pass->bytes, pass->scratch);
    fl_for_bands(pass->in.height, fl_band_count(pass->in.width, pass->in.height, 1), look_up_band, pass);
}
