/* Where a pipeline shows its filtered picture to snapshots, live streams and mosaics. It holds only the
 * newest frame, and that only while someone watches, so no watcher can hold the pipeline up. Ownership: a
 * view goes by its pipeline's name, and lasts while anyone holds it: watchers stay through a restart. The set
 * outlives its views, and the back ends outlive the frames. Threads: any. */
#pragma once

#include <pthread.h>

#include "backend/memory.h"
#include "base/picture.h"

/* Read-only once it is shown. */
typedef struct {
    fl_picture picture; /* Planar, laid out by fl_picture_in. */
    double seconds;     /* At the pace of real time, from any origin; it may jump at a restart. */
    fl_ratio frame_rate;
    bool is_card;
    fl_account account; /* Its own, since it may outlive its pipeline. */
    fl_block memory;
    atomic_int holders;
} fl_view_frame;

/* NULL if memory ran out. */
fl_view_frame *fl_view_frame_create(fl_backend *backend, const fl_format *format);
/* Takes NULL too, as does fl_view_release. */
void fl_view_frame_release(fl_view_frame *frame);

typedef struct fl_view fl_view;

typedef struct {
    pthread_mutex_t lock;
    fl_view *first;
} fl_views;

/* Makes it if there is none of that name. NULL if memory ran out. */
fl_view *fl_views_hold(fl_views *views, const char *name);
fl_view *fl_view_hold(fl_view *view);
void fl_view_release(fl_view *view);
const char *fl_view_name(const fl_view *view);

/* The pipeline's side. It is open from its first picture until its run ends. */
void fl_view_set_open(fl_view *view, bool is_open);
bool fl_view_is_watched(const fl_view *view);
/* Takes the frame over. */
void fl_view_show(fl_view *view, fl_view_frame *frame);

bool fl_view_is_open(const fl_view *view);
int64_t fl_view_frames_shown(fl_view *view);
/* Adds to the count of people who get it as a stream, and returns that. */
int fl_view_count_viewers(fl_view *view, int change);

/* One thread's. */
typedef struct {
    fl_view *view;
    int64_t seen;
} fl_watch;

/* Holds the view until the watch ends. Ending takes a zeroed watch too. */
fl_watch fl_watch_begin(fl_view *view);
void fl_watch_end(fl_watch *watch);
/* The newest frame, once there is one that has come since the watch began or last got one. The caller
 * releases it. NULL at the deadline, which goes by fl_now. */
fl_view_frame *fl_watch_next(fl_watch *watch, double deadline);
