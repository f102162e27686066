/* The "offline" picture, drawn for each branch at its own size. It has a plan of its own, so no filter of the
 * user's sees it, and nothing of the camera's last picture is in it.
 * Starts zeroed, and stays where it is. Threads: the filter thread. */
#pragma once

#include "chain/plan.h"

typedef struct {
    fl_chain *chains; /* An empty trunk, and then one for each branch. */
    int chain_count;
    fl_block memory;
    fl_picture input;
    fl_plan *plan;
} fl_card;

/* Does nothing if it is ready. `like` is the request whose branches are to get it. */
FL_MUST_USE fl_status fl_card_prepare(fl_card *card, const fl_plan_request *like, const char *name,
                                      fl_stream *stream, fl_error *err);
void fl_card_free(fl_card *card);
