/* Feeds the ring from an input that does not wait. A reader thread connects, again and again, and publishes
 * frames. The caller publishes cards while none come, and ends the run without waiting for the reader, which
 * may be held up in a name lookup. */
#include "pipeline/state.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "pipeline/connection.h"
#include "pipeline/live_clock.h"

enum { TICKS_A_SECOND = 90000 };
static const double WATCH_SECONDS = 0.05;
/* Sound that is further behind than this is taken to be missing. */
static const double SOUND_LAG_SECONDS = 1.5;

typedef struct {
    fl_pipeline *pipeline;
    atomic_int reader_stops;
    fl_retry retry; /* The reader's, like the next. */
    fl_connection connection;

    pthread_mutex_t lock; /* Over the rest, and over what belongs to the pipeline's feeder. */
    pthread_cond_t changed;
    fl_live_clock clock;
    fl_patience patience;
    bool is_connected; /* The present connection has given a frame. */
    bool has_break;    /* Since the latest frame or card that found room in the ring. */
    bool is_online, has_ended;
} live_feed;

static void announce(live_feed *f, bool is_online, const char *text)
{
    fl_pipeline *p = f->pipeline;
    f->is_online = is_online;
    f->has_break |= !is_online;
    if (!p->job->only_plans &&
        fl_monitor_set_state(p->monitor, FL_THE_INPUT, is_online ? FL_LIVE : FL_OFFLINE, text))
        fl_pipeline_report(
            p, (fl_moment){ p->spec->input.url, p->frames_in, f->clock.latest },
            &(fl_finding){ is_online ? "online" : "offline", .reason = is_online ? NULL : text });
}

static bool is_past_end(const live_feed *f, double seconds)
{
    const double duration = f->pipeline->spec->input.duration;
    return duration > 0 && seconds + 1e-6 >= duration;
}

static void publish(live_feed *f, fl_frame *frame, double seconds, double duration)
{
    fl_pipeline *p = f->pipeline;
    f->has_ended |= is_past_end(f, seconds);
    frame->pts = llround(seconds * TICKS_A_SECOND);
    frame->duration = llround(duration * TICKS_A_SECOND);
    if (f->has_ended) {
        fl_frame_free(frame);
        return;
    }
    fl_tracks_fill(p->tracks, seconds, frame->is_card ? 0 : SOUND_LAG_SECONDS);
    const bool has_room = fl_ring_wait_for_room(&p->ring, fl_patience_deadline(&f->patience));
    fl_patience_spend(&f->patience);
    if (!has_room) {
        fl_pipeline_drop(p, frame);
        return;
    }
    frame->follows_break = f->has_break;
    f->has_break = false;
    fl_feeder_publish(p, frame);
}

static fl_status begin_connection(live_feed *f, const fl_connection *c, const fl_frame *first, fl_error *err)
{
    fl_pipeline *p = f->pipeline;
    if (p->ready > 0) {
        fl_tracks_follow(p->tracks, &c->source->info);
    } else {
        p->frame_rate = c->frame_rate;
        FL_TRY(fl_feeder_open(p, c->source, first, err));
    }
    const fl_ratio rate = c->frame_rate.num ? c->frame_rate : p->frame_rate;
    fl_live_clock_connect(&f->clock, (double)rate.den / rate.num);
    fl_retry_succeed(&f->retry);
    f->is_connected = true;
    f->has_ended = p->job->only_plans;
    return FL_OK;
}

static void take_frame(live_feed *f, const fl_connection *c, fl_frame *frame)
{
    fl_pipeline *p = f->pipeline;
    fl_error text;
    if (!f->is_connected && !fl_pipeline_check(p, begin_connection(f, c, frame, &text), &text))
        f->has_ended = true;
    const fl_source_info *source = &c->source->info;
    const double seconds = fl_live_clock_place_frame(
        &f->clock, source->lacks_times ? NAN : fl_seconds(frame->pts, source->time_base), frame->arrival);
    f->has_ended |= is_past_end(f, seconds);
    if (f->has_ended) {
        fl_frame_free(frame);
        return;
    }
    if (!f->is_online && !isnan(seconds)) {
        fl_error_set(&text, "'%s' is live: %s %dx%d, decoded by %s, filtered on %s", p->spec->input.url,
                     source->codec, frame->picture.format.width, frame->picture.format.height,
                     source->decoder, fl_backend_describe(p->choice.backend)->name);
        announce(f, true, text.text);
    }
    p->frames_in++;
    fl_monitor_count_frame(p->monitor);
    if (isnan(seconds))
        fl_pipeline_drop(p, frame);
    else
        publish(f, frame, seconds, fl_live_clock_frame_interval(&f->clock));
    f->has_ended |= p->frames_in == p->spec->input.frames || !fl_feeder_wants_more(p);
}

static void take_packet(live_feed *f, fl_packet *packet)
{
    fl_packet_shift(packet, f->clock.offset);
    if (f->is_connected && !is_past_end(f, fl_packet_describe(packet).seconds))
        fl_tracks_feed(f->pipeline->tracks, packet);
    else
        fl_packet_free(packet);
}

static fl_status read_connection(live_feed *f, fl_connection *c, fl_error *err)
{
    for (bool has_ended = false; !has_ended;) {
        fl_item item;
        FL_TRY(fl_connection_read(c, &item, err));
        pthread_mutex_lock(&f->lock);
        if (f->has_ended) {
            fl_frame_free(item.frame);
            fl_packet_free(item.packet);
        } else if (item.frame) {
            take_frame(f, c, item.frame);
        } else {
            take_packet(f, item.packet);
        }
        has_ended = f->has_ended;
        pthread_mutex_unlock(&f->lock);
    }
    return FL_END;
}

/* False if the input has ended, or is not to be tried again. */
static bool end_connection(live_feed *f, fl_status status, const fl_error *err)
{
    fl_pipeline *p = f->pipeline;
    pthread_mutex_lock(&f->lock);
    const bool may_pass = p->ready > 0 || (p->job->waits_for_input && status == FL_ERR_IO);
    if (!f->has_ended && status != FL_END && may_pass)
        announce(f, false, err->text);
    else if (!f->has_ended && status != FL_END)
        fl_pipeline_check(p, status, err);
    f->has_ended |= status == FL_END || !may_pass;
    f->is_connected = false;
    const bool goes_on = !f->has_ended;
    pthread_cond_signal(&f->changed);
    pthread_mutex_unlock(&f->lock);
    return goes_on;
}

static void *run_reader_thread(void *argument)
{
    live_feed *f = argument;
    for (bool goes_on = true; goes_on;) {
        fl_error err;
        fl_retry_attempt(&f->retry);
        fl_status status = fl_connection_open(&f->connection, f->pipeline, &f->reader_stops, &err);
        if (status == FL_OK)
            status = read_connection(f, &f->connection, &err);
        goes_on = end_connection(f, status, &err);
        if (goes_on)
            fl_connection_close(&f->connection);
        goes_on = goes_on && fl_sleep_until(fl_retry_fail(&f->retry), &f->reader_stops);
    }
    return NULL;
}

static void show_card(live_feed *f, double now)
{
    if (f->is_online) {
        fl_error reason;
        fl_error_set(&reason, "'%s' has gone silent", f->pipeline->spec->input.url);
        announce(f, false, reason.text);
    }
    const double seconds = fl_live_clock_place_card(&f->clock, f->is_connected, now);
    fl_frame *card = calloc(1, sizeof *card);
    if (!card)
        return;
    *card = (fl_frame){ .arrival = now, .is_card = true };
    publish(f, card, seconds, fl_live_clock_card_interval(&f->clock));
}

static void watch(live_feed *f)
{
    fl_pipeline *p = f->pipeline;
    pthread_mutex_lock(&f->lock);
    while (!f->has_ended && !p->failed && !*p->job->stop) {
        const double now = fl_now(),
                     due = p->ready > 0 ? fl_live_clock_card_due(&f->clock, f->is_connected) : INFINITY;
        if (now >= due)
            show_card(f, now);
        /* Also after a card, or a slow pipeline would keep the lock from the reader. */
        fl_condition_wait(&f->changed, &f->lock, fmin(fmax(due, fl_now() + 0.001), now + WATCH_SECONDS));
    }
    f->has_ended = true;
    pthread_mutex_unlock(&f->lock);
    f->reader_stops = true;
}

void fl_feed_live(fl_pipeline *p)
{
    live_feed f = { p };
    fl_thread reader = { 0 };
    fl_error err = { "" };
    pthread_mutex_init(&f.lock, NULL);
    fl_condition_init(&f.changed);
    p->time_base = (fl_ratio){ 1, TICKS_A_SECOND };
    /* The GPU starts first, or frames would pile up meanwhile. */
    if (fl_pipeline_check(p, fl_feeder_prepare(p, NULL, &err), &err) &&
        fl_pipeline_check(p, fl_thread_start(&reader, "fl-decode", run_reader_thread, &f, &err), &err))
        watch(&f);
    if (p->output_count == 0)
        fl_pipeline_check(p, FL_END, &err);
    fl_feeder_finish(p);
    fl_thread_join(&reader);
    /* Only now, since closing NVDEC holds up the last frames of every pipeline that is stopping too. */
    fl_connection_close(&f.connection);
    pthread_cond_destroy(&f.changed);
    pthread_mutex_destroy(&f.lock);
}
