/* Tells a GPU that this build has no kernels for before any job starts, while the CPU can still take over. */
#pragma once

#include "base/macros.h"

FL_BEGIN_C

/* For the calling thread's current GPU. */
bool fl_cuda_has_kernels(void);

FL_END_C
