#include "pipeline/refit.h"

static fl_status plan_for(fl_refit *refit, const fl_format *in, const fl_format *out, fl_error *err)
{
    static const fl_chain no_filters;
    const fl_plan_request *planned = refit->plan ? fl_plan_describe(refit->plan) : NULL;
    if (planned && fl_format_equal(&planned->input, in) && fl_format_equal(&planned->branches[0].output, out))
        return FL_OK;
    fl_refit_free(refit);
    if (!fl_backend_describe(refit->account->backend)->shares_host_memory)
        FL_TRY(
            fl_block_reserve(&refit->uploaded, refit->account, FL_MEMORY_DEVICE, fl_picture_bytes(in), err));
    const fl_plan_request request = { refit->account, *in, &no_filters, { { &no_filters, *out } }, 1 };
    return fl_plan_create(&refit->plan, &request, refit->stream, err);
}

/* Scaling reads each sample several times, so the input goes up first. The result is only written, and goes
 * straight to the host. */
fl_status fl_refit_queue(fl_refit *refit, const fl_picture *in, const fl_picture *out, fl_error *err)
{
    FL_TRY(plan_for(refit, &in->format, &out->format, err));
    fl_picture reachable = *in;
    if (refit->uploaded.data) {
        fl_stream_copy(refit->stream, refit->uploaded.data, in->planes[0].data, refit->uploaded.bytes);
        reachable = fl_picture_in(&in->format, refit->uploaded.data);
    }
    fl_plan_run(refit->plan, refit->stream, &(fl_plan_frame){ &reachable, out });
    return FL_OK;
}

void fl_refit_free(fl_refit *refit)
{
    fl_plan_destroy(refit->plan);
    refit->plan = NULL;
    fl_block_release(&refit->uploaded);
}
