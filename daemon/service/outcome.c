#include "service/outcome.h"

#include "base/log.h"

fl_exit fl_exit_for(fl_status status)
{
    return status == FL_OK || status == FL_END ? FL_EXIT_DONE
           : status == FL_ERR_USAGE            ? FL_EXIT_USAGE
                                               : FL_EXIT_FAILED;
}

fl_exit fl_report_run(const fl_pipeline_spec *spec, fl_status status, const fl_stats *stats,
                      const fl_error *err)
{
    if (status == FL_END)
        fl_log(FL_LOG_WARNING, spec->name, "stopped before the first frame, so nothing was written");
    else if (status != FL_OK)
        fl_log(FL_LOG_ERROR, spec->name, "%s", err->text);
    if (status != FL_OK)
        return fl_exit_for(status);

    fl_stats_log(stats, spec->name);
    fl_error unwritten;
    if (spec->stats &&
        fl_stats_write(stats, spec->stats, spec->outputs[0].makes_folders, &unwritten) != FL_OK) {
        fl_log(FL_LOG_ERROR, spec->name, "%s", unwritten.text);
        return FL_EXIT_FAILED;
    }
    if (stats->damage.text[0])
        fl_log(FL_LOG_ERROR, spec->name, "%s", stats->damage.text);
    return stats->damage.text[0] ? FL_EXIT_DAMAGED : FL_EXIT_DONE;
}

/* "Wrong usage" promises that nothing was touched, which holds only if every pipeline ended that way. */
fl_exit fl_exits_combine(fl_exit a, fl_exit b)
{
    if (a == b)
        return a;
    const bool either_failed =
        a == FL_EXIT_FAILED || a == FL_EXIT_USAGE || b == FL_EXIT_FAILED || b == FL_EXIT_USAGE;
    return either_failed ? FL_EXIT_FAILED : FL_EXIT_DAMAGED;
}
