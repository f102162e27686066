#include "http/pages.h"

#include "pipeline/json.h"

static json_t *describe_outputs(const fl_pipeline_spec *spec, const fl_pipeline_status *status)
{
    json_t *outputs = json_array();
    for (int i = 0; i < spec->output_count; i++) {
        const fl_condition *condition = &status->outputs[i].condition;
        // clang-format off
        fl_json_append(&outputs, json_pack("{so ss ss so ss? sI sI sI}",
            "url", fl_json_text(spec->outputs[i].url),
            "when", spec->outputs[i].when == FL_WHEN_MOTION ? "motion" : "always",
            "state", fl_state_names[condition->state],
            "reason", fl_json_reason(&condition->reason),
            "encoder", status->outputs[i].encoder,
            "reconnects", (json_int_t)condition->reconnects,
            "frames_dropped", (json_int_t)condition->frames_dropped,
            "bytes", (json_int_t)status->outputs[i].bytes));
        // clang-format on
    }
    return outputs;
}

static json_t *name_filters(const fl_pipeline_status *status)
{
    json_t *names = json_array();
    for (const char *const *name = status->filters; *name; name++)
        fl_json_append(&names, json_string(*name));
    return names;
}

static json_t *describe_readiness(const fl_readiness *ready)
{
    json_t *within = json_object();
    for (int i = 0; i < FL_READY_LIMITS; i++) {
        char limit[16];
        snprintf(limit, sizeof limit, "%d", fl_ready_limits_ms[i]);
        fl_json_set(&within, limit, json_integer(ready->within[i]));
    }
    return json_pack("{sI sf so}", "frames", (json_int_t)ready->count, "total_ms", ready->seconds * 1e3,
                     "within_ms", within);
}

static void describe_pipeline(void *list, const fl_pipeline_spec *spec, const fl_pipeline_status *status)
{
    // clang-format off
    fl_json_append(list, json_pack("{so ss so sf sI sI sI sf so ss? ss? ss? so si si so so ss? si sI so so}",
        "name", fl_json_text(spec->name),
        "state", fl_state_names[status->input.state],
        "reason", fl_json_reason(&status->input.reason),
        "fps", status->fps,
        "frames_in", (json_int_t)status->frames_in,
        "frames_dropped", (json_int_t)status->input.frames_dropped,
        "reconnects", (json_int_t)status->input.reconnects,
        "latency_ms", status->latency_seconds * 1e3,
        "stage_ms", fl_stages_to_json(status->stage_seconds),
        "bottleneck", status->frames_in ? fl_bottleneck(status->stage_seconds) : NULL,
        "backend", status->backend,
        "decoder", status->decoder,
        "input", fl_json_text(spec->input.url),
        "width", status->width,
        "height", status->height,
        "filters", name_filters(status),
        "motion", status->detects_motion ? json_boolean(status->has_motion) : json_null(),
        "health", status->health,
        "viewers", status->viewers,
        "frames_viewed", (json_int_t)status->frames_viewed,
        "ready", describe_readiness(&status->ready),
        "outputs", describe_outputs(spec, status)));
    // clang-format on
}

static json_t *describe_shard(fl_shard shard)
{
    return shard.count > 0 ? json_pack("{si si}", "index", shard.index, "count", shard.count) : json_null();
}

json_t *fl_status_json(fl_service *service)
{
    const fl_service_summary summary = fl_service_summarise(service);
    json_t *pipelines = json_array();
    fl_service_visit(service, describe_pipeline, &pipelines);
    return json_pack("{ss so sI sI sb so}", "version", FL_VERSION, "shard", describe_shard(summary.shard),
                     "reloads", (json_int_t)summary.reloads, "reloads_refused",
                     (json_int_t)summary.reloads_refused, "last_reload_refused",
                     summary.is_last_reload_refused, "pipelines", pipelines);
}

int fl_page_status(fl_request *request)
{
    fl_error err;
    return fl_json_write_line(request->body, fl_status_json(request->site->service), &err) == FL_OK
               ? MHD_HTTP_OK
               : MHD_HTTP_INTERNAL_SERVER_ERROR;
}
