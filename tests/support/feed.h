/* Runs a pipeline on numbered frames, and checks that each comes back in order with its own picture. */
#pragma once

#include "pipeline/pipeline.h"
#include "support/support.h"

typedef struct {
    fl_source source;
    fl_pool *pool;
    int64_t read;
    int64_t back[FL_MAX_BRANCHES], wrong; /* Completion thread. */
    fl_pipeline_spec spec;
    fl_stats stats;
} feed;

/* The spec has two null: outputs, with different filters, for the test to change. */
feed *feed_create(int frames, int slots);
void feed_destroy(feed *f);
FL_MUST_USE fl_status feed_run(feed *f, fl_backend *on);
