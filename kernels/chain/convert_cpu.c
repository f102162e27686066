#include "chain/convert.h"

#include "backend/parallel.h"

/* Room on each side of a line for its repeated ends. */
enum { MARGIN = 8 };

typedef struct {
    const fl_work *work;
    int plane;
} walk;

static int band_count(const fl_format *out)
{
    return fl_band_count(out->width, out->height, 2);
}

static size_t line_length(const fl_format *out)
{
    return fl_round_up(out->width + 2 * MARGIN, 16);
}

/* For each band a line of resampled input and a line of sums. */
size_t fl_convert_cpu_scratch(const fl_format *out)
{
    return band_count(out) * line_length(out) * (sizeof(int32_t) + sizeof(float));
}

FL_PIXEL_FN void resample_down(int32_t *restrict line, fl_plane in, fl_quarters q, int bytes)
{
    const uint8_t *above = fl_row(in, fl_clamp(q.centre - 1, 0, in.height - 1));
    const uint8_t *level = fl_row(in, fl_min(q.centre, in.height - 1));
    const uint8_t *below = fl_row(in, fl_min(q.centre + 1, in.height - 1));
    if (q.at == 4) {
        for (int x = 0; x < in.width; x++)
            line[x] = 4 * fl_load(level, x, bytes);
    } else {
        for (int x = 0; x < in.width; x++)
            line[x] = q.before * fl_load(above, x, bytes) + q.at * fl_load(level, x, bytes) +
                      q.after * fl_load(below, x, bytes);
    }
    line[-1] = line[0];
    for (int x = in.width; x < in.width + MARGIN; x++)
        line[x] = line[in.width - 1];
}

FL_PIXEL_FN float resampled(const int32_t *line, fl_quarters q)
{
    return (float)(q.before * line[-1] + q.at * line[0] + q.after * line[1]);
}

/* Goes by pairs of samples, since doubling weighs the two of a pair differently. */
FL_PIXEL_FN void add_across(float *restrict sums, const int32_t *restrict line, int width, float weight,
                            fl_resampling resampling)
{
    const fl_quarters even = fl_resampling_at(resampling, 0), odd = fl_resampling_at(resampling, 1);
    const ptrdiff_t stride = fl_resampling_at(resampling, 2).centre;
    for (ptrdiff_t pair = 0; pair < (width + 1) / 2; pair++) {
        sums[2 * pair] += weight * resampled(line + pair * stride, even);
        sums[2 * pair + 1] += weight * resampled(line + pair * stride + odd.centre, odd);
    }
}

FL_PIXEL_FN void add_term(float *sums, const int32_t *line, int width, fl_term term)
{
    switch (term.across) {
    case FL_SAME:
        add_across(sums, line, width, term.weight, FL_SAME);
        break;
    case FL_HALVE_COSITED:
        add_across(sums, line, width, term.weight, FL_HALVE_COSITED);
        break;
    case FL_HALVE_CENTRED:
        add_across(sums, line, width, term.weight, FL_HALVE_CENTRED);
        break;
    case FL_DOUBLE_COSITED:
        add_across(sums, line, width, term.weight, FL_DOUBLE_COSITED);
        break;
    case FL_DOUBLE_CENTRED:
        add_across(sums, line, width, term.weight, FL_DOUBLE_CENTRED);
        break;
    }
}

FL_PIXEL_FN void store_row(uint8_t *restrict out, const float *restrict sums, int width, int white, int bytes)
{
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes, fl_round_level(sums[x], white));
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_picture *in = &w->work->in;
    const fl_format *format = &w->work->out.format;
    const fl_plane out = w->work->out.planes[w->plane];
    const fl_mix mix = ((const fl_conversion *)w->work->planned)->planes[w->plane];
    int32_t *line = (int32_t *)w->work->scratch + 2 * line_length(format) * band.index;
    float *sums = (float *)(line + line_length(format));
    line += MARGIN;

    for (int y = band.top; y < band.bottom; y++) {
        for (int x = 0; x <= out.width; x++)
            sums[x] = mix.bias;
        for (int i = 0; i < mix.count; i++) {
            const fl_quarters down = fl_resampling_at(mix.terms[i].down, y);
            if (in->format.depth == 8)
                resample_down(line, in->planes[mix.terms[i].component], down, 1);
            else
                resample_down(line, in->planes[mix.terms[i].component], down, 2);
            add_term(sums, line, out.width, mix.terms[i]);
        }
        if (format->depth == 8)
            store_row(fl_row(out, y), sums, out.width, 255, 1);
        else
            store_row(fl_row(out, y), sums, out.width, fl_white(format), 2);
    }
}

void fl_convert_cpu(const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            fl_for_bands(work->out.planes[p].height, band_count(&work->out.format), walk_band,
                         &(walk){ work, p });
}
