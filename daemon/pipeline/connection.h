/* One connection to a live input. It gives frames as a camera does: a stored video is paced.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "pipeline/state.h"

typedef struct {
    fl_pipeline *pipeline;
    const atomic_int *stop;
    fl_source *source;
    bool is_first;       /* The outputs are not open yet. */
    fl_ratio frame_rate; /* Known with the first frame of a first connection; otherwise it may be 0. */
    double pace_origin;
    double counted_since, first_arrival;
    int counted;
} fl_connection;

/* On success or not, fl_connection_close follows. That takes a closed or zeroed one too. */
FL_MUST_USE fl_status fl_connection_open(fl_connection *connection, fl_pipeline *pipeline,
                                         const atomic_int *stop, fl_error *err);
FL_MUST_USE fl_status fl_connection_read(fl_connection *connection, fl_item *item, fl_error *err);
void fl_connection_close(fl_connection *connection);
