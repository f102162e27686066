#include "chain/repack.h"

#include "backend/parallel.h"

typedef struct {
    fl_weave weave;
    bool packing;
} walk;

FL_PIXEL_FN void unpack_row(const fl_weave *weave, int y, int channels, int bytes)
{
    const int width = weave->width, shift = weave->shift, big_endian = weave->big_endian;
    for (int c = 0; c < channels; c++) {
        if (!weave->planar[c].data)
            continue;
        const uint8_t *restrict in = fl_row(weave->packed, y);
        uint8_t *restrict out = fl_row(weave->planar[c], y);
        for (int x = 0; x < width; x++)
            fl_store(out, x, bytes,
                     fl_unpack_sample(fl_load(in, x * channels + c, bytes), bytes, shift, big_endian));
    }
}

FL_PIXEL_FN void pack_row(const fl_weave *weave, int y, int channels, int bytes)
{
    const int width = weave->width, shift = weave->shift, big_endian = weave->big_endian;
    /* A channel that is only padding, as in RGB0, is set to all ones; it reads some other row meanwhile. */
    const uint8_t *in[4];
    int padding[4];
    for (int c = 0; c < channels; c++) {
        padding[c] = weave->planar[c].data ? 0 : 0xffff;
        in[c] = fl_row(weave->planar[padding[c] ? (c + 1) % channels : c], y);
    }
    uint8_t *restrict out = fl_row(weave->packed, y);
    for (int x = 0; x < width; x++)
        for (int c = 0; c < channels; c++)
            fl_store(out, x * channels + c, bytes,
                     fl_pack_sample(fl_load(in[c], x, bytes), bytes, shift, big_endian) | padding[c]);
}

FL_PIXEL_FN void walk_row(const walk *w, int y, int channels)
{
    if (w->packing && w->weave.bytes == 1)
        pack_row(&w->weave, y, channels, 1);
    else if (w->packing)
        pack_row(&w->weave, y, channels, 2);
    else if (w->weave.bytes == 1)
        unpack_row(&w->weave, y, channels, 1);
    else
        unpack_row(&w->weave, y, channels, 2);
}

/* Constant strides are what lets the compiler vectorise the rows. */
FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (w->weave.channels == 1)
            walk_row(w, y, 1);
        else if (w->weave.channels == 2)
            walk_row(w, y, 2);
        else if (w->weave.channels == 3)
            walk_row(w, y, 3);
        else
            walk_row(w, y, 4);
    }
}

static void repack(const fl_picture *packed, const fl_picture *planar, bool packing)
{
    fl_weave weaves[FL_MAX_PLANES];
    const int count = fl_find_weaves(packed, planar, weaves);
    for (int i = 0; i < count; i++) {
        const fl_plane plane = weaves[i].packed;
        fl_for_bands(plane.height, fl_band_count(plane.width, plane.height, 1), walk_band,
                     &(walk){ weaves[i], packing });
    }
}

void fl_unpack_cpu(const fl_work *work)
{
    repack(&work->in, &work->out, false);
}

void fl_pack_cpu(const fl_work *work)
{
    repack(&work->out, &work->in, true);
}
