/* Reading libconfig's settings into option tables, and reporting what is wrong with them. Private to this
 * folder. A problem is logged where it is found and reading goes on, so that one run of `check` shows them
 * all. */
#pragma once

#include <libconfig.h>

#include "base/option.h"
#include "config/text.h"

typedef struct {
    const char *path;
    fl_config_text text;
    int problems;
    bool lacks_memory; /* The config may then be sound. */
} fl_loader;

/* Each setting is reported once, however many pipelines take it from `defaults`. */
FL_PRINTF(3) void fl_report(fl_loader *loader, config_setting_t *setting, const char *format, ...);
/* Reports `err` unless the status is FL_OK, and tells whether it is. */
bool fl_passes(fl_loader *loader, config_setting_t *setting, fl_status status, const fl_error *err);
void fl_report_no_memory(fl_loader *loader, config_setting_t *setting);

/* Wherever a list may stand, one item alone may too. */
int fl_item_count(const config_setting_t *setting);
config_setting_t *fl_item_at(config_setting_t *setting, int index);

void fl_read_value(fl_loader *loader, config_setting_t *setting, const char *owner, fl_binding binding);

/* Reads one member of a group into the table that has its key. `others` are the keys that the caller reads
 * itself, which are passed over. Both lists end with NULL. */
void fl_read_member(fl_loader *loader, config_setting_t *member, const char *owner,
                    const fl_binding *bindings, const char *const *others);
void fl_read_group(fl_loader *loader, config_setting_t *group, const char *owner, const fl_binding *bindings,
                   const char *const *others);
