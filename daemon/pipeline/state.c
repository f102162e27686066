#include "pipeline/state.h"

bool fl_pipeline_check(fl_pipeline *pipeline, fl_status status, const fl_error *err)
{
    if (status != FL_OK && !atomic_exchange(&pipeline->failed, true)) {
        pipeline->status = status;
        pipeline->error = *err;
    }
    return !pipeline->failed;
}

void fl_pipeline_drop(fl_pipeline *pipeline, fl_frame *frame)
{
    if (!frame->is_card) {
        pipeline->frames_dropped++;
        fl_monitor_count_drop(pipeline->monitor, FL_THE_INPUT);
    }
    fl_frame_free(frame);
}
