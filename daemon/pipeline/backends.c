#include "pipeline/backends.h"

#include <math.h>

#include "chain/plan.h"

/* About what starting and ending a CUDA context takes. */
static const double GPU_START_SECONDS = 0.5;
static const double DECODE_SECONDS_PER_PIXEL = 2e-9;

void fl_backends_close(fl_backends *backends)
{
    fl_backend_close(backends->cpu);
    for (int i = 0; i < FL_MAX_GPUS; i++)
        fl_backend_close(backends->gpus[i]);
    pthread_mutex_destroy(&backends->lock);
}

fl_status fl_backends_check(fl_backends *backends, fl_error *err)
{
    fl_status status = FL_OK;
    pthread_mutex_lock(&backends->lock);
    for (int i = 0; status == FL_OK && i < FL_MAX_GPUS; i++)
        status = backends->gpus[i] ? fl_backend_check(backends->gpus[i], err) : FL_OK;
    pthread_mutex_unlock(&backends->lock);
    return status;
}

fl_status fl_estimate_job_seconds(const fl_pipeline_spec *spec, const fl_source_info *source, double *seconds,
                                  fl_error *err)
{
    fl_forecast trunk = { source->format };
    if (!source->is_still)
        trunk.cpu_seconds = DECODE_SECONDS_PER_PIXEL * source->format.width * source->format.height;
    FL_TRY(fl_trunk_forecast(&spec->filters, spec->compare, &trunk, err));
    *seconds = trunk.cpu_seconds;
    for (int i = 0; i < spec->output_count; i++) {
        fl_forecast branch = { trunk.format, 0 };
        FL_TRY(fl_chain_forecast(&spec->outputs[i].filters, &branch, err));
        *seconds += branch.cpu_seconds;
    }
    *seconds = source->frame_count > 0 ? *seconds * (double)source->frame_count : INFINITY;
    return FL_OK;
}

static fl_status take_gpu(fl_backends *backends, int device, fl_backend **out, fl_error *err)
{
    if (device == FL_UNSET) {
        int count;
        FL_TRY(fl_cuda_device_count(&count, err));
        device = backends->gpus_dealt++ % fl_min(count, FL_MAX_GPUS);
    }
    if (!backends->gpus[device])
        FL_TRY(fl_backend_open_cuda(&backends->gpus[device], device, err));
    *out = backends->gpus[device];
    return FL_OK;
}

static fl_status choose(fl_backends *backends, const fl_pipeline_spec *spec, double job_seconds,
                        fl_backend_choice *choice, fl_error *err)
{
    if (spec->backend == FL_USE_CUDA || spec->input.decoder == FL_DECODER_NVDEC) {
        const fl_status status = take_gpu(backends, spec->device, &choice->backend, err);
        if (status != FL_OK) {
            fl_error_prefix(err, "cannot use %s: ", spec->backend == FL_USE_CUDA ? "CUDA" : "NVDEC");
            fl_error_append(err, "; see 'framelathe devices', or leave %s on auto",
                            spec->backend == FL_USE_CUDA ? "the back end" : "the decoder");
        }
        return status;
    }
    if (spec->backend == FL_USE_AUTO) {
        fl_error no_gpu;
        if (job_seconds < GPU_START_SECONDS && spec->device == FL_UNSET)
            fl_error_set(&choice->reason, "the job is too small to repay starting a GPU");
        else if (take_gpu(backends, spec->device, &choice->backend, &no_gpu) == FL_OK)
            return FL_OK;
        else
            choice->reason = no_gpu;
    }
    if (!backends->cpu)
        FL_TRY(fl_backend_open_cpu(&backends->cpu, err));
    choice->backend = backends->cpu;
    return FL_OK;
}

fl_status fl_backends_choose(fl_backends *backends, const fl_pipeline_spec *spec, double job_seconds,
                             fl_backend_choice *choice, fl_error *err)
{
    *choice = (fl_backend_choice){ 0 };
    pthread_mutex_lock(&backends->lock);
    const fl_status status = choose(backends, spec, job_seconds, choice, err);
    pthread_mutex_unlock(&backends->lock);
    return status;
}
