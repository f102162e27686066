#include "config/mosaic.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/suggest.h"

/* Among the settings, since a pipeline with a mistake of its own gets no spec. */
static void check_source_exists(fl_loader *loader, config_setting_t *setting, const char *name)
{
    config_setting_t *pipelines = config_lookup(setting->config, "pipelines");
    fl_suggestion suggestion = { .typed = name };
    for (int i = 0; pipelines && i < fl_item_count(pipelines); i++) {
        const char *other;
        if (!config_setting_lookup_string(fl_item_at(pipelines, i), "name", &other))
            continue;
        if (strcmp(other, name) == 0)
            return;
        fl_suggestion_offer(&suggestion, other);
    }
    fl_error err;
    fl_error_set(&err, "the mosaic names '%.80s', which is no pipeline of this config", name);
    fl_suggestion_append(&suggestion, &err);
    fl_report(loader, setting, "%s", err.text);
}

static void read_sources(fl_loader *loader, config_setting_t *list, fl_tiling_spec *tiling)
{
    if (fl_item_count(list) < 1 || fl_item_count(list) > FL_MAX_TILES) {
        fl_report(loader, list, "the mosaic names %d pipelines; list 1 to %d", fl_item_count(list),
                  FL_MAX_TILES);
        return;
    }
    for (int i = 0; i < fl_item_count(list); i++) {
        const int before = tiling->mosaic.count;
        fl_read_value(loader, fl_item_at(list, i), "input",
                      (fl_binding){ fl_option_find(fl_tiling_keys, "mosaic"), tiling });
        if (tiling->mosaic.count > before)
            check_source_exists(loader, fl_item_at(list, i), tiling->mosaic.items[before]);
    }
}

void fl_read_mosaic(fl_loader *loader, config_setting_t *group, fl_input_spec *input)
{
    static const char *const also_read[] = { "mosaic", "duration", "frames", NULL };
    fl_read_group(loader, group, "a mosaic", (fl_binding[]){ { fl_tiling_keys, &input->tiling }, { 0 } },
                  also_read);
    read_sources(loader, config_setting_get_member(group, "mosaic"), &input->tiling);
    for (const char *const *key = also_read + 1; *key; key++)
        if (config_setting_get_member(group, *key))
            fl_read_value(loader, config_setting_get_member(group, *key), "input",
                          (fl_binding){ fl_option_find(fl_input_keys, *key), input });

    fl_error url = { "mosaic:" };
    for (int i = 0; i < input->tiling.mosaic.count; i++)
        fl_error_append(&url, "%s%s", i ? "," : "", input->tiling.mosaic.items[i]);
    input->url = strdup(url.text);
    if (!input->url)
        fl_report_no_memory(loader, group);
}

/* Spreads out from the mosaic to all that show it. `through` gets, for each of those, the one that it shows
 * on the way. */
static bool shows_itself(const fl_config *config, int start, int *through, int *queue)
{
    for (int i = 0; i < config->pipeline_count; i++)
        through[i] = FL_UNSET;
    queue[0] = start;
    for (int done = 0, count = 1; done < count && through[start] == FL_UNSET; done++) {
        for (int i = 0; i < config->pipeline_count; i++) {
            if (through[i] == FL_UNSET &&
                fl_pipeline_shows(&config->pipelines[i], &config->pipelines[queue[done]])) {
                through[i] = queue[done];
                queue[count++] = i;
            }
        }
    }
    return through[start] != FL_UNSET;
}

void fl_check_mosaic_cycles(fl_loader *loader, const fl_config *config)
{
    int through[FL_MAX_PIPELINES], queue[FL_MAX_PIPELINES + 1];
    for (int i = 0; i < config->pipeline_count; i++) {
        const fl_pipeline_spec *spec = &config->pipelines[i];
        if (!fl_input_is_mosaic(&spec->input) || !shows_itself(config, i, through, queue))
            continue;
        fl_error way;
        fl_error_set(&way, "%s", spec->name);
        for (int next = through[i]; next != i; next = through[next])
            fl_error_append(&way, " -> %s", config->pipelines[next].name);
        fl_log(FL_LOG_ERROR, spec->origin,
               "this mosaic would show itself (%s -> %s); take one of them out of its list", way.text,
               spec->name);
        loader->problems++;
    }
}
