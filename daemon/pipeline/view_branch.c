/* The plan's last branch gives the trunk's picture as it is, for the pipeline's view. It runs, and takes
 * memory, only for the frames that someone watches. */
#include "pipeline/state.h"

#include <assert.h>

static_assert((int)FL_MAX_BRANCHES > (int)FL_MAX_OUTPUTS, "a plan needs a branch for the view too");

void fl_view_branch_request(fl_plan_request *request)
{
    static const fl_chain no_filters;
    fl_forecast trunk = { request->input };
    fl_error unused;
    /* Where the filters do not suit the picture, only the card gets this format. */
    if (fl_trunk_forecast(request->trunk, request->compare, &trunk, &unused) != FL_OK)
        trunk.format = fl_format_planar(&request->input);
    trunk.format.orientation = 0;
    request->skippable_branches |= 1U << request->branch_count;
    request->branches[request->branch_count++] = (fl_branch_request){ &no_filters, trunk.format };
}

/* Lack of memory costs the watchers a frame, and the pipeline nothing. */
bool fl_view_branch_claim(fl_pipeline *p, fl_slot *slot, const fl_plan *plan, fl_picture *output)
{
    fl_error unused;
    *output = (fl_picture){ fl_plan_describe(plan)->branches[p->branch_count].output };
    fl_view_frame *frame =
        fl_view_is_watched(p->job->view) ? fl_view_frame_create(p->choice.backend, &output->format) : NULL;
    if (!frame || fl_block_reserve(&slot->viewed_on_device, &frame->account, FL_MEMORY_DEVICE,
                                   p->is_direct ? 0 : frame->memory.bytes, &unused) != FL_OK) {
        fl_view_frame_release(frame);
        return false;
    }
    frame->seconds = p->is_live ? fl_seconds(slot->input->pts, p->time_base) : slot->input->arrival;
    frame->frame_rate = p->filtered_rate;
    frame->is_card = slot->shows_card;
    slot->viewed = frame;
    *output = p->is_direct ? frame->picture : fl_picture_in(&output->format, slot->viewed_on_device.data);
    return true;
}

void fl_view_branch_download(fl_pipeline *p, const fl_slot *slot)
{
    if (slot->viewed_on_device.data)
        fl_stream_copy(p->download, slot->viewed->memory.data, slot->viewed_on_device.data,
                       slot->viewed_on_device.bytes);
}

void fl_view_branch_complete(fl_pipeline *p, fl_slot *slot, bool is_sound)
{
    fl_block_release(&slot->viewed_on_device);
    if (slot->viewed && is_sound)
        fl_view_show(p->job->view, slot->viewed);
    else
        fl_view_frame_release(slot->viewed);
    slot->viewed = NULL;
}
