#include "pipeline/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COPIES = 64, MAX_REPEATS = 2000 };
static const size_t ROTATED_BYTES = (size_t)256 << 20;
static const double ROUND_SECONDS = 0.03, LONG_ENOUGH_SECONDS = 0.5;

struct fl_trial {
    fl_account account;
    fl_chain no_filters;
    fl_format input, output;
    fl_plan *plan;
    fl_stream *stream;
    fl_event *start, *end;
    fl_block host_input, host_output, host_spare, results, inputs[MAX_COPIES], outputs[MAX_COPIES];
    int copies, next;
    fl_picture result;
};

static void queue_step(fl_trial *trial, fl_trial_step step)
{
    const int copy = trial->next++ % trial->copies;
    const fl_block *input = &trial->inputs[copy], *output = &trial->outputs[copy];
    if (step == FL_TRIAL_UPLOAD) {
        fl_stream_copy(trial->stream, input->data, trial->host_input.data, input->bytes);
    } else if (step == FL_TRIAL_FILTER) {
        const fl_picture in = fl_picture_in(&trial->input, input->data),
                         out = fl_picture_in(&trial->output, output->data);
        /* Time stands still, so frames may share a slot without waiting. The flag gives deinterlace work. */
        fl_plan_run(trial->plan, trial->stream,
                    &(fl_plan_frame){ &in, &out, trial->results.data, .scan = { FL_TOP_FIRST } });
    } else {
        fl_stream_copy(trial->stream, trial->host_spare.data, output->data, output->bytes);
    }
}

static fl_status reserve(fl_trial *trial, fl_error *err)
{
    const size_t in_bytes = fl_picture_bytes(&trial->input), out_bytes = fl_picture_bytes(&trial->output);
    trial->copies = fl_min((int)(ROTATED_BYTES / (in_bytes + out_bytes)) + 1, MAX_COPIES);
    FL_TRY(fl_block_reserve(&trial->host_input, &trial->account, FL_MEMORY_PINNED, in_bytes, err));
    FL_TRY(fl_block_reserve(&trial->host_spare, &trial->account, FL_MEMORY_PINNED, out_bytes, err));
    FL_TRY(fl_block_reserve(&trial->host_output, &trial->account, FL_MEMORY_PINNED, out_bytes, err));
    for (int i = 0; i < trial->copies; i++) {
        FL_TRY(fl_block_reserve(&trial->inputs[i], &trial->account, FL_MEMORY_DEVICE, in_bytes, err));
        FL_TRY(fl_block_reserve(&trial->outputs[i], &trial->account, FL_MEMORY_DEVICE, out_bytes, err));
    }
    return FL_OK;
}

static fl_status set_up(fl_trial *trial, const fl_chain *chain, const fl_picture *input, fl_error *err)
{
    fl_backend *backend = trial->account.backend;
    fl_forecast forecast = { .format = input->format };
    FL_TRY(fl_chain_forecast(chain, &forecast, err));
    trial->input = input->format;
    trial->output = forecast.format;
    const fl_plan_request request = {
        &trial->account, trial->input, chain, { { &trial->no_filters, trial->output } }, 1
    };
    FL_TRY(fl_stream_create(backend, &trial->stream, err));
    FL_TRY(fl_plan_create(&trial->plan, &request, trial->stream, err));
    FL_TRY(fl_block_reserve(&trial->results, &trial->account, FL_MEMORY_PINNED, fl_results_bytes(&request),
                            err));
    FL_TRY(fl_event_create(backend, FL_EVENT_TIMED, &trial->start, err));
    FL_TRY(fl_event_create(backend, FL_EVENT_TIMED, &trial->end, err));
    FL_TRY(reserve(trial, err));

    memcpy(trial->host_input.data, input->planes[0].data, trial->inputs[0].bytes);
    for (int i = 0; i < trial->copies; i++)
        queue_step(trial, FL_TRIAL_UPLOAD);
    queue_step(trial, FL_TRIAL_FILTER);
    fl_stream_copy(trial->stream, trial->host_output.data, trial->outputs[0].data, trial->host_output.bytes);
    /* The host maps a page only when it is first written. */
    for (int i = 1; i < trial->copies; i++)
        fl_stream_copy(trial->stream, trial->outputs[i].data, trial->outputs[0].data,
                       trial->outputs[i].bytes);
    trial->result = fl_picture_in(&trial->output, trial->host_output.data);
    return fl_stream_finish(trial->stream, err);
}

fl_status fl_trial_create(fl_trial **out, fl_backend *backend, const fl_chain *chain, const fl_picture *input,
                          fl_error *err)
{
    fl_trial *trial = calloc(1, sizeof *trial);
    if (!trial)
        return fl_fail_memory(err);
    trial->account.backend = backend;
    const fl_status status = set_up(trial, chain, input, err);
    if (status == FL_OK)
        *out = trial;
    else
        fl_trial_destroy(trial);
    return status;
}

void fl_trial_destroy(fl_trial *trial)
{
    if (!trial)
        return;
    fl_stream_destroy(trial->stream);
    fl_event_destroy(trial->start);
    fl_event_destroy(trial->end);
    fl_plan_destroy(trial->plan);
    fl_block_release(&trial->host_input);
    fl_block_release(&trial->host_output);
    fl_block_release(&trial->host_spare);
    fl_block_release(&trial->results);
    for (int i = 0; i < trial->copies; i++) {
        fl_block_release(&trial->inputs[i]);
        fl_block_release(&trial->outputs[i]);
    }
    free(trial);
}

const fl_picture *fl_trial_result(const fl_trial *trial)
{
    return &trial->result;
}

static fl_status time_round(fl_trial *trial, fl_trial_step step, int repeats, double *seconds, fl_error *err)
{
    fl_stream_record(trial->stream, trial->start);
    for (int i = 0; i < repeats; i++)
        queue_step(trial, step);
    fl_stream_record(trial->stream, trial->end);
    FL_TRY(fl_stream_finish(trial->stream, err));
    FL_TRY(fl_event_elapsed(trial->start, trial->end, seconds, err));
    *seconds /= repeats;
    return FL_OK;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double fl_trial_median(double rounds[FL_TRIAL_ROUNDS])
{
    qsort(rounds, FL_TRIAL_ROUNDS, sizeof *rounds, compare_times);
    return rounds[FL_TRIAL_ROUNDS / 2];
}

fl_status fl_trial_time(fl_trial *trial, fl_trial_step step, double *seconds, fl_error *err)
{
    double rounds[FL_TRIAL_ROUNDS];
    FL_TRY(time_round(trial, step, 1, seconds, err));
    if (*seconds > LONG_ENOUGH_SECONDS)
        return FL_OK;
    const int repeats = (int)fmin(ROUND_SECONDS / fmax(*seconds, 1e-9) + 1, MAX_REPEATS);
    for (int i = 0; i < FL_TRIAL_ROUNDS; i++)
        FL_TRY(time_round(trial, step, repeats, &rounds[i], err));
    *seconds = fl_trial_median(rounds);
    return FL_OK;
}
