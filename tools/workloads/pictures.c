/* A folder's lanes, on eight pictures up to the size given, with no decoder or encoder. */
#include "workloads.h"

#include <stdio.h>

#include "base/clock.h"
#include "pinned_source.h"
#include "pipeline/lanes.h"
#include "pipeline/pipeline.h"
#include "pipeline/trial.h"

enum { PICTURES = 8 };
static const int twenty_fourths[PICTURES] = { 4, 5, 6, 8, 10, 12, 16, 24 };

typedef struct {
    pinned_source input;
    uint64_t checksum;
} picture;

typedef struct {
    fl_pipeline_spec spec;
    fl_lanes lanes;
    fl_lane_task tasks[PICTURES];
    bool is_checked;
} folder;

static void take_checksum(void *context, int branch, const fl_frame *frame)
{
    (void)branch;
    uint64_t sum = 0;
    for (int p = 0; p < fl_plane_count(&frame->picture.format); p++) {
        const fl_plane plane = frame->picture.planes[p];
        for (int y = 0; y < plane.height; y++)
            for (int x = 0; x < plane.width; x++)
                sum = sum * 31 + fl_row(plane, y)[x];
    }
    ((picture *)context)->checksum = sum;
}

static void run_picture(void *context, void *item, fl_arena *arena)
{
    static const atomic_int never;
    const folder *f = context;
    const fl_job job = { .stop = &never,
                         .arena = arena,
                         .choice = &(fl_backend_choice){ arena->account.backend },
                         .source = pinned_source_rewind(&((picture *)item)->input, 1),
                         .on_frame = f->is_checked ? take_checksum : NULL,
                         .context = item };
    fl_error err;
    fl_stats stats;
    must(fl_pipeline_run(&f->spec, &job, &stats, &err), &err);
}

static double run_folder(folder *f)
{
    const double started = fl_now();
    fl_lanes_run(&f->lanes, f->tasks, PICTURES, run_picture, f);
    return fl_now() - started;
}

static void check_folder(folder *f, const picture pictures[PICTURES])
{
    fl_error err;
    fl_backend *cpu;
    uint64_t checksums[PICTURES];
    f->is_checked = true;
    run_folder(f);
    for (int i = 0; i < PICTURES; i++)
        checksums[i] = pictures[i].checksum;
    fl_lanes_free(&f->lanes);
    must(fl_backend_open_cpu(&cpu, &err), &err);
    fl_lanes_init(&f->lanes, cpu);
    run_folder(f);
    fl_lanes_free(&f->lanes);
    fl_backend_close(cpu);
    for (int i = 0; i < PICTURES; i++)
        if (!checksums[i] || checksums[i] != pictures[i].checksum)
            must(fl_fail(&err, FL_ERR_DEVICE, "picture %d differs from the CPU's", i), &err);
}

void time_pictures(fl_backend *gpu, const fl_chain *chain, const fl_format *largest)
{
    static folder f;
    static picture pictures[PICTURES];
    fl_error err;
    fl_pipeline_spec_init(&f.spec);
    f.spec.filters = *chain;
    f.spec.output_count = 1;
    f.spec.outputs[0].url = "null:";
    f.spec.outputs[0].encoding.pixel_format = "rgb24";
    for (int i = 0; i < PICTURES; i++) {
        fl_format format = *largest;
        format.width = largest->width * twenty_fourths[i] / 24;
        format.height = largest->height * twenty_fourths[i] / 24;
        pinned_source_init(&pictures[i].input, gpu, &format, 1);
        must(fl_lane_task_for(&f.tasks[i], &f.spec, &format, true, &err), &err);
        f.tasks[i].item = &pictures[i];
    }

    fl_lanes_init(&f.lanes, gpu);
    printf("first_us %f\n", run_folder(&f) * 1e6);
    const long allocations = fl_backend_allocations(gpu);
    double rounds[FL_TRIAL_ROUNDS];
    for (int i = 0; i < FL_TRIAL_ROUNDS; i++)
        rounds[i] = run_folder(&f);
    printf("us %f\n", fl_trial_median(rounds) * 1e6);
    printf("allocations %ld\n", fl_backend_allocations(gpu) - allocations + f.lanes.allocations_after_start);
    check_folder(&f, pictures);
    for (int i = 0; i < PICTURES; i++)
        pinned_source_free(&pictures[i].input);
}
