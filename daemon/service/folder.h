/* Converts each picture and video of a folder, several at a time. A bad file is logged and passed over.
 * Threads: one calls; the lanes start and end inside the call. */
#pragma once

#include "pipeline/pipeline.h"
#include "service/listing.h"

/* The job's progress counts files. `stats->damage` says if some failed. A stop keeps only whole results, so
 * that --skip-existing can go on from there. */
FL_MUST_USE fl_status fl_folder_run(const fl_pipeline_spec *spec, const fl_folder_spec *folder,
                                    const fl_job *job, fl_stats *stats, fl_error *err);
