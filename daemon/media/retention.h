/* Deletes old segments. Threads: any. */
#pragma once

#include "base/status.h"

typedef struct {
    double max_age, max_bytes; /* 0 for no limit. */
    const char *spared;        /* The file that is being written, or NULL. */
} fl_retention;

/* Deletes the pattern's oldest files until the rest are within the limits. Fails if one cannot be. */
FL_MUST_USE fl_status fl_retain(const char *pattern, fl_retention retention, fl_error *err);
