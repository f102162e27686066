#include "common/shift.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    fl_plane out, in;
    int x, y, level, bytes;
} walk;

int fl_shift_offset(fl_position position, int size, int whole, int chroma_shift)
{
    const int offset = fl_position_pixels(position, size, whole);
    if (position.anchor == FL_AT_CENTRE)
        return offset - offset % (1 << chroma_shift);
    return position.offset.is_percent && offset + size == whole + 1 ? offset - 1 : offset;
}

void fl_shift_plan(fl_step *step, fl_shift shift)
{
    *(fl_shift *)step->planned = shift;
    fl_step_planes_apart(step);
    if (step->out.width == step->in.width && step->out.height == step->in.height)
        fl_step_keep_planes(step);
    else
        step->cpu_ns_per_pixel = 0.2 * step->out.width * step->out.height / step->in.width / step->in.height;
}

static void fill(uint8_t *row, int from, int to, int level, int bytes)
{
    if (bytes == 1)
        memset(row + from, level, to - from);
    else
        for (int x = from; x < to; x++)
            fl_store(row, x, 2, level);
}

static void shift_band(const void *context, fl_band band)
{
    const walk *w = context;
    const int left = fl_max(w->x, 0), right = fl_min(w->x + w->in.width, w->out.width);
    for (int y = band.top; y < band.bottom; y++) {
        uint8_t *row = fl_row(w->out, y);
        if (y < w->y || y >= w->y + w->in.height) {
            fill(row, 0, w->out.width, w->level, w->bytes);
            continue;
        }
        fill(row, 0, left, w->level, w->bytes);
        fl_plane_copy_rect(w->out, left, y, w->in, (fl_rect){ left - w->x, y - w->y, right - left, 1 },
                           w->bytes);
        fill(row, right, w->out.width, w->level, w->bytes);
    }
}

void fl_shift_cpu(const fl_work *work)
{
    const fl_shift *shift = work->planned;
    const fl_format *format = &work->in.format;
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (out.data)
            fl_for_bands(out.height, fl_band_count(out.width, out.height, 1), shift_band,
                         &(walk){ out, work->in.planes[p], fl_shift_in_plane(shift->x, fl_shift_x(format, p)),
                                  fl_shift_in_plane(shift->y, fl_shift_y(format, p)), shift->around.at[p],
                                  fl_sample_bytes(format) });
    }
}
