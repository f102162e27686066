/* The bodies of the routes. Private to this folder. Threads: any. */
#pragma once

#include <stdio.h>

#include "service/service.h"

/* Each returns the HTTP status. */
int fl_page_status(FILE *body, fl_service *service);
int fl_page_metrics(FILE *body, fl_service *service);
int fl_page_health(FILE *body, fl_service *service);
int fl_page_readiness(FILE *body, fl_service *service);

/* What /api/status gives. NULL if memory ran out. */
json_t *fl_status_json(fl_service *service);
