#include "pinned_source.h"

#include <stdlib.h>
#include <string.h>

#include "workloads.h"

static fl_status start(fl_source *source, const fl_source_setup *setup, fl_error *err)
{
    (void)source, (void)setup, (void)err;
    return FL_OK;
}

static fl_status read_item(fl_source *source, fl_item *item, fl_error *err)
{
    pinned_source *s = (pinned_source *)source;
    if (s->read == source->info.frame_count)
        return FL_END;
    *item = (fl_item){ .frame = calloc(1, sizeof(fl_frame)) };
    if (!item->frame)
        return fl_fail_memory(err);
    *item->frame = (fl_frame){ .picture = pinned_source_picture(s, s->read), .pts = s->read, .duration = 1 };
    s->read++;
    return FL_OK;
}

static void leave_open(fl_source *source)
{
    (void)source;
}

void pinned_source_init(pinned_source *s, fl_backend *gpu, const fl_format *format, int count)
{
    fl_error err;
    const size_t bytes = fl_picture_bytes(format);
    *s = (pinned_source){
        { { *format, { 1, 30 }, { 30, 1 }, .decoder = "none" }, start, read_item, leave_open },
        { gpu },
        .count = count
    };
    for (int i = 0; i < count; i++) {
        const fl_picture noise = random_picture(format, i + 1);
        must(fl_block_reserve(&s->blocks[i], &s->account, FL_MEMORY_PINNED, bytes, &err), &err);
        memcpy(s->blocks[i].data, noise.planes[0].data, bytes);
        free(noise.planes[0].data);
    }
}

void pinned_source_free(pinned_source *s)
{
    for (int i = 0; i < s->count; i++)
        fl_block_release(&s->blocks[i]);
}

fl_source *pinned_source_rewind(pinned_source *s, int frames)
{
    s->read = 0;
    s->source.info.frame_count = frames;
    s->source.info.is_still = frames == 1;
    return &s->source;
}

fl_picture pinned_source_picture(const pinned_source *s, int64_t frame)
{
    return fl_picture_in(&s->source.info.format, s->blocks[frame % s->count].data);
}
