#include "pipeline/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/thread.h"

struct fl_view {
    fl_views *set; /* Its lock covers the next two. */
    fl_view *next;
    int holders;
    char *name;
    atomic_bool is_open;
    atomic_int viewers;

    pthread_mutex_t lock; /* Over changes to the rest. */
    pthread_cond_t has_shown;
    atomic_int watchers;
    fl_view_frame *newest;
    int64_t frames_shown;
};

fl_view_frame *fl_view_frame_create(fl_backend *backend, const fl_format *format)
{
    fl_view_frame *frame = calloc(1, sizeof *frame);
    if (!frame)
        return NULL;
    fl_error unused;
    frame->account.backend = backend;
    frame->holders = 1;
    if (fl_block_reserve(&frame->memory, &frame->account, FL_MEMORY_PINNED, fl_picture_bytes(format),
                         &unused) != FL_OK) {
        free(frame);
        return NULL;
    }
    frame->picture = fl_picture_in(format, frame->memory.data);
    return frame;
}

void fl_view_frame_release(fl_view_frame *frame)
{
    if (!frame || atomic_fetch_sub(&frame->holders, 1) > 1)
        return;
    fl_block_release(&frame->memory);
    free(frame);
}

static fl_view *add_view(fl_views *views, const char *name)
{
    fl_view *view = malloc(sizeof *view);
    char *own_name = view ? strdup(name) : NULL;
    if (!own_name) {
        free(view);
        return NULL;
    }
    *view = (fl_view){ views, views->first, .name = own_name };
    pthread_mutex_init(&view->lock, NULL);
    fl_condition_init(&view->has_shown);
    return views->first = view;
}

fl_view *fl_views_hold(fl_views *views, const char *name)
{
    pthread_mutex_lock(&views->lock);
    fl_view *view = views->first;
    while (view && strcmp(view->name, name) != 0)
        view = view->next;
    if (!view)
        view = add_view(views, name);
    if (view)
        view->holders++;
    pthread_mutex_unlock(&views->lock);
    return view;
}

fl_view *fl_view_hold(fl_view *view)
{
    return fl_views_hold(view->set, view->name);
}

void fl_view_release(fl_view *view)
{
    if (!view)
        return;
    fl_views *views = view->set;
    pthread_mutex_lock(&views->lock);
    if (--view->holders == 0) {
        fl_view **link = &views->first;
        while (*link != view)
            link = &(*link)->next;
        *link = view->next;
        pthread_cond_destroy(&view->has_shown);
        pthread_mutex_destroy(&view->lock);
        free(view->name);
        free(view);
    }
    pthread_mutex_unlock(&views->lock);
}

const char *fl_view_name(const fl_view *view)
{
    return view->name;
}

void fl_view_set_open(fl_view *view, bool is_open)
{
    view->is_open = is_open;
}

bool fl_view_is_open(const fl_view *view)
{
    return view->is_open;
}

bool fl_view_is_watched(const fl_view *view)
{
    return view->watchers > 0;
}

void fl_view_show(fl_view *view, fl_view_frame *frame)
{
    fl_view_frame *unwanted = frame;
    pthread_mutex_lock(&view->lock);
    view->frames_shown++;
    if (view->watchers > 0) {
        unwanted = view->newest;
        view->newest = frame;
    }
    pthread_cond_broadcast(&view->has_shown);
    pthread_mutex_unlock(&view->lock);
    fl_view_frame_release(unwanted);
}

int64_t fl_view_frames_shown(fl_view *view)
{
    pthread_mutex_lock(&view->lock);
    const int64_t count = view->frames_shown;
    pthread_mutex_unlock(&view->lock);
    return count;
}

int fl_view_count_viewers(fl_view *view, int change)
{
    return atomic_fetch_add(&view->viewers, change) + change;
}

fl_watch fl_watch_begin(fl_view *view)
{
    fl_watch watch = { fl_view_hold(view) };
    pthread_mutex_lock(&view->lock);
    view->watchers++;
    watch.seen = view->frames_shown;
    pthread_mutex_unlock(&view->lock);
    return watch;
}

void fl_watch_end(fl_watch *watch)
{
    fl_view *view = watch->view;
    if (!view)
        return;
    fl_view_frame *unwanted = NULL;
    pthread_mutex_lock(&view->lock);
    if (--view->watchers == 0) {
        unwanted = view->newest;
        view->newest = NULL;
    }
    pthread_mutex_unlock(&view->lock);
    fl_view_frame_release(unwanted);
    fl_view_release(view);
    watch->view = NULL;
}

fl_view_frame *fl_watch_next(fl_watch *watch, double deadline)
{
    fl_view *view = watch->view;
    pthread_mutex_lock(&view->lock);
    while (view->frames_shown == watch->seen && fl_condition_wait(&view->has_shown, &view->lock, deadline)) {
    }
    fl_view_frame *frame = view->frames_shown > watch->seen ? view->newest : NULL;
    if (frame)
        frame->holders++;
    watch->seen = view->frames_shown;
    pthread_mutex_unlock(&view->lock);
    return frame;
}
