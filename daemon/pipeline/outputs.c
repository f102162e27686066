/* Each branch has a thread that encodes, and each output one that writes, so a slow disk stalls no encoder.
 */
#include "pipeline/state.h"

#include "base/clock.h"
#include "base/log.h"

enum { QUEUED_FRAMES = 2, QUEUED_PACKETS = FL_MAX_QUEUE };

void fl_outputs_deal(fl_pipeline *p, const fl_branch *branch, fl_packet *packet)
{
    for (fl_output *output = p->outputs; output < p->outputs + p->output_count; output++) {
        if (!output->muxer || (branch && output->branch != branch) || !fl_muxer_takes(output->muxer, packet))
            continue;
        fl_error err;
        fl_packet *copy = fl_packet_copy(packet);
        if (copy)
            fl_queue_push(&output->packets, copy);
        else
            fl_pipeline_check(p, fl_fail_memory(&err), &err);
    }
    fl_packet_free(packet);
}

void fl_branch_give(fl_branch *branch, fl_frame *frame)
{
    const bool is_wanted = !branch->target->is_picture || branch->frames_given == 0;
    branch->frames_given += is_wanted;
    if (is_wanted && branch->target->muxer)
        fl_queue_push(&branch->frames, frame);
    else
        fl_frame_free(frame);
}

/* NULL drains the encoder. Waiting for a writer does not count as encoding. */
static fl_status encode(fl_branch *branch, fl_frame *frame, fl_error *err)
{
    double started = fl_now();
    branch->encoding.count += frame != NULL;
    fl_status status = fl_encoder_send(branch->encoder, frame, err);
    while (status == FL_OK) {
        fl_packet *packet;
        status = fl_encoder_receive(branch->encoder, &packet, err);
        branch->encoding.seconds += fl_now() - started;
        if (status == FL_OK)
            fl_outputs_deal(branch->pipeline, branch, packet);
        started = fl_now();
    }
    return status == FL_END ? FL_OK : status;
}

static void *run_encoder_thread(void *argument)
{
    fl_branch *branch = argument;
    fl_pipeline *p = branch->pipeline;
    fl_error err;
    for (fl_frame *frame; (frame = fl_queue_pop(&branch->frames));) {
        if (p->failed)
            fl_frame_free(frame);
        else
            fl_pipeline_check(p, encode(branch, frame, &err), &err);
    }
    if (!p->failed)
        fl_pipeline_check(p, encode(branch, NULL, &err), &err);
    return NULL;
}

static void *run_writer_thread(void *argument)
{
    fl_output *output = argument;
    fl_pipeline *p = output->pipeline;
    for (fl_packet *packet; (packet = fl_queue_pop(&output->packets)); fl_packet_free(packet)) {
        if (output->status != FL_OK || p->failed)
            continue;
        const double started = fl_now();
        output->status = fl_muxer_write(output->muxer, packet, &output->error);
        output->write_seconds += fl_now() - started;
        if (output->status != FL_OK && ++p->outputs_failed == p->output_count)
            fl_pipeline_check(p, output->status, &output->error);
    }
    if (output->status == FL_OK && !p->failed)
        output->status = fl_muxer_finish(output->muxer, &output->error);
    return NULL;
}

static fl_status open_branch(fl_pipeline *p, fl_branch *branch, fl_forecast trunk, fl_error *err)
{
    FL_TRY(fl_chain_forecast(&branch->spec->filters, &trunk, err));
    const fl_encoder_request request = {
        .name = p->spec->name,
        .spec = &branch->spec->encoding,
        .target = branch->target,
        .source = &p->source->info,
        .filtered = trunk.format,
        .backend = p->choice.backend,
    };
    FL_TRY(fl_encoder_open(&branch->encoder, &request, err));
    branch->info = fl_encoder_describe(branch->encoder);
    FL_TRY(fl_pool_create(&branch->pool, &p->account, err));

    int frames = p->slot_count;
    if (branch->target->muxer && !branch->target->is_picture && !p->source->info.is_still)
        frames += QUEUED_FRAMES + branch->info->frames_kept +
                  (branch->info->packets_hold_frames ? QUEUED_FRAMES + 1 : 0);
    return fl_pool_fill(branch->pool, fl_frame_bytes(&branch->info->format), frames, err);
}

static bool suits(const fl_branch *branch, const fl_output *output)
{
    return fl_targets_share_encoder(branch->target, &output->target) &&
           fl_chain_equal(&branch->spec->filters, &output->spec->filters) &&
           fl_options_equal(fl_encoding_keys, &branch->spec->encoding, &output->spec->encoding);
}

static fl_status find_branch(fl_pipeline *p, fl_output *output, fl_forecast trunk, fl_error *err)
{
    for (output->branch = p->branches; output->branch < p->branches + p->branch_count; output->branch++)
        if (suits(output->branch, output))
            return FL_OK;
    p->branch_count++;
    *output->branch = (fl_branch){ .pipeline = p, .spec = output->spec, .target = &output->target };
    fl_queue_init(&output->branch->frames, QUEUED_FRAMES);
    return open_branch(p, output->branch, trunk, err);
}

static fl_status open_muxer(fl_pipeline *p, fl_output *output, fl_error *err)
{
    const fl_muxer_request request = {
        .name = p->spec->name,
        .spec = output->spec,
        .target = &output->target,
        .source = &p->source->info,
        .encoder = output->branch->info,
    };
    if (output->target.is_picture && !p->source->info.is_still && p->source->info.frame_count != 1)
        fl_log(FL_LOG_WARNING, p->spec->name, "'%s' holds one picture, so it gets the first frame only",
               output->spec->url);
    FL_TRY(fl_muxer_open(&output->muxer, &request, err));
    fl_queue_init(&output->packets,
                  output->branch->info->packets_hold_frames ? QUEUED_FRAMES : QUEUED_PACKETS);
    return fl_thread_start(&output->thread, "fl-write", run_writer_thread, output, err);
}

fl_status fl_outputs_open(fl_pipeline *p, const fl_format *input, fl_error *err)
{
    fl_forecast trunk = { .format = *input };
    FL_TRY(fl_chain_forecast(&p->spec->filters, &trunk, err));
    p->output_count = p->spec->output_count;
    for (int i = 0; i < p->output_count; i++) {
        fl_output *output = &p->outputs[i];
        output->pipeline = p;
        output->spec = &p->spec->outputs[i];
        FL_TRY(fl_target_resolve(&output->target, output->spec, err));
        FL_TRY(find_branch(p, output, trunk, err));
    }
    for (fl_output *output = p->outputs; output < p->outputs + p->output_count; output++)
        if (output->target.muxer)
            FL_TRY(open_muxer(p, output, err));
    for (fl_branch *branch = p->branches; branch < p->branches + p->branch_count; branch++)
        if (branch->target->muxer)
            FL_TRY(fl_thread_start(&branch->thread, "fl-encode", run_encoder_thread, branch, err));
    return FL_OK;
}

void fl_outputs_finish(fl_pipeline *p)
{
    for (int b = 0; b < p->branch_count; b++)
        fl_queue_close(&p->branches[b].frames);
    for (int b = 0; b < p->branch_count; b++)
        fl_thread_join(&p->branches[b].thread);
    for (int i = 0; i < p->output_count; i++)
        if (p->outputs[i].muxer)
            fl_queue_close(&p->outputs[i].packets);
    for (int i = 0; i < p->output_count; i++)
        fl_thread_join(&p->outputs[i].thread);
    /* Only now, or one output's failure could keep another from being finished. */
    for (int i = 0; i < p->output_count; i++)
        fl_pipeline_check(p, p->outputs[i].status, &p->outputs[i].error);
}

void fl_outputs_free(fl_pipeline *p)
{
    for (fl_output *output = p->outputs; output < p->outputs + p->output_count; output++) {
        if (output->muxer)
            fl_queue_destroy(&output->packets);
        fl_muxer_close(output->muxer);
    }
    for (fl_branch *branch = p->branches; branch < p->branches + p->branch_count; branch++) {
        fl_encoder_close(branch->encoder);
        fl_pool_destroy(branch->pool);
        fl_queue_destroy(&branch->frames);
    }
}
