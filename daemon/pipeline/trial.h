/* Times a chain, and the copies around it, on one back end with no decoder or encoder in the way.
 * Ownership: the trial borrows the back end and the chain. Threads: one. */
#pragma once

#include "chain/plan.h"

typedef struct fl_trial fl_trial;

typedef enum { FL_TRIAL_UPLOAD, FL_TRIAL_FILTER, FL_TRIAL_DOWNLOAD } fl_trial_step;

/* `input` is a host picture laid out by fl_picture_in; it is copied. */
FL_MUST_USE fl_status fl_trial_create(fl_trial **out, fl_backend *backend, const fl_chain *chain,
                                      const fl_picture *input, fl_error *err);
void fl_trial_destroy(fl_trial *trial);

/* The chain's first result, in host memory that the trial owns. */
const fl_picture *fl_trial_result(const fl_trial *trial);

/* Seconds for one frame: the median of five rounds, which go through more memory than the caches hold. A
 * frame that takes over half a second is timed once. */
FL_MUST_USE fl_status fl_trial_time(fl_trial *trial, fl_trial_step step, double *seconds, fl_error *err);

enum { FL_TRIAL_ROUNDS = 5 };
/* Sorts the rounds. */
double fl_trial_median(double rounds[FL_TRIAL_ROUNDS]);
