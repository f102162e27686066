/* The config's mqtt group. Private to this folder. */
#pragma once

#include "config/settings.h"
#include "config/spec.h"

void fl_read_mqtt(fl_loader *loader, config_setting_t *group, fl_mqtt_spec *spec);
/* Once all pipelines are read. */
void fl_check_mqtt_names(fl_loader *loader, const fl_config *config);
