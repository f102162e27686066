#include "filters/sharpen/sharpen.h"

#include "backend/parallel.h"

FL_PIXEL_FN void weigh_row(const fl_sharpen_job *job, int y, int bytes)
{
    const int width = job->alpha.width, white = (1 << job->planes.depth) - 1, count = job->planes.count;
    const uint8_t *alpha = fl_row(job->alpha, y);
    for (int p = 0; p < count; p++) {
        const uint8_t *in = fl_row(job->planes.in[p], y);
        uint16_t *restrict out = fl_row16(job->blurred.in[p], y);
        for (int x = 0; x < width; x++)
            out[x] = (uint16_t)fl_sharpen_weigh(fl_load(in, x, bytes), fl_load(alpha, x, bytes), white);
    }
    uint16_t *restrict opacity = fl_row16(job->blurred.in[count], y);
    for (int x = 0; x < width; x++)
        opacity[x] = (uint16_t)fl_sharpen_weigh(white, fl_load(alpha, x, bytes), white);
}

FL_PIXEL_FN void finish_row(const fl_sharpen_job *job, int y, int bytes)
{
    const int width = job->alpha.width, white = (1 << job->planes.depth) - 1, count = job->planes.count;
    const uint16_t *opacity = fl_row16(job->blurred.out[count], y);
    const float amount = job->amount;
    for (int p = 0; p < count; p++) {
        const uint8_t *in = fl_row(job->planes.in[p], y);
        const uint16_t *blurred = fl_row16(job->blurred.out[p], y);
        uint8_t *restrict out = fl_row(job->planes.out[p], y);
        for (int x = 0; x < width; x++)
            fl_store(out, x, bytes,
                     fl_sharpen_weighed(fl_load(in, x, bytes), blurred[x], opacity[x], amount, white));
    }
}

FL_VECTORISED static void weigh_band(const void *context, fl_band band)
{
    const fl_sharpen_job *job = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (job->planes.depth == 8)
            weigh_row(job, y, 1);
        else
            weigh_row(job, y, 2);
    }
}

FL_VECTORISED static void finish_band(const void *context, fl_band band)
{
    const fl_sharpen_job *job = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (job->planes.depth == 8)
            finish_row(job, y, 1);
        else
            finish_row(job, y, 2);
    }
}

void fl_sharpen_weigh_cpu(const fl_sharpen_job *job)
{
    fl_for_bands(job->alpha.height, fl_band_count(job->alpha.width, job->alpha.height, 1), weigh_band, job);
}

void fl_sharpen_finish_cpu(const fl_sharpen_job *job)
{
    fl_for_bands(job->alpha.height, fl_band_count(job->alpha.width, job->alpha.height, 1), finish_band, job);
}
