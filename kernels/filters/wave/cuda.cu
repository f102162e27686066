#include "filters/wave/advance.cuh"
#include "filters/wave/pixel.h"

template <typename Real> static void launch_pass(fl_stream *stream, const fl_wave_pass *pass)
{
    using tiling = fl_wave_tiling<Real>;
    fl_launch(stream, fl_wave_advance<Real, fl_pitched_rows>, tiling::grid(pass->from.heights, pass->steps),
              tiling::threads, *pass);
}

static void advance(fl_stream *stream, const fl_wave_pass *pass)
{
    (pass->from.bytes == sizeof(float) ? launch_pass<float> : launch_pass<double>)(stream, pass);
}

static __global__ void sense_cells(const __grid_constant__ fl_wave_stir stir)
{
    if (fl_thread_x() < stir.levels.width && fl_thread_y() < stir.levels.height)
        fl_wave_sense(&stir, fl_thread_x(), fl_thread_y());
}

static __global__ void stir_pixels(const __grid_constant__ fl_wave_stir stir)
{
    if (fl_thread_x() < stir.field.heights.width && fl_thread_y() < stir.field.heights.height)
        fl_wave_stir_at(&stir, fl_thread_x(), fl_thread_y());
}

static void stir(fl_stream *stream, const fl_wave_stir *what)
{
    if (what->kind == FL_WAVE_MOTION)
        fl_launch_over(stream, sense_cells, dim3(what->levels.width, what->levels.height), *what);
    fl_launch_over(stream, stir_pixels, dim3(what->field.heights.width, what->field.heights.height), *what);
}

template <typename Sample> static __global__ void show_pixels(const __grid_constant__ fl_wave_view view)
{
    if (fl_thread_x() < view.out.width && fl_thread_y() < view.out.height)
        fl_wave_show_at(&view, fl_thread_x(), fl_thread_y(), sizeof(Sample));
}

static void show(fl_stream *stream, const fl_wave_view *view)
{
    fl_launch_over(stream, view->depth == 8 ? show_pixels<uint8_t> : show_pixels<uint16_t>,
                   dim3(view->out.width, view->out.height), *view);
}

const fl_wave_kernels fl_wave_cuda = { stir, advance, show };
