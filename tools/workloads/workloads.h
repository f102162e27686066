/* Our side of tools/benchmark: each workload runs the product's own code on a GPU, checks the result against
 * the CPU back end, and prints "name value" lines. Any failure ends the program. */
#pragma once

#include "pipeline/backends.h"

void must(fl_status status, const fl_error *err);

/* `pixels` is FFmpeg's name for the format. The samples are random, in memory that the caller frees. */
fl_format format_named(const char *pixels, const char *size);
fl_picture random_picture(const fl_format *format, unsigned seed);

/* Each ends the program unless the CPU back end has made, or makes of `input`, the same. */
void check_equal(const fl_picture *expected, const fl_picture *result);
void check_against_cpu(const fl_chain *chain, const fl_picture *input, const fl_picture *result);

/* In microseconds, once the result has passed that check. */
void print_chain_time(const char *name, fl_backend *backend, const fl_chain *chain, const fl_picture *input);

/* Each takes CHAIN PIXELS SIZE. */
void time_each(fl_backend *gpu, const fl_chain *chain, const fl_format *format);
void time_integral(fl_backend *gpu, const fl_chain *unused, const fl_format *format);
void time_pictures(fl_backend *gpu, const fl_chain *chain, const fl_format *largest);
void time_kernel(fl_backend *gpu, const fl_chain *chain, const fl_format *format);
void time_ring(fl_backend *gpu, const fl_chain *chain, const fl_format *format);
