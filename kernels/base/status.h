/* How a function says that it failed, and why.
 * An error is worded once, where its cause is known, and logged once, by whoever decides what happens next.
 * Threads: an fl_error belongs to the thread that passes it. */
#pragma once

#include "base/macros.h"

FL_BEGIN_C

typedef enum {
    FL_OK,
    FL_END,        /* No more will come; not a failure. */
    FL_ERR_USAGE,  /* The request is wrong, and nothing was touched. */
    FL_ERR_IO,     /* An input or output failed. */
    FL_ERR_MEMORY, /* Host or device memory ran out. */
    FL_ERR_DEVICE, /* The GPU is missing or failed. */
} fl_status;

typedef struct {
    char text[1024];
} fl_error;

/* Words the error: context, cause, cure. */
FL_PRINTF(2) void fl_error_set(fl_error *err, const char *format, ...);
/* Puts context in front of what a callee has worded. */
FL_PRINTF(2) void fl_error_prefix(fl_error *err, const char *format, ...);
FL_PRINTF(2) void fl_error_append(fl_error *err, const char *format, ...);

/* `return fl_fail(err, FL_ERR_IO, "...")`. A macro, so that analysers see which status comes back. */
#define fl_fail(err, status, ...) (fl_error_set(err, __VA_ARGS__), (status))
#define fl_fail_memory(err) fl_fail(err, FL_ERR_MEMORY, FL_NO_MEMORY)
#define FL_NO_MEMORY "out of memory; free some, or raise the memory limit"

/* Returns from the calling function unless `call` gives FL_OK. */
#define FL_TRY(call)                                                                                         \
    do {                                                                                                     \
        const fl_status tried = (call);                                                                      \
        if (tried != FL_OK)                                                                                  \
            return tried;                                                                                    \
    } while (0)

FL_END_C
