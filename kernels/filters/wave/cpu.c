#include "filters/wave/pixel.h"

#include "backend/parallel.h"
#include "common/window.h"

size_t fl_wave_cpu_scratch(int width, int height, int bytes)
{
    return fl_windows_scratch(width, height, 2 * (size_t)bytes);
}

/* C has no templates, and each precision has to round as its own type does. A row's heights change once the
 * row below has its speeds. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot stand in parentheses.
#define DEFINE_ADVANCE(name, real)                                                                           \
    FL_PIXEL_FN void name(const fl_wave_pass *pass, fl_plane heights, fl_plane speeds)                       \
    {                                                                                                        \
        const real kept = (real)pass->kept, stiffness = (real)pass->stiffness, still = (real)FL_WAVE_STILL;  \
        const ptrdiff_t pitch = FL_WINDOW_WIDTH;                                                             \
        for (int step = 0; step < pass->steps; step++) {                                                     \
            for (int y = 1; y < heights.height; y++) {                                                       \
                real *restrict h = (real *)fl_row(heights, y), *restrict v = (real *)fl_row(speeds, y);      \
                for (int x = 1; y < heights.height - 1 && x < heights.width - 1; x++)                        \
                    v[x] = kept * v[x] +                                                                     \
                           stiffness * ((h[x - 1] + h[x + 1]) + (h[x - pitch] + h[x + pitch]) - 4 * h[x]);   \
                for (int x = 0; x < heights.width; x++)                                                      \
                    h[x - pitch] += v[x - pitch];                                                            \
            }                                                                                                \
        }                                                                                                    \
        for (int y = 0; y < 2 * heights.height; y++) {                                                       \
            real *row = (real *)fl_row(y % 2 ? heights : speeds, y / 2);                                     \
            for (int x = 0; x < heights.width; x++)                                                          \
                row[x] = (row[x] < 0 ? -row[x] : row[x]) < still ? 0 : row[x];                               \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_ADVANCE(advance_floats, float)
DEFINE_ADVANCE(advance_doubles, double)

FL_VECTORISED static void advance_window(const void *context, const fl_window *window)
{
    const fl_wave_pass *pass = context;
    const int bytes = pass->from.bytes;
    const fl_plane heights = fl_window_plane(window, 0, bytes), speeds = fl_window_plane(window, 1, bytes);
    fl_window_load(window, heights, pass->from.heights, bytes);
    fl_window_load(window, speeds, pass->from.speeds, bytes);
    if (bytes == sizeof(float))
        advance_floats(pass, heights, speeds);
    else
        advance_doubles(pass, heights, speeds);
    fl_window_store(window, pass->to.heights, heights, bytes);
    fl_window_store(window, pass->to.speeds, speeds, bytes);
}

static void advance(fl_stream *unused, const fl_wave_pass *pass)
{
    (void)unused;
    fl_for_windows(pass->from.heights.width, pass->from.heights.height, pass->steps, pass->scratch,
                   2 * (size_t)pass->from.bytes, advance_window, pass);
}

static void sense_band(const void *context, fl_band band)
{
    const fl_wave_stir *stir = context;
    for (int row = band.top; row < band.bottom; row++)
        for (int column = 0; column < stir->levels.width; column++)
            fl_wave_sense(stir, column, row);
}

static void stir_band(const void *context, fl_band band)
{
    const fl_wave_stir stir = *(const fl_wave_stir *)context;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < stir.field.heights.width; x++)
            fl_wave_stir_at(&stir, x, y);
}

static void stir(fl_stream *unused, const fl_wave_stir *what)
{
    (void)unused;
    const int height = what->field.heights.height,
              bands = fl_band_count(what->field.heights.width, height, what->cell);
    if (what->kind == FL_WAVE_MOTION)
        fl_for_bands(what->levels.height, bands, sense_band, what);
    fl_for_bands(height, bands, stir_band, what);
}

static void show_band(const void *context, fl_band band)
{
    const fl_wave_view view = *(const fl_wave_view *)context;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < view.out.width; x++)
            fl_wave_show_at(&view, x, y, view.depth == 8 ? 1 : 2);
}

static void show(fl_stream *unused, const fl_wave_view *view)
{
    (void)unused;
    fl_for_bands(view->out.height, fl_band_count(view->out.width, view->out.height, 1), show_band, view);
}

const fl_wave_kernels fl_wave_cpu = { stir, advance, show };
