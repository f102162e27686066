#include "support/feed.h"

#include <stdlib.h>
#include <string.h>

#include "media/scene.h"

/* A flat picture stays as it is under a blur. */
static int level_of(int64_t frame)
{
    return (int)(frame % 251);
}

static fl_status start(fl_source *source, const fl_source_setup *setup, fl_error *error)
{
    ((feed *)source)->pool = setup->pool;
    return fl_pool_fill(setup->pool, fl_frame_bytes(&source->info.format), setup->frames_held, error);
}

static fl_status read_item(fl_source *source, fl_item *item, fl_error *error)
{
    feed *f = (feed *)source;
    *item = (fl_item){ 0 };
    if (f->read == source->info.frame_count)
        return FL_END;
    FL_TRY(fl_frame_from_pool(&item->frame, f->pool, &source->info.format, error));
    memset(item->frame->picture.planes[0].data, level_of(f->read), fl_picture_bytes(&source->info.format));
    item->frame->pts = f->read++;
    item->frame->duration = 1;
    return FL_OK;
}

static void leave_open(fl_source *source)
{
    (void)source;
}

static void on_frame(void *context, int branch, const fl_frame *frame)
{
    feed *f = context;
    const fl_plane luma = frame->picture.planes[0];
    const int64_t expected = f->back[branch]++;
    f->wrong += frame->pts != expected;
    for (int y = 0; y < luma.height; y++)
        f->wrong += fl_row(luma, y)[y % luma.width] != level_of(expected);
}

feed *feed_create(int frames, int slots)
{
    feed *f = zeroed(sizeof *f);
    const fl_format format = few_cases ? fl_scene_format(64, 40) : fl_scene_format(320, 200);
    f->source = (fl_source){
        { format, { 1, 30 }, { 30, 1 }, frames, .decoder = "none" }, start, read_item, leave_open
    };
    fl_pipeline_spec_init(&f->spec);
    f->spec.ring.slots = slots;
    f->spec.output_count = 2;
    f->spec.outputs[0].url = strdup("null:");
    f->spec.outputs[1].url = strdup("null:");
    assert_ok(fl_chain_parse(&f->spec.filters, "gaussian=1", &err));
    assert_ok(fl_chain_parse(&f->spec.outputs[1].filters, "gaussian=0.5,gray", &err));
    return f;
}

void feed_destroy(feed *f)
{
    fl_pipeline_spec_free(&f->spec);
    free(f);
}

fl_status feed_run(feed *f, fl_backend *on)
{
    static const atomic_int never;
    const fl_job job = { .stop = &never,
                         .choice = &(fl_backend_choice){ on },
                         .source = &f->source,
                         .on_frame = on_frame,
                         .context = f };
    const fl_status status = fl_pipeline_run(&f->spec, &job, &f->stats, &err);
    assert_int_equal(f->wrong, 0);
    return status;
}
