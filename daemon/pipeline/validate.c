#include "pipeline/validate.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "config/load.h"
#include "media/numbering.h"
#include "media/output_file.h"
#include "media/pattern.h"
#include "media/source.h"
#include "media/target.h"
#include "pipeline/filter_files.h"

enum { MAX_WRITTEN = FL_MAX_OUTPUTS + 2 };

typedef struct {
    const fl_pipeline_spec *specs;
    int count;
    fl_purpose purpose;
    fl_status worst;
} validation;

typedef struct {
    const char *urls[MAX_WRITTEN];
    int count;
} written;

static bool note(validation *v, const fl_pipeline_spec *spec, fl_status status, const fl_error *err)
{
    if (status == FL_OK)
        return true;
    fl_log(FL_LOG_ERROR, spec->origin, "%s", err->text);
    /* A filter whose file found no memory fails its later checks too, through no fault of the config. */
    if (status == FL_ERR_MEMORY || (v->worst != FL_ERR_USAGE && v->worst != FL_ERR_MEMORY))
        v->worst = status;
    return false;
}

/* The outputs first, and then the reports. */
static written written_by(const fl_pipeline_spec *spec)
{
    written all = { .count = 0 };
    for (int i = 0; spec->enabled && i < spec->output_count; i++)
        all.urls[all.count++] = spec->outputs[i].url;
    if (spec->enabled && spec->stats)
        all.urls[all.count++] = spec->stats;
    if (spec->enabled && spec->events)
        all.urls[all.count++] = spec->events;
    return all;
}

static bool is_standard_stream(const char *url)
{
    return strcmp(url, "-") == 0;
}

static bool overwrites_input(const char *url, const char *input)
{
    if (!fl_url_is_path(url) && !is_standard_stream(url))
        return false;
    const char *path = is_standard_stream(url) ? "/dev/stdout" : url;
    return is_standard_stream(input) ? fl_same_file(path, "/dev/stdin") : fl_same_file(path, input);
}

/* Several pipelines may each print their lines of JSON, but nothing else can share standard output. */
static bool collide(const char *a, const char *b, bool both_reports)
{
    if (is_standard_stream(a) && is_standard_stream(b))
        return !both_reports;
    if (fl_url_has_scheme(a, "rtsp,rtsps,rtmp,rtmps"))
        return strcmp(a, b) == 0;
    return fl_url_is_path(a) && fl_url_is_path(b) && fl_same_file(a, b);
}

static fl_status check_conflicts(const validation *v, const fl_pipeline_spec *spec, int index, fl_error *err)
{
    const char *url = written_by(spec).urls[index];
    for (const fl_pipeline_spec *other = v->specs; other < v->specs + v->count; other++) {
        if (other->enabled && overwrites_input(url, other->input.url))
            return fl_fail(err, FL_ERR_USAGE,
                           "'%s' is the input%s%s, which is never written to; choose another name", url,
                           other == spec ? "" : " of ", other == spec ? "" : other->name);
        const written others = written_by(other);
        for (int i = 0; other <= spec && i < (other == spec ? index : others.count); i++)
            if (collide(url, others.urls[i], index >= spec->output_count && i >= other->output_count))
                return fl_fail(err, FL_ERR_USAGE,
                               "two things would be written to '%s'; give each its own name", url);
    }
    return FL_OK;
}

/* Any picture of that series would be in the way, sooner or later. */
static fl_status check_numbered(const fl_output_spec *output, fl_error *err)
{
    long long start;
    FL_TRY(fl_numbered_start(output, &start, err));
    const long long taken = fl_numbered_first(output->url, start);
    return fl_output_file_check(fl_numbered_path(output->url, taken < 0 ? start : taken).text,
                                output->overwrite, true, err);
}

static fl_status check_on_disk(const fl_pipeline_spec *spec, const fl_output_spec *output, const char *url,
                               fl_error *err)
{
    fl_target target;
    if (output && fl_target_resolve(&target, output, err) == FL_OK && target.kind == FL_TARGET_PICTURES)
        return check_numbered(output, err);
    if (output && fl_output_is_pattern(output))
        return fl_output_file_check(fl_pattern_expand(url, time(NULL)).text, true, true, err);
    const bool may_replace =
        !output || output->overwrite || (fl_pipeline_is_live(spec) && fl_output_is_playlist(output));
    return fl_output_file_check(url, may_replace, spec->outputs[0].makes_folders, err);
}

static fl_status check_place(const validation *v, const fl_pipeline_spec *spec, int index, fl_error *err)
{
    const char *url = written_by(spec).urls[index];
    const bool is_report = index >= spec->output_count;
    if (is_standard_stream(url) && !is_report && v->purpose == FL_TO_RUN && isatty(STDOUT_FILENO))
        return fl_fail(err, FL_ERR_USAGE,
                       "standard output is a terminal; pipe it to a player, or name a file");
    if (is_report ? is_standard_stream(url) : !fl_url_is_path(url))
        return FL_OK;
    const fl_output_spec *output = is_report ? NULL : &spec->outputs[index];
    const bool is_pattern = output && fl_output_is_pattern(output), is_live = fl_pipeline_is_live(spec);
    if (output && !is_pattern && (is_live || spec->origin) && fl_looks_like_pattern(fl_path_name(url)))
        return fl_fail(err, FL_ERR_USAGE,
                       "'%s' is a pattern, which needs a length of segment; add segment = 60", url);
    /* A recording's disk may be mounted later, and its writer says so if it is not. */
    if (v->purpose == FL_TO_RELOAD || (is_pattern && is_live && v->purpose == FL_TO_RUN))
        return FL_OK;
    const fl_status status = check_on_disk(spec, output, url, err);
    if (status == FL_OK || v->purpose == FL_TO_RUN)
        return status;
    fl_log(FL_LOG_WARNING, spec->origin, "%s", err->text);
    return FL_OK;
}

/* Fields are split before the trunk, for all outputs. */
static fl_status check_output_chain(const fl_output_spec *output, fl_error *err)
{
    if (fl_chain_splits(&output->filters, FL_TOP_FIRST))
        return fl_fail(
            err, FL_ERR_USAGE,
            "'%s' cannot have mode=field to itself; move deinterlace to the pipeline's filters, and give "
            "the other outputs an fps",
            output->url);
    return fl_chain_check(&output->filters, err);
}

static void check_chains(validation *v, const fl_pipeline_spec *spec)
{
    fl_error err;
    note(v, spec, fl_chain_check(&spec->filters, &err), &err);
    for (int i = 0; i < spec->output_count; i++) {
        note(v, spec, check_output_chain(&spec->outputs[i], &err), &err);
        if (spec->outputs[i].when == FL_WHEN_MOTION && !fl_pipeline_has_filter(spec, "motion"))
            note(v, spec,
                 fl_fail(&err, FL_ERR_USAGE,
                         "'%s' waits for motion, and nothing looks for it; add motion to the filters",
                         spec->outputs[i].url),
                 &err);
        if (v->purpose == FL_TO_CHECK && fl_chain_has(&spec->outputs[i].filters, "mask"))
            fl_log(FL_LOG_WARNING, spec->origin,
                   "the mask of '%s' covers that output alone, and no snapshot, live view or mosaic; put it "
                   "under masks to cover them all",
                   spec->outputs[i].url);
    }
}

static void validate_pipeline(validation *v, const fl_pipeline_spec *spec)
{
    fl_error err;
    fl_target target;
    if (spec->backend == FL_USE_CPU && spec->input.decoder == FL_DECODER_NVDEC)
        note(v, spec, fl_fail(&err, FL_ERR_USAGE, "NVDEC needs the cuda back end; change one of the two"),
             &err);
    note(v, spec, fl_source_check(&spec->input, &err), &err);
    check_chains(v, spec);

    bool resolves[MAX_WRITTEN] = { false };
    for (int i = 0; i < spec->output_count; i++)
        resolves[i] = note(v, spec, fl_target_resolve(&target, &spec->outputs[i], &err), &err);
    for (int i = 0; i < written_by(spec).count; i++)
        if ((i >= spec->output_count || resolves[i]) &&
            note(v, spec, check_conflicts(v, spec, i, &err), &err))
            note(v, spec, check_place(v, spec, i, &err), &err);
}

static fl_status validate_all(validation *v)
{
    for (int i = 0; i < v->count; i++)
        validate_pipeline(v, &v->specs[i]);
    return v->worst;
}

fl_status fl_validate_pipelines(const fl_pipeline_spec *specs, int count, fl_purpose purpose)
{
    return validate_all(&(validation){ specs, count, purpose, FL_OK });
}

fl_status fl_read_valid_config(fl_config *config, const char *path, fl_purpose purpose)
{
    const fl_status loaded = fl_config_load(config, path);
    validation v = { config->pipelines, config->pipeline_count, purpose, loaded };
    for (int i = 0; i < v.count; i++) {
        fl_pipeline_spec *spec = &config->pipelines[i];
        fl_error err;
        if (spec->enabled)
            note(&v, spec, fl_load_filter_files(spec, path, &err), &err);
    }
    return validate_all(&v);
}
