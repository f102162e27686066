#include "http/broadcast.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/thread.h"

/* Each JPEG stands alone, so a slow viewer of those may as well get fresh ones. */
static const int QUEUED_PACKETS[] = { [FL_PREVIEW_H264] = 60, [FL_PREVIEW_JPEG] = 2 };
static const double KEYFRAME_SECONDS = 2, MOST_DRIFT_SECONDS = 3, LEAST_INTERVAL = 0.001,
                    STOP_CHECK_SECONDS = 0.1;

const fl_live_form fl_live_forms[FL_LIVE_FORMS] = {
    { ".mp4", "video/mp4", FL_PREVIEW_H264, "mp4", "movflags=empty_moov+default_base_moof+frag_every_frame" },
    { ".ts", "video/mp2t", FL_PREVIEW_H264, "mpegts", "" },
    { ".mjpeg", "multipart/x-mixed-replace; boundary=frame", FL_PREVIEW_JPEG, "mpjpeg",
      "boundary_tag=frame" },
};

struct fl_broadcast {
    fl_broadcasts *set; /* Its lock covers the next three. */
    fl_broadcast *next;
    fl_viewer *viewers;
    bool has_failed;
    fl_preview_codec codec;
    atomic_bool wants_keyframe, stops;
    fl_thread thread;

    fl_watch watch; /* Its own thread's, like the rest. */
    fl_preview preview;
    fl_layout *layouts[FL_LIVE_FORMS];
    double started, offset, latest, latest_keyframe;
    fl_error failure;
};

static fl_status open_encoder(fl_broadcast *b, const fl_view_frame *first, fl_error *err)
{
    static const fl_source_info no_other_tracks;
    /* Where cores are short, recordings come first. */
    const fl_preview_request request = { fl_view_name(b->watch.view), b->codec, .lowers_priority = true };
    FL_TRY(fl_preview_open(&b->preview, &request, first, err));
    for (int i = 0; i < FL_LIVE_FORMS; i++) {
        fl_output_spec spec = b->preview.spec;
        fl_target target;
        if (fl_live_forms[i].codec != b->codec)
            continue;
        spec.format = fl_live_forms[i].container;
        FL_TRY(fl_target_resolve(&target, &spec, err));
        const fl_layout_request tracks = { &spec, &target, fl_encoder_describe(b->preview.encoder),
                                           &no_other_tracks };
        FL_TRY(fl_layout_create(&b->layouts[i], &tracks, err));
    }
    b->started = fl_now();
    b->offset = -first->seconds;
    b->latest = -INFINITY;
    return FL_OK;
}

/* The pipeline's own spacing, which is smoother than that of arrival; but a restart must not show as a jump.
 */
static double place(fl_broadcast *b, const fl_view_frame *frame)
{
    const double present = fl_now() - b->started, placed = frame->seconds + b->offset;
    if (placed < b->latest || fabs(placed - present) > MOST_DRIFT_SECONDS)
        b->offset = fmax(present, b->latest) - frame->seconds;
    return b->latest = fmax(frame->seconds + b->offset, b->latest + LEAST_INTERVAL);
}

static void deal(fl_broadcast *b, fl_packet *packet)
{
    const bool is_keyframe = fl_packet_describe(packet).is_keyframe;
    pthread_mutex_lock(&b->set->lock);
    for (fl_viewer *viewer = b->viewers; viewer; viewer = viewer->next) {
        fl_packet *copy = is_keyframe || !viewer->awaits_keyframe ? fl_packet_copy(packet) : NULL;
        viewer->awaits_keyframe = !copy || !fl_queue_push(&viewer->packets, copy, 0);
        if (viewer->awaits_keyframe)
            fl_packet_free(copy);
    }
    pthread_mutex_unlock(&b->set->lock);
    fl_packet_free(packet);
}

static fl_status encode(fl_broadcast *b, const fl_view_frame *frame, fl_error *err)
{
    if (!b->preview.encoder)
        FL_TRY(open_encoder(b, frame, err));
    const double seconds = place(b, frame);
    const bool as_keyframe =
        atomic_exchange(&b->wants_keyframe, false) || seconds - b->latest_keyframe >= KEYFRAME_SECONDS;
    if (as_keyframe)
        b->latest_keyframe = seconds;
    fl_status status = fl_preview_send(&b->preview, frame, seconds, as_keyframe, err);
    for (fl_packet *packet;
         status == FL_OK && (status = fl_encoder_receive(b->preview.encoder, &packet, err)) == FL_OK;)
        deal(b, packet);
    return status == FL_END ? FL_OK : status;
}

static void *run(void *argument)
{
    fl_broadcast *b = argument;
    fl_status status = FL_OK;
    while (status == FL_OK && !b->stops) {
        fl_view_frame *frame = fl_watch_next(&b->watch, fl_now() + STOP_CHECK_SECONDS);
        if (frame)
            status = encode(b, frame, &b->failure);
        fl_view_frame_release(frame);
    }
    pthread_mutex_lock(&b->set->lock);
    b->has_failed = status != FL_OK;
    for (fl_viewer *viewer = b->viewers; viewer; viewer = viewer->next)
        fl_queue_close(&viewer->packets);
    pthread_mutex_unlock(&b->set->lock);
    return NULL;
}

static void destroy(fl_broadcast *b)
{
    b->stops = true;
    fl_thread_join(&b->thread);
    fl_watch_end(&b->watch);
    fl_preview_close(&b->preview);
    for (int i = 0; i < FL_LIVE_FORMS; i++)
        fl_layout_destroy(b->layouts[i]);
    free(b);
}

/* With the set's lock held. */
static fl_status find_or_start(fl_broadcast **out, fl_broadcasts *set, fl_view *view, fl_preview_codec codec,
                               fl_error *err)
{
    for (*out = set->first; *out; *out = (*out)->next)
        if ((*out)->watch.view == view && (*out)->codec == codec && !(*out)->has_failed)
            return FL_OK;
    fl_broadcast *b = malloc(sizeof *b);
    if (!b)
        return fl_fail_memory(err);
    *b = (fl_broadcast){ set, set->first, .codec = codec, .watch = fl_watch_begin(view) };
    const fl_status status = fl_thread_start(&b->thread, "fl-broadcast", run, b, err);
    if (status == FL_OK)
        *out = set->first = b;
    else
        destroy(b);
    return status;
}

fl_status fl_viewer_join(fl_viewer *viewer, fl_broadcasts *set, fl_view *view, fl_preview_codec codec,
                         fl_error *err)
{
    *viewer = (fl_viewer){ .awaits_keyframe = true };
    FL_TRY(fl_queue_init(&viewer->packets, QUEUED_PACKETS[codec], err));
    pthread_mutex_lock(&set->lock);
    const fl_status status = find_or_start(&viewer->broadcast, set, view, codec, err);
    if (status == FL_OK) {
        viewer->next = viewer->broadcast->viewers;
        viewer->broadcast->viewers = viewer;
        viewer->broadcast->wants_keyframe = true;
        fl_view_count_viewers(view, 1);
    }
    pthread_mutex_unlock(&set->lock);
    if (status != FL_OK)
        fl_queue_destroy(&viewer->packets);
    return status;
}

void fl_viewer_leave(fl_viewer *viewer)
{
    fl_broadcast *b = viewer->broadcast;
    fl_broadcasts *set = b->set;
    pthread_mutex_lock(&set->lock);
    fl_viewer **link = &b->viewers;
    while (*link != viewer)
        link = &(*link)->next;
    *link = viewer->next;
    fl_view_count_viewers(b->watch.view, -1);
    const bool was_last = !b->viewers;
    if (was_last) {
        fl_broadcast **place_in_set = &set->first;
        while (*place_in_set != b)
            place_in_set = &(*place_in_set)->next;
        *place_in_set = b->next;
    }
    pthread_mutex_unlock(&set->lock);

    for (fl_packet *packet; (packet = fl_queue_pop(&viewer->packets, 0));)
        fl_packet_free(packet);
    fl_queue_destroy(&viewer->packets);
    if (was_last)
        destroy(b);
}

const fl_layout *fl_viewer_layout(const fl_viewer *viewer, const fl_live_form *form)
{
    return viewer->broadcast->layouts[form - fl_live_forms];
}

const fl_error *fl_viewer_failure(const fl_viewer *viewer)
{
    return &viewer->broadcast->failure;
}
