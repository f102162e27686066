/* Pictures inside guard bands, and a way to run chains on them. The bands go to the device and back. */
#pragma once

#include "support/support.h"

typedef struct {
    fl_picture picture;
    uint8_t *memory;
    size_t bytes;
} guarded;

guarded guarded_create(const fl_format *format);
void guarded_free(guarded *picture);

/* Noise, or flat blocks of extreme and random levels: the first shows misplaced samples, the second
 * overflows. */
void fill_randomly(const fl_picture *picture);
/* Any model, depth, subsampling and alpha, planar; at a size that favours the edges of tiles and vectors. */
fl_format random_format(int max_width, int max_height);
fl_phrase describe_format(const fl_format *format);

/* A plane's sample, with the border repeated. */
int sample_at(const fl_picture *picture, int plane, int x, int y);
void set_sample(const fl_picture *picture, int plane, int x, int y, int value);
void assert_same_pictures(const fl_picture *got, const fl_picture *expected, const char *what);

/* A plan with all that it takes to run. */
typedef struct {
    fl_account account;
    fl_chain trunk, branches[FL_MAX_BRANCHES];
    fl_plan *plan;
    fl_stream *stream;
    int branch_count;
    guarded outputs[FL_MAX_BRANCHES]; /* Of the latest run, like the findings. */
    fl_finding findings[FL_MAX_LINKS];
    int finding_count;
    fl_plan_request request;
    unsigned skipped_branches; /* For the next run, like the two below. Their outputs get no memory. */
    fl_frame_time time;
    fl_scan scan;
} rig;

/* NULL for `format` takes what the filters give. */
typedef struct {
    const char *filters;
    const fl_format *format;
    bool is_skippable;
} rig_branch;

/* Parses and loads a chain, for a pipeline named "door". */
void load_chain(fl_chain *chain, const char *text);

/* `branches` end with { 0 }; NULL is one that changes nothing. */
rig *rig_create(fl_backend *on, const fl_format *input, const char *trunk, const rig_branch *branches);
rig *rig_create_comparing(fl_backend *on, const fl_format *input, const char *trunk,
                          const rig_branch *branches, fl_compare compare);
void rig_destroy(rig *r);
/* Fails if the input or any guard band has changed, or if running has reserved memory. */
const fl_picture *rig_run(rig *r, const guarded *input);
/* A break in the input. The findings are then those that it caused. */
void rig_forget(rig *r);
