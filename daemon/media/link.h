/* What every connection needs: a deadline, and words for why it failed. libav's own timeouts differ from
 * protocol to protocol, and its error codes for an interrupted call from release to release.
 * Private to this folder. Threads: one; any may set *stop. */
#pragma once

#include "config/spec.h"
#include "media/libav.h"

typedef struct {
    const atomic_int *stop;
    double timeout;    /* 0 for none. */
    double stop_grace; /* How long it may go on after a stop. */
    double renewed, stop_seen;
    bool has_timed_out, has_fired;
} fl_deadline;

/* Progress was made, so the timeout starts anew. */
void fl_deadline_renew(fl_deadline *deadline);
/* Allows a moment for saying goodbye, whatever has happened. */
void fl_deadline_allow_goodbye(fl_deadline *deadline);
/* libav's interrupt callback, for an fl_deadline. */
int fl_deadline_has_passed(void *opaque);

/* Cause and cure. The same fault gets the same words, so that it is logged once. */
void fl_link_word_failure(fl_error *err, int code, const fl_deadline *deadline, const fl_access_spec *access);
/* After connecting. A write succeeds until the kernel's buffer is full, which at a low bitrate takes minutes.
 * This makes the kernel give up on a server that has taken nothing for `seconds`. */
void fl_link_limit_backlog(const char *url, double seconds);
/* libav's option for it, as "key=value". */
const char *fl_link_rtsp_transport(const fl_access_spec *access);
