/* The ring and its threads. Without a GPU, the CPU back end is also made to upload and download as a GPU
 * does. */
#include "support/feed.h"

#include <string.h>

#include "backend/driver.h"

static void assert_all_frames_return(fl_backend *on)
{
    const int slot_counts[] = { 1, 2, 4, 9 }, frame_counts[] = { 1, 3, few_cases ? 40 : 200 };
    for (int s = 0; s < FL_COUNT(slot_counts); s++) {
        for (int n = 0; n < FL_COUNT(frame_counts); n++) {
            feed *f = feed_create(frame_counts[n], slot_counts[s]);
            assert_ok(feed_run(f, on));
            assert_int_equal(f->back[0], frame_counts[n]);
            assert_int_equal(f->back[1], frame_counts[n]);
            assert_int_equal(f->stats.frames_out, frame_counts[n]);
            assert_int_equal(f->stats.frame_allocations_after_start, 0);
            feed_destroy(f);
        }
    }
}

static void frames_return_in_order_with_any_number_of_slots(void **state)
{
    (void)state;
    assert_all_frames_return(backend);
    cpu->info.shares_host_memory = false;
    assert_all_frames_return(cpu);
    cpu->info.shares_host_memory = true;
}

static const fl_driver *real;
static atomic_int calls_left;

static bool is_due(void)
{
    return --calls_left < 0;
}

static fl_status failing_allocate(fl_backend *on, fl_memory_kind kind, size_t bytes, void **out,
                                  fl_error *error)
{
    return is_due() ? fl_fail(error, FL_ERR_MEMORY, "planted") : real->allocate(on, kind, bytes, out, error);
}

static void failing_record(fl_stream *stream, fl_event *event)
{
    if (is_due())
        stream->status = fl_fail(&stream->error, FL_ERR_DEVICE, "planted");
    else
        real->record(stream, event);
}

/* As on a GPU, where a kernel's fault shows only when someone waits. */
static fl_status failing_wait(fl_event *event, fl_error *error)
{
    FL_TRY(real->event_wait(event, error));
    return is_due() ? fl_fail(error, FL_ERR_DEVICE, "planted") : FL_OK;
}

/* Fails the first call, then the second, and so on, until the job gets through. */
static void assert_each_failure_fails_the_job(const fl_driver *faulty)
{
    int failures = 0;
    for (fl_status status = FL_ERR_DEVICE; status != FL_OK; failures += status != FL_OK) {
        feed *f = feed_create(8, 3);
        fl_backend_empty_cache(backend);
        calls_left = failures;
        backend->driver = faulty;
        status = feed_run(f, backend);
        backend->driver = real;
        assert_int_equal(status == FL_OK, calls_left >= 0);
        assert_true(status == FL_OK || strstr(err.text, "planted"));
        feed_destroy(f);
    }
    assert_true(failures >= 8);
}

static void a_failure_at_any_point_fails_the_job(void **state)
{
    (void)state;
    real = backend->driver;
    fl_driver allocation = *real, queueing = *real, late = *real;
    allocation.allocate = failing_allocate;
    queueing.record = failing_record;
    late.event_wait = failing_wait;
    assert_each_failure_fails_the_job(&allocation);
    assert_each_failure_fails_the_job(&queueing);
    assert_each_failure_fails_the_job(&late);
}

TEST_MAIN(cmocka_unit_test(frames_return_in_order_with_any_number_of_slots),
          cmocka_unit_test(a_failure_at_any_point_fails_the_job))
