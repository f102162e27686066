/* The whole pipeline, with a source that hands out frames which are in pinned memory already. */
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "pinned_source.h"
#include "pipeline/pipeline.h"
#include "pipeline/trial.h"

enum { WARM_UP = 100, TRACED = 400, CHECKED = 20 };
static const double ROUND_BYTES = 20e9;

typedef struct {
    pinned_source input;
    int64_t completed;
    double warm_at, ended_at;
    fl_picture last; /* A copy of the last frame that came back. */
    double marks[WARM_UP + TRACED][FL_MARK_COUNT];
} feed;

static void on_frame(void *context, int branch, const fl_frame *frame)
{
    (void)branch;
    feed *f = context;
    if (++f->completed == WARM_UP)
        f->warm_at = fl_now();
    if (f->completed == f->input.source.info.frame_count) {
        f->ended_at = fl_now();
        memcpy(f->last.planes[0].data, frame->picture.planes[0].data, fl_picture_bytes(&f->last.format));
    }
}

static void on_marks(void *context, const double marks[FL_MARK_COUNT])
{
    feed *f = context;
    memcpy(f->marks[f->completed], marks, sizeof f->marks[0]);
}

/* Frames a second, once warm. */
static double run(feed *f, const fl_pipeline_spec *spec, fl_backend *gpu, int frames, bool traced)
{
    static const atomic_int never;
    const fl_job job = {
        .stop = &never,
        .choice = &(fl_backend_choice){ gpu },
        .source = pinned_source_rewind(&f->input, WARM_UP + frames),
        .on_frame = on_frame,
        .on_marks = traced ? on_marks : NULL,
        .context = f,
    };
    fl_error err;
    fl_stats stats;
    f->completed = 0;
    must(fl_pipeline_run(spec, &job, &stats, &err), &err);
    return frames / (f->ended_at - f->warm_at);
}

/* How long one stream's work, from its `first` mark on, ran at the same time as another's. */
static double time_together(const feed *f, fl_mark first, fl_mark other)
{
    double total = 0;
    for (int a = WARM_UP; a < WARM_UP + TRACED; a++)
        for (int b = 0; b < WARM_UP + TRACED; b++)
            total += fmax(0, fmin(f->marks[a][first + 1], f->marks[b][other + 1]) -
                                 fmax(f->marks[a][first], f->marks[b][other]));
    return total;
}

static void print_overlap(const feed *f)
{
    const double downloading = time_together(f, FL_MARK_DOWNLOAD_START, FL_MARK_DOWNLOAD_START);
    const double filtering = time_together(f, FL_MARK_FILTER_START, FL_MARK_FILTER_START);
    printf("download_during_upload %f\n",
           time_together(f, FL_MARK_DOWNLOAD_START, FL_MARK_UPLOAD_START) / downloading);
    printf("filter_during_upload %f\n",
           time_together(f, FL_MARK_FILTER_START, FL_MARK_UPLOAD_START) / filtering);
    const int first = WARM_UP + TRACED / 2;
    for (int frame = 0; frame < 4; frame++)
        for (fl_mark m = 0; m < FL_MARK_COUNT; m++)
            printf("mark_%d_%d %f\n", frame, (int)m, (f->marks[first + frame][m] - f->marks[first][0]) * 1e6);
}

void time_ring(fl_backend *gpu, const fl_chain *chain, const fl_format *format)
{
    static feed f;
    const size_t bytes = fl_picture_bytes(format);
    pinned_source_init(&f.input, gpu, format, MOST_PINNED_PICTURES);
    fl_forecast result = { *format };
    fl_error err;
    must(fl_chain_forecast(chain, &result, &err), &err);
    f.last = random_picture(&result.format, 0);

    fl_pipeline_spec spec;
    fl_pipeline_spec_init(&spec);
    spec.filters = *chain;
    spec.outputs[spec.output_count++].url = "null:";
    double rates[FL_TRIAL_ROUNDS];
    for (int i = 0; i < FL_TRIAL_ROUNDS; i++)
        rates[i] = run(&f, &spec, gpu, (int)(ROUND_BYTES / (double)bytes), false);
    printf("fps %f\n", fl_trial_median(rates));
    /* Filters may remember earlier frames, so the CPU runs the whole of a round too, and a short one. */
    fl_backend *cpu;
    must(fl_backend_open_cpu(&cpu, &err), &err);
    run(&f, &spec, cpu, CHECKED, false);
    const fl_picture expected = f.last;
    f.last = random_picture(&result.format, 0);
    run(&f, &spec, gpu, CHECKED, false);
    check_equal(&expected, &f.last);
    free(expected.planes[0].data);
    fl_backend_close(cpu);
    run(&f, &spec, gpu, TRACED, true);
    print_overlap(&f);

    pinned_source_free(&f.input);
    free(f.last.planes[0].data);
}
