#include "common/recolour.h"

#include "backend/parallel.h"

typedef struct {
    fl_recolour_pass pass;
    bool is_chroma;
    const fl_work *work;
    void (*map)(const fl_work *work, fl_colour_batch *batch);
} walk;

FL_PIXEL_FN int mix_column(fl_plane in, fl_quarter_taps down, int x, int bytes)
{
    return down.quarters[0] * fl_load(fl_row(in, down.at[0]), x, bytes) +
           down.quarters[1] * fl_load(fl_row(in, down.at[1]), x, bytes) +
           down.quarters[2] * fl_load(fl_row(in, down.at[2]), x, bytes);
}

/* Mixes rows into `line`, for columns from `left` - 1 to `left` + `count`, with the border repeated. */
FL_PIXEL_FN void mix_rows(int *restrict line, fl_plane in, fl_quarter_taps down, int left, int count,
                          int bytes)
{
    const int inside = fl_min(count, in.width - left);
    int i = 0;
    line[0] = mix_column(in, down, fl_max(left - 1, 0), bytes);
    for (; i < inside; i++)
        line[i + 1] = mix_column(in, down, left + i, bytes);
    for (; i <= count; i++)
        line[i + 1] = mix_column(in, down, fl_min(left + i, in.width - 1), bytes);
}

/* 16 times a component's level, at the places of this pass. */
FL_PIXEL_FN void fetch(int *restrict levels, const walk *w, int component, fl_rect stretch, int bytes)
{
    const fl_recolouring *how = &w->pass.how;
    const fl_plane in = w->pass.in[component];
    const int count = stretch.width;
    if ((component > 0) == w->is_chroma || !(how->shift_x || how->shift_y)) {
        const uint8_t *row = fl_row(in, stretch.y) + (size_t)stretch.x * bytes;
        for (int i = 0; i < count; i++)
            levels[i] = 16 * fl_load(row, i, bytes);
        return;
    }
    int line[2 * FL_RECOLOUR_BATCH + 2];
    const fl_quarter_taps down = w->is_chroma
                                     ? fl_luma_taps(stretch.y, how->shift_y, how->cosited_y, in.height)
                                     : fl_chroma_taps(stretch.y, how->shift_y, how->cosited_y, in.height);
    if (!how->shift_x) {
        mix_rows(line, in, down, stretch.x, count, bytes);
        for (int i = 0; i < count; i++)
            levels[i] = 4 * line[i + 1];
    } else if (w->is_chroma) {
        const fl_quarter_taps across = fl_luma_taps(0, 1, how->cosited_x, in.width);
        mix_rows(line, in, down, 2 * stretch.x, 2 * count, bytes);
        for (int i = 0; i < count; i++)
            levels[i] = across.quarters[0] * line[2 * i] + across.quarters[1] * line[2 * i + 1] +
                        across.quarters[2] * line[2 * i + 2];
    } else {
        const int pairs = fl_divide_up(count, 2), before = fl_neighbours_quarters(1, how->cosited_x, 0),
                  after = fl_neighbours_quarters(1, how->cosited_x, 1);
        mix_rows(line, in, down, stretch.x / 2, pairs, bytes);
        for (int i = 0; i < pairs; i++) {
            levels[2 * i] = (4 - before) * line[i + 1] + before * line[i];
            levels[2 * i + 1] = (4 - after) * line[i + 1] + after * line[i + 2];
        }
    }
}

FL_PIXEL_FN void recolour_stretch(const walk *w, fl_rect stretch, int bytes)
{
    const fl_recolouring how = w->pass.how;
    int levels[3][FL_RECOLOUR_BATCH];
    fl_colour_batch batch;
    batch.count = stretch.width;
    for (int c = 0; c < 3; c++)
        fetch(levels[c], w, c, stretch, bytes);
    for (int i = 0; i < stretch.width; i++)
        fl_batch_set(&batch, i, fl_recolour_decode(&how, levels[0][i], levels[1][i], levels[2][i]));
    w->map(w->work, &batch);
    for (int c = 0; c < 3; c++) {
        if (!w->pass.out[c].data)
            continue;
        uint8_t *restrict out = fl_row(w->pass.out[c], stretch.y) + (size_t)stretch.x * bytes;
        for (int i = 0; i < stretch.width; i++)
            fl_store(out, i, bytes, fl_recolour_encode(&how, fl_batch_get(&batch, i), c));
    }
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const int width = w->pass.in[w->is_chroma].width;
    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x < width; x += FL_RECOLOUR_BATCH) {
            const fl_rect stretch = { x, y, fl_min(width - x, FL_RECOLOUR_BATCH), 1 };
            if (w->work->in.format.depth == 8)
                recolour_stretch(w, stretch, 1);
            else
                recolour_stretch(w, stretch, 2);
        }
    }
}

void fl_recolour_cpu(const fl_work *work, const fl_recolouring *how,
                     void (*map)(const fl_work *work, fl_colour_batch *batch))
{
    for (int chroma = 0; chroma < 2; chroma++) {
        walk w = { .is_chroma = chroma, .work = work, .map = map };
        if (!fl_recolour_pass_for(&w.pass, work, how, chroma))
            continue;
        const fl_plane size = w.pass.in[chroma];
        fl_for_bands(size.height, fl_band_count(size.width, size.height, 1), walk_band, &w);
    }
}
