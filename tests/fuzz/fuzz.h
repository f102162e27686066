/* What the fuzz targets share. tools/fuzz builds them into one program, and --target=NAME picks one.
 * Threads: one. */
#pragma once

#include "base/option.h"

/* Ownership: borrowed for the call. `text` is a copy that the target may change; it ends at the first zero.
 */
typedef struct {
    const uint8_t *data;
    size_t size;
    char *text;
} fuzz_input;

void fuzz_caption(fuzz_input input);
void fuzz_chain(fuzz_input input);
void fuzz_config(fuzz_input input);
void fuzz_cube(fuzz_input input);
void fuzz_media(fuzz_input input);
void fuzz_names(fuzz_input input);
void fuzz_option(fuzz_input input);
void fuzz_polygon(fuzz_input input);
void fuzz_url(fuzz_input input);
void fuzz_zone(fuzz_input input);

/* Aborts, so that libFuzzer keeps the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* `err` starts zeroed. Requires that a refusal is the user's fault and says why. */
bool fuzz_accepted(fl_status status, const fl_error *err);
/* Each option must be at its default, or within its range. */
void fuzz_require_in_range(const fl_option *table, const void *target);

/* Cuts the first line off; empty once none is left. */
char *fuzz_take_line(char **text);
/* Moves past it, and gives 0 at the end. */
int fuzz_take_byte(fuzz_input *input);
/* A block of just that size, so that a read past its end is caught. The caller frees it. */
void *fuzz_copy(const void *data, size_t size);
