/* The config's http group. Private to this folder. */
#pragma once

#include "config/settings.h"
#include "config/spec.h"

void fl_read_http(fl_loader *loader, config_setting_t *group, fl_http_spec *spec);
