/* Turns SIGINT, SIGTERM and SIGHUP into a request to finish. Threads: the main thread installs; any may read.
 */
#pragma once

#include <stdatomic.h>

/* Returns the request: 0, and later the number of the first signal. Another signal, some seconds after the
 * first, ends the process at once. Also makes a closed pipe or a size limit a write error instead of a
 * signal. */
const atomic_int *fl_signals_install(void);
/* After that: SIGHUP asks for a reload instead, by setting the flag that is returned. The caller clears it.
 */
atomic_bool *fl_signals_reload_on_hangup(void);
