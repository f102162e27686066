/* Reads a still picture that a filter names, such as a mask. Threads: any. */
#pragma once

#include "base/picture.h"
#include "base/status.h"

/* An fl_surroundings' `load_picture`. A file that is missing, damaged or no picture is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_picture_file_load(const char *path, fl_picture *picture, fl_error *err);
