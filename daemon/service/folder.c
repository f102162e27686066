#include "service/folder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/parallel.h"
#include "base/clock.h"
#include "base/log.h"
#include "media/output_file.h"
#include "media/target.h"
#include "pipeline/lanes.h"

typedef struct {
    const fl_pipeline_spec *spec;
    const fl_job *job;
    fl_folder_listing listing;
    fl_lane_task *tasks; /* One for each file, with a NULL item where the survey failed. */

    pthread_mutex_t lock; /* For the rest. */
    fl_stats *stats;
    double cpu_seconds;
    fl_status fatal; /* What every other file would fail of too. */
    fl_error fatal_error;
} folder_job;

/* It borrows everything, so it is not to be freed. */
static fl_pipeline_spec spec_for(const fl_pipeline_spec *whole, const fl_listed_file *file)
{
    fl_pipeline_spec spec = *whole;
    spec.name = spec.input.url = file->input;
    spec.outputs[0].url = file->output;
    spec.outputs[0].makes_folders = spec.outputs[0].name_is_literal = true;
    return spec;
}

static void log_about(const fl_listed_file *file, const fl_error *err)
{
    fl_log(FL_LOG_ERROR, strstr(err->text, file->input) ? NULL : file->input, "%s", err->text);
}

static fl_status check_target(const fl_pipeline_spec *spec, fl_error *err)
{
    fl_target target;
    return fl_target_resolve(&target, &spec->outputs[0], err);
}

/* What suits no file is the command's mistake, and is said once. */
static fl_status check_command(const folder_job *f, fl_error *err)
{
    fl_status status = FL_OK;
    for (int i = f->listing.count - 1; i >= 0; i--) {
        const fl_pipeline_spec spec = spec_for(f->spec, &f->listing.files[i]);
        status = check_target(&spec, err);
        if (status == FL_OK)
            return fl_url_is_path(spec.outputs[0].url) ? fl_output_folder_check(f->spec->outputs[0].url, err)
                                                       : FL_OK;
    }
    return status;
}

static fl_status survey_file(const folder_job *f, fl_listed_file *file, fl_lane_task *task,
                             double *cpu_seconds, fl_error *err)
{
    const fl_pipeline_spec spec = spec_for(f->spec, file);
    fl_source *source;
    FL_TRY(fl_source_open(&source, &(fl_source_request){ &spec.input, f->job->stop }, err));
    const fl_source_info info = source->info;
    source->close(source);
    if (check_target(&spec, err) != FL_OK) {
        fl_error_append(err, " (--extension chooses another type)");
        return FL_ERR_USAGE;
    }
    FL_TRY(fl_lane_task_for(task, &spec, &info.format, info.is_still, err));
    file->frame_pixels = (long long)info.format.width * info.format.height;
    f->job->progress->pixels_total +=
        file->frame_pixels * fl_max((int)fmin((double)info.frame_count, 1e7), 1);
    return fl_estimate_job_seconds(&spec, &info, cpu_seconds, err);
}

/* Headers tell how much memory each file needs, and whether all of them together repay starting a GPU. */
static void survey_band(const void *context, fl_band band)
{
    folder_job *f = (folder_job *)context;
    for (int i = band.top; i < band.bottom && !*f->job->stop; i++) {
        fl_listed_file *file = &f->listing.files[i];
        fl_error err;
        double seconds = 0;
        if (survey_file(f, file, &f->tasks[i], &seconds, &err) == FL_OK)
            f->tasks[i].item = file;
        else if (!*f->job->stop)
            log_about(file, &err);
        pthread_mutex_lock(&f->lock);
        f->cpu_seconds += seconds;
        f->stats->files.failed += !f->tasks[i].item && !*f->job->stop;
        pthread_mutex_unlock(&f->lock);
    }
}

static void note_outcome(folder_job *f, const fl_listed_file *file, fl_status status, const fl_stats *stats,
                         const fl_error *err)
{
    fl_file_counts *counts = &f->stats->files;
    if (status == FL_OK) {
        fl_stats_add(f->stats, stats);
        counts->converted++;
        counts->damaged += stats->damage.text[0] != '\0';
        if (stats->damage.text[0])
            log_about(file, &stats->damage);
    } else if (status == FL_ERR_DEVICE && f->spec->input.decoder != FL_DECODER_NVDEC) {
        f->fatal = status;
        f->fatal_error = *err;
    } else if (status != FL_END) {
        log_about(file, err);
        counts->failed++;
    }
}

typedef struct {
    fl_progress *progress;
    const fl_listed_file *file;
} tally;

static void count_frame(void *context, int branch, const fl_frame *frame)
{
    (void)branch, (void)frame;
    const tally *t = context;
    t->progress->pixels_done += t->file->frame_pixels;
}

static void convert_file(void *context, void *item, fl_arena *arena)
{
    folder_job *f = context;
    pthread_mutex_lock(&f->lock);
    const bool goes_on = f->fatal == FL_OK && !*f->job->stop;
    pthread_mutex_unlock(&f->lock);
    if (!goes_on)
        return;

    const fl_pipeline_spec spec = spec_for(f->spec, item);
    const fl_job job = { .stop = f->job->stop,
                         .events = f->job->events,
                         .stop_discards = true,
                         .arena = arena,
                         .choice = &f->stats->choice,
                         .on_frame = count_frame,
                         .context = &(tally){ f->job->progress, item } };
    fl_stats stats;
    fl_error err;
    const fl_status status = fl_pipeline_run(&spec, &job, &stats, &err);
    pthread_mutex_lock(&f->lock);
    note_outcome(f, item, status, &stats, &err);
    pthread_mutex_unlock(&f->lock);
    f->job->progress->done++;
}

static void convert_files(folder_job *f)
{
    int count = 0;
    for (int i = 0; i < f->listing.count; i++)
        if (f->tasks[i].item)
            f->tasks[count++] = f->tasks[i];
    f->job->progress->total = count;
    fl_lanes lanes;
    fl_lanes_init(&lanes, f->stats->choice.backend);
    fl_lanes_run(&lanes, f->tasks, count, convert_file, f);
    f->stats->files.lanes = fl_max(lanes.count, 1);
    f->stats->frame_allocations_after_start += lanes.allocations_after_start;
    f->stats->device_bytes = fl_lanes_bytes(&lanes, FL_MEMORY_DEVICE);
    f->stats->pinned_bytes = fl_lanes_bytes(&lanes, FL_MEMORY_PINNED);
    fl_lanes_free(&lanes);
}

static fl_status conclude(const folder_job *f, fl_error *err)
{
    fl_stats *stats = f->stats;
    const fl_file_counts counts = stats->files;
    if (f->fatal != FL_OK) {
        *err = f->fatal_error;
        return f->fatal;
    }
    if (counts.failed && !counts.converted && !counts.skipped && !*f->job->stop)
        return fl_fail(err, FL_ERR_IO, "no file in '%s' could be converted", f->spec->input.url);
    if (counts.failed)
        fl_error_set(&stats->damage, "%d file%s failed and ha%s no result", counts.failed,
                     counts.failed == 1 ? "" : "s", counts.failed == 1 ? "s" : "ve");
    if (counts.damaged)
        fl_error_append(&stats->damage, "%s%d damaged file%s only partly read", counts.failed ? "; " : "",
                        counts.damaged, counts.damaged == 1 ? " was" : "s were");
    if (!counts.converted)
        stats->decoder = stats->outputs[0].encoder = "none";
    return FL_OK;
}

static fl_status run(folder_job *f, const fl_folder_spec *folder, fl_error *err)
{
    const double started = fl_now();
    FL_TRY(fl_folder_list(&f->listing, f->spec, folder, err));
    FL_TRY(check_command(f, err));
    const int count = f->listing.count;
    f->stats->files = f->listing.counts;
    f->tasks = calloc(count + 1, sizeof *f->tasks);
    if (!f->tasks)
        return fl_fail_memory(err);
    fl_for_bands(count, fl_clamp(count, 1, fl_core_count()), survey_band, f);
    FL_TRY(fl_backends_choose(f->job->backends, f->spec, f->cpu_seconds, &f->stats->choice, err));
    f->stats->startup_seconds = fl_now() - started;
    convert_files(f);
    f->stats->seconds = fl_now() - started;
    return conclude(f, err);
}

fl_status fl_folder_run(const fl_pipeline_spec *spec, const fl_folder_spec *folder, const fl_job *job,
                        fl_stats *stats, fl_error *err)
{
    *stats = (fl_stats){ .branch_count = 1, .output_count = 1, .outputs[0].url = spec->outputs[0].url };
    folder_job f = { spec, job, .lock = PTHREAD_MUTEX_INITIALIZER, .stats = stats };
    const fl_status status = run(&f, folder, err);
    free(f.tasks);
    fl_folder_listing_free(&f.listing);
    pthread_mutex_destroy(&f.lock);
    return status;
}
