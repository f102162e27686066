#include "pipeline/events.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "pipeline/json.h"

void fl_event_log_init(fl_event_log *log, const fl_pipeline_spec *spec)
{
    *log = (fl_event_log){ .spec = spec };
    pthread_mutex_init(&log->lock, NULL);
}

void fl_event_log_close(fl_event_log *log)
{
    if (log->stream && log->stream != stdout)
        fclose(log->stream);
    pthread_mutex_destroy(&log->lock);
}

/* A config's log grows from run to run, so that a service's restart loses none of it. */
static FILE *open_stream(const fl_pipeline_spec *spec)
{
    if (strcmp(spec->events, "-") == 0)
        return stdout;
    if (spec->outputs[0].makes_folders)
        fl_make_folders_for(spec->events);
    return fopen(spec->events, spec->origin ? "ae" : "we");
}

fl_status fl_event_log_begin(fl_event_log *log, fl_error *err)
{
    fl_status status = FL_OK;
    pthread_mutex_lock(&log->lock);
    if (!log->stream) {
        log->stream = open_stream(log->spec);
        if (!log->stream)
            status = fl_fail(err, FL_ERR_IO, "cannot write '%s': %m; check its folder", log->spec->events);
    }
    pthread_mutex_unlock(&log->lock);
    return status;
}

static json_t *time_now(void)
{
    struct timespec now;
    struct tm parts;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    return json_sprintf("%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

json_t *fl_event_describe(const fl_pipeline_spec *spec, fl_moment moment, const fl_finding *finding)
{
    json_t *boxes = json_array();
    for (int i = 0; i < finding->box_count; i++) {
        const double *box = finding->boxes[i];
        fl_json_append(&boxes, json_pack("[ffff]", box[0], box[1], box[2], box[3]));
    }
    json_t *event = json_pack("{so sf so ss so}", "time", time_now(), "pts", moment.seconds, "pipeline",
                              fl_json_text(spec->name ? spec->name : "convert"), "type", finding->type,
                              "input", fl_json_text(moment.input));
    if (moment.frame != FL_UNSET)
        fl_json_set(&event, "frame", json_integer(moment.frame));
    fl_json_set(&event, "boxes", boxes);
    if (finding->reason)
        fl_json_set(&event, "reason", fl_json_text(finding->reason));
    return event;
}

/* Half a line would spoil the next one too, once the disk has room again. */
static fl_status write_whole_line(FILE *stream, json_t *event, fl_error *err)
{
    const off_t end = stream == stdout ? -1 : lseek(fileno(stream), 0, SEEK_END);
    const fl_status status = fl_json_write_line(stream, event, err);
    if (status != FL_OK && end >= 0 && ftruncate(fileno(stream), end) != 0)
        fl_error_append(err, "; its last line may be cut short");
    return status;
}

fl_status fl_event_log_write(fl_event_log *log, json_t *event, fl_error *err)
{
    FL_TRY(fl_event_log_begin(log, err));
    pthread_mutex_lock(&log->lock);
    const fl_status status = write_whole_line(log->stream, json_incref(event), err);
    pthread_mutex_unlock(&log->lock);
    return status;
}
