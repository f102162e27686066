#include "pipeline/waiting.h"

#include <math.h>
#include <stdint.h>
#include <sys/random.h>

#include "base/clock.h"

static const double MOST_PATIENCE_SECONDS = 0.3, PATIENT_SHARE = 0.1;
static const double FIRST_RETRY_SECONDS = 0.25, EAGER_RETRY_SECONDS = 0.8, LATER_RETRY_SECONDS = 1.6;
static const double EAGER_SECONDS = 60;

double fl_patience_deadline(fl_patience *patience)
{
    const double now = fl_now();
    patience->spent = fmax(patience->spent - PATIENT_SHARE * (now - patience->updated), 0);
    patience->updated = now;
    return now + MOST_PATIENCE_SECONDS - patience->spent;
}

void fl_patience_spend(fl_patience *patience)
{
    patience->spent = fmin(patience->spent + fl_now() - patience->updated, MOST_PATIENCE_SECONDS);
}

void fl_retry_attempt(fl_retry *retry)
{
    retry->attempted = fl_now();
}

void fl_retry_succeed(fl_retry *retry)
{
    retry->failing_since = 0;
}

double fl_retry_fail(fl_retry *retry)
{
    const double now = fl_now();
    const double most = retry->failing_since == 0                    ? FIRST_RETRY_SECONDS
                        : now - retry->failing_since < EAGER_SECONDS ? EAGER_RETRY_SECONDS
                                                                     : LATER_RETRY_SECONDS;
    if (retry->failing_since == 0)
        retry->failing_since = now;
    /* Cameras behind one switch fail together, and should not all knock together. */
    uint8_t jitter;
    if (getrandom(&jitter, sizeof jitter, GRND_NONBLOCK) < 0)
        jitter = 0;
    return retry->attempted + most * (1 - 0.5 * jitter / UINT8_MAX);
}
