/* What a finished job did. Everything here is counted or timed. Threads: its owner's. */
#pragma once

#include <jansson.h>

#include "pipeline/backends.h"

typedef enum {
    FL_STAGE_DECODE,
    FL_STAGE_UPLOAD,
    FL_STAGE_FILTER,
    FL_STAGE_DOWNLOAD,
    FL_STAGE_ENCODE,
    FL_STAGE_WRITE,
    FL_STAGE_COUNT
} fl_stage;

extern const char *const fl_stage_names[FL_STAGE_COUNT];
/* The slowest stage's name; and each stage's time in milliseconds, by its name. */
const char *fl_bottleneck(const double stage_seconds[FL_STAGE_COUNT]);
json_t *fl_stages_to_json(const double stage_seconds[FL_STAGE_COUNT]);

/* A folder's files. The damaged ones were converted too. */
typedef struct {
    int converted, damaged, failed, skipped, not_media;
    int lanes; /* 0 unless the job was a folder. */
} fl_file_counts;

typedef struct {
    fl_backend_choice choice;
    const char *codec, *decoder;
    fl_format input;
    fl_ratio frame_rate;
    fl_error decoder_reason;
    int decoders;    /* 0 counts as 1. */
    fl_error damage; /* Empty unless part of the input was lost. */
    int64_t frames_in, frames_out, frames_dropped;
    double seconds, startup_seconds;
    long frame_allocations_after_start, host_frame_copies;
    size_t device_bytes, pinned_bytes;
    double stage_seconds[FL_STAGE_COUNT]; /* The mean for a frame; of the slowest branch or output. */
    fl_file_counts files;
    int branch_count, output_count;
    struct {
        const char *url, *encoder;
        int64_t frames;
        int width, height, branch;
    } outputs[FL_MAX_OUTPUTS];
    bool has_lost_outputs; /* Set on failure too: every output has failed for good. */
} fl_stats;

/* Adds one run of a folder to the whole's counts and mean times. */
void fl_stats_add(fl_stats *whole, const fl_stats *run);

/* One line for people: frames, speed, and what did the work. */
void fl_stats_log(const fl_stats *stats, const char *name);

/* One JSON object, to a file or to "-". */
FL_MUST_USE fl_status fl_stats_write(const fl_stats *stats, const char *path, bool makes_folders,
                                     fl_error *err);
