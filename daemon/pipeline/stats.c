#include "pipeline/stats.h"

#include <string.h>

#include "base/log.h"
#include "pipeline/json.h"

const char *const fl_stage_names[FL_STAGE_COUNT] = { "decode",   "upload", "filter",
                                                     "download", "encode", "write" };

const char *fl_bottleneck(const double stage_seconds[FL_STAGE_COUNT])
{
    fl_stage slowest = FL_STAGE_DECODE;
    for (fl_stage stage = 0; stage < FL_STAGE_COUNT; stage++)
        if (stage_seconds[stage] > stage_seconds[slowest])
            slowest = stage;
    return fl_stage_names[slowest];
}

static const char *common_name(const char *so_far, const char *next)
{
    return !so_far || strcmp(so_far, next) == 0 ? next : "mixed";
}

void fl_stats_add(fl_stats *whole, const fl_stats *run)
{
    whole->decoder = common_name(whole->decoder, run->decoder);
    whole->outputs[0].encoder = common_name(whole->outputs[0].encoder, run->outputs[0].encoder);
    whole->decoders = fl_max(whole->decoders, run->decoders);
    whole->frames_in += run->frames_in;
    whole->outputs[0].frames = whole->frames_out += run->frames_out;
    whole->frames_dropped += run->frames_dropped;
    whole->frame_allocations_after_start += run->frame_allocations_after_start;
    whole->host_frame_copies += run->host_frame_copies;
    for (fl_stage stage = 0; stage < FL_STAGE_COUNT; stage++)
        whole->stage_seconds[stage] += (run->stage_seconds[stage] - whole->stage_seconds[stage]) *
                                       (double)run->frames_in / (double)whole->frames_in;
}

void fl_stats_log(const fl_stats *stats, const char *name)
{
    const fl_backend_info *backend = fl_backend_describe(stats->choice.backend);
    fl_error line;
    const long long count = stats->files.lanes ? stats->files.converted : stats->frames_out;
    fl_error_set(&line, "%lld %s%s in %.2f s", count, stats->files.lanes ? "file" : "frame",
                 count == 1 ? "" : "s", stats->seconds);
    if (count > 1 && !stats->files.lanes)
        fl_error_append(&line, " (%.0f fps, slowest stage: %s)", (double)stats->frames_out / stats->seconds,
                        fl_bottleneck(stats->stage_seconds));
    fl_error_append(&line, " on %s (%s%s%s)", backend->kind_name, backend->name,
                    stats->choice.reason.text[0] ? "; " : "", stats->choice.reason.text);
    for (int i = 0; i < stats->output_count; i++)
        fl_error_append(&line, "%s %s", i ? "," : " to", stats->outputs[i].url);
    if (stats->frames_dropped)
        fl_error_append(&line, "; dropped: %lld", (long long)stats->frames_dropped);
    if (stats->files.skipped)
        fl_error_append(&line, "; skipped as existing: %d", stats->files.skipped);
    if (stats->files.not_media)
        fl_error_append(&line, "; not media: %d", stats->files.not_media);
    fl_log(FL_LOG_INFO, name, "%s", line.text);
}

static json_t *files_or_null(fl_file_counts files)
{
    if (!files.lanes)
        return json_null();
    return json_pack("{si si si si si si}", "converted", files.converted, "damaged", files.damaged, "failed",
                     files.failed, "skipped", files.skipped, "not_media", files.not_media, "lanes",
                     files.lanes);
}

json_t *fl_stages_to_json(const double stage_seconds[FL_STAGE_COUNT])
{
    json_t *stages = json_object();
    for (fl_stage stage = 0; stage < FL_STAGE_COUNT; stage++)
        fl_json_set(&stages, fl_stage_names[stage], json_real(stage_seconds[stage] * 1e3));
    return stages;
}

static json_t *to_json(const fl_stats *stats)
{
    json_t *outputs = json_array();
    for (int i = 0; i < stats->output_count; i++)
        fl_json_append(&outputs,
                       json_pack("{so ss sI}", "url", fl_json_text(stats->outputs[i].url), "encoder",
                                 stats->outputs[i].encoder, "frames", (json_int_t)stats->outputs[i].frames));
    const fl_backend_info *backend = fl_backend_describe(stats->choice.backend);
    // clang-format off
    return json_pack("{ss ss so ss so si ss sI sI sI sf sf sI sI sI sI so ss si so so so}",
        "backend", backend->kind_name,
        "device", backend->name,
        "backend_reason", fl_json_reason(&stats->choice.reason),
        "decoder", stats->decoder,
        "decoder_reason", fl_json_reason(&stats->decoder_reason),
        "decoders", fl_max(stats->decoders, 1),
        "encoder", stats->outputs[0].encoder,
        "frames_in", (json_int_t)stats->frames_in,
        "frames_out", (json_int_t)stats->frames_out,
        "frames_dropped", (json_int_t)stats->frames_dropped,
        "seconds", stats->seconds,
        "startup_seconds", stats->startup_seconds,
        "frame_allocations_after_start", (json_int_t)stats->frame_allocations_after_start,
        "host_frame_copies", (json_int_t)stats->host_frame_copies,
        "device_bytes", (json_int_t)stats->device_bytes,
        "pinned_bytes", (json_int_t)stats->pinned_bytes,
        "stage_ms", fl_stages_to_json(stats->stage_seconds),
        "bottleneck", fl_bottleneck(stats->stage_seconds),
        "branches", stats->branch_count,
        "outputs", outputs,
        "files", files_or_null(stats->files),
        "damage", fl_json_reason(&stats->damage));
    // clang-format on
}

fl_status fl_stats_write(const fl_stats *stats, const char *path, bool makes_folders, fl_error *err)
{
    fl_json_writer writer;
    fl_status status = fl_json_writer_open(&writer, path, makes_folders, err);
    if (status == FL_OK)
        status = fl_json_write_line(writer.stream, to_json(stats), err);
    if (status == FL_OK)
        status = fl_json_writer_finish(&writer, err);
    fl_json_writer_close(&writer);
    return status;
}
