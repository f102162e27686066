/* The detectors with a memory, over sequences of frames; and the thumbnail that they share. */
#include "support/pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "filters/health/health.h"

enum { SIDE = 24, WALK_FRAMES = 8 };

/* In shares of white. */
typedef struct {
    double light, contrast;
    int square_x; /* Of a white square, halfway down; negative for none. */
} scene;

static int black_of(const fl_format *format)
{
    return format->full_range || format->model == FL_RGB ? 0 : 16 << (format->depth - 8);
}

static int span_of(const fl_format *format)
{
    return black_of(format) ? 219 << (format->depth - 8) : fl_white(format);
}

static double luma_at(const fl_picture *in, int x, int y)
{
    double luma = sample_at(in, 0, x, y);
    if (in->format.model == FL_RGB)
        luma = (77 * luma + 150 * sample_at(in, 1, x, y) + 29 * sample_at(in, 2, x, y)) / 256;
    return (luma - black_of(&in->format)) / span_of(&in->format);
}

/* The result is on the host, and the caller frees it. */
static uint16_t *thumbnail_of(const guarded *in, fl_thumbnail shape)
{
    uint16_t *samples = zeroed(fl_thumbnail_bytes(shape));
    if (backend == cpu) {
        fl_thumbnail_cpu(samples, shape, &in->picture);
        return samples;
    }
#ifdef FL_HAVE_CUDA
    fl_account account = { .backend = backend };
    fl_stream *stream;
    fl_block from, to;
    fl_picture picture = in->picture;
    assert_ok(fl_stream_create(backend, &stream, &err));
    assert_ok(fl_block_reserve(&from, &account, FL_MEMORY_DEVICE, in->bytes, &err));
    assert_ok(fl_block_reserve(&to, &account, FL_MEMORY_DEVICE, fl_thumbnail_bytes(shape), &err));
    for (int p = 0; p < fl_plane_count(&picture.format); p++)
        picture.planes[p].data = (uint8_t *)from.data + (picture.planes[p].data - in->memory);
    fl_stream_copy(stream, from.data, in->memory, in->bytes);
    fl_thumbnail_cuda(stream, to.data, shape, &picture);
    fl_stream_copy(stream, samples, to.data, sizeof *samples * shape.columns * shape.rows);
    assert_ok(fl_stream_finish(stream, &err));
    fl_block_release(&from);
    fl_block_release(&to);
    fl_stream_destroy(stream);
#endif
    return samples;
}

static void check_thumbnail(const guarded *in, int least_cell)
{
    const fl_thumbnail shape = fl_thumbnail_for(&in->picture.format, FL_HEALTH_ACROSS, least_cell);
    const int area = shape.cell_width * shape.cell_height;
    uint16_t *got = thumbnail_of(in, shape), *on_cpu = zeroed(fl_thumbnail_bytes(shape));
    fl_thumbnail_cpu(on_cpu, shape, &in->picture);
    assert_memory_equal(got, on_cpu, fl_thumbnail_bytes(shape));
    for (int i = 0; i < shape.columns * shape.rows; i++) {
        double sum = 0;
        for (int j = 0; j < area; j++)
            sum += luma_at(&in->picture, i % shape.columns * shape.cell_width + j % shape.cell_width,
                           i / shape.columns * shape.cell_height + j / shape.cell_width);
        /* RGB's luma is rounded for each column. */
        const double expected = fmin(fmax(sum / area, 0), 1) * FL_THUMBNAIL_WHITE,
                     rounding = in->picture.format.model == FL_RGB ? 64.0 / shape.cell_height : 0;
        if (fabs(got[i] - expected) > 0.52 + rounding)
            fail_with("cell %d of %s is %d, not %g", i, describe_format(&in->picture.format).text, got[i],
                      expected);
    }
    free(got);
    free(on_cpu);
}

static void a_thumbnail_holds_the_cells_means(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 10 : 40); i++) {
        fl_format format = random_format(200, 40);
        format.width += i % 5 == 0 ? 2100 : 0;
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        check_thumbnail(&in, i % 10 + 1);
        guarded_free(&in);
    }
}

static void the_largest_cells_sums_fit(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        const fl_format format = { 256, 256, FL_RGB, .depth = depth, .full_range = true };
        guarded in = guarded_create(&format);
        for (int i = 0; i < 3 * 256; i++)
            memset(fl_row(in.picture.planes[i / 256], i % 256), 255, 256 * depth / 8);
        check_thumbnail(&in, FL_THUMBNAIL_MOST_CELL);
        guarded_free(&in);
    }
}

/* The same chain on the back end under test and on the CPU, at 10 frames a second. */
typedef struct {
    guarded in;
    rig *tested, *reference;
    fl_error events; /* As "frame:name", each followed by a blank. */
    fl_finding latest;
} watch;

static watch watch_create(const char *chain)
{
    fl_format format = random_format(1, 1);
    format.width = random_between(130, 170);
    format.height = random_between(66, 90);
    watch w = { guarded_create(&format), rig_create(backend, &format, chain, NULL),
                backend == cpu ? NULL : rig_create(cpu, &format, chain, NULL) };
    fill_randomly(&w.in.picture);
    return w;
}

static void watch_destroy(watch *w)
{
    if (w->reference)
        rig_destroy(w->reference);
    rig_destroy(w->tested);
    guarded_free(&w->in);
}

static void note_findings(watch *w)
{
    if (w->reference)
        assert_int_equal(w->tested->finding_count, w->reference->finding_count);
    for (int i = 0; i < w->tested->finding_count; i++) {
        const fl_finding *found = &w->tested->findings[i];
        if (w->reference) {
            assert_int_equal(found->box_count, w->reference->findings[i].box_count);
            assert_memory_equal(found->boxes, w->reference->findings[i].boxes, sizeof found->boxes);
        }
        fl_error_append(&w->events, "%d:%s ", (int)w->tested->time.number,
                        found->reason ? found->reason : found->type);
        w->latest = *found;
    }
}

/* A chessboard, with noise. */
static void draw(const fl_picture *in, scene s)
{
    const fl_format *format = &in->format;
    for (int i = 0; i < format->width * format->height; i++) {
        const int x = i % format->width, y = i / format->width, top = format->height / 8 * 4 - SIDE / 2;
        const bool in_square =
            s.square_x >= 0 && x >= s.square_x && x < s.square_x + SIDE && y >= top && y < top + SIDE;
        const double share =
            (in_square ? 0.98 : s.light * (1 + s.contrast * ((x / 9 + y / 7) % 2))) + 0.02 * random_share();
        for (int p = 0; p < (format->model == FL_RGB ? 3 : 1); p++)
            set_sample(in, p, x, y, black_of(format) + (int)(share * span_of(format)));
    }
}

/* NULL repeats the last frame. */
static void play(watch *w, const scene *s, int frames)
{
    for (int i = 0; i < frames; i++) {
        if (s)
            draw(&w->in.picture, *s);
        const fl_picture *out = rig_run(w->tested, &w->in);
        if (w->reference) {
            w->reference->time = w->tested->time;
            assert_same_pictures(out, rig_run(w->reference, &w->in), "a watched frame");
        }
        note_findings(w);
        w->tested->time.position = 0.1 * (double)++w->tested->time.number;
    }
}

static void break_off(watch *w)
{
    rig_forget(w->tested);
    if (w->reference)
        rig_forget(w->reference);
    note_findings(w);
}

static const scene EMPTY = { 0.25, 0.5, -1 };

static void walk(watch *w)
{
    for (int i = 0; i < WALK_FRAMES; i++)
        play(w, &(scene){ EMPTY.light, EMPTY.contrast, 8 + 12 * i }, 1);
}

static void assert_box(const watch *w, int x, int width)
{
    const fl_format *format = &w->in.picture.format;
    const double *box = w->latest.boxes[0];
    assert_int_equal(w->latest.box_count, 1);
    assert_int_equal(lround(box[0] * format->width), x);
    assert_int_equal(lround(box[1] * format->height), format->height / 8 * 4 - SIDE / 2);
    assert_int_equal(lround(box[2] * format->width), width);
    assert_int_equal(lround(box[3] * format->height), SIDE);
}

/* The walk is confirmed in its third frame, and its end comes `hold` after its last. */
static void a_walk_starts_and_ends_once(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 1 : 6); i++) {
        watch w = watch_create("motion=hold=1:show=boxes");
        play(&w, &EMPTY, 3);
        walk(&w);
        assert_box(&w, 32, SIDE);
        play(&w, &EMPTY, 12);
        assert_box(&w, 32, 60 + SIDE);
        assert_string_equal(w.events.text, "5:motion_start 20:motion_end ");
        watch_destroy(&w);
    }
}

static void a_break_ends_a_motion_and_forgets_the_background(void **state)
{
    (void)state;
    watch w = watch_create("motion=show=boxes");
    play(&w, &EMPTY, 1);
    walk(&w);
    break_off(&w);
    break_off(&w);
    for (int i = 0; i < 4; i++) {
        play(&w, &(scene){ EMPTY.light, EMPTY.contrast, 20 * i }, 1);
        assert_same_pictures(&w.tested->outputs[0].picture, &w.in.picture, "a frame after a break");
        break_off(&w);
    }
    play(&w, &EMPTY, 1);
    walk(&w);
    assert_string_equal(w.events.text, "3:motion_start 9:motion_end 16:motion_start ");
    watch_destroy(&w);
}

static void each_change_of_health_is_reported_once(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 1 : 4); i++) {
        watch w = watch_create("health=0.2");
        play(&w, &EMPTY, 2);
        play(&w, &(scene){ 0.05, 0.5, -1 }, 7);
        play(&w, &(scene){ 0.4, 0, -1 }, 7);
        play(&w, &EMPTY, 7);
        play(&w, NULL, 7);
        play(&w, &EMPTY, 4);
        assert_string_equal(w.events.text, "4:dark 11:covered 18:ok 24:frozen 32:ok ");
        watch_destroy(&w);
    }
}

static void a_break_restarts_the_wait_for_a_fault(void **state)
{
    (void)state;
    watch w = watch_create("health=0.3");
    play(&w, &EMPTY, 1);
    play(&w, NULL, 2);
    for (int i = 0; i < 2; i++) {
        break_off(&w);
        play(&w, NULL, 5);
    }
    assert_string_equal(w.events.text, "6:frozen 11:frozen ");
    watch_destroy(&w);
}

/* Events would hide a small slip in a sum. */
static void the_back_ends_give_health_the_same_sums(void **state)
{
    (void)state;
    if (backend == cpu)
        skip();
#ifdef FL_HAVE_CUDA
    enum { WIDTH = FL_HEALTH_ACROSS, HEIGHT = 83, CELLS = WIDTH * HEIGHT, COLUMNS = 16, ROWS = 3 };
    static uint16_t levels[2 * CELLS];
    static fl_health_tile expected[COLUMNS * ROWS], got[COLUMNS * ROWS];
    const fl_health_tiling tiling = { { .columns = WIDTH, .rows = HEIGHT }, COLUMNS, ROWS };
    for (int i = 0; i < 2 * CELLS; i++)
        levels[i] = i % WIDTH < 60 ? i % 4 / 2 * FL_THUMBNAIL_WHITE : random_between(0, FL_THUMBNAIL_WHITE);
    fl_health_cpu(&(fl_health_job){ tiling, levels, levels + CELLS, expected });

    fl_account account = { .backend = backend };
    fl_stream *stream;
    fl_block from, to;
    assert_ok(fl_stream_create(backend, &stream, &err));
    assert_ok(fl_block_reserve(&from, &account, FL_MEMORY_DEVICE, sizeof levels, &err));
    assert_ok(fl_block_reserve(&to, &account, FL_MEMORY_DEVICE, sizeof got, &err));
    fl_stream_copy(stream, from.data, levels, sizeof levels);
    fl_health_cuda(stream, &(fl_health_job){ tiling, from.data, (uint16_t *)from.data + CELLS, to.data });
    fl_stream_copy(stream, got, to.data, sizeof got);
    assert_ok(fl_stream_finish(stream, &err));
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        got[i].sums[FL_HEALTH_FINGERPRINT] &= UINT32_MAX;
        expected[i].sums[FL_HEALTH_FINGERPRINT] &= UINT32_MAX;
    }
    assert_memory_equal(got, expected, sizeof got);
    fl_block_release(&from);
    fl_block_release(&to);
    fl_stream_destroy(stream);
#endif
}

TEST_MAIN(cmocka_unit_test(a_thumbnail_holds_the_cells_means), cmocka_unit_test(the_largest_cells_sums_fit),
          cmocka_unit_test(a_walk_starts_and_ends_once),
          cmocka_unit_test(a_break_ends_a_motion_and_forgets_the_background),
          cmocka_unit_test(each_change_of_health_is_reported_once),
          cmocka_unit_test(a_break_restarts_the_wait_for_a_fault),
          cmocka_unit_test(the_back_ends_give_health_the_same_sums))
