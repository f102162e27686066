#include "pipeline/connection.h"

#include <math.h>

#include "base/clock.h"
#include "pipeline/mosaic.h"

static const double BACKLOG_SECONDS = 0.2, COUNTING_SECONDS = 0.6;
static const double MOST_CATCHING_UP_SECONDS = 1;

fl_status fl_connection_open(fl_connection *c, fl_pipeline *p, const atomic_int *stop, fl_error *err)
{
    *c = (fl_connection){ p, stop, .is_first = p->ready == 0 };
    const fl_source_request request = { &p->spec->input, stop, .is_live = true };
    FL_TRY(fl_input_is_mosaic(request.spec) ? fl_mosaic_open(&c->source, &request, p->job->views, err)
                                            : fl_source_open(&c->source, &request, err));
    return fl_feeder_start_source(p, c->source, err);
}

/* Encoders need a rate. Where the stream tells none, its first frames are counted and left out. */
static bool knows_rate(fl_connection *c, const fl_frame *frame, double stamp)
{
    if (c->frame_rate.num == 0)
        c->frame_rate = c->source->info.frame_rate;
    if (c->frame_rate.num > 0 || !c->is_first)
        return true;
    const double time = c->source->info.lacks_times ? frame->arrival : stamp;
    c->first_arrival = c->first_arrival > 0 ? c->first_arrival : frame->arrival;
    if (frame->arrival - c->first_arrival < BACKLOG_SECONDS)
        return false;
    if (c->counted++ == 0)
        c->counted_since = time;
    if (time - c->counted_since < COUNTING_SECONDS)
        return false;
    const double fps = (c->counted - 1) / (time - c->counted_since);
    c->frame_rate = fps >= 1 ? (fl_ratio){ (int)lround(fps), 1 } : (fl_ratio){ 1, (int)lround(1 / fps) };
    return true;
}

static void pace(fl_connection *c, fl_frame *frame, double stamp)
{
    if (c->pace_origin == 0 || frame->arrival - (c->pace_origin + stamp) > MOST_CATCHING_UP_SECONDS)
        c->pace_origin = frame->arrival - stamp;
    fl_sleep_until(c->pace_origin + stamp, c->stop);
    frame->arrival = fl_now();
}

fl_status fl_connection_read(fl_connection *c, fl_item *item, fl_error *err)
{
    const fl_input_spec *spec = &c->pipeline->spec->input;
    for (;;) {
        FL_TRY(fl_feeder_read(c->pipeline, c->source, item, err));
        if (!item->frame)
            return FL_OK;
        const double stamp = fl_seconds(item->frame->pts, c->source->info.time_base);
        const bool is_early = c->is_first && spec->start > 0 && stamp + 1e-6 < spec->start;
        if (!is_early && knows_rate(c, item->frame, stamp)) {
            if (c->source->info.is_stored)
                pace(c, item->frame, stamp);
            return FL_OK;
        }
        fl_frame_free(item->frame);
    }
}

void fl_connection_close(fl_connection *c)
{
    if (c->source)
        fl_feeder_close_source(c->pipeline, c->source);
    c->source = NULL;
}
