/* A source that tiles the newest pictures of other pipelines, at its own rate, with a card for each that is
 * away. Private to this folder. Ownership and threads: as for any source. */
#pragma once

#include "media/source.h"
#include "pipeline/view.h"

/* With no views, every tile is away. */
FL_MUST_USE fl_status fl_mosaic_open(fl_source **out, const fl_source_request *request, fl_views *views,
                                     fl_error *err);
