/* Each band first sums its columns. It can then start from the sums of the bands above, without waiting. */
#include "common/integral.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    fl_plane integral, in;
    fl_plane band_sums; /* Two rows for each band: its columns' sums, and their running sums. */
    int bytes;
} walk;

size_t fl_integral_scratch(int width, int height, int bytes, fl_backend_kind backend)
{
    const int rows = backend == FL_BACKEND_CPU ? 2 * fl_band_count(width, height, 1)
                                               : fl_divide_up(height, FL_INTEGRAL_STRIP);
    return fl_plane_size(width, rows, 4 * bytes);
}

FL_PIXEL_FN void add_samples(void *restrict sums, const uint8_t *restrict samples, int width, int bytes)
{
    for (int x = 0; x < width; x++)
        fl_store_sum(sums, x, bytes, fl_load_sum(sums, x, bytes) + fl_load(samples, x, bytes));
}

FL_VECTORISED static void sum_columns(const void *context, fl_band band)
{
    const walk *w = context;
    void *sums = memset(fl_row(w->band_sums, 2 * band.index), 0, w->band_sums.pitch);
    for (int y = band.top; band.bottom < w->in.height && y < band.bottom; y++) {
        if (w->bytes == 1)
            add_samples(sums, fl_row(w->in, y), w->in.width, 1);
        else
            add_samples(sums, fl_row(w->in, y), w->in.width, 2);
    }
}

FL_PIXEL_FN void integrate_rows(const walk *w, fl_band band, int bytes)
{
    const int width = w->in.width;
    void *columns = memset(fl_row(w->band_sums, 2 * band.index + 1), 0, w->band_sums.pitch);
    for (int above = 0; above < band.index; above++)
        for (int x = 0; x < width; x++)
            fl_store_sum(columns, x, bytes,
                         fl_load_sum(columns, x, bytes) +
                             fl_load_sum(fl_row(w->band_sums, 2 * above), x, bytes));
    for (int y = band.top; y < band.bottom; y++) {
        add_samples(columns, fl_row(w->in, y), width, bytes);
        void *out = fl_row(w->integral, y);
        uint64_t sum = 0;
        for (int x = 0; x < width; x++)
            fl_store_sum(out, x, bytes, sum += fl_load_sum(columns, x, bytes));
    }
}

FL_VECTORISED static void integrate(const void *context, fl_band band)
{
    const walk *w = context;
    if (w->bytes == 1)
        integrate_rows(w, band, 1);
    else
        integrate_rows(w, band, 2);
}

void fl_integral_cpu(fl_plane integral, fl_plane in, int bytes, void *scratch)
{
    const int bands = fl_band_count(in.width, in.height, 1);
    const walk w = { integral, in, fl_plane_in(scratch, 0, in.width, 2 * bands, 4 * bytes), bytes };
    fl_for_bands(in.height, bands, sum_columns, &w);
    fl_for_bands(in.height, bands, integrate, &w);
}

size_t fl_window_sums_bytes(int width, fl_reach reach, int bytes)
{
    return fl_plane_size(2 * width + reach.left + reach.right + 1, 1, 4 * bytes);
}

/* A row of the integral, inside the plane or not, as a mix of two that are inside. */
typedef struct {
    const void *near, *far;
    uint64_t near_weight, far_weight;
} extended_row;

FL_PIXEL_FN extended_row row_at(fl_plane integral, int y)
{
    const int inside = fl_clamp(y, 0, integral.height - 1);
    const uint64_t beyond = (uint64_t)(y - inside);
    return (extended_row){ fl_row(integral, inside), fl_row(integral, fl_max(inside - 1, 0)), 1 + beyond,
                           inside ? -beyond : 0 };
}

FL_PIXEL_FN uint64_t entry_of(extended_row row, int x, int bytes)
{
    return row.near_weight * fl_load_sum(row.near, x, bytes) +
           row.far_weight * fl_load_sum(row.far, x, bytes);
}

FL_PIXEL_FN void sum_windows(uint8_t *sums, fl_plane integral, int y, fl_reach reach, int bytes)
{
    const int width = integral.width;
    const extended_row above = row_at(integral, y - reach.up - 1), below = row_at(integral, y + reach.down);
    /* The integral of the window's rows alone, behind the results and with room on both sides. */
    uint8_t *band = sums + (size_t)(width + reach.left + 1) * 4 * bytes;
    for (int x = 0; x < width; x++)
        fl_store_sum(band, x, bytes, entry_of(below, x, bytes) - entry_of(above, x, bytes));
    for (int x = -reach.left - 1; x < 0; x++)
        fl_store_sum(band, x, bytes, fl_integral_along(band, width, x, bytes));
    for (int x = width; x < width + reach.right; x++)
        fl_store_sum(band, x, bytes, fl_integral_along(band, width, x, bytes));
    for (int x = 0; x < width; x++)
        fl_store_sum(sums, x, bytes,
                     fl_load_sum(band, x + reach.right, bytes) -
                         fl_load_sum(band, x - reach.left - 1, bytes));
}

FL_VECTORISED void fl_window_sums(void *sums, fl_plane integral, int y, fl_reach reach, int bytes)
{
    if (bytes == 1)
        sum_windows(sums, integral, y, reach, 1);
    else
        sum_windows(sums, integral, y, reach, 2);
}
