/* faulty-framelathe is the real program, linked so that any one of its allocations, back-end calls or writes
 * can be made to fail. Threads: any. */
#pragma once

#include "base/macros.h"

#include <stdbool.h>

typedef enum { ALLOCATION, BACKEND_CALL, WRITE, KERNEL, FAULT_KINDS } fault_kind;

/* Counts a call of that kind. */
bool is_to_fail(fault_kind kind);

/* For a function that meson.build wraps: declares real_NAME, and begins the wrapped_NAME that the program
 * calls instead. */
#define WRAP(type, name, parameters)                                                                         \
    type real_##name parameters __asm__("__real_" #name);                                                    \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                                 \
    type wrapped_##name parameters
