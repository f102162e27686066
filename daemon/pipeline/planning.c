/* Keeps the plan in step with the picture's format and with the newest filters. */
#include "pipeline/state.h"

#include "base/log.h"

static fl_shared_spec *take_offer(const fl_pipeline *p)
{
    _Atomic(fl_shared_spec *) *offer = p->job->newer_filters;
    return offer && *offer ? atomic_exchange(offer, NULL) : NULL;
}

static const fl_pipeline_spec *filters_in_force(const fl_pipeline *p)
{
    return p->newer_filters ? &p->newer_filters->spec : p->spec;
}

const fl_pipeline_spec *fl_planning_filters(fl_pipeline *p)
{
    p->newer_filters = take_offer(p);
    fl_monitor_describe_filters(p->monitor, filters_in_force(p));
    return filters_in_force(p);
}

static fl_plan_request request_for(fl_pipeline *p, const fl_pipeline_spec *filters, const fl_format *input)
{
    fl_plan_request request = { &p->account,
                                *input,
                                &filters->filters,
                                .branch_count = p->branch_count,
                                .slot_count = p->slot_count,
                                .compare = p->spec->compare };
    for (int b = 0; b < p->branch_count; b++) {
        const fl_branch *branch = &p->branches[b];
        request.branches[b] =
            (fl_branch_request){ &filters->outputs[branch->first_output].filters, branch->info->format };
        request.skippable_branches |= (unsigned)(p->is_live && branch->fps > 0) << b;
    }
    if (p->job->view)
        fl_view_branch_request(&request);
    return request;
}

static fl_status reserve_results(fl_pipeline *p, const fl_plan_request *request, fl_error *err)
{
    const size_t bytes = fl_results_bytes(request);
    for (fl_slot *slot = p->slots; slot < p->slots + p->slot_count; slot++) {
        if (slot->results.bytes >= bytes)
            continue;
        fl_block_release(&slot->results);
        FL_TRY(fl_block_reserve(&slot->results, &p->account, FL_MEMORY_PINNED, bytes, err));
    }
    return FL_OK;
}

fl_status fl_planning_start(fl_pipeline *p, const fl_format *input, fl_error *err)
{
    p->request = request_for(p, filters_in_force(p), input);
    FL_TRY(reserve_results(p, &p->request, err));
    return fl_plan_create(&p->plan, &p->request, p->compute, err);
}

static fl_format filtered_format(const fl_plan_request *request, int branch)
{
    fl_forecast forecast = { request->input };
    fl_error unused;
    const bool is_known = fl_trunk_forecast(request->trunk, request->compare, &forecast, &unused) == FL_OK &&
                          fl_chain_forecast(request->branches[branch].filters, &forecast, &unused) == FL_OK;
    return is_known ? forecast.format : request->branches[branch].output;
}

static void warn_of_fixed_sizes(const fl_pipeline *p, const fl_plan_request *newer)
{
    for (int b = 0; b < p->branch_count; b++) {
        const fl_format before = filtered_format(&p->request, b), after = filtered_format(newer, b);
        const fl_format *output = &newer->branches[b].output;
        if ((before.width != after.width || before.height != after.height) &&
            (output->width != after.width || output->height != after.height))
            fl_log(FL_LOG_WARNING, p->spec->name,
                   "the new filters give %dx%d, which is fitted into the %dx%d of '%s' until a restart",
                   after.width, after.height, output->width, output->height,
                   p->outputs[p->branches[b].first_output].spec->url);
    }
}

void fl_planning_break(fl_pipeline *p)
{
    fl_ring_wait_for_earlier_frames(&p->ring);
    if (p->plan)
        fl_plan_forget(p->plan, fl_pipeline_listener(p));
    fl_monitor_describe_filters(p->monitor, filters_in_force(p));
}

/* The new plan is made beside the old, which stays if that fails. */
static fl_status swap_filters(fl_pipeline *p, fl_shared_spec *offer, const fl_format *input, fl_error *err)
{
    const fl_plan_request request = request_for(p, &offer->spec, input);
    fl_plan *plan;
    const fl_status status = fl_plan_create(&plan, &request, p->compute, err);
    if (status != FL_OK) {
        fl_spec_release(offer);
        fl_error_prefix(err, "the new filters cannot run, so the old ones stay: ");
        fl_log(FL_LOG_ERROR, p->spec->name, "%s", err->text);
        fl_monitor_set_filter_problem(p->monitor, err->text, !p->plan);
        return status == FL_ERR_DEVICE ? status : FL_OK;
    }
    warn_of_fixed_sizes(p, &request);
    fl_planning_break(p);
    fl_plan_destroy(p->plan);
    fl_spec_release(p->newer_filters);
    p->plan = plan;
    p->request = request;
    p->newer_filters = offer;
    fl_monitor_describe_filters(p->monitor, &offer->spec);
    fl_monitor_set_filter_problem(p->monitor, NULL, false);
    fl_log(FL_LOG_INFO, p->spec->name, "the new filters have taken over");
    return reserve_results(p, &request, err);
}

static bool tags_differ(int a, int b)
{
    return a != b && a != FL_TAG_UNSPECIFIED && b != FL_TAG_UNSPECIFIED;
}

/* Rare enough to be worth one wait: the old plan's memory can then serve the new one. */
static fl_status follow_format(fl_pipeline *p, const fl_format *input, fl_error *err)
{
    fl_log(FL_LOG_DEBUG, p->spec->name, "the picture's format changes; it is now %dx%d", input->width,
           input->height);
    if (tags_differ(input->transfer, p->request.input.transfer) ||
        tags_differ(input->primaries, p->request.input.primaries))
        fl_log(FL_LOG_WARNING, p->spec->name,
               "the input changes its primaries or transfer, but an output keeps its first tags; convert the "
               "parts apart");
    fl_planning_break(p);
    if (!p->plan)
        fl_monitor_set_filter_problem(p->monitor, NULL, false);
    fl_plan_destroy(p->plan);
    p->plan = NULL;
    p->request = request_for(p, filters_in_force(p), input);
    const fl_status status = fl_plan_create(&p->plan, &p->request, p->compute, err);
    if (status != FL_ERR_USAGE || !p->is_live)
        return status;
    /* The camera may change back, so its viewers get the card meanwhile. */
    fl_log(FL_LOG_ERROR, p->spec->name, "%s", err->text);
    fl_monitor_set_filter_problem(p->monitor, err->text, true);
    return FL_OK;
}

fl_status fl_planning_update(fl_pipeline *p, const fl_format *input, fl_error *err)
{
    fl_shared_spec *offer = take_offer(p);
    if (offer)
        FL_TRY(swap_filters(p, offer, input, err));
    return fl_format_equal(input, &p->request.input) ? FL_OK : follow_format(p, input, err);
}

void fl_planning_free(fl_pipeline *p)
{
    fl_plan_destroy(p->plan);
    fl_card_free(&p->card);
    fl_spec_release(p->newer_filters);
}
