/* Completes the URLs and paths of a config: {name}, logins, and where a relative path starts.
 * Private to this folder. Threads: any. */
#pragma once

#include "config/spec.h"

FL_MUST_USE fl_status fl_places_resolve(fl_pipeline_spec *spec, const char *config_path, fl_error *err);
FL_MUST_USE fl_status fl_places_resolve_http(fl_http_spec *spec, const char *config_path, fl_error *err);
FL_MUST_USE fl_status fl_places_resolve_mqtt(fl_mqtt_spec *spec, const char *config_path, fl_error *err);
