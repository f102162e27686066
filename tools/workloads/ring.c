/* The whole pipeline, with a source that hands out frames which are in pinned memory already. */
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "pipeline/pipeline.h"

enum { PICTURES = 8, WARM_UP = 100, TRACED = 400, ROUNDS = 5 };
static const double ROUND_BYTES = 20e9;

typedef struct {
    fl_source source;
    fl_picture pictures[PICTURES];
    int64_t read, completed;
    double warm_at, ended_at;
    fl_picture last; /* A copy of the last frame that came back. */
    double marks[WARM_UP + TRACED][FL_MARK_COUNT];
} feed;

static fl_status start(fl_source *source, const fl_source_setup *setup, fl_error *err)
{
    (void)source, (void)setup, (void)err;
    return FL_OK;
}

static fl_status read_item(fl_source *source, fl_item *item, fl_error *err)
{
    feed *f = (feed *)source;
    if (f->read == source->info.frame_count)
        return FL_END;
    *item = (fl_item){ .frame = calloc(1, sizeof(fl_frame)) };
    if (!item->frame)
        return fl_fail_memory(err);
    *item->frame = (fl_frame){ .picture = f->pictures[f->read % PICTURES], .pts = f->read, .duration = 1 };
    f->read++;
    return FL_OK;
}

static void leave_open(fl_source *source)
{
    (void)source;
}

static void on_frame(void *context, int branch, const fl_frame *frame)
{
    (void)branch;
    feed *f = context;
    if (++f->completed == WARM_UP)
        f->warm_at = fl_now();
    if (f->completed == f->source.info.frame_count) {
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
        .source = &f->source,
        .on_frame = on_frame,
        .on_marks = traced ? on_marks : NULL,
        .context = f,
    };
    fl_error err;
    fl_stats stats;
    f->read = f->completed = 0;
    f->source.info.frame_count = WARM_UP + frames;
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

static int compare_rates(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void time_ring(fl_backend *gpu, const fl_chain *chain, const fl_format *format)
{
    static feed f;
    fl_error err;
    fl_account account = { .backend = gpu };
    fl_block pinned[PICTURES];
    const size_t bytes = fl_picture_bytes(format);
    f.source =
        (fl_source){ { *format, { 1, 30 }, { 30, 1 }, .decoder = "none" }, start, read_item, leave_open };
    f.last = random_picture(format, 0);
    for (int i = 0; i < PICTURES; i++) {
        const fl_picture noise = random_picture(format, i + 1);
        must(fl_block_reserve(&pinned[i], &account, FL_MEMORY_PINNED, bytes, &err), &err);
        f.pictures[i] = fl_picture_in(format, memcpy(pinned[i].data, noise.planes[0].data, bytes));
        free(noise.planes[0].data);
    }

    fl_pipeline_spec spec;
    fl_pipeline_spec_init(&spec);
    spec.filters = *chain;
    spec.outputs[spec.output_count++].url = "null:";
    double rates[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        rates[i] = run(&f, &spec, gpu, (int)(ROUND_BYTES / (double)bytes), false);
    check_against_cpu(chain, &f.pictures[(f.read - 1) % PICTURES], &f.last);
    qsort(rates, ROUNDS, sizeof *rates, compare_rates);
    printf("fps %f\n", rates[ROUNDS / 2]);
    run(&f, &spec, gpu, TRACED, true);
    print_overlap(&f);

    for (int i = 0; i < PICTURES; i++)
        fl_block_release(&pinned[i]);
    free(f.last.planes[0].data);
}
