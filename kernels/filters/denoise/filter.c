#include "filters/denoise/denoise.h"

#include <math.h>

typedef struct {
    double strength, noise;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, strength), .min = 0, .max = 1, .initial = 0.5,
      .help =
          "0.5 removes the noise that is measured, 1 takes it for twice as strong, and 0 changes nothing" },
    { FL_OPTION_REAL(params, noise), .min = 0, .max = FL_DENOISE_MOST_NOISE, .initial = 0,
      .help = "The noise's deviation in levels of 255, for a picture that is noisy only in parts; 0 measures "
              "it" },
    { 0 },
};

/* A plane's part of the state: its noise, two averages that frames take turns with, and its gains. */
typedef struct {
    size_t averages, gains, end;
} offsets;

static offsets offsets_for(fl_plane plane)
{
    const size_t averages = fl_round_up(sizeof(fl_denoise_noise), FL_PITCH_MULTIPLE),
                 gains = averages + 2 * fl_plane_size(plane.width, plane.height, sizeof(uint16_t));
    return (offsets){ averages, gains, gains + fl_plane_size(plane.width, plane.height, 1) };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    fl_step_planes_apart(step);
    fl_step_keep_planes(step);
    if (wanted->strength == 0)
        return FL_OK;
    for (int p = 0; p < fl_colour_count(&step->in); p++) {
        const fl_plane shape = fl_plane_shape(&step->in, p);
        step->keeps[p] = FL_COMPUTED;
        step->state_bytes += offsets_for(shape).end;
        if (step->backend == FL_BACKEND_CPU)
            fl_step_need_scratch(step, fl_denoise_cpu_scratch(shape.width, shape.height));
    }
    step->cpu_ns_per_pixel = 1.5;
    return FL_OK;
}

fl_denoise_job fl_denoise_job_for(const fl_work *work)
{
    const params *wanted = work->params;
    const fl_format *format = &work->in.format;
    const int turn = (int)(work->frame % 2);
    fl_denoise_job job = { .depth = format->depth,
                           .given_noise = (int)ceil(wanted->noise * FL_DENOISE_LEVEL),
                           .noise_factor = (float)(2 * wanted->strength),
                           .is_first = work->frame == 0 };
    uint8_t *state = work->state;
    for (int p = 0; p < fl_colour_count(format); p++) {
        const fl_plane shape = fl_plane_shape(format, p);
        const offsets at = offsets_for(shape);
        if (work->out.planes[p].data)
            job.planes[job.plane_count++] = (fl_denoise_plane){
                .in = work->in.planes[p],
                .out = work->out.planes[p],
                .before = fl_plane_in(state + at.averages, turn, shape.width, shape.height, sizeof(uint16_t)),
                .after = fl_plane_in(state + at.averages, !turn, shape.width, shape.height, sizeof(uint16_t)),
                .gains = fl_plane_in(state + at.gains, 0, shape.width, shape.height, 1),
                .noise = (fl_denoise_noise *)state,
            };
        state += at.end;
    }
    return job;
}

const fl_filter fl_filter_denoise = {
    .name = "denoise",
    .help = "Remove a camera's noise, with no delay and no ghost behind what moves",
    .details =
        "It measures each plane's noise in each frame, so clean footage is left almost alone. Where nothing "
        "moves, a sample is a running average of about 25 frames. Where something does, and in a single "
        "picture, it is a 3x3 blur that spares edges. At the default strength, a neighbour counts as at most "
        "2.5 deviations of the noise away, and no sample changes by more than 4. One figure for the noise, "
        "taken from the quietest quarter, serves a whole plane. Motion is not followed, so a moving camera "
        "gains less. Alpha stays, and does not weigh the colour. It takes 5 bytes of memory a sample.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = fl_denoise_cpu,
    .cuda = FL_IF_CUDA(fl_denoise_cuda),
};
