/* Fits pictures that are on the host to another size and format, with black bars, on any back end.
 * The first two fields are set and the rest zeroed. Ownership: it borrows those two. Threads: one. */
#pragma once

#include "chain/plan.h"

typedef struct {
    fl_account *account;
    fl_stream *stream;
    fl_plan *plan;
    fl_block uploaded;
} fl_refit;

/* Both are laid out by fl_picture_in, and `out` is pinned. The caller finishes the stream before it touches
 * either, queues this refit again or frees it. */
FL_MUST_USE fl_status fl_refit_queue(fl_refit *refit, const fl_picture *in, const fl_picture *out,
                                     fl_error *err);
void fl_refit_free(fl_refit *refit);
