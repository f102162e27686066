/* Finds the valid name that a mistyped one is nearest to: offer each candidate, then append the verdict to an
 * error. Threads: a suggestion belongs to one. */
#pragma once

#include "base/status.h"

typedef struct {
    const char *typed;
    const char *best; /* NULL while nothing offered is close. Borrowed, like `typed`. */
    int distance;
    fl_error all; /* Every candidate, joined by commas. */
} fl_suggestion;

void fl_suggestion_offer(fl_suggestion *suggestion, const char *candidate);

/* Appends "; did you mean 'x'?", or else the list of candidates. */
void fl_suggestion_append(const fl_suggestion *suggestion, fl_error *err);
