/* For the definitions of filters that work on RGB, or that read a file. */
#pragma once

#include <stdio.h>

#include "kernels/definitions/definitions.h"

/* By ITU-T H.273. RGB runs from 0 to 1, and is clipped to that. */
void rgb_of_levels(const fl_format *format, const double levels[3], double rgb[3]);
double level_of_rgb(const fl_format *format, const double rgb[3], int plane);

/* A function from RGB to RGB, which gives the least and the most that each channel may come out as. */
typedef void colour_function(const double rgb[3], double least[3], double most[3]);

/* Each output sample follows from all the input's components, resampled to its own place. `in` has the tags
 * that the input is to be read by. Alpha stays. */
void assert_recoloured(const filter_case *c, const fl_format *in, colour_function *function);

/* Empties a file that lives in memory, and appends "file=" and its path. The caller flushes it. */
FILE *append_scratch_file(fl_error *chain);
