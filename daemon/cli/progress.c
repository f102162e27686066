#include "cli/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

enum { BAR_COLUMNS = 24 };
static const double REDRAW_SECONDS = 0.2;

static void draw(const fl_progress_bar *bar, long long done, double rate)
{
    static const char filled[] = "########################", empty[] = "------------------------";
    const long long total = bar->progress.total;
    fl_error line;
    if (total > 0 && done <= total) {
        const int columns = (int)(BAR_COLUMNS * done / total);
        fl_error_set(&line, "[%.*s%s] %3lld%%  %lld/%lld %s", columns, filled, empty + columns,
                     100 * done / total, done, total, bar->unit);
    } else {
        fl_error_set(&line, "%lld %s", done, bar->unit);
    }
    if (rate > 0)
        fl_error_append(&line, "  %.*f a second", rate < 10, rate);
    if (rate > 0 && done < total) {
        const long left = lround(fmin((double)(total - done) / rate, 1e8));
        fl_error_append(&line, "  %ld:%02ld left", left / 60, left % 60);
    }
    /* A line that wraps could not be erased. */
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
        window.ws_col < sizeof line.text)
        line.text[window.ws_col - 1] = '\0';
    fl_log_status_line(line.text);
}

static void *keep_drawing(void *argument)
{
    fl_progress_bar *bar = argument;
    /* Speed counts from the first progress seen, so that start-up does not spoil the time left. */
    long long first_done = 0;
    double first_time = 0;
    pthread_mutex_lock(&bar->lock);
    for (;;) {
        const struct timespec next = fl_timespec(fl_now() + REDRAW_SECONDS);
        if (!bar->is_stopped)
            pthread_cond_timedwait(&bar->stopping, &bar->lock, &next);
        if (bar->is_stopped)
            break;
        const long long done = bar->progress.done;
        draw(bar, done, first_done ? (double)(done - first_done) / (fl_now() - first_time) : 0);
        if (!first_done) {
            first_done = done;
            first_time = fl_now();
        }
    }
    pthread_mutex_unlock(&bar->lock);
    fl_log_status_line("");
    return NULL;
}

void fl_progress_bar_start(fl_progress_bar *bar, const char *unit)
{
    *bar = (fl_progress_bar){ .unit = unit };
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&bar->stopping, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&bar->lock, NULL);
    bar->is_drawing = isatty(STDERR_FILENO) && fl_log_enabled(FL_LOG_INFO) &&
                      pthread_create(&bar->thread, NULL, keep_drawing, bar) == 0;
}

void fl_progress_bar_stop(fl_progress_bar *bar)
{
    pthread_mutex_lock(&bar->lock);
    bar->is_stopped = true;
    pthread_cond_signal(&bar->stopping);
    pthread_mutex_unlock(&bar->lock);
    if (bar->is_drawing)
        pthread_join(bar->thread, NULL);
    pthread_cond_destroy(&bar->stopping);
    pthread_mutex_destroy(&bar->lock);
}
