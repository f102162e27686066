/* Streams, events, the block cache and the pool. */
#include "support/support.h"

#include <string.h>

#include "backend/arena.h"
#include "backend/parallel.h"
#include "backend/pool.h"

static void events_order_work_across_streams(void **state)
{
    (void)state;
    enum { BYTES = 4 << 20, STREAMS = 3 };
    fl_account account = { .backend = backend };
    fl_block blocks[STREAMS + 1];
    fl_stream *streams[STREAMS];
    fl_event *events[STREAMS];
    for (int i = 0; i <= STREAMS; i++)
        assert_ok(fl_block_reserve(&blocks[i], &account, i % STREAMS ? FL_MEMORY_DEVICE : FL_MEMORY_PINNED,
                                   BYTES, &err));
    for (int i = 0; i < STREAMS; i++) {
        assert_ok(fl_stream_create(backend, &streams[i], &err));
        assert_ok(fl_event_create(backend, FL_EVENT_TIMED, &events[i], &err));
    }
    assert_ok(fl_event_wait(events[0], &err)); /* Never recorded, so it holds nothing back. */

    for (int round = 1; round <= 20; round++) {
        memset(blocks[0].data, round, BYTES);
        for (int i = 0; i < STREAMS; i++) {
            if (i > 0)
                fl_stream_await(streams[i], events[i - 1]);
            fl_stream_copy(streams[i], blocks[i + 1].data, blocks[i].data, BYTES);
            fl_stream_record(streams[i], events[i]);
        }
        double seconds;
        assert_ok(fl_event_wait(events[STREAMS - 1], &err));
        assert_true(memcmp(blocks[STREAMS].data, blocks[0].data, BYTES) == 0);
        assert_ok(fl_event_elapsed(events[0], events[STREAMS - 1], &seconds, &err));
        assert_true(seconds > 0);
    }
    for (int i = 0; i < STREAMS; i++)
        fl_stream_destroy(streams[i]);
    for (int i = 0; i < STREAMS; i++)
        fl_event_destroy(events[i]);
    for (int i = 0; i <= STREAMS; i++)
        fl_block_release(&blocks[i]);
}

static void smaller_jobs_are_served_from_what_a_larger_one_left(void **state)
{
    (void)state;
    fl_account account = { .backend = backend };
    fl_block small, large;
    long allocations = 0;
    for (size_t scale = 10; scale >= 1; scale--) {
        assert_ok(fl_block_reserve(&small, &account, FL_MEMORY_DEVICE, scale << 20, &err));
        assert_ok(fl_block_reserve(&large, &account, FL_MEMORY_DEVICE, scale << 22, &err));
        assert_int_equal(account.bytes[FL_MEMORY_DEVICE], 5 * scale << 20);
        fl_block_release(&large);
        fl_block_release(&small);
        if (scale == 10)
            allocations = fl_backend_allocations(backend);
        assert_int_equal(fl_backend_allocations(backend), allocations);
    }
}

static void a_filled_pool_reuses_its_buffers_and_grows_past_them(void **state)
{
    (void)state;
    fl_account account = { .backend = backend };
    fl_pool *pool;
    fl_buffer *buffers[3];
    assert_ok(fl_pool_create(&pool, &account, FL_MEMORY_PINNED, &err));
    assert_ok(fl_pool_fill(pool, 1000, 2, &err));
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 2; i++)
            assert_ok(fl_pool_take(pool, 1000, &buffers[i], &err));
        assert_ptr_not_equal(buffers[0]->block.data, buffers[1]->block.data);
        assert_int_equal(buffers[0]->fresh, round == 0);
        for (int i = 0; i < 2; i++)
            fl_pool_give_back(buffers[i]);
    }
    assert_int_equal(account.reservations, 2);

    for (int i = 0; i < 3; i++)
        assert_ok(fl_pool_take(pool, 5000, &buffers[i], &err));
    assert_int_equal(account.bytes[FL_MEMORY_PINNED], 3 * 5000);
    assert_true(fl_pool_owns(pool, (uint8_t *)buffers[2]->block.data + 4999));
    assert_false(fl_pool_owns(pool, &account));
    for (int i = 0; i < 3; i++)
        fl_pool_give_back(buffers[i]);
    fl_pool_destroy(pool);
    assert_int_equal(account.bytes[FL_MEMORY_PINNED], 0);
}

static void an_arena_cuts_many_small_blocks_from_one_that_has_come_back(void **state)
{
    (void)state;
    fl_arena arena;
    fl_arena_init(&arena, backend);
    fl_account account = { .backend = backend, .arena = &arena };
    fl_block blocks[9];
    assert_ok(fl_block_reserve(&blocks[0], &account, FL_MEMORY_PINNED, 8192, &err));
    fl_block_release(&blocks[0]);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < FL_COUNT(blocks); i++) {
            assert_ok(fl_block_reserve(&blocks[i], &account, FL_MEMORY_PINNED, 1000, &err));
            memset(blocks[i].data, i, 1000);
            assert_int_equal(arena.account.reservations, round == 0 && i < 8 ? 1 : 2);
        }
        for (int i = 0; i < FL_COUNT(blocks); i++) {
            const uint8_t *bytes = blocks[i].data;
            assert_true(bytes[0] == i && bytes[999] == i && (uintptr_t)bytes % 256 == 0);
            fl_block_release(&blocks[i]);
        }
    }
    fl_arena_free(&arena);
    assert_int_equal(arena.account.bytes[FL_MEMORY_PINNED], 0);
}

static void count_rows(const void *context, fl_band band)
{
    for (int y = band.top; y < band.bottom; y++)
        ((int *)context)[y]++;
}

static void bands_cover_each_row_once(void **state)
{
    (void)state;
    for (int bands = 1; bands <= 9; bands++) {
        int visits[101] = { 0 };
        fl_for_bands(100, bands, count_rows, visits);
        for (int y = 0; y <= 100; y++)
            assert_int_equal(visits[y], y < 100);
    }
}

static void checking_a_sound_back_end_keeps_the_callers_error(void **state)
{
    (void)state;
    fl_error earlier = { "NVDEC failed" };
    assert_int_equal(fl_backend_check(backend, &earlier), FL_OK);
    assert_string_equal(earlier.text, "NVDEC failed");
}

TEST_MAIN(cmocka_unit_test(events_order_work_across_streams),
          cmocka_unit_test(checking_a_sound_back_end_keeps_the_callers_error),
          cmocka_unit_test(smaller_jobs_are_served_from_what_a_larger_one_left),
          cmocka_unit_test(a_filled_pool_reuses_its_buffers_and_grows_past_them),
          cmocka_unit_test(an_arena_cuts_many_small_blocks_from_one_that_has_come_back),
          cmocka_unit_test(bands_cover_each_row_once))
