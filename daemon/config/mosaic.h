/* Reads an input that tiles other pipelines, and checks what it names. Private to this folder. */
#pragma once

#include "config/settings.h"
#include "config/spec.h"

/* `group` is an input with the key mosaic. */
void fl_read_mosaic(fl_loader *loader, config_setting_t *group, fl_input_spec *input);

/* Reports each mosaic that would show itself, directly or through others. */
void fl_check_mosaic_cycles(fl_loader *loader, const fl_config *config);
