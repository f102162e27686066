/* Finds which outputs can share a branch, deals packets to them, and ends them in order. */
#include "pipeline/state.h"

#include <math.h>

#include "base/clock.h"
#include "base/log.h"

/* What a live encoder still gets for its backlog after a stop. */
static const double LAST_ENCODING_SECONDS = 0.7;

void fl_outputs_deal(fl_pipeline *p, const fl_branch *branch, fl_packet *packet)
{
    for (fl_output *output = p->outputs; output < p->outputs + p->output_count; output++) {
        if (!output->layout || (branch && output->branch != branch) ||
            fl_layout_track_of(output->layout, packet) < 0)
            continue;
        fl_error err;
        fl_packet *copy = fl_packet_copy(packet);
        if (copy)
            fl_writer_give(output, copy);
        else
            fl_pipeline_check(p, fl_fail_memory(&err), &err);
    }
    fl_packet_free(packet);
}

static fl_status find_branch(fl_pipeline *p, const fl_source_info *source, const fl_pipeline_spec *filters,
                             int index, const fl_format *input, fl_forecast trunk, fl_error *err)
{
    fl_output *output = &p->outputs[index];
    fl_branch *branch = p->branches;
    while (branch < p->branches + p->branch_count &&
           !(fl_targets_share_encoder(branch->target, &output->target) &&
             fl_outputs_encode_alike(&filters->outputs[branch->first_output], &filters->outputs[index])))
        branch++;
    output->branch = branch;
    if (branch == p->branches + p->branch_count) {
        p->branch_count++;
        *branch = (fl_branch){ p, index, &output->target, .latest_keyframe = -INFINITY };
        FL_TRY(fl_chain_forecast(&filters->outputs[index].filters, &trunk, err));
        /* A profile or mastering data would misdescribe a picture that has been given another transfer. */
        const bool keeps_extras = trunk.format.transfer == input->transfer;
        FL_TRY(fl_branch_open(branch, keeps_extras ? source->colour_extras : NULL, &trunk.format, err));
    }
    const double wanted = output->target.keyframe_seconds;
    if (wanted > 0 && (branch->keyframe_seconds == 0 || wanted < branch->keyframe_seconds))
        branch->keyframe_seconds = wanted;
    fl_monitor_describe_output(p->monitor, index, branch->info->name);
    return FL_OK;
}

static fl_status lay_out(fl_pipeline *p, fl_output *output, const fl_source_info *source, fl_error *err)
{
    const fl_input_spec *input = &p->spec->input;
    const double seconds = fmin(input->duration > 0 ? input->duration : INFINITY,
                                input->frames > 0 ? input->frames / fl_seconds(1, p->frame_rate) : INFINITY);
    const fl_layout_request request = { output->spec, &output->target, output->branch->info,  source,
                                        p->tracks,    input->start,    input->start + seconds };
    if (fl_target_takes_one_frame(&output->target) && !p->is_still && source->frame_count != 1 &&
        input->frames != 1)
        fl_log(FL_LOG_WARNING, p->spec->name,
               "'%s' holds one picture, so it gets the first frame only; put %%04d in its name for all",
               output->spec->url);
    return fl_layout_create(&output->layout, &request, err);
}

fl_status fl_outputs_open(fl_pipeline *p, const fl_source_info *source, const fl_format *input, fl_error *err)
{
    const fl_pipeline_spec *filters = fl_planning_filters(p);
    fl_forecast trunk = { .format = *input };
    p->output_count = p->spec->output_count;
    FL_TRY(fl_trunk_forecast(&filters->filters, p->spec->compare, &trunk, err));
    for (int i = 0; i < p->output_count; i++) {
        fl_output *output = &p->outputs[i];
        output->pipeline = p;
        output->spec = &p->spec->outputs[i];
        FL_TRY(fl_target_resolve(&output->target, output->spec, err));
        if (p->is_live)
            fl_target_make_live(&output->target, output->spec);
        else
            fl_target_suit(&output->target, output->spec, &trunk.format);
        FL_TRY(find_branch(p, source, filters, i, input, trunk, err));
        if (output->target.muxer)
            FL_TRY(lay_out(p, output, source, err));
    }
    return FL_OK;
}

fl_status fl_outputs_start(fl_pipeline *p, fl_error *err)
{
    for (int i = 0; i < p->output_count; i++) {
        if (p->outputs[i].layout)
            FL_TRY(fl_writer_start(&p->outputs[i], err));
        else
            fl_monitor_set_state(p->monitor, i, FL_LIVE, NULL);
    }
    for (int b = 0; b < p->branch_count; b++)
        FL_TRY(fl_branch_start(&p->branches[b], err));
    return FL_OK;
}

void fl_outputs_finish(fl_pipeline *p)
{
    if (p->is_live && *p->job->stop)
        p->encoding_ends = fl_now() + LAST_ENCODING_SECONDS;
    for (int b = 0; b < p->branch_count; b++)
        fl_branch_end(&p->branches[b]);
    for (int b = 0; b < p->branch_count; b++)
        fl_thread_join(&p->branches[b].thread);
    for (int i = 0; i < p->output_count; i++)
        fl_queue_close(&p->outputs[i].packets);
    for (int i = 0; i < p->output_count; i++) {
        fl_thread_join(&p->outputs[i].thread);
        if (!p->outputs[i].layout)
            fl_monitor_set_state(p->monitor, i, FL_DONE, NULL);
    }
    /* Only now, or one output's failure could keep another from being finished. */
    for (int i = 0; i < p->output_count; i++)
        fl_pipeline_check(p, p->outputs[i].status, &p->outputs[i].error);
}

void fl_outputs_free(fl_pipeline *p)
{
    for (int i = 0; i < p->output_count; i++) {
        fl_queue_destroy(&p->outputs[i].packets);
        fl_layout_destroy(p->outputs[i].layout);
    }
    for (int b = 0; b < p->branch_count; b++)
        fl_branch_free(&p->branches[b]);
}
