#include "backend/driver.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda_probe.h"
#include "base/log.h"

typedef struct {
    fl_stream base;
    cudaStream_t handle;
} cuda_stream;

typedef struct {
    fl_event base;
    cudaEvent_t handle;
} cuda_event;

static _Thread_local int current_device = -1;

static cudaError_t select_device(int index)
{
    const cudaError_t result = current_device == index ? cudaSuccess : cudaSetDevice(index);
    if (result == cudaSuccess)
        current_device = index;
    return result;
}

/* Makes `call` on the back end's GPU, from whichever thread. */
#define ON_DEVICE(backend, call)                                                                             \
    (select_device((backend)->info.index) == cudaSuccess ? (call) : cudaErrorDevicesUnavailable)

static fl_status check(cudaError_t result, const char *doing, fl_error *err)
{
    if (result == cudaSuccess)
        return FL_OK;
    (void)cudaGetLastError(); /* Or the next launch on this thread would be blamed too. */
    if (result == cudaErrorMemoryAllocation)
        return fl_fail(err, FL_ERR_MEMORY, "CUDA is out of memory");
    return fl_fail(err, FL_ERR_DEVICE, "the GPU failed while %s: %s (%s); see dmesg, or use the cpu back end",
                   doing, cudaGetErrorString(result), cudaGetErrorName(result));
}

static void note(fl_stream *stream, cudaError_t result, const char *doing)
{
    if (stream->status == FL_OK)
        stream->status = check(result, doing, &stream->error);
}

/* Nobody can act on a failure to clean up, and the work that it follows has been checked already. */
static void note_cleanup(cudaError_t result, const char *doing)
{
    fl_error err;
    if (check(result, doing, &err) != FL_OK)
        fl_log(FL_LOG_DEBUG, NULL, "%s", err.text);
}

static cudaStream_t stream_handle(fl_stream *stream)
{
    return ((cuda_stream *)stream)->handle;
}

static cudaEvent_t event_handle(fl_event *event)
{
    return ((cuda_event *)event)->handle;
}

static fl_status allocate(fl_backend *backend, fl_memory_kind kind, size_t bytes, void **out, fl_error *err)
{
    const bool on_device = kind == FL_MEMORY_DEVICE;
    return check(ON_DEVICE(backend, on_device ? cudaMalloc(out, bytes) : cudaMallocHost(out, bytes)),
                 "allocating", err);
}

static void free_memory(fl_backend *backend, fl_memory_kind kind, void *data)
{
    note_cleanup(ON_DEVICE(backend, kind == FL_MEMORY_DEVICE ? cudaFree(data) : cudaFreeHost(data)),
                 "freeing");
}

static fl_status stream_create(fl_backend *backend, fl_stream **out, fl_error *err)
{
    cudaStream_t handle = NULL;
    FL_TRY(check(ON_DEVICE(backend, cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)),
                 "making a stream", err));
    cuda_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        note_cleanup(cudaStreamDestroy(handle), "destroying a stream");
        return fl_fail_memory(err);
    }
    stream->base.backend = backend;
    stream->handle = handle;
    *out = &stream->base;
    return FL_OK;
}

static void finish(fl_stream *stream)
{
    note(stream, ON_DEVICE(stream->backend, cudaStreamSynchronize(stream_handle(stream))), "working");
}

static void stream_destroy(fl_stream *stream)
{
    finish(stream);
    note_cleanup(ON_DEVICE(stream->backend, cudaStreamDestroy(stream_handle(stream))), "destroying a stream");
    free(stream);
}

static fl_status event_create(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err)
{
    const unsigned flags = (use == FL_EVENT_WAITED_FOR ? cudaEventBlockingSync : 0) |
                           (use == FL_EVENT_TIMED ? 0 : cudaEventDisableTiming);
    cudaEvent_t handle = NULL;
    FL_TRY(check(ON_DEVICE(backend, cudaEventCreateWithFlags(&handle, flags)), "making an event", err));
    cuda_event *event = calloc(1, sizeof *event);
    if (!event) {
        note_cleanup(cudaEventDestroy(handle), "destroying an event");
        return fl_fail_memory(err);
    }
    *event = (cuda_event){ { backend }, handle };
    *out = &event->base;
    return FL_OK;
}

static void event_destroy(fl_event *event)
{
    note_cleanup(ON_DEVICE(event->backend, cudaEventDestroy(event_handle(event))), "destroying an event");
    free(event);
}

static void copy(fl_stream *stream, void *to, const void *from, size_t bytes)
{
    note(stream, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, fl_stream_cuda(stream)), "copying");
}

static void record(fl_stream *stream, fl_event *event)
{
    note(stream, cudaEventRecord(event_handle(event), fl_stream_cuda(stream)), "recording an event");
}

static void await(fl_stream *stream, fl_event *event)
{
    note(stream, cudaStreamWaitEvent(fl_stream_cuda(stream), event_handle(event), 0), "joining two streams");
}

static fl_status event_wait(fl_event *event, fl_error *err)
{
    return check(ON_DEVICE(event->backend, cudaEventSynchronize(event_handle(event))), "working", err);
}

static fl_status event_elapsed(fl_event *from, fl_event *to, double *seconds, fl_error *err)
{
    float ms = 0;
    const cudaError_t result =
        ON_DEVICE(from->backend, cudaEventElapsedTime(&ms, event_handle(from), event_handle(to)));
    *seconds = ms / 1e3;
    return check(result, "reading its clock", err);
}

void *fl_stream_cuda(fl_stream *stream)
{
    note(stream, select_device(stream->backend->info.index), "being selected");
    return stream_handle(stream);
}

void fl_stream_note_launch(fl_stream *stream)
{
    note(stream, cudaGetLastError(), "launching a kernel");
}

fl_status fl_cuda_device_count(int *count, fl_error *err)
{
    int driver = 0;
    *count = 0;
    const cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaSuccess && *count > 0)
        return FL_OK;
    (void)cudaGetLastError();
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return fl_fail(err, FL_ERR_DEVICE, "no NVIDIA driver is installed");
    if (result == cudaErrorInsufficientDriver)
        return fl_fail(err, FL_ERR_DEVICE, "the NVIDIA driver supports CUDA %d, and this build needs CUDA %d",
                       driver / 1000, CUDART_VERSION / 1000);
    return fl_fail(err, FL_ERR_DEVICE, "CUDA finds no GPU: %s", cudaGetErrorString(result));
}

/* The runtime has loaded the driver by now. Linking it would keep the program from starting without one. */
static fl_status find_context(void **context, fl_error *err)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    int (*get_current)(void **) = NULL;
    if (driver)
        *(void **)&get_current = dlsym(driver, "cuCtxGetCurrent");
    const bool found = get_current && get_current(context) == 0 && *context;
    if (driver)
        dlclose(driver);
    return found ? FL_OK : fl_fail(err, FL_ERR_DEVICE, "the NVIDIA driver gives no context");
}

fl_status fl_backend_open_cuda(fl_backend **out, int index, fl_error *err)
{
    static const fl_driver driver = {
        allocate, free_memory, stream_create, stream_destroy, event_create, event_destroy,
        copy,     record,      await,         finish,         event_wait,   event_elapsed,
    };
    int count;
    FL_TRY(fl_cuda_device_count(&count, err));
    if (index >= count)
        return fl_fail(err, FL_ERR_DEVICE, "there is no GPU %d, and the last is %d", index, count - 1);

    struct cudaDeviceProp properties;
    FL_TRY(check(select_device(index), "starting", err));
    /* By default a waiting thread spins, which would cost a core for each pipeline. */
    FL_TRY(check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "starting", err));
    FL_TRY(check(cudaFree(NULL), "starting", err));
    FL_TRY(check(cudaGetDeviceProperties(&properties, index), "starting", err));
    if (!fl_cuda_has_kernels())
        return fl_fail(err, FL_ERR_DEVICE, "this build has no code for the %s; build with -Dgpu_arch=sm_%d%d",
                       properties.name, properties.major, properties.minor);

    fl_backend_info info = {
        .kind = FL_BACKEND_CUDA,
        .kind_name = "cuda",
        .index = index,
        .memory_bytes = properties.totalGlobalMem,
        .capability_major = properties.major,
        .capability_minor = properties.minor,
    };
    snprintf(info.name, sizeof info.name, "%s", properties.name);
    FL_TRY(find_context(&info.cuda_context, err));
    return fl_backend_create(out, &driver, &info, err);
}
