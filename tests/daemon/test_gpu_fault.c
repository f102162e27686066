/* A kernel that launches well and then really faults. That ruins the CUDA context, so it has a program to
 * itself. */
#include "support/feed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FRAMES = 20 };

void queue_stray_write(fl_stream *stream);

static fl_status plan(fl_step *step, fl_error *error)
{
    (void)step, (void)error;
    return FL_OK;
}

/* On the last frame no later call would notice, unless the completion thread checks its wait. */
static void fault_on_last_frame(fl_stream *stream, const fl_work *work)
{
    static int frames;
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            fl_stream_copy(stream, work->out.planes[p].data, work->in.planes[p].data,
                           fl_plane_bytes(work->in.planes[p]));
    if (++frames == FRAMES)
        queue_stray_write(stream);
}

static void a_late_fault_fails_the_job_and_leaves_no_file(void **state)
{
    (void)state;
    static const fl_option no_options[] = { { 0 } };
    static const fl_filter faulty = {
        .name = "faulty", .options = no_options, .plan = plan, .cuda = fault_on_last_frame
    };
    char folder[] = "/tmp/framelathe-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    feed *f = feed_create(FRAMES, 4);
    fl_link *link;
    assert_ok(fl_chain_add(&f->spec.filters, &faulty, &link, &err));
    free(f->spec.outputs[0].url);
    assert_true(asprintf(&f->spec.outputs[0].url, "%s/out.y4m", folder) > 0);

    assert_int_equal(feed_run(f, backend), FL_ERR_DEVICE);
    assert_non_null(strstr(err.text, "illegal memory access"));
    assert_int_equal(rmdir(folder), 0);
    fl_backends backends = FL_BACKENDS_INIT;
    backends.gpus[0] = backend;
    assert_int_equal(fl_backends_check(&backends, &err), FL_ERR_DEVICE);
    feed_destroy(f);
}

TEST_MAIN(cmocka_unit_test(a_late_fault_fails_the_job_and_leaves_no_file))
