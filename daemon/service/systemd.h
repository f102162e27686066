/* What systemd is told. Without it, all of this does nothing but log a stuck stage. Threads: the main thread.
 */
#pragma once

#include "service/service.h"

/* Gives log lines their priorities, if they go to the journal. */
void fl_systemd_set_up_log(void);
/* How long a stage may be busy with one frame: half the watchdog's time, if there is one. */
double fl_systemd_stuck_seconds(void);

/* Starts zeroed. */
typedef struct {
    double next_report;
    fl_error status;
    bool is_stuck;
} fl_systemd;

void fl_systemd_ready(fl_systemd *systemd, fl_service *service);
void fl_systemd_reloading(void);
void fl_systemd_stopping(void);
/* Call often: keeps the status line current, and feeds the watchdog unless a stage is stuck. */
void fl_systemd_report(fl_systemd *systemd, fl_service *service);
