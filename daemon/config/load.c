#include "config/load.h"

#include <stdlib.h>

#include "base/log.h"
#include "config/http.h"
#include "config/mosaic.h"
#include "config/mqtt.h"
#include "config/pipeline.h"

static void read_root(fl_loader *loader, config_setting_t *root, fl_config *config)
{
    fl_read_group(loader, root, "the config", (fl_binding[]){ { fl_config_keys, config }, { 0 } },
                  (const char *[]){ "pipelines", "defaults", "http", "mqtt", NULL });
    if (config_setting_get_member(root, "http"))
        fl_read_http(loader, config_setting_get_member(root, "http"), &config->http);
    if (config_setting_get_member(root, "mqtt"))
        fl_read_mqtt(loader, config_setting_get_member(root, "mqtt"), &config->mqtt);
    config_setting_t *pipelines = config_setting_get_member(root, "pipelines");
    config_setting_t *defaults = config_setting_get_member(root, "defaults");
    const bool defaults_usable = !defaults || fl_check_defaults(loader, defaults);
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
        fl_report_no_memory(loader, pipelines);
    for (int i = 0; config->pipelines && i < count; i++) {
        fl_pipeline_spec *spec = &config->pipelines[config->pipeline_count];
        const int problems_before = loader->problems;
        fl_pipeline_spec_init(spec);
        fl_read_pipeline(loader, fl_item_at(pipelines, i), defaults, spec);
        if (defaults_usable && loader->problems == problems_before)
            config->pipeline_count++;
        else
            fl_pipeline_spec_free(spec);
    }
}

fl_status fl_config_load(fl_config *config, const char *path)
{
    *config = (fl_config){ 0 };
    fl_options_init(fl_config_keys, config);
    fl_loader loader = { .path = path };
    fl_error err;
    config_t parsed;
    config_init(&parsed);
    config_set_destructor(&parsed, free);

    const fl_status read = fl_config_text_read(&loader.text, path, &err);
    if (read != FL_OK) {
        fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
        loader.lacks_memory = read == FL_ERR_MEMORY;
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
    return loader.lacks_memory ? FL_ERR_MEMORY : loader.problems ? FL_ERR_USAGE : FL_OK;
}
