/* The routes. Private to this folder. Threads: each connection has its own. */
#pragma once

#include <microhttpd.h>
#include <stdio.h>

#include "http/broadcast.h"
#include "service/service.h"

/* What all requests share. It outlives them. */
typedef struct {
    fl_service *service;
    fl_broadcasts broadcasts;
    atomic_int streams;
    atomic_bool is_closing;
} fl_site;

/* Nothing waits longer than this without a look at `is_closing`. */
#define FL_WAIT_SLICE_SECONDS 0.1
/* For a pipeline's next picture. */
#define FL_PICTURE_WAIT_SECONDS 5

typedef struct {
    fl_site *site;
    struct MHD_Connection *connection;
    const char *rest; /* Of the path, after a route that ends with a slash. */
    /* The reply: a body, or else a stream. The type counts only if the status is 200. */
    const char *type;
    FILE *body;
    struct MHD_Response *stream;
} fl_request;

/* Each returns the HTTP status. */
int fl_page_status(fl_request *request);
int fl_page_metrics(fl_request *request);
int fl_page_health(fl_request *request);
int fl_page_readiness(fl_request *request);
int fl_page_snapshot(fl_request *request);
int fl_page_live(fl_request *request);
int fl_page_events(fl_request *request);

/* What /api/status gives. NULL if memory ran out. */
json_t *fl_status_json(fl_service *service);

/* request.c. Those that give an int give the HTTP status, and have written the reason unless it is 200. */
FL_PRINTF(3) int fl_refuse(fl_request *request, int code, const char *format, ...);
/* A query's value, or NULL. */
const char *fl_request_argument(const fl_request *request, const char *key);
/* The view of the pipeline that the path names before its extension, if that has pictures. The caller
 * releases it. */
int fl_request_hold_view(fl_request *request, fl_view **view);
int fl_refuse_for_no_picture(fl_request *request, const fl_view *view);

/* A reply without end. Each kind begins with this. */
typedef struct fl_flow fl_flow;
struct fl_flow {
    /* Waits one slice at most. Returns how many bytes there were, or -1 at the end. */
    ssize_t (*read)(fl_flow *flow, char *to, size_t most);
    void (*close)(fl_flow *flow);
    fl_site *site;
};

/* Takes the flow over, also if it is refused. */
int fl_reply_with_flow(fl_request *request, fl_flow *flow);
