#include "pipeline/lanes.h"

#include <stdlib.h>

#include "backend/parallel.h"
#include "base/thread.h"
#include "chain/plan.h"
#include "media/encoder.h"

/* A video's decoder and encoder have threads and frames of their own. */
enum { VIDEO_CORES = 4, VIDEO_FRAMES = 40 };
enum {
    DECODER_PADDING = 64,
    SMALL_THINGS = 1 << 20
}; /* Pixels; and bytes for tables, results and alignment. */

typedef struct {
    fl_lanes *lanes;
    const fl_lane_task *tasks;
    int count;
    atomic_int next;
    void (*run)(void *context, void *item, fl_arena *arena);
    void *context;
    size_t later_needs[FL_MEMORY_KINDS]; /* The most of any task that is no lane's first. */
} batch;

typedef struct {
    batch *batch;
    int index;
    fl_thread thread;
} lane;

void fl_lanes_init(fl_lanes *lanes, fl_backend *backend)
{
    *lanes = (fl_lanes){ .count = 0 };
    for (int i = 0; i < FL_MAX_LANES; i++)
        fl_arena_init(&lanes->arenas[i], backend);
}

void fl_lanes_free(fl_lanes *lanes)
{
    for (int i = 0; i < FL_MAX_LANES; i++)
        fl_arena_free(&lanes->arenas[i]);
}

fl_status fl_lane_task_for(fl_lane_task *task, const fl_pipeline_spec *spec, const fl_format *input,
                           bool is_still, fl_error *err)
{
    fl_forecast forecast = { .format = *input };
    FL_TRY(fl_trunk_forecast(&spec->filters, spec->compare, &forecast, err));
    fl_format output, padded = *input;
    FL_TRY(fl_encoder_forecast(&output, &spec->outputs[0], &forecast.format, err));
    padded.width += DECODER_PADDING;
    padded.height += DECODER_PADDING;
    const fl_format planar_input = fl_format_planar(input), planar_output = fl_format_planar(&output);
    const size_t frames = fl_picture_bytes(&padded) + fl_picture_bytes(&output) + SMALL_THINGS;
    const size_t on_device =
        frames + fl_picture_bytes(&planar_input) + forecast.bytes + fl_picture_bytes(&planar_output);
    *task = (fl_lane_task){ .bytes = on_device + frames * (is_still ? 1 : VIDEO_FRAMES),
                            .cores = is_still ? 1 : VIDEO_CORES };
    if (is_still) {
        task->needs[FL_MEMORY_DEVICE] = on_device;
        task->needs[FL_MEMORY_PINNED] = frames;
    }
    return FL_OK;
}

static int larger_first(const void *a, const void *b)
{
    const fl_lane_task *left = a, *right = b;
    if (left->bytes != right->bytes)
        return left->bytes > right->bytes ? -1 : 1;
    return ((uintptr_t)left->item > (uintptr_t)right->item) -
           ((uintptr_t)left->item < (uintptr_t)right->item);
}

/* As many of the largest as fit at once, and the very largest in any case. */
static int count_lanes(const fl_lane_task *tasks, int count, size_t budget)
{
    int lanes = 0, cores = 0;
    for (size_t bytes = 0; lanes < count && lanes < FL_MAX_LANES && cores < fl_core_count(); lanes++) {
        bytes += tasks[lanes].bytes;
        cores += tasks[lanes].cores;
        if (lanes > 0 && bytes > budget)
            break;
    }
    return lanes;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void *run_lane(void *argument)
{
    const lane *own = argument;
    batch *b = own->batch;
    fl_arena *arena = &b->lanes->arenas[own->index];
    for (fl_memory_kind kind = 0; kind < FL_MEMORY_KINDS; kind++)
        fl_arena_expect(arena, kind, larger(b->tasks[own->index].needs[kind], b->later_needs[kind]));
    b->run(b->context, b->tasks[own->index].item, arena);
    const long at_start = arena->account.reservations;
    for (int task; (task = b->next++) < b->count;)
        b->run(b->context, b->tasks[task].item, arena);
    b->lanes->allocations_after_start += arena->account.reservations - at_start;
    return NULL;
}

void fl_lanes_run(fl_lanes *lanes, fl_lane_task *tasks, int count,
                  void (*run)(void *context, void *item, fl_arena *arena), void *context)
{
    qsort(tasks, count, sizeof *tasks, larger_first);
    const int lane_count = lanes->count =
        count_lanes(tasks, count, fl_backend_budget(lanes->arenas[0].account.backend));
    batch b = { lanes, tasks, count, lane_count, run, context };
    for (int i = lane_count; i < count; i++)
        for (fl_memory_kind kind = 0; kind < FL_MEMORY_KINDS; kind++)
            b.later_needs[kind] = larger(b.later_needs[kind], tasks[i].needs[kind]);
    lane all[FL_MAX_LANES];
    fl_error ignored;
    for (int i = 0; i < lane_count; i++) {
        all[i] = (lane){ &b, i };
        /* A lane that gets no thread is only slower. */
        if (fl_thread_start(&all[i].thread, "fl-lane", run_lane, &all[i], &ignored) != FL_OK)
            run_lane(&all[i]);
    }
    for (int i = 0; i < lane_count; i++)
        fl_thread_join(&all[i].thread);
}

size_t fl_lanes_bytes(const fl_lanes *lanes, fl_memory_kind kind)
{
    size_t bytes = 0;
    for (int i = 0; i < FL_MAX_LANES; i++)
        bytes += lanes->arenas[i].account.bytes[kind];
    return bytes;
}
