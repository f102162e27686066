#include "config/shard.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

fl_status fl_shard_parse(fl_shard *shard, const char *text, fl_error *err)
{
    const char *slash = text + strspn(text, DIGITS);
    if (slash == text || *slash != '/' || !slash[1] || slash[1 + strspn(slash + 1, DIGITS)])
        return fl_fail(err, FL_ERR_USAGE, " is '%.60s'; use I/N, such as 0/3 for the first of three", text);
    const long index = strtol(text, NULL, 10), count = strtol(slash + 1, NULL, 10);
    if (count < 1 || count > FL_MAX_SHARDS)
        return fl_fail(err, FL_ERR_USAGE, " is '%.60s'; use 1 to %d shards", text, FL_MAX_SHARDS);
    if (index >= count)
        return fl_fail(err, FL_ERR_USAGE,
                       " is '%.60s', but shards count from 0; use 0/%ld to %ld/%ld, or raise N", text, count,
                       count - 1, count);
    *shard = (fl_shard){ (int)index, (int)count };
    return FL_OK;
}

static uint64_t fnv1a(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static uint64_t splitmix64(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* Rendezvous hashing: a shard's draw does not depend on the count, so a new shard only takes names away. */
static int place_of(const char *name, int shards)
{
    uint64_t state = fnv1a(name), highest = 0;
    int place = 0;
    for (int i = 0; i < shards; i++) {
        const uint64_t draw = splitmix64(&state);
        if (draw > highest) {
            highest = draw;
            place = i;
        }
    }
    return place;
}

/* A mosaic, so that a camera which joins the group never moves it. */
static bool leads(const fl_pipeline_spec *a, const fl_pipeline_spec *b)
{
    const bool is_mosaic = fl_input_is_mosaic(&a->input);
    return is_mosaic == fl_input_is_mosaic(&b->input) ? strcmp(a->name, b->name) < 0 : is_mosaic;
}

static void join(const fl_config *config, int *leaders, int a, int b)
{
    const int winner = leads(&config->pipelines[a], &config->pipelines[b]) ? a : b;
    for (int i = 0; a != b && i < config->pipeline_count; i++)
        if (leaders[i] == a || leaders[i] == b)
            leaders[i] = winner;
}

/* Pipelines that are switched off count too, so that switching one moves nothing. */
static void find_places(const fl_config *config, int shards, int *places)
{
    int leaders[FL_MAX_PIPELINES];
    for (int i = 0; i < config->pipeline_count; i++)
        leaders[i] = i;
    for (int i = 0; i < config->pipeline_count; i++)
        for (int source = 0; source < config->pipeline_count; source++)
            if (fl_pipeline_shows(&config->pipelines[i], &config->pipelines[source]))
                join(config, leaders, leaders[i], leaders[source]);
    for (int i = 0; i < config->pipeline_count; i++)
        places[i] = place_of(config->pipelines[leaders[i]].name, shards);
}

static bool is_endless(const fl_pipeline_spec *spec)
{
    const fl_input_spec *input = &spec->input;
    return input->duration == 0 && input->frames == 0 &&
           (input->loop || fl_input_is_mosaic(input) || fl_url_is_feed(input->url));
}

static bool idles(const fl_config *config, const int *places, int shard)
{
    int enabled = 0, endless = 0;
    for (int i = 0; i < config->pipeline_count; i++) {
        const fl_pipeline_spec *spec = &config->pipelines[i];
        if (spec->enabled && is_endless(spec) && places[i] == shard)
            return false;
        enabled += spec->enabled;
        endless += spec->enabled && is_endless(spec);
    }
    return endless > 0 || enabled == 0;
}

static void note_elsewhere(fl_share *share, const fl_pipeline_spec *spec)
{
    fl_remote_pipeline *remote = &share->elsewhere[share->elsewhere_count++];
    snprintf(remote->name, sizeof remote->name, "%s", spec->name);
    remote->detects_motion = fl_pipeline_has_filter(spec, "motion");
    remote->detects_health = fl_pipeline_has_filter(spec, "health");
}

fl_status fl_config_keep_shard(fl_config *config, fl_shard shard, fl_error *err)
{
    const int total = config->pipeline_count;
    int places[FL_MAX_PIPELINES] = { 0 };
    find_places(config, shard.count, places);
    config->share = (fl_share){ shard, total, idles(config, places, shard.index),
                                calloc(total, sizeof(fl_remote_pipeline)) };
    if (!config->share.elsewhere)
        return fl_fail_memory(err);
    config->mqtt.shard = shard;
    config->pipeline_count = 0;
    for (int i = 0; i < total; i++) {
        fl_pipeline_spec *spec = &config->pipelines[i];
        if (places[i] == shard.index) {
            memmove(&config->pipelines[config->pipeline_count++], spec, sizeof *spec);
            continue;
        }
        if (spec->enabled)
            note_elsewhere(&config->share, spec);
        fl_pipeline_spec_free(spec);
    }
    return FL_OK;
}
