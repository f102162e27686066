#include "pipeline/mosaic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "media/encoder.h"
#include "media/scene.h"
#include "pipeline/card.h"
#include "pipeline/refit.h"

static const uint8_t BLACK[] = { 16, 128, 128 };
/* A pipeline that is stuck shows no cards of its own, and its last picture must not pass for the present. */
static const double STALE_SECONDS = 10;

typedef struct {
    const char *name;
    fl_watch watch;
    fl_view_frame *being_read;
    double fresh_until;
    int64_t card_second; /* What the clock of the card that it holds says; 0 for a picture. */
    fl_refit refit;
    fl_card card;
    int x, y;
    fl_block memory;
    fl_picture picture;
} tile;

typedef struct {
    fl_source base;
    const atomic_int *stop;
    fl_views *views;
    fl_pool *pool;
    fl_account account;
    fl_stream *stream;
    double started;
    int64_t next;
    int tile_count;
    tile tiles[];
} mosaic;

static void paint_black(const fl_picture *picture)
{
    for (int p = 0; p < FL_COUNT(BLACK); p++)
        memset(picture->planes[p].data, BLACK[p], fl_plane_bytes(picture->planes[p]));
}

/* The grid in which 16:9 pictures come out largest; of two such, the one with more columns. */
static int choose_columns(int count, const fl_format *whole)
{
    int best = 1;
    double best_size = 0;
    for (int columns = 1; columns <= count; columns++) {
        const double size =
            fmin(whole->width * 9.0 / columns, whole->height * 16.0 / fl_divide_up(count, columns));
        if (size >= best_size) {
            best = columns;
            best_size = size;
        }
    }
    return best;
}

static int even(int length)
{
    return length & ~1;
}

static fl_status start(fl_source *base, const fl_source_setup *setup, fl_error *err)
{
    mosaic *m = (mosaic *)base;
    const fl_format *whole = &base->info.format;
    const int columns = choose_columns(m->tile_count, whole), rows = fl_divide_up(m->tile_count, columns);
    const fl_format format = fl_scene_format(even(whole->width / columns), even(whole->height / rows));
    m->pool = setup->pool;
    m->account.backend = setup->backend;
    m->started = fl_now();
    FL_TRY(fl_stream_create(setup->backend, &m->stream, err));
    for (int i = 0; i < m->tile_count; i++) {
        tile *t = &m->tiles[i];
        t->x = even((whole->width - columns * format.width) / 2) + i % columns * format.width;
        t->y = even((whole->height - rows * format.height) / 2) + i / columns * format.height;
        t->refit = (fl_refit){ &m->account, m->stream };
        t->fresh_until = m->started + STALE_SECONDS;
        FL_TRY(fl_block_reserve(&t->memory, &m->account, FL_MEMORY_PINNED, fl_picture_bytes(&format), err));
        t->picture = fl_picture_in(&format, t->memory.data);
        paint_black(&t->picture);
        fl_view *view = m->views ? fl_views_hold(m->views, t->name) : NULL;
        if (m->views && !view)
            return fl_fail_memory(err);
        if (view)
            t->watch = fl_watch_begin(view);
        fl_view_release(view);
    }
    return fl_pool_fill(m->pool, fl_frame_bytes(whole), setup->frames_held, err);
}

/* A source's own card is not used, since its words would shrink with it. */
static fl_status queue_card(mosaic *m, tile *t, fl_error *err)
{
    const double wall = fl_wall_now();
    if (t->card_second == (int64_t)wall)
        return FL_OK;
    t->card_second = (int64_t)wall;
    const fl_plan_request like = { &m->account, .branches = { { .output = t->picture.format } },
                                   .branch_count = 1 };
    FL_TRY(fl_card_prepare(&t->card, &like, t->name, m->stream, err));
    fl_plan_run(t->card.plan, m->stream, &(fl_plan_frame){ &t->card.input, &t->picture, .time = { wall } });
    return FL_OK;
}

static fl_status queue_tile(mosaic *m, tile *t, fl_error *err)
{
    const bool is_open = t->watch.view && fl_view_is_open(t->watch.view);
    t->being_read = t->watch.view ? fl_watch_next(&t->watch, 0) : NULL;
    if (t->being_read || !is_open)
        t->fresh_until = is_open && !t->being_read->is_card ? fl_now() + STALE_SECONDS : 0;
    if (fl_now() > t->fresh_until)
        return queue_card(m, t, err);
    t->card_second = 0;
    return t->being_read ? fl_refit_queue(&t->refit, &t->being_read->picture, &t->picture, err) : FL_OK;
}

static fl_status update_tiles(mosaic *m, fl_error *err)
{
    fl_status status = FL_OK;
    for (tile *t = m->tiles; status == FL_OK && t < m->tiles + m->tile_count; t++)
        status = queue_tile(m, t, err);
    fl_error later;
    const fl_status finished = fl_stream_finish(m->stream, status == FL_OK ? err : &later);
    for (tile *t = m->tiles; t < m->tiles + m->tile_count; t++) {
        fl_view_frame_release(t->being_read);
        t->being_read = NULL;
    }
    return status == FL_OK ? finished : status;
}

static void compose(const mosaic *m, const fl_picture *whole)
{
    paint_black(whole);
    for (const tile *t = m->tiles; t < m->tiles + m->tile_count; t++) {
        for (int p = 0; p < fl_plane_count(&whole->format); p++) {
            const fl_plane from = t->picture.planes[p];
            fl_plane_copy_rect(whole->planes[p], t->x >> fl_shift_x(&whole->format, p),
                               t->y >> fl_shift_y(&whole->format, p), from,
                               (fl_rect){ 0, 0, from.width, from.height }, 1);
        }
    }
}

static fl_status read_item(fl_source *base, fl_item *item, fl_error *err)
{
    mosaic *m = (mosaic *)base;
    const double interval = (double)base->info.time_base.num / base->info.time_base.den, now = fl_now();
    /* Frames that it is too late for would only show the same pictures again. */
    m->next = (int64_t)fmax((double)m->next, floor((now - m->started) / interval));
    if (!fl_sleep_until(m->started + (double)m->next * interval, m->stop))
        return FL_END;
    base->info.idle_seconds += fl_now() - now;

    *item = (fl_item){ 0 };
    FL_TRY(update_tiles(m, err));
    FL_TRY(fl_frame_from_pool(&item->frame, m->pool, &base->info.format, err));
    compose(m, &item->frame->picture);
    base->info.host_copies++;
    item->frame->pts = m->next++;
    item->frame->duration = 1;
    return FL_OK;
}

static void close_source(fl_source *base)
{
    mosaic *m = (mosaic *)base;
    fl_stream_destroy(m->stream);
    for (tile *t = m->tiles; t < m->tiles + m->tile_count; t++) {
        fl_watch_end(&t->watch);
        fl_refit_free(&t->refit);
        fl_card_free(&t->card);
        fl_block_release(&t->memory);
    }
    free(m);
}

fl_status fl_mosaic_open(fl_source **out, const fl_source_request *request, fl_views *views, fl_error *err)
{
    const fl_tiling_spec *spec = &request->spec->tiling;
    mosaic *m = calloc(1, sizeof *m + spec->mosaic.count * sizeof(tile));
    if (!m)
        return fl_fail_memory(err);
    const fl_ratio rate = fl_frame_rate_of(spec->fps);
    m->base = (fl_source){
        .info = { .format = fl_scene_format(spec->width, spec->height),
                  .time_base = { rate.den, rate.num },
                  .frame_rate = rate,
                  .codec = "mosaic",
                  .decoder = "none" },
        .start = start,
        .read = read_item,
        .close = close_source,
    };
    m->stop = request->stop;
    m->views = views;
    m->tile_count = spec->mosaic.count;
    for (int i = 0; i < m->tile_count; i++)
        m->tiles[i].name = spec->mosaic.items[i];
    *out = &m->base;
    return FL_OK;
}
