/* What reaches a plan from outside its options: files, and each frame's time. */
#include "support/pictures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const fl_format small = { 96, 40, FL_GRAY, .depth = 8, .full_range = true };

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        fail_with("cannot write %s", path);
}

static int enter_folder(void **state)
{
    *state = strdup("/tmp/framelathe-test-XXXXXX");
    return *state && mkdtemp(*state) ? chdir(*state) : -1;
}

static int leave_folder(void **state)
{
    const int result = rmdir(*state);
    free(*state);
    return result | chdir("/");
}

static void a_link_is_not_planned_without_its_files(void **state)
{
    (void)state;
    static const char *const texts[] = { "mask=file=a.png", "mask=0,0,1,0,1,1:a.png", "text" };
    for (int i = 0; i < FL_COUNT(texts); i++) {
        fl_chain chain = { 0 }, none = { 0 };
        fl_account account = { backend };
        fl_plan *plan;
        assert_ok(fl_chain_parse(&chain, texts[i], &err));
        const fl_plan_request request = { &account, small, &chain, { { &none, small } }, 1 };
        assert_int_equal(fl_plan_create(&plan, &request, NULL, &err), FL_ERR_USAGE);
        assert_non_null(strstr(err.text, "never loaded"));
        fl_chain_free(&chain);
    }
}

static bool is_equal_after(const char *text, const char *path, const char *before, const char *after)
{
    fl_chain old = { 0 }, reloaded = { 0 };
    write_file(path, before);
    load_chain(&old, text);
    write_file(path, after);
    load_chain(&reloaded, text);
    unlink(path);
    const bool is_equal = fl_chain_equal(&old, &reloaded);
    fl_chain_free(&old);
    fl_chain_free(&reloaded);
    return is_equal;
}

static void a_reload_notices_a_changed_mask(void **state)
{
    (void)state;
    const char *left = "P2 2 1 255 255 0\n", *right = "P2 2 1 255 0 255\n";
    assert_true(is_equal_after("mask=file={name}.pgm", "door.pgm", left, left));
    assert_false(is_equal_after("mask=file={name}.pgm", "door.pgm", left, right));
    assert_true(is_equal_after("text=file=note", "note", "a plan follows", "this by itself"));
}

static void assert_shows(const fl_picture *got, const guarded *in, const char *chain)
{
    rig *fixed = rig_create(cpu, &small, chain, NULL);
    assert_same_pictures(got, rig_run(fixed, in), chain);
    rig_destroy(fixed);
}

static void text_follows_its_file(void **state)
{
    (void)state;
    static const struct {
        const char *written; /* NULL removes it. */
        const char *shown;
    } frames[] = {
        { "one", "text=one" },
        { "two", "text=two" },
        { "\xef\xbb\xbf%H {name}\r\nb\r\n", "text='%%H {\001name}%nb'" },
        { "last\n", "text=last" },
        { NULL, "text=last" },
        { "", "text=last" },
        { "", "" },
        { "back", "text=back" },
    };
    guarded in = guarded_create(&small);
    write_file("note", "at the start");
    rig *r = rig_create(backend, &small, "text=file=note", NULL);
    for (int i = 0; i < FL_COUNT(frames); i++) {
        unlink("note");
        if (frames[i].written)
            write_file("note", frames[i].written);
        r->time.number = i;
        assert_shows(rig_run(r, &in), &in, frames[i].shown);
    }
    unlink("note");
    rig_destroy(r);
    guarded_free(&in);
}

/* The blur holds the stream back, so all labels are drawn before the first has been copied. */
static void frames_in_flight_keep_their_own_text(void **state)
{
    (void)state;
    enum { SLOTS = 4 };
    const size_t bytes = fl_picture_bytes(&small);
    guarded in = guarded_create(&small);
    rig *r = rig_create(backend, &small, "box=2:1000,text={frame}", NULL);
    fl_plan_destroy(r->plan);
    r->request.slot_count = SLOTS;
    assert_ok(fl_plan_create(&r->plan, &r->request, r->stream, &err));
    fl_block memory;
    assert_ok(fl_block_reserve(&memory, &r->account, FL_MEMORY_PINNED, (SLOTS + 1) * bytes, &err));
    const fl_picture flat = fl_picture_in(&small, memset(memory.data, in.memory[0], bytes));
    fl_picture outputs[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) {
        outputs[slot] = fl_picture_in(&small, (uint8_t *)memory.data + (slot + 1) * bytes);
        fl_plan_run(r->plan, r->stream,
                    &(fl_plan_frame){ &flat, &outputs[slot], .slot = slot, .time.number = 7 + slot });
    }
    assert_ok(fl_stream_finish(r->stream, &err));
    static const char *const expected[SLOTS] = { "text=7", "text=8", "text=9", "text=10" };
    for (int slot = 0; slot < SLOTS; slot++)
        assert_shows(&outputs[slot], &in, expected[slot]);
    fl_block_release(&memory);
    rig_destroy(r);
    guarded_free(&in);
}

TEST_MAIN(cmocka_unit_test(a_link_is_not_planned_without_its_files),
          cmocka_unit_test_setup_teardown(a_reload_notices_a_changed_mask, enter_folder, leave_folder),
          cmocka_unit_test_setup_teardown(text_follows_its_file, enter_folder, leave_folder),
          cmocka_unit_test(frames_in_flight_keep_their_own_text))
