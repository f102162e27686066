/* One pipeline of a config. Private to this folder. */
#pragma once

#include "config/settings.h"
#include "config/spec.h"

/* `defaults` may be NULL. */
void fl_read_pipeline(fl_loader *loader, config_setting_t *group, config_setting_t *defaults,
                      fl_pipeline_spec *spec);
/* Reads them on their own, so that a mistake shows even if every pipeline overrides it. False if there is
 * one. */
bool fl_check_defaults(fl_loader *loader, config_setting_t *defaults);
