#include "config/pipeline.h"

#include <stdio.h>
#include <string.h>

#include "chain/registry.h"
#include "config/mosaic.h"
#include "config/places.h"

static const char *const no_others[] = { NULL };

static bool is_string(const config_setting_t *setting)
{
    return config_setting_type(setting) == CONFIG_TYPE_STRING;
}

static bool add_link(fl_loader *loader, config_setting_t *setting, const char *name, fl_chain *chain,
                     fl_link **link)
{
    fl_error err;
    const fl_filter *filter;
    return fl_passes(loader, setting, fl_filter_find(name, &filter, &err), &err) &&
           fl_passes(loader, setting, fl_chain_add(chain, filter, link, &err), &err);
}

static void read_filter(fl_loader *loader, config_setting_t *setting, fl_chain *chain)
{
    fl_error err;
    if (is_string(setting)) {
        fl_passes(loader, setting, fl_chain_parse(chain, config_setting_get_string(setting), &err), &err);
        return;
    }
    config_setting_t *type =
        config_setting_is_group(setting) ? config_setting_get_member(setting, "type") : NULL;
    fl_link *link;
    if (!type || !is_string(type))
        fl_report(loader, setting,
                  "a filter is text, or a group with a type: { type = \"gaussian\"; sigma = 2; }");
    else if (add_link(loader, type, config_setting_get_string(type), chain, &link))
        fl_read_group(loader, setting, link->filter->name,
                      (fl_binding[]){ { link->filter->options, link->params }, { 0 } },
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
    fl_link *link;
    if (!add_link(loader, setting, "mask", chain, &link))
        return;
    const fl_filter *filter = link->filter;
    if (config_setting_is_group(setting))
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
    return *name != '.' && *name != '-' && strlen(name) <= FL_MAX_NAME_BYTES;
}

static void check_name(fl_loader *loader, config_setting_t *group)
{
    config_setting_t *name = config_setting_get_member(group, "name"), *list = config_setting_parent(group);
    const char *text = config_setting_get_string(name), *other;
    if (!is_fit_name(text))
        fl_report(loader, name,
                  "the name '%.80s' cannot be part of a path; use at most %d bytes, without / \\ : "
                  "or %%, and no dot or dash first",
                  text, FL_MAX_NAME_BYTES);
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

void fl_read_pipeline(fl_loader *loader, config_setting_t *group, config_setting_t *defaults,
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
        fl_report_no_memory(loader, group);
    else if (has_urls(spec))
        fl_passes(loader, group, fl_places_resolve(spec, loader->path, &err), &err);
}

bool fl_check_defaults(fl_loader *loader, config_setting_t *defaults)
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
