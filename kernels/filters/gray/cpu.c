#include "filters/gray/gray.h"

#include "backend/parallel.h"

FL_PIXEL_FN void mix_row(const fl_work *work, int y, int bytes)
{
    const fl_plane *in = work->in.planes;
    const uint8_t *red = fl_row(in[0], y), *green = fl_row(in[1], y), *blue = fl_row(in[2], y);
    uint8_t *restrict out = fl_row(work->out.planes[0], y);
    const int width = in[0].width;
    for (int x = 0; x < width; x++)
        fl_store(
            out, x, bytes,
            (int)fl_luma_of_rgb(fl_load(red, x, bytes), fl_load(green, x, bytes), fl_load(blue, x, bytes)));
}

FL_PIXEL_FN void mix_packed_row(const fl_work *work, int y, int red)
{
    const uint8_t *in = fl_row(work->in.planes[0], y);
    uint8_t *restrict out = fl_row(work->out.planes[0], y);
    const int width = work->in.format.width;
    for (int x = 0; x < width; x++, in += 3)
        out[x] = (uint8_t)fl_luma_of_rgb(in[red], in[1], in[2 - red]);
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const fl_work *work = context;
    const fl_place red = work->in.format.packing.places[0];
    for (int y = band.top; y < band.bottom; y++) {
        if (red.step == 3 && red.offset == 0)
            mix_packed_row(work, y, 0);
        else if (red.step == 3)
            mix_packed_row(work, y, 2);
        else if (work->in.format.depth == 8)
            mix_row(work, y, 1);
        else
            mix_row(work, y, 2);
    }
}

void fl_gray_cpu(const fl_work *work)
{
    const fl_format *format = &work->in.format;
    fl_for_bands(format->height, fl_band_count(format->width, format->height, 1), walk_band, work);
}
