#include "cli/progress.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"

enum { BAR_COLUMNS = 24 };
static const double REDRAW_SECONDS = 0.2;

typedef struct {
    double time, share;
    long long done;
} reading;

static reading read_progress(const fl_progress *progress)
{
    const long long done = progress->done, total = progress->total, pixels = progress->pixels_total;
    const double share = pixels > 0 ? fmin((double)progress->pixels_done / (double)pixels, 1)
                         : total > 0 && done <= total ? (double)done / (double)total
                                                      : NAN;
    return (reading){ fl_now(), share, done };
}

static void draw(const fl_progress_bar *bar, reading first, reading now)
{
    static const char filled[] = "########################", empty[] = "------------------------";
    const double seconds = now.time - first.time;
    fl_error line;
    if (isnan(now.share)) {
        fl_error_set(&line, "%lld %s", now.done, bar->unit);
    } else {
        const int columns = (int)(BAR_COLUMNS * now.share);
        fl_error_set(&line, "[%.*s%s] %3d%%  %lld/%lld %s", columns, filled, empty + columns,
                     (int)(100 * now.share), now.done, (long long)bar->progress.total, bar->unit);
    }
    if (now.done > first.done) {
        const double rate = (double)(now.done - first.done) / seconds;
        fl_error_append(&line, "  %.*f a second", rate < 10, rate);
    }
    if (now.share > first.share && now.share < 1) {
        const long left = lround(fmin(seconds * (1 - now.share) / (now.share - first.share), 1e8));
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
    reading first = { 0 };
    pthread_mutex_lock(&bar->lock);
    for (;;) {
        if (!bar->is_stopped)
            fl_condition_wait(&bar->stopping, &bar->lock, fl_now() + REDRAW_SECONDS);
        if (bar->is_stopped)
            break;
        const reading now = read_progress(&bar->progress);
        if (first.done == 0 && !(first.share > 0))
            first = now;
        draw(bar, first, now);
    }
    pthread_mutex_unlock(&bar->lock);
    fl_log_status_line("");
    return NULL;
}

void fl_progress_bar_start(fl_progress_bar *bar, const char *unit)
{
    *bar = (fl_progress_bar){ .unit = unit };
    fl_condition_init(&bar->stopping);
    pthread_mutex_init(&bar->lock, NULL);
    fl_error err;
    if (isatty(STDERR_FILENO) && fl_log_enabled(FL_LOG_INFO) &&
        fl_thread_start(&bar->thread, "fl-progress", keep_drawing, bar, &err) != FL_OK)
        fl_log(FL_LOG_DEBUG, NULL, "there is no progress bar: %s", err.text);
}

void fl_progress_bar_stop(fl_progress_bar *bar)
{
    pthread_mutex_lock(&bar->lock);
    bar->is_stopped = true;
    pthread_cond_signal(&bar->stopping);
    pthread_mutex_unlock(&bar->lock);
    fl_thread_join(&bar->thread);
    pthread_cond_destroy(&bar->stopping);
    pthread_mutex_destroy(&bar->lock);
}
