/* One encoder for all who watch a view in the same codec. It runs, on a thread of its own, from its first
 * viewer until its last has left, and waits for none of them. Private to this folder. Ownership: the set
 * outlives its viewers. Threads: any; a viewer belongs to one. */
#pragma once

#include "http/preview.h"
#include "media/layout.h"
#include "pipeline/queue.h"

typedef struct fl_broadcast fl_broadcast;

typedef struct {
    pthread_mutex_t lock; /* Also over each broadcast's list of viewers. */
    fl_broadcast *first;
} fl_broadcasts;

typedef struct {
    const char *extension, *type;
    fl_preview_codec codec;
    char *container;
    const char *options;
} fl_live_form;

enum { FL_LIVE_FORMS = 3 };
extern const fl_live_form fl_live_forms[FL_LIVE_FORMS];

/* Stays where it is from joining until leaving. */
typedef struct fl_viewer {
    /* It begins with a keyframe, and skips to another after it has been full. It ends if the encoder fails.
     */
    fl_queue packets;
    /* The rest is the broadcast's. */
    fl_broadcast *broadcast;
    bool awaits_keyframe;
    struct fl_viewer *next;
} fl_viewer;

FL_MUST_USE fl_status fl_viewer_join(fl_viewer *viewer, fl_broadcasts *broadcasts, fl_view *view,
                                     fl_preview_codec codec, fl_error *err);
void fl_viewer_leave(fl_viewer *viewer);

/* Once a packet has come; and once the packets have ended. Both last until the viewer leaves. */
const fl_layout *fl_viewer_layout(const fl_viewer *viewer, const fl_live_form *form);
const fl_error *fl_viewer_failure(const fl_viewer *viewer);
