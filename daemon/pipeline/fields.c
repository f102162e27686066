/* A frame whose fields each give a picture goes round the ring twice, half its duration apart. */
#include "pipeline/state.h"

#include <math.h>

#include "base/log.h"

/* Matroska and FLV count in milliseconds. */
static const double LEAST_INTERVAL = 0.001;

static bool may_split(const fl_pipeline *p)
{
    return fl_chain_splits(&p->spec->filters, FL_TOP_FIRST);
}

int fl_fields_refine_time_base(fl_pipeline *p)
{
    if (!may_split(p) || p->time_base.den > INT32_MAX / 2)
        return 1;
    p->time_base.den *= 2;
    return 2;
}

static bool anything_deinterlaces(const fl_pipeline_spec *spec)
{
    for (int i = 0; i < spec->output_count; i++)
        if (fl_chain_deinterlacer(&spec->outputs[i].filters))
            return true;
    return fl_chain_deinterlacer(&spec->filters);
}

void fl_fields_open(fl_pipeline *p, const fl_frame *first)
{
    p->earliest_field = INT64_MIN;
    p->filtered_rate = p->frame_rate;
    if (fl_chain_splits(&p->spec->filters, first->scan.order) && p->frame_rate.num <= INT32_MAX / 2)
        p->filtered_rate.num *= 2;
    if (first->scan.order != FL_PROGRESSIVE && !p->is_still && !anything_deinterlaces(p->spec))
        fl_log(FL_LOG_WARNING, p->spec->name,
               "'%s' is interlaced, so what moves will show combs; put deinterlace first among the filters",
               p->spec->input.url);
}

/* A duration is only a forecast, so the next frame may come before the second field of this one. */
static void keep_in_order(fl_pipeline *p, fl_frame *frame)
{
    if (frame->pts < p->earliest_field)
        frame->pts = p->earliest_field;
    p->earliest_field = frame->pts + (int64_t)ceil(LEAST_INTERVAL / fl_seconds(1, p->time_base));
}

fl_frame *fl_fields_split(fl_pipeline *p, fl_frame *frame)
{
    if (!may_split(p))
        return NULL;
    keep_in_order(p, frame);
    if (frame->is_card || p->is_still || !fl_chain_splits(&p->spec->filters, frame->scan.order))
        return NULL;
    fl_frame *second = fl_frame_share(frame);
    if (!second) {
        fl_error err;
        fl_pipeline_check(p, fl_fail_memory(&err), &err);
        return NULL;
    }
    frame->scan.part = FL_FIRST_FIELD;
    frame->duration /= 2;
    second->scan.part = FL_SECOND_FIELD;
    second->follows_break = false;
    second->duration -= frame->duration;
    second->pts = frame->pts + frame->duration;
    keep_in_order(p, second);
    return second;
}
