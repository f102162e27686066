#include "pipeline/state.h"

bool fl_pipeline_check(fl_pipeline *pipeline, fl_status status, const fl_error *err)
{
    if (status != FL_OK && !atomic_exchange(&pipeline->failed, true)) {
        pipeline->status = status;
        pipeline->error = *err;
    }
    return !pipeline->failed;
}
