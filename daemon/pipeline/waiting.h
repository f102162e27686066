/* How long a live pipeline waits: for room, and before it tries again. Both start zeroed. Threads: one each.
 */
#pragma once

/* Waiting for room rides out a burst or a busy moment. It is rationed, so that a stage that is always too
 * slow causes drops, and no growing delay. */
typedef struct {
    double spent, updated;
} fl_patience;

/* Each wait lies between these two calls. */
double fl_patience_deadline(fl_patience *patience);
void fl_patience_spend(fl_patience *patience);

typedef struct {
    double failing_since, attempted;
} fl_retry;

void fl_retry_attempt(fl_retry *retry);
void fl_retry_succeed(fl_retry *retry);
/* When the next attempt is due. An attempt that took long is followed at once. */
double fl_retry_fail(fl_retry *retry);
