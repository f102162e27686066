/* Tries the codecs that matter, to tell which really open on this host. Threads: one. */
#pragma once

#include "backend/backend.h"

enum { FL_MAX_PROBES = 32 };

typedef struct {
    const char *codec; /* "h264" */
    const char *name;  /* "nvdec", "software", "h264_nvenc", "libx264" */
    bool opens;
    fl_error reason; /* Why not. */
} fl_probe;

/* `gpu` is NULL if there is none, and `no_gpu` then says why. Each returns how many probes it filled. */
int fl_probe_decoders(fl_probe probes[FL_MAX_PROBES], fl_backend *gpu, const char *no_gpu);
int fl_probe_encoders(fl_probe probes[FL_MAX_PROBES], fl_backend *cpu, fl_backend *gpu, const char *no_gpu);
