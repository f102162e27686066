#include "config/spec.h"

#include <stdlib.h>
#include <string.h>

/* A server need not wait for a keyframe before it answers, as a camera may. */
static const double OUTPUT_TIMEOUT_SECONDS = 3;

void fl_pipeline_spec_init(fl_pipeline_spec *spec)
{
    memset(spec, 0, sizeof *spec);
    fl_options_init(fl_pipeline_keys, spec);
    fl_options_init(fl_ring_keys, &spec->ring);
    fl_options_init(fl_input_keys, &spec->input);
    fl_options_init(fl_access_keys, &spec->input.access);
    fl_options_init(fl_tiling_keys, &spec->input.tiling);
    for (int i = 0; i < FL_MAX_OUTPUTS; i++) {
        fl_options_init(fl_output_keys, &spec->outputs[i]);
        fl_options_init(fl_access_keys, &spec->outputs[i].access);
        spec->outputs[i].access.timeout = OUTPUT_TIMEOUT_SECONDS;
        fl_options_init(fl_encoding_keys, &spec->outputs[i].encoding);
    }
}

static void free_access(fl_access_spec *access)
{
    fl_options_free(fl_access_keys, access);
    free(access->password);
}

void fl_pipeline_spec_free(fl_pipeline_spec *spec)
{
    free(spec->origin);
    fl_options_free(fl_pipeline_keys, spec);
    fl_options_free(fl_input_keys, &spec->input);
    fl_options_free(fl_tiling_keys, &spec->input.tiling);
    free_access(&spec->input.access);
    fl_chain_free(&spec->filters);
    for (int i = 0; i < FL_MAX_OUTPUTS; i++) {
        fl_options_free(fl_output_keys, &spec->outputs[i]);
        fl_options_free(fl_encoding_keys, &spec->outputs[i].encoding);
        free_access(&spec->outputs[i].access);
        fl_chain_free(&spec->outputs[i].filters);
    }
}

void fl_http_spec_free(fl_http_spec *spec)
{
    fl_options_free(fl_http_keys, spec);
    free(spec->token);
    spec->token = NULL;
}

void fl_mqtt_spec_free(fl_mqtt_spec *spec)
{
    fl_options_free(fl_mqtt_keys, spec);
    free_access(&spec->access);
    free(spec->host);
    *spec = (fl_mqtt_spec){ 0 };
}

void fl_config_free(fl_config *config)
{
    for (int i = 0; i < config->pipeline_count; i++)
        fl_pipeline_spec_free(&config->pipelines[i]);
    free(config->pipelines);
    free(config->share.elsewhere);
    fl_http_spec_free(&config->http);
    fl_mqtt_spec_free(&config->mqtt);
    *config = (fl_config){ 0 };
}

bool fl_pipeline_is_live(const fl_pipeline_spec *spec)
{
    if (spec->input.live != FL_UNSET)
        return spec->input.live;
    /* A file that was published as fast as it can be read would flood its viewers. */
    for (int i = 0; i < spec->output_count; i++)
        if (fl_url_is_network(spec->outputs[i].url))
            return true;
    return spec->input.loop || fl_input_is_mosaic(&spec->input) || fl_url_is_feed(spec->input.url);
}

bool fl_pipeline_has_filter(const fl_pipeline_spec *spec, const char *name)
{
    for (int i = 0; i < spec->output_count; i++)
        if (fl_chain_has(&spec->outputs[i].filters, name))
            return true;
    return fl_chain_has(&spec->filters, name);
}

bool fl_pipeline_shows(const fl_pipeline_spec *mosaic, const fl_pipeline_spec *source)
{
    for (int i = 0; i < mosaic->input.tiling.mosaic.count; i++)
        if (strcmp(mosaic->input.tiling.mosaic.items[i], source->name) == 0)
            return true;
    return false;
}

bool fl_output_is_playlist(const fl_output_spec *spec)
{
    const char *extension = strrchr(spec->url, '.');
    return spec->format ? strcmp(spec->format, "hls") == 0 : extension && strcasecmp(extension, ".m3u8") == 0;
}

bool fl_output_is_pattern(const fl_output_spec *spec)
{
    return spec->when == FL_WHEN_MOTION || (spec->segment > 0 && !fl_output_is_playlist(spec));
}

static bool secrets_equal(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool fl_http_specs_equal(const fl_http_spec *a, const fl_http_spec *b)
{
    return fl_options_equal(fl_http_keys, a, b) && secrets_equal(a->token, b->token);
}

static bool access_equal(const fl_access_spec *a, const fl_access_spec *b)
{
    return fl_options_equal(fl_access_keys, a, b) && secrets_equal(a->password, b->password);
}

bool fl_mqtt_specs_equal(const fl_mqtt_spec *a, const fl_mqtt_spec *b)
{
    return fl_options_equal(fl_mqtt_keys, a, b) && access_equal(&a->access, &b->access);
}

bool fl_outputs_encode_alike(const fl_output_spec *a, const fl_output_spec *b)
{
    return fl_chain_equal(&a->filters, &b->filters) &&
           fl_options_equal(fl_encoding_keys, &a->encoding, &b->encoding);
}

static fl_spec_change compare_output(const fl_pipeline_spec *a, const fl_pipeline_spec *b, int index)
{
    const fl_output_spec *left = &a->outputs[index], *right = &b->outputs[index];
    if (!fl_options_equal(fl_output_keys, left, right) || !access_equal(&left->access, &right->access) ||
        !fl_options_equal(fl_encoding_keys, &left->encoding, &right->encoding))
        return FL_SPEC_OTHER;
    /* Outputs that may share an encoder cannot part ways while it runs. */
    for (int i = 0; i < index; i++)
        if (fl_outputs_encode_alike(&a->outputs[i], left) != fl_outputs_encode_alike(&b->outputs[i], right))
            return FL_SPEC_OTHER;
    return fl_chain_equal(&left->filters, &right->filters) ? FL_SPEC_SAME : FL_SPEC_OTHER_FILTERS;
}

fl_spec_change fl_pipeline_specs_compare(const fl_pipeline_spec *a, const fl_pipeline_spec *b)
{
    if (!fl_options_equal(fl_pipeline_keys, a, b) || !fl_options_equal(fl_ring_keys, &a->ring, &b->ring) ||
        !fl_options_equal(fl_input_keys, &a->input, &b->input) ||
        !fl_options_equal(fl_tiling_keys, &a->input.tiling, &b->input.tiling) ||
        !access_equal(&a->input.access, &b->input.access) || a->output_count != b->output_count)
        return FL_SPEC_OTHER;
    /* That changes the outputs' rate. */
    for (fl_field_order order = FL_PROGRESSIVE; order <= FL_TOP_FIRST; order++)
        if (fl_chain_splits(&a->filters, order) != fl_chain_splits(&b->filters, order))
            return FL_SPEC_OTHER;
    fl_spec_change change = fl_chain_equal(&a->filters, &b->filters) ? FL_SPEC_SAME : FL_SPEC_OTHER_FILTERS;
    for (int i = 0; i < a->output_count; i++) {
        const fl_spec_change of_output = compare_output(a, b, i);
        change = of_output > change ? of_output : change;
    }
    return change;
}

fl_shared_spec *fl_spec_share(fl_pipeline_spec *spec)
{
    fl_shared_spec *shared = malloc(sizeof *shared);
    if (shared) {
        *shared = (fl_shared_spec){ *spec, 1 };
        fl_pipeline_spec_init(spec);
    }
    return shared;
}

fl_shared_spec *fl_spec_hold(fl_shared_spec *shared)
{
    shared->holders++;
    return shared;
}

void fl_spec_release(fl_shared_spec *shared)
{
    if (shared && atomic_fetch_sub(&shared->holders, 1) == 1) {
        fl_pipeline_spec_free(&shared->spec);
        free(shared);
    }
}
