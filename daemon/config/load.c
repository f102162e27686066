#include "config/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "chain/registry.h"
#include "config/mosaic.h"
#include "config/mqtt.h"
#include "config/places.h"
#include "config/settings.h"

enum { MAX_NAME_BYTES = 64 };

static const char *const no_others[] = { NULL };

static bool is_string(const config_setting_t *setting)
{
    return config_setting_type(setting) == CONFIG_TYPE_STRING;
}

static void read_filter(fl_loader *loader, config_setting_t *setting, fl_chain *chain)
{
    fl_error err;
    if (is_string(setting)) {
        if (fl_chain_parse(chain, config_setting_get_string(setting), &err) != FL_OK)
            fl_report(loader, setting, "%s", err.text);
        return;
    }
    config_setting_t *type =
        config_setting_is_group(setting) ? config_setting_get_member(setting, "type") : NULL;
    const fl_filter *filter;
    fl_link *link;
    if (!type || !is_string(type))
        fl_report(loader, setting,
                  "a filter is text, or a group with a type: { type = \"gaussian\"; sigma = 2; }");
    else if (fl_filter_find(config_setting_get_string(type), &filter, &err) != FL_OK ||
             fl_chain_add(chain, filter, &link, &err) != FL_OK)
        fl_report(loader, type, "%s", err.text);
    else
        fl_read_group(loader, setting, filter->name,
                      (fl_binding[]){ { filter->options, link->params }, { 0 } },
                      (const char *[]){ "type", NULL });
}

static void read_filters(fl_loader *loader, config_setting_t *setting, fl_chain *chain)
{
    for (int i = 0; setting && i < fl_item_count(setting); i++)
        read_filter(loader, fl_item_at(setting, i), chain);
}

/* A mask is its points alone, or a group of the filter's options. */
static void read_mask(fl_loader *loader, config_setting_t *setting, fl_chain *chain)
{
    fl_error err;
    const fl_filter *filter;
    fl_link *link;
    if (fl_filter_find("mask", &filter, &err) != FL_OK || fl_chain_add(chain, filter, &link, &err) != FL_OK)
        fl_report(loader, setting, "%s", err.text);
    else if (config_setting_is_group(setting))
        fl_read_group(loader, setting, "mask", (fl_binding[]){ { filter->options, link->params }, { 0 } },
                      no_others);
    else
        fl_read_value(loader, setting, "mask",
                      (fl_binding){ fl_option_find(filter->options, "points"), link->params });
}

/* They go in front of the filters, whichever of the two keys was read first. */
static void read_masks(fl_loader *loader, config_setting_t *setting, fl_chain *chain)
{
    const int filter_count = chain->count;
    for (int i = 0; i < fl_item_count(setting); i++)
        read_mask(loader, fl_item_at(setting, i), chain);
    const fl_chain appended = *chain;
    for (int i = 0; i < chain->count; i++)
        chain->links[i] = appended.links[(i + filter_count) % chain->count];
}

/* An input or output: its URL alone, or a group that holds one. */
static void read_endpoint(fl_loader *loader, config_setting_t *setting, const char *owner,
                          const fl_binding *bindings, const char *const *others)
{
    if (!config_setting_is_group(setting)) {
        fl_read_value(loader, setting, owner,
                      (fl_binding){ fl_option_find(bindings->keys, "url"), bindings->target });
        return;
    }
    fl_read_group(loader, setting, owner, bindings, others);
    if (!config_setting_get_member(setting, "url"))
        fl_report(loader, setting, "this %s has no url; add url = \"...\";", owner);
}

static void read_outputs(fl_loader *loader, config_setting_t *setting, fl_pipeline_spec *spec)
{
    if (fl_item_count(setting) < 1 || fl_item_count(setting) > FL_MAX_OUTPUTS)
        fl_report(loader, setting, "there are %d outputs; list 1 to %d", fl_item_count(setting),
                  FL_MAX_OUTPUTS);
    spec->output_count = fl_min(fl_item_count(setting), FL_MAX_OUTPUTS);
    for (int i = 0; i < spec->output_count; i++) {
        config_setting_t *item = fl_item_at(setting, i);
        fl_output_spec *output = &spec->outputs[i];
        output->makes_folders = true;
        read_endpoint(loader, item, "output",
                      (fl_binding[]){ { fl_output_keys, output },
                                      { fl_encoding_keys, &output->encoding },
                                      { fl_access_keys, &output->access },
                                      { 0 } },
                      (const char *[]){ "filters", NULL });
        read_filters(loader, config_setting_get_member(item, "filters"), &output->filters);
        if (output->when != FL_WHEN_MOTION && !config_setting_get_member(item, "when") &&
            (config_setting_get_member(item, "pre_roll") || config_setting_get_member(item, "post_roll")))
            fl_report(loader, item, "pre_roll and post_roll belong to clips; add when = \"motion\";");
    }
}

static void read_pipeline_member(fl_loader *loader, config_setting_t *member, fl_pipeline_spec *spec)
{
    const char *key = config_setting_name(member);
    if (strcmp(key, "input") == 0 && config_setting_get_member(member, "mosaic"))
        fl_read_mosaic(loader, member, &spec->input);
    else if (strcmp(key, "input") == 0)
        read_endpoint(
            loader, member, key,
            (fl_binding[]){ { fl_input_keys, &spec->input }, { fl_access_keys, &spec->input.access }, { 0 } },
            (const char *[]){ "mosaic", NULL });
    else if (strcmp(key, "filters") == 0)
        read_filters(loader, member, &spec->filters);
    else if (strcmp(key, "masks") == 0)
        read_masks(loader, member, &spec->filters);
    else if (strcmp(key, "outputs") == 0)
        read_outputs(loader, member, spec);
    else if (strcmp(key, "ring") == 0 && config_setting_is_group(member))
        fl_read_group(loader, member, key, (fl_binding[]){ { fl_ring_keys, &spec->ring }, { 0 } }, no_others);
    else if (strcmp(key, "ring") == 0)
        fl_report(loader, member, "ring is a group; write ring = { slots = 4; };");
    else
        fl_read_member(loader, member, "pipeline", (fl_binding[]){ { fl_pipeline_keys, spec }, { 0 } },
                       (const char *[]){ "input", "masks", "filters", "outputs", "ring", NULL });
}

/* A name goes into paths through {name}, so it must stay one harmless part of a path. */
static bool is_fit_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("/\\:%\x7f", *c))
            return false;
    return *name != '.' && *name != '-' && strlen(name) <= MAX_NAME_BYTES;
}

static void check_name(fl_loader *loader, config_setting_t *group)
{
    config_setting_t *name = config_setting_get_member(group, "name"), *list = config_setting_parent(group);
    const char *text = config_setting_get_string(name), *other;
    if (!is_fit_name(text))
        fl_report(loader, name,
                  "the name '%.80s' cannot be part of a path; use at most %d bytes, without / \\ : "
                  "or %%, and no dot or dash first",
                  text, MAX_NAME_BYTES);
    for (int i = 0; config_setting_is_list(list) && i < config_setting_index(group); i++)
        if (config_setting_lookup_string(config_setting_get_elem(list, i), "name", &other) &&
            strcmp(other, text) == 0)
            fl_report(loader, name, "two pipelines are named '%s'; rename one", text);
}

static bool has_urls(const fl_pipeline_spec *spec)
{
    for (int i = 0; i < spec->output_count; i++)
        if (!spec->outputs[i].url)
            return false;
    return spec->input.url != NULL;
}

static void read_pipeline(fl_loader *loader, config_setting_t *group, config_setting_t *defaults,
                          fl_pipeline_spec *spec)
{
    if (!config_setting_is_group(group)) {
        fl_report(loader, group,
                  "a pipeline is a group; write { name = ...; input = ...; outputs = ( ... ); }");
        return;
    }
    for (int i = 0; i < config_setting_length(group); i++)
        read_pipeline_member(loader, config_setting_get_elem(group, i), spec);
    for (int i = 0; defaults && i < config_setting_length(defaults); i++) {
        config_setting_t *member = config_setting_get_elem(defaults, i);
        if (!config_setting_get_member(group, config_setting_name(member)))
            read_pipeline_member(loader, member, spec);
    }

    static const char *const required[] = { "name", "input", "outputs" };
    for (int i = 0; i < FL_COUNT(required); i++)
        if (!config_setting_get_member(group, required[i]) &&
            !(defaults && config_setting_get_member(defaults, required[i])))
            fl_report(loader, group, "this pipeline has no %s; add %s = \"...\";", required[i], required[i]);
    if (!spec->name)
        return;
    check_name(loader, group);

    int line = (int)config_setting_source_line(group);
    const char *path = fl_config_text_locate(&loader->text, &line);
    if (asprintf(&spec->origin, "%s:%d", path, line) < 0)
        spec->origin = NULL;
    fl_error err;
    if (!spec->origin)
        fl_report(loader, group, "out of memory");
    else if (has_urls(spec) && fl_places_resolve(spec, loader->path, &err) != FL_OK)
        fl_report(loader, group, "%s", err.text);
}

/* Read once on their own, so that a mistake shows even if every pipeline overrides it. */
static bool defaults_are_usable(fl_loader *loader, config_setting_t *defaults)
{
    const int problems_before = loader->problems;
    if (!config_setting_is_group(defaults) || config_setting_get_member(defaults, "name")) {
        fl_report(loader, defaults, "defaults is a group of pipeline keys other than name");
        return false;
    }
    fl_pipeline_spec unused;
    fl_pipeline_spec_init(&unused);
    for (int i = 0; i < config_setting_length(defaults); i++)
        read_pipeline_member(loader, config_setting_get_elem(defaults, i), &unused);
    fl_pipeline_spec_free(&unused);
    return loader->problems == problems_before;
}

static void read_http(fl_loader *loader, config_setting_t *group, fl_http_spec *spec)
{
    const int problems_before = loader->problems;
    fl_error err;
    if (config_setting_is_group(group))
        fl_read_group(loader, group, "http", (fl_binding[]){ { fl_http_keys, spec }, { 0 } }, no_others);
    else
        fl_report(loader, group, "http is a group; write http = { listen = \"%s\"; };", FL_DEFAULT_ADDRESS);
    if (loader->problems == problems_before && fl_places_resolve_http(spec, loader->path, &err) != FL_OK)
        fl_report(loader, group, "%s", err.text);
}

static void read_root(fl_loader *loader, config_setting_t *root, fl_config *config)
{
    fl_read_group(loader, root, "the config", (fl_binding[]){ { fl_config_keys, config }, { 0 } },
                  (const char *[]){ "pipelines", "defaults", "http", "mqtt", NULL });
    if (config_setting_get_member(root, "http"))
        read_http(loader, config_setting_get_member(root, "http"), &config->http);
    if (config_setting_get_member(root, "mqtt"))
        fl_read_mqtt(loader, config_setting_get_member(root, "mqtt"), &config->mqtt);
    config_setting_t *pipelines = config_setting_get_member(root, "pipelines");
    config_setting_t *defaults = config_setting_get_member(root, "defaults");
    const bool defaults_usable = !defaults || defaults_are_usable(loader, defaults);
    if (defaults && (!config_setting_is_group(defaults) || config_setting_get_member(defaults, "name")))
        defaults = NULL;

    const int count = pipelines ? fl_item_count(pipelines) : 0;
    if (count < 1 || count > FL_MAX_PIPELINES) {
        fl_report(loader, pipelines ? pipelines : root,
                  "there are %d pipelines; list 1 to %d, as in pipelines = "
                  "( { name = \"a\"; input = \"in.mp4\"; outputs = ( \"out.mp4\" ); } );",
                  count, FL_MAX_PIPELINES);
        return;
    }
    config->pipelines = calloc(count, sizeof *config->pipelines);
    if (!config->pipelines)
        fl_report(loader, pipelines, "out of memory");
    for (int i = 0; config->pipelines && i < count; i++) {
        fl_pipeline_spec *spec = &config->pipelines[config->pipeline_count];
        const int problems_before = loader->problems;
        fl_pipeline_spec_init(spec);
        read_pipeline(loader, fl_item_at(pipelines, i), defaults, spec);
        if (defaults_usable && loader->problems == problems_before)
            config->pipeline_count++;
        else
            fl_pipeline_spec_free(spec);
    }
}

int fl_config_load(fl_config *config, const char *path)
{
    *config = (fl_config){ 0 };
    fl_options_init(fl_config_keys, config);
    fl_loader loader = { .path = path };
    fl_error err;
    config_t parsed;
    config_init(&parsed);
    config_set_destructor(&parsed, free);

    if (fl_config_text_read(&loader.text, path, &err) != FL_OK) {
        fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
        loader.problems++;
    } else if (!config_read_string(&parsed, loader.text.text)) {
        int line = config_error_line(&parsed);
        const char *file = fl_config_text_locate(&loader.text, &line);
        fl_error_set(&err, "%s:%d", file, line);
        fl_log(FL_LOG_ERROR, err.text, "%s; check the quotes, commas and brackets up to this line",
               config_error_text(&parsed));
        loader.problems++;
    } else {
        read_root(&loader, config_root_setting(&parsed), config);
        fl_check_mosaic_cycles(&loader, config);
        fl_check_mqtt_names(&loader, config);
    }
    config_destroy(&parsed);
    fl_config_text_free(&loader.text);
    return loader.problems;
}
