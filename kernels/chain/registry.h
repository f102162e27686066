/* The filters that users can name. Constant, so for any thread. */
#pragma once

#include "common/filter.h"

/* In alphabetical order; ends with NULL. */
extern const fl_filter *const fl_filters[];

FL_MUST_USE fl_status fl_filter_find(const char *name, const fl_filter **out, fl_error *err);
