/* The latest events of all pipelines, numbered from 1, for any number of readers. Posting never waits for
 * one: a reader who falls behind by more than is kept misses the oldest. Threads: any. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum { FL_KEPT_EVENTS = 1024 };

typedef struct fl_bulletin fl_bulletin;

/* NULL if memory ran out. */
fl_bulletin *fl_bulletin_create(void);
void fl_bulletin_destroy(fl_bulletin *bulletin);

void fl_bulletin_post(fl_bulletin *bulletin, const json_t *event);

/* The number of the latest event; 0 before the first. */
int64_t fl_bulletin_latest(fl_bulletin *bulletin);
/* The oldest that is kept after number *seen, which moves on to it. The caller owns it. NULL if there is none
 * by the deadline, which goes by fl_now. */
json_t *fl_bulletin_read(fl_bulletin *bulletin, int64_t *seen, double deadline);
