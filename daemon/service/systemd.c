#include "service/systemd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

static const double REPORT_SECONDS = 1, USUAL_STUCK_SECONDS = 15, LEAST_STUCK_SECONDS = 2;

void fl_systemd_set_up_log(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat log;
    char own[64];
    if (!journal || fstat(STDERR_FILENO, &log) != 0)
        return;
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)log.st_dev, (uintmax_t)log.st_ino);
    if (strcmp(own, journal) == 0)
        fl_log_mark_priorities();
}

/* 0 if there is none. */
static double watchdog_seconds(void)
{
    uint64_t microseconds;
    return sd_watchdog_enabled(false, &microseconds) > 0 ? (double)microseconds * 1e-6 : 0;
}

double fl_systemd_stuck_seconds(void)
{
    return watchdog_seconds() > 0 ? fmax(watchdog_seconds() / 2, LEAST_STUCK_SECONDS) : USUAL_STUCK_SECONDS;
}

static void name_trouble(void *line, const fl_pipeline_spec *spec, const fl_pipeline_status *status)
{
    if (status->input.state != FL_LIVE)
        fl_error_append(line, "; %s is %s", spec->name, fl_state_names[status->input.state]);
    for (int i = 0; i < spec->output_count && status->input.state == FL_LIVE; i++) {
        const fl_state state = status->outputs[i].condition.state;
        if (state == FL_OFFLINE || state == FL_FAILED)
            fl_error_append(line, "; output %d of %s is %s", i + 1, spec->name, fl_state_names[state]);
    }
}

static void send_status(fl_systemd *systemd, fl_service *service, const char *before)
{
    const fl_service_summary summary = fl_service_summarise(service);
    fl_error line;
    fl_error_set(&line, "%d of %d pipelines live%s", summary.live, summary.pipelines,
                 summary.is_last_reload_refused ? "; the last reload was refused" : "");
    fl_service_visit(service, name_trouble, &line);
    /* systemd drops a line that ends within a character. */
    char *last_item = strrchr(line.text, ';');
    if (last_item && strlen(line.text) == sizeof line.text - 1)
        *last_item = '\0';
    if (*before || strcmp(line.text, systemd->status.text) != 0)
        sd_notifyf(false, "%sSTATUS=%s", before, line.text);
    systemd->status = line;
}

void fl_systemd_ready(fl_systemd *systemd, fl_service *service)
{
    send_status(systemd, service, "READY=1\n");
}

void fl_systemd_reloading(void)
{
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%.0f", fl_now() * 1e6);
}

void fl_systemd_stopping(void)
{
    sd_notify(false, "STOPPING=1\nSTATUS=finishing the outputs");
}

void fl_systemd_report(fl_systemd *systemd, fl_service *service)
{
    const double now = fl_now();
    if (now < systemd->next_report)
        return;
    const double watchdog = watchdog_seconds();
    systemd->next_report = now + (watchdog > 0 ? fmin(watchdog / 4, REPORT_SECONDS) : REPORT_SECONDS);
    fl_error what;
    const bool is_stuck = fl_service_is_stuck(service, &what);
    if (is_stuck && !systemd->is_stuck)
        fl_log(FL_LOG_ERROR, NULL, "%s%s", what.text,
               watchdog > 0 ? ", so the watchdog is no longer fed" : "");
    systemd->is_stuck = is_stuck;
    if (watchdog > 0 && !is_stuck)
        sd_notify(false, "WATCHDOG=1");
    send_status(systemd, service, "");
}
