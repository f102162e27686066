#include "config/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/suggest.h"

void fl_report(fl_loader *loader, config_setting_t *setting, const char *format, ...)
{
    fl_error message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);

    const char *reported = config_setting_get_hook(setting);
    if (reported && strcmp(reported, message.text) == 0)
        return;
    free(config_setting_get_hook(setting));
    config_setting_set_hook(setting, strdup(message.text));

    int line = fl_max((int)config_setting_source_line(setting), 1);
    const char *path = fl_config_text_locate(&loader->text, &line);
    fl_error where;
    fl_error_set(&where, "%s:%d", path, line);
    fl_log(FL_LOG_ERROR, where.text, "%s", message.text);
    loader->problems++;
}

bool fl_passes(fl_loader *loader, config_setting_t *setting, fl_status status, const fl_error *err)
{
    loader->lacks_memory |= status == FL_ERR_MEMORY;
    if (status != FL_OK)
        fl_report(loader, setting, "%s", err->text);
    return status == FL_OK;
}

void fl_report_no_memory(fl_loader *loader, config_setting_t *setting)
{
    fl_passes(loader, setting, FL_ERR_MEMORY, &(fl_error){ FL_NO_MEMORY });
}

static bool is_list(const config_setting_t *setting)
{
    return config_setting_is_list(setting) || config_setting_is_array(setting);
}

int fl_item_count(const config_setting_t *setting)
{
    return is_list(setting) ? config_setting_length(setting) : 1;
}

config_setting_t *fl_item_at(config_setting_t *setting, int index)
{
    return is_list(setting) ? config_setting_get_elem(setting, index) : setting;
}

/* Values are checked as text, so a config and the command line take the same ones. NULL for a group or list.
 */
static const char *value_text(const config_setting_t *setting, fl_phrase *buffer)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        return config_setting_get_string(setting);
    case CONFIG_TYPE_BOOL:
        return config_setting_get_bool(setting) ? "true" : "false";
    case CONFIG_TYPE_INT:
    case CONFIG_TYPE_INT64:
        snprintf(buffer->text, sizeof buffer->text, "%lld", config_setting_get_int64(setting));
        return buffer->text;
    case CONFIG_TYPE_FLOAT:
        snprintf(buffer->text, sizeof buffer->text, "%.15g", config_setting_get_float(setting));
        return buffer->text;
    default:
        return NULL;
    }
}

static fl_status set_scalar(const config_setting_t *setting, const fl_option *option, void *target,
                            fl_error *err)
{
    fl_phrase buffer;
    const char *text = value_text(setting, &buffer);
    const int type = config_setting_type(setting);
    const bool wants_number = option->type == FL_TYPE_INT || option->type == FL_TYPE_REAL;
    if (!text)
        return fl_fail(err, FL_ERR_USAGE, " is a group or list; give it one value");
    if (option->type == FL_TYPE_TEXT && type != CONFIG_TYPE_STRING)
        return fl_fail(err, FL_ERR_USAGE, " is %s, not text; put it in \" quotes", text);
    if (wants_number && !option->metric_suffix && type == CONFIG_TYPE_STRING)
        return fl_fail(err, FL_ERR_USAGE, " is the text \"%.60s\"; use a number from %s, without quotes",
                       text, fl_option_values(option).text);
    return fl_option_set(option, target, text, err);
}

/* A group { key = value; }, or a list of "key=value" for the keys that libconfig cannot spell. */
static fl_status set_pairs(const config_setting_t *setting, const fl_option *option, void *target,
                           fl_error *err)
{
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *item = config_setting_get_elem(setting, i);
        fl_phrase buffer;
        const char *key = config_setting_name(item), *value = value_text(item, &buffer);
        if (!value)
            return fl_fail(err, FL_ERR_USAGE, " holds a group or list; give each option one value");
        char *pair;
        if (asprintf(&pair, "%s%s%s", key ? key : "", key ? "=" : "", value) < 0)
            return fl_fail_memory(err);
        const fl_status status = fl_option_set(option, target, pair, err);
        free(pair);
        FL_TRY(status);
    }
    return FL_OK;
}

void fl_read_value(fl_loader *loader, config_setting_t *setting, const char *owner, fl_binding binding)
{
    fl_error err;
    const bool is_pairs = binding.keys->type == FL_TYPE_PAIRS && config_setting_is_aggregate(setting);
    const fl_status status = (is_pairs ? set_pairs : set_scalar)(setting, binding.keys, binding.target, &err);
    if (status == FL_ERR_USAGE)
        fl_error_prefix(&err, "%s.%s", owner, binding.keys->name);
    fl_passes(loader, setting, status, &err);
}

void fl_read_member(fl_loader *loader, config_setting_t *member, const char *owner,
                    const fl_binding *bindings, const char *const *others)
{
    const char *key = config_setting_name(member);
    fl_suggestion suggestion = { .typed = key };
    for (; *others; others++) {
        if (strcmp(*others, key) == 0)
            return;
        fl_suggestion_offer(&suggestion, *others);
    }
    for (; bindings->keys; bindings++) {
        const fl_option *found = fl_option_find(bindings->keys, key);
        if (found) {
            if (strcmp(found->name, key) != 0 &&
                config_setting_get_member(config_setting_parent(member), found->name))
                fl_report(loader, member, "%s.%s is set twice, also as %s; keep one", owner, found->name,
                          key);
            else
                fl_read_value(loader, member, owner, (fl_binding){ found, bindings->target });
            return;
        }
        for (const fl_option *option = bindings->keys; option->name; option++)
            fl_suggestion_offer(&suggestion, option->name);
    }
    fl_error err;
    fl_error_set(&err, "%s has no key '%.60s'", owner, key);
    fl_suggestion_append(&suggestion, &err);
    fl_report(loader, member, "%s", err.text);
}

void fl_read_group(fl_loader *loader, config_setting_t *group, const char *owner, const fl_binding *bindings,
                   const char *const *others)
{
    for (int i = 0; i < config_setting_length(group); i++)
        fl_read_member(loader, config_setting_get_elem(group, i), owner, bindings, others);
}
