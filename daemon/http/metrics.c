/* The status in Prometheus's text format. It is made from the status's JSON, so the two always agree. */
#include "http/pages.h"

#include <stdlib.h>
#include <string.h>

typedef enum { NUMBER, MILLISECONDS, IS_LIVE, IS_OK, EACH_STATE, EACH_STAGE, HISTOGRAM } reading;

typedef struct {
    const char *name, *key;
    reading reading;
    const char *help;
} metric;

static const metric of_daemon[] = {
    { "reloads_total", "reloads", NUMBER, "Reloads that were applied" },
    { "reloads_refused_total", "reloads_refused", NUMBER, "Reloads whose config could not be used" },
    { "last_reload_refused", "last_reload_refused", NUMBER,
      "1 if the config on disk is not the one in force" },
};

static const metric of_pipelines[] = {
    { "pipeline_up", "state", IS_LIVE, "1 while the pipeline is live" },
    { "pipeline_state", "state", EACH_STATE, "1 for the state that the pipeline is in" },
    { "frames_in_total", "frames_in", NUMBER, "Frames decoded" },
    { "frames_dropped_total", "frames_dropped", NUMBER, "Frames dropped before an encoder" },
    { "reconnects_total", "reconnects", NUMBER, "Times that the input came back" },
    { "frames_per_second", "fps", NUMBER, "The input's recent rate" },
    { "latency_seconds", "latency_ms", MILLISECONDS,
      "Recent time from a decoded frame to its encoded packet" },
    { "stage_seconds", "stage_ms", EACH_STAGE, "Recent time for a frame in each stage" },
    { "ready_seconds", "ready", HISTOGRAM, "Time from a decoded frame until it is ready to encode" },
    { "motion", "motion", NUMBER, "1 while a motion filter sees a movement" },
    { "pipeline_healthy", "health", IS_OK, "0 while a health filter finds a fault" },
    { "viewers", "viewers", NUMBER, "Live streams that are open" },
    { "frames_viewed_total", "frames_viewed", NUMBER,
      "Frames taken for snapshots, live streams and mosaics" },
};

static const metric of_outputs[] = {
    { "output_up", "state", IS_LIVE, "1 while the output takes what it is given" },
    { "output_reconnects_total", "reconnects", NUMBER, "Times that the output came back" },
    { "output_frames_dropped_total", "frames_dropped", NUMBER,
      "Frames skipped because it or its encoder was too slow" },
    { "output_bytes_total", "bytes", NUMBER, "Picture and sound written" },
};

static void add_label(fl_error *labels, const char *name, const char *value)
{
    fl_error_append(labels, "%s%s=\"", labels->text[0] ? "," : "", name);
    for (; *value; value++)
        fl_error_append(labels, "%s%c", strchr("\\\"", *value) ? "\\" : "", *value);
    fl_error_append(labels, "\"");
}

static void write_header(FILE *body, const metric *m)
{
    fprintf(body, "# HELP framelathe_%s %s.\n# TYPE framelathe_%s %s\n", m->name, m->help, m->name,
            m->reading == HISTOGRAM     ? "histogram"
            : strstr(m->name, "_total") ? "counter"
                                        : "gauge");
}

static void write_sample(FILE *body, const metric *m, fl_error labels, const char *label, const char *text,
                         double value)
{
    if (label)
        add_label(&labels, label, text);
    fprintf(body, labels.text[0] ? "framelathe_%s{%s} %.15g\n" : "framelathe_%s%s %.15g\n", m->name,
            labels.text, value);
}

static void write_histogram(FILE *body, const metric *m, json_t *value, const fl_error *labels)
{
    const double count = json_number_value(json_object_get(value, "frames"));
    fl_error name, limit;
    const metric part = { name.text };
    const char *limit_ms;
    const json_t *within;
    fl_error_set(&name, "%s_bucket", m->name);
    json_object_foreach(json_object_get(value, "within_ms"), limit_ms, within)
    {
        fl_error_set(&limit, "%g", strtod(limit_ms, NULL) / 1e3);
        write_sample(body, &part, *labels, "le", limit.text, json_number_value(within));
    }
    write_sample(body, &part, *labels, "le", "+Inf", count);
    fl_error_set(&name, "%s_sum", m->name);
    write_sample(body, &part, *labels, NULL, NULL,
                 json_number_value(json_object_get(value, "total_ms")) / 1e3);
    fl_error_set(&name, "%s_count", m->name);
    write_sample(body, &part, *labels, NULL, NULL, count);
}

static void write_samples(FILE *body, const metric *m, const json_t *owner, const fl_error *labels)
{
    json_t *value = json_object_get(owner, m->key);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (m->reading == EACH_STATE) {
        for (fl_state state = 0; state < FL_STATE_COUNT; state++)
            write_sample(body, m, *labels, "state", fl_state_names[state],
                         strcmp(text, fl_state_names[state]) == 0);
    } else if (m->reading == EACH_STAGE) {
        for (fl_stage stage = 0; stage < FL_STAGE_COUNT; stage++)
            write_sample(body, m, *labels, "stage", fl_stage_names[stage],
                         json_number_value(json_object_get(value, fl_stage_names[stage])) / 1e3);
    } else if (m->reading == HISTOGRAM) {
        write_histogram(body, m, value, labels);
    } else if (!json_is_null(value)) {
        const bool is_set =
            json_is_true(value) || strcmp(text, m->reading == IS_OK ? "ok" : fl_state_names[FL_LIVE]) == 0;
        write_sample(body, m, *labels, NULL, NULL,
                     is_set ? 1 : json_number_value(value) / (m->reading == MILLISECONDS ? 1e3 : 1));
    }
}

/* An output goes by its place in the config, since a URL may hold a stream key. */
static void write_for_pipelines(FILE *body, const metric *m, const json_t *pipelines, bool for_outputs)
{
    write_header(body, m);
    for (size_t p = 0; p < json_array_size(pipelines); p++) {
        const json_t *pipeline = json_array_get(pipelines, p),
                     *outputs = json_object_get(pipeline, "outputs");
        fl_error labels = { "" };
        add_label(&labels, "pipeline", json_string_value(json_object_get(pipeline, "name")));
        if (!for_outputs)
            write_samples(body, m, pipeline, &labels);
        for (size_t i = 0; for_outputs && i < json_array_size(outputs); i++) {
            fl_error with_output = labels;
            fl_error_append(&with_output, ",output=\"%zu\"", i + 1);
            write_samples(body, m, json_array_get(outputs, i), &with_output);
        }
    }
}

int fl_page_metrics(fl_request *request)
{
    FILE *body = request->body;
    fl_service *service = request->site->service;
    static const metric build = { "build_info", .help = "The version that is running" },
                        start = { "start_time_seconds", .help = "When the daemon started, since 1970" };
    const fl_error no_labels = { "" };
    json_t *status = fl_status_json(service);
    if (!status)
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    write_header(body, &build);
    write_sample(body, &build, no_labels, "version", FL_VERSION, 1);
    write_header(body, &start);
    write_sample(body, &start, no_labels, NULL, NULL, fl_service_summarise(service).started);
    for (int i = 0; i < FL_COUNT(of_daemon); i++) {
        write_header(body, &of_daemon[i]);
        write_samples(body, &of_daemon[i], status, &no_labels);
    }
    for (int i = 0; i < FL_COUNT(of_pipelines); i++)
        write_for_pipelines(body, &of_pipelines[i], json_object_get(status, "pipelines"), false);
    for (int i = 0; i < FL_COUNT(of_outputs); i++)
        write_for_pipelines(body, &of_outputs[i], json_object_get(status, "pipelines"), true);
    json_decref(status);
    return MHD_HTTP_OK;
}
