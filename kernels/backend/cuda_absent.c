/* Stands in for cuda.c in a build without the CUDA Toolkit. */
#include "backend/backend.h"

fl_status fl_cuda_device_count(int *count, fl_error *err)
{
    *count = 0;
    return fl_fail(err, FL_ERR_DEVICE, "this build has no CUDA, since nvcc was missing or turned off");
}

fl_status fl_backend_open_cuda(fl_backend **out, int index, fl_error *err)
{
    *out = NULL;
    return fl_cuda_device_count(&index, err);
}

void *fl_stream_cuda(fl_stream *stream)
{
    (void)stream;
    return NULL;
}
