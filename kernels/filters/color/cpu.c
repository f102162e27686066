#include "filters/color/color.h"

#include "backend/parallel.h"

enum { STRETCH = 1024 }; /* Of an RGB row, whose luma waits on the stack. */

FL_PIXEL_FN void follow_curve(uint8_t *restrict out, const uint8_t *restrict in, int count,
                              const fl_work *work, int curve, int bytes)
{
    const fl_color_curves *curves = work->planned;
    const fl_color_line line = curves->lines[curve];
    const uint8_t *table = work->state;
    if (curve == FL_LUMA_CURVE && curves->has_gamma) {
        for (int x = 0; x < count; x++)
            fl_store(out, x, bytes, fl_load(table, fl_load(in, x, bytes), bytes));
    } else {
        for (int x = 0; x < count; x++)
            fl_store(out, x, bytes, fl_color_on_line(line, fl_load(in, x, bytes)));
    }
}

FL_PIXEL_FN void adjust_rgb(const fl_work *work, int left, int y, int bytes)
{
    const float saturation = ((const fl_color_curves *)work->planned)->lines[FL_CHROMA_CURVE].slope;
    const int count = fl_min(STRETCH, work->in.format.width - left), white = fl_white(&work->in.format);
    const uint8_t *in[3];
    for (int p = 0; p < 3; p++)
        in[p] = fl_row(work->in.planes[p], y) + left * bytes;
    uint16_t room[2][STRETCH];
    uint8_t *luma = (uint8_t *)room[0], *new_luma = (uint8_t *)room[1];
    for (int x = 0; x < count; x++)
        fl_store(luma, x, bytes,
                 (int)fl_luma_of_rgb(fl_load(in[0], x, bytes), fl_load(in[1], x, bytes),
                                     fl_load(in[2], x, bytes)));
    follow_curve(new_luma, luma, count, work, FL_LUMA_CURVE, bytes);
    for (int p = 0; p < 3; p++) {
        if (!work->out.planes[p].data)
            continue;
        const uint8_t *from = in[p];
        uint8_t *restrict out = fl_row(work->out.planes[p], y) + left * bytes;
        for (int x = 0; x < count; x++)
            fl_store(out, x, bytes,
                     fl_color_component(fl_load(from, x, bytes), fl_load(luma, x, bytes),
                                        fl_load(new_luma, x, bytes), saturation, white));
    }
}

/* Row y of the picture, and the chroma rows that start on it. */
FL_PIXEL_FN void adjust_row(const fl_work *work, int y, int bytes)
{
    const fl_format *format = &work->in.format;
    if (format->model == FL_RGB) {
        for (int left = 0; left < format->width; left += STRETCH)
            adjust_rgb(work, left, y, bytes);
        return;
    }
    for (int p = 0; p < fl_colour_count(format); p++) {
        const fl_plane out = work->out.planes[p];
        const int shift = fl_shift_y(format, p);
        if (out.data && !(y & shift))
            follow_curve(fl_row(out, y >> shift), fl_row(work->in.planes[p], y >> shift), out.width, work,
                         p ? FL_CHROMA_CURVE : FL_LUMA_CURVE, bytes);
    }
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const fl_work *work = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (work->in.format.depth == 8)
            adjust_row(work, y, 1);
        else
            adjust_row(work, y, 2);
    }
}

void fl_color_cpu(const fl_work *work)
{
    const fl_format *format = &work->in.format;
    fl_for_bands(format->height, fl_band_count(format->width, format->height, 1), walk_band, work);
}
