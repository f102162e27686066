#include "media/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "chain/chain.h"
#include "media/libav.h"
#include "media/scene.h"

enum { MAX_DEMO_SIDE = 16384 };

typedef struct {
    char *size;
    double fps;
    int frames;
} demo_params;

static const fl_option options[] = {
    { FL_OPTION_TEXT(demo_params, size) },
    { FL_OPTION_REAL(demo_params, fps), .min = 0.1, .max = 1000, .initial = 30 },
    { FL_OPTION_INT(demo_params, frames), .min = 1, .max = 2e9 },
    { 0 },
};

typedef struct {
    fl_source base;
    const atomic_int *stop;
    fl_pool *pool;
    int64_t next;
    double started;
} demo_source;

static fl_status start(fl_source *base, const fl_source_setup *setup, fl_error *err)
{
    demo_source *source = (demo_source *)base;
    source->pool = setup->pool;
    source->started = fl_now();
    return fl_pool_fill(setup->pool, fl_frame_bytes(&base->info.format), setup->frames_held, err);
}

static fl_status read_item(fl_source *base, fl_item *item, fl_error *err)
{
    demo_source *source = (demo_source *)base;
    const double seconds = (double)source->next * av_q2d(fl_av_ratio(base->info.time_base));
    const bool endless = base->info.frame_count == 0;
    if (endless) {
        const double now = fl_now();
        fl_sleep_until(source->started + seconds, source->stop);
        base->info.idle_seconds += fl_now() - now;
    }
    if (*source->stop || (!endless && source->next == base->info.frame_count))
        return FL_END;

    *item = (fl_item){ 0 };
    FL_TRY(fl_frame_from_pool(&item->frame, source->pool, &base->info.format, err));
    fl_scene_draw(&item->frame->picture, seconds);
    item->frame->pts = source->next++;
    item->frame->duration = 1;
    return FL_OK;
}

static void close_source(fl_source *base)
{
    free(base);
}

static fl_status read_settings(const char *text, demo_params *params, fl_format *format, fl_error *err)
{
    static const fl_filter demo = { .name = "demo", .options = options };
    if (*text)
        FL_TRY(fl_link_parse(&(fl_link){ &demo, params }, text, err));
    if (params->size && !fl_parse_size(params->size, MAX_DEMO_SIDE, &format->width, &format->height))
        return fl_fail(err, FL_ERR_USAGE, "demo.size is '%.60s'; use WIDTHxHEIGHT, each from 1 to %d",
                       params->size, MAX_DEMO_SIDE);
    return FL_OK;
}

fl_status fl_demo_source_open(fl_source **out, const fl_source_request *request, fl_error *err)
{
    const fl_input_spec *spec = request->spec;
    if (spec->decoder == FL_DECODER_NVDEC || spec->options.count)
        return fl_fail(err, FL_ERR_USAGE,
                       "demo: is drawn, not decoded; leave out the decoder and input options");
    demo_params params = { 0 };
    fl_format format = fl_scene_format(1920, 1080);
    fl_options_init(options, &params);
    const fl_status status = read_settings(spec->url + strlen("demo:"), &params, &format, err);
    fl_options_free(options, &params);
    FL_TRY(status);

    demo_source *source = calloc(1, sizeof *source);
    if (!source)
        return fl_fail_memory(err);
    const AVRational rate = av_d2q(params.fps, 60000);
    source->base = (fl_source){
        .info = { .format = format,
                  .time_base = { rate.den, rate.num },
                  .frame_rate = { rate.num, rate.den },
                  .frame_count = params.frames,
                  .is_stored = params.frames > 0,
                  .codec = "demo",
                  .decoder = "none" },
        .start = start,
        .read = read_item,
        .close = close_source,
    };
    source->stop = request->stop;
    *out = &source->base;
    return FL_OK;
}
