#include "service/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"

/* timeout(1) and some terminals send two signals for one request. */
enum { PATIENCE_MS = 2000 };

static atomic_int first_signal;
static atomic_llong first_signal_ms;

static void on_signal(int number)
{
    const long long now_ms = (long long)(fl_now() * 1e3);
    long long first_ms = 0;
    if (atomic_compare_exchange_strong(&first_signal_ms, &first_ms, now_ms))
        first_signal = number;
    else if (now_ms - first_ms > PATIENCE_MS)
        _exit(128 + number);
}

const atomic_int *fl_signals_install(void)
{
    static const int stopping[] = { SIGINT, SIGTERM, SIGHUP };
    for (int i = 0; i < FL_COUNT(stopping); i++) {
        struct sigaction old;
        sigaction(stopping[i], NULL, &old);
        if (stopping[i] != SIGHUP || old.sa_handler != SIG_IGN) /* nohup */
            sigaction(stopping[i], &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
                      NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return &first_signal;
}

static atomic_bool wants_reload;

static void on_hangup(int number)
{
    (void)number;
    wants_reload = true;
}

atomic_bool *fl_signals_reload_on_hangup(void)
{
    sigaction(SIGHUP, &(struct sigaction){ .sa_handler = on_hangup, .sa_flags = SA_RESTART }, NULL);
    return &wants_reload;
}
