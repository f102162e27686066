#include "filters/wave/wave.h"

enum { SINGLE, DOUBLE };
enum { REFRACT, FIELD };
enum { FRAMES_BETWEEN_DROPS = 25 };

typedef struct {
    int steps;
    double courant, damping;
    int precision, excite, show;
} params;

static const fl_option options[] = {
    { FL_OPTION_INT(params, steps), .min = 1, .max = 10000, .initial = 8,
      .help = "Time steps for each frame" },
    { FL_OPTION_REAL(params, courant), .min = 0.01, .max = 0.7071, .initial = 0.5,
      .why_limited = ", since above 1/sqrt(2) the waves are unstable",
      .help = "How many pixels a wave travels in one step" },
    { FL_OPTION_REAL(params, damping), .min = 0, .max = 1, .initial = -1,
      .initial_text = "0.003, and 0 for pluck",
      .help = "The share of a wave's height that is lost in one step" },
    { FL_OPTION_CHOICE(params, precision, "single", "double"), .help = "The field's floating-point type" },
    { FL_OPTION_CHOICE(params, excite, "motion", "drop", "pluck"),
      .help = "What makes waves: changes in the picture, a drop every 25 frames, or one pluck at the start" },
    { FL_OPTION_CHOICE(params, show, "refract", "field"),
      .help = "The picture seen through the waves, or their height as gray" },
    { 0 },
};

static int real_bytes(const params *wanted)
{
    return wanted->precision == DOUBLE ? sizeof(double) : sizeof(float);
}

/* Waves are as large, beside the picture, at any resolution. */
static int cell_for(const fl_format *format)
{
    return fl_max(fl_min(format->width, format->height) / 64, 4);
}

/* The state is two fields, with which passes take turns, and then the cells' levels and pushes. */
static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const int width = step->in.width, height = step->in.height, cell = cell_for(&step->in);
    step->state_bytes =
        4 * fl_plane_size(width, height, real_bytes(wanted)) +
        2 * fl_plane_size(fl_divide_up(width, cell), fl_divide_up(height, cell), sizeof(float));
    if (step->backend == FL_BACKEND_CPU)
        step->scratch_bytes = fl_wave_cpu_scratch(width, height, real_bytes(wanted));
    if (wanted->show == FIELD)
        fl_step_gives_gray(step);
    else
        step->mixing = FL_AVERAGES;
    step->cpu_ns_per_pixel = 15 + 0.15 * real_bytes(wanted) * wanted->steps;
    return FL_OK;
}

static fl_wave_field field_after(const fl_work *work, int64_t passes)
{
    const int width = work->in.format.width, height = work->in.format.height,
              bytes = real_bytes(work->params);
    const int first = (int)(passes % 2) * 2;
    return (fl_wave_field){ fl_plane_in(work->state, first, width, height, bytes),
                            fl_plane_in(work->state, first + 1, width, height, bytes), bytes };
}

/* The first drop falls in the centre. Steps of these irrational shares spread the others evenly. */
static int drop_place(int64_t drop, uint32_t share, int size)
{
    return (int)((uint64_t)(uint32_t)(0x80000000U + (uint32_t)drop * share) * size >> 32);
}

static void stir(fl_stream *stream, const fl_wave_kernels *kernels, const fl_work *work, fl_wave_field field)
{
    const params *wanted = work->params;
    const fl_format *format = &work->in.format;
    if (wanted->excite == FL_WAVE_PLUCK
            ? work->frame > 0
            : wanted->excite == FL_WAVE_DROP && work->frame % FRAMES_BETWEEN_DROPS)
        return;
    const int cell = cell_for(format), columns = fl_divide_up(format->width, cell),
              rows = fl_divide_up(format->height, cell);
    void *cells = fl_plane_in(work->state, 4, format->width, format->height, field.bytes).data;
    const fl_wave_stir made = {
        .field = field,
        .kind = wanted->excite,
        .is_first = work->frame == 0,
        .courant = wanted->courant,
        .drop_x = drop_place(work->frame / FRAMES_BETWEEN_DROPS, 0xc13fa9a9, format->width),
        .drop_y = drop_place(work->frame / FRAMES_BETWEEN_DROPS, 0x91e10da6, format->height),
        .drop_radius = 2 * cell,
        .picture = work->in.planes[format->model == FL_RGB], /* Green stands for brightness. */
        .levels = fl_plane_in(cells, 0, columns, rows, sizeof(float)),
        .pushes = fl_plane_in(cells, 1, columns, rows, sizeof(float)),
        .depth = format->depth,
        .cell = cell,
    };
    kernels->stir(stream, &made);
}

static void run(fl_stream *stream, const fl_wave_kernels *kernels, const fl_work *work)
{
    const params *wanted = work->params;
    const fl_format *format = &work->in.format;
    int64_t passes = work->frame * fl_divide_up(wanted->steps, FL_WAVE_PASS);
    stir(stream, kernels, work, field_after(work, passes));

    /* Friction centred in time, so that no damping makes a stable courant unstable. */
    const double damping = wanted->damping >= 0              ? wanted->damping
                           : wanted->excite == FL_WAVE_PLUCK ? 0
                                                             : 0.003;
    const double kept = (1 - damping) * (1 - damping),
                 stiffness = wanted->courant * wanted->courant * (1 + kept) / 2;
    for (int left = wanted->steps; left > 0; left -= FL_WAVE_PASS, passes++)
        kernels->advance(stream,
                         &(fl_wave_pass){ field_after(work, passes), field_after(work, passes + 1),
                                          fl_min(left, FL_WAVE_PASS), kept, stiffness, work->scratch });

    const float cell = (float)cell_for(format);
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_wave_view view = { field_after(work, passes),
                                    work->out.planes[p],
                                    wanted->show == FIELD ? (fl_plane){ 0 } : work->in.planes[p],
                                    format->depth,
                                    fl_shift_x(format, p),
                                    fl_shift_y(format, p),
                                    4 * cell * cell };
        if (view.out.data)
            kernels->show(stream, &view);
    }
}

static void run_cpu(const fl_work *work)
{
    run(NULL, &fl_wave_cpu, work);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    run(stream, &fl_wave_cuda, work);
}
#endif

const fl_filter fl_filter_wave = {
    .name = "wave",
    .help = "Ripple the picture like water, by the wave equation",
    .details = "A five-point stencil with one point for each pixel, and zero on the outermost pixels. "
               "`pluck` starts at rest from 12 x(1-x) y(1-y), with x and y from 0 to 1. Each frame is shown "
               "after its steps. `field` shows heights from -1 to 1 as black to white.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
