#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int left, top, right, bottom, area;
} box;

static double nearest(double value)
{
    return floor(value + 0.5 + 1e-7); /* An exact half may fall just short. */
}

static void test_pixel(const fl_picture *in, int x, int y, double *luma, double *is_skin)
{
    const fl_format *format = &in->format;
    double level[3] = { 0, 128, 128 };
    for (int p = 0; p < fl_colour_count(format); p++)
        level[p] =
            sample_at(in, p, x >> fl_shift_x(format, p), y >> fl_shift_y(format, p)) >> (format->depth - 8);
    double cb = level[1], cr = level[2];
    *luma = level[0];
    if (format->model == FL_RGB) {
        const double exact = 0.299 * level[0] + 0.587 * level[1] + 0.114 * level[2];
        *luma = nearest(exact);
        cb = nearest(128 + (level[2] - exact) / 1.772);
        cr = nearest(128 + (level[0] - exact) / 1.402);
    }
    *is_skin = cb >= 77 && cb <= 127 && cr >= 133 && cr <= 173;
}

static grid mask_of(const filter_case *c)
{
    const int width = c->in->format.width, height = c->in->format.height,
              window = (int)option_value(c, "window");
    const grid luma = grid_create(width, height), mask = grid_create(width, height);
    const double threshold = option_value(c, "threshold"), least = option_value(c, "min_luma"),
                 most = option_value(c, "max_luma"), area = (double)window * window;
    for (int i = 0; i < width * height; i++)
        test_pixel(c->in, i % width, i / width, &luma.at[i], &mask.at[i]);
    sum_windows(luma, window, window);
    sum_windows(mask, window, window);
    for (int i = 0; i < width * height; i++)
        mask.at[i] = mask.at[i] / area >= threshold - 1e-7 / area && luma.at[i] / area >= least &&
                     luma.at[i] / area <= most;
    free(luma.at);
    return mask;
}

/* Gives each cell with a true pixel the number, from 1, of the first cell that it is connected to. */
static grid label_cells(grid mask, int side)
{
    const grid labels = grid_create(fl_divide_up(mask.width, side), fl_divide_up(mask.height, side));
    for (int i = 0; i < mask.width * mask.height; i++) {
        const int index = i / mask.width / side * labels.width + i % mask.width / side;
        if (mask.at[i] > 0)
            labels.at[index] = index + 1;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < labels.width * labels.height * 9; i++) {
            const int own = i / 9;
            const double other =
                *cell(labels, own % labels.width + i % 3 - 1, own / labels.width + i % 9 / 3 - 1);
            if (other > 0 && other < labels.at[own]) {
                labels.at[own] = other;
                changed = true;
            }
        }
    }
    return labels;
}

static int find_boxes(grid mask, box largest[FL_MAX_BOXES])
{
    const int side = fl_max(fl_divide_up(fl_max(mask.width, mask.height), 128), 8);
    const grid labels = label_cells(mask, side);
    box *all = zeroed(sizeof(box) * labels.width * labels.height);
    for (int i = 0; i < mask.width * mask.height; i++) {
        const int x = i % mask.width, y = i / mask.width;
        if (mask.at[i] == 0)
            continue;
        box *b = &all[(int)*cell(labels, x / side, y / side) - 1];
        *b = b->area ? (box){ fl_min(b->left, x), b->top, fl_max(b->right, x), y, b->area + 1 }
                     : (box){ x, y, x, y, 1 };
    }
    int count = 0;
    for (; count < FL_MAX_BOXES; count++) {
        box *best = all;
        for (int i = 0; i < labels.width * labels.height; i++)
            best = all[i].area > best->area ? &all[i] : best;
        if (!best->area)
            break;
        largest[count] = *best;
        best->area = 0;
    }
    free(all);
    free(labels.at);
    return count;
}

static void check_finding(const filter_case *c, const box *boxes, int count)
{
    assert_int_equal(c->finding ? c->finding->box_count : 0, count);
    for (int i = 0; c->finding && i < count; i++) {
        const double *got = c->finding->boxes[i], width = c->in->format.width, height = c->in->format.height;
        assert_int_equal(lround(got[0] * width), boxes[i].left);
        assert_int_equal(lround(got[1] * height), boxes[i].top);
        assert_int_equal(lround((got[0] + got[2]) * width), boxes[i].right + 1);
        assert_int_equal(lround((got[1] + got[3]) * height), boxes[i].bottom + 1);
    }
}

/* Strokes lie just inside the boxes, and have one level in each plane, which is that at the first corner. */
static void draw_boxes(const filter_case *c, int plane, grid picture, const box *boxes, int count)
{
    const fl_format *format = &c->in->format;
    const int shift_x = fl_shift_x(format, plane), shift_y = fl_shift_y(format, plane);
    const int thickness = 2 * fl_max(fl_min(format->width, format->height) / 500, 1);
    for (const box *b = boxes; b < boxes + count; b++)
        for (int y = b->top; y <= b->bottom; y++)
            for (int x = b->left; x <= b->right; x++)
                if (fl_min(fl_min(x - b->left, b->right - x), fl_min(y - b->top, b->bottom - y)) < thickness)
                    *cell(picture, x >> shift_x, y >> shift_y) =
                        sample_at(c->out, plane, boxes->left >> shift_x, boxes->top >> shift_y);
}

static void pixelate(const filter_case *c, int plane, grid picture, grid mask)
{
    const int side = fl_clamp(((int)option_value(c, "window") + 1) / 2 * 2, 8, 128);
    const int across = side >> fl_shift_x(&c->in->format, plane),
              down = side >> fl_shift_y(&c->in->format, plane);
    const int columns = fl_divide_up(mask.width, side), rows = fl_divide_up(mask.height, side);
    const grid trues = grid_create(columns, rows), sums = grid_create(columns, rows),
               counts = grid_create(columns, rows);
    for (int i = 0; i < mask.width * mask.height; i++)
        *cell(trues, i % mask.width / side, i / mask.width / side) += mask.at[i];
    for (int i = 0; i < picture.width * picture.height; i++) {
        const int square = i / picture.width / down * columns + i % picture.width / across;
        sums.at[square] += picture.at[i];
        counts.at[square]++;
    }
    for (int i = 0; i < picture.width * picture.height; i++) {
        const int square = i / picture.width / down * columns + i % picture.width / across;
        if (trues.at[square] > 0)
            picture.at[i] = nearest(sums.at[square] / counts.at[square]);
    }
    free(trues.at);
    free(sums.at);
    free(counts.at);
}

static void check(const filter_case *c)
{
    const grid mask = mask_of(c);
    box boxes[FL_MAX_BOXES];
    const int count = find_boxes(mask, boxes);
    check_finding(c, boxes, count);
    if (option_is(c, "show", "mask")) {
        assert_int_equal(fl_plane_count(&c->out->format), 1);
        for (int i = 0; i < mask.width * mask.height; i++)
            mask.at[i] *= fl_white(&c->in->format);
        assert_plane_near(c, 0, mask, 0);
    } else {
        assert_true(fl_format_equal(&c->in->format, &c->out->format));
        for (int p = 0; p < fl_plane_count(&c->in->format); p++) {
            const grid expected = grid_of(c->in, p);
            if (option_is(c, "show", "boxes"))
                draw_boxes(c, p, expected, boxes, count);
            else if (option_is(c, "show", "pixelate"))
                pixelate(c, p, expected, mask);
            assert_plane_near(c, p, expected, 0);
            free(expected.at);
        }
    }
    free(mask.at);
}

const definition skin_definition = {
    "skin", check, { { "window", 1, 150 }, { "min_luma", 0, 140 }, { "max_luma", 110, 255 } }
};
