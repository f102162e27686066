#include "filters/deinterlace/deinterlace.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    const fl_field_job *job;
    fl_field_planes planes;
    int bytes;
} walk;

FL_PIXEL_FN void poll_row(const walk *w, int y, int bytes, unsigned long long votes[2])
{
    const fl_plane now = w->planes.now, before = w->planes.before;
    const uint8_t *rows[] = { fl_row(now, y - 1),    fl_row(now, y),    fl_row(now, y + 1),
                              fl_row(before, y - 1), fl_row(before, y), fl_row(before, y + 1) };
    const int white = w->job->white;
    uint32_t top = 0, bottom = 0; /* The longest row of the largest votes just fits. */
    for (int x = 0; x < now.width; x++) {
        const int vote = fl_field_vote(
            fl_load(rows[1], x, bytes), fl_load(rows[0], x, bytes) + fl_load(rows[2], x, bytes),
            fl_load(rows[4], x, bytes), fl_load(rows[3], x, bytes) + fl_load(rows[5], x, bytes), y, white);
        top += fl_max(vote, 0);
        bottom += fl_max(-vote, 0);
    }
    votes[0] += top;
    votes[1] += bottom;
}

FL_VECTORISED static void poll_band(const void *context, fl_band band)
{
    const walk *w = context;
    unsigned long long votes[2] = { 0 };
    for (int y = fl_max(band.top, 1); y < fl_min(band.bottom, w->planes.now.height - 1); y++) {
        if (w->bytes == 1)
            poll_row(w, y, 1, votes);
        else
            poll_row(w, y, 2, votes);
    }
    for (int row = 0; row < 2; row++)
        __atomic_fetch_add(&w->job->poll->votes[row], votes[row], __ATOMIC_RELAXED);
}

FL_PIXEL_FN void fill_samples(uint8_t *restrict out, const walk *w, int y, int bytes, bool is_second)
{
    const fl_plane now = w->planes.now, before = w->planes.before;
    const uint8_t *own[6], *own_before[2], *other[3], *other_before[3];
    for (int i = 0; i < 6; i++)
        own[i] = fl_row(now, fl_field_row(y, 2 * i - 5, now.height));
    for (int i = 0; i < 2; i++)
        own_before[i] = fl_row(before, fl_field_row(y, 2 * i - 1, now.height));
    for (int i = 0; i < 3; i++) {
        other[i] = fl_row(now, fl_field_row(y, 2 * i - 2, now.height));
        other_before[i] = fl_row(before, fl_field_row(y, 2 * i - 2, now.height));
    }
    const int white = w->job->white, least_leeway = fl_field_least_leeway(w->job);
#define AT(row) fl_load(row, x, bytes)
    for (int x = 0; x < now.width; x++) {
        const fl_field_column column = {
            { AT(own[0]), AT(own[1]), AT(own[2]), AT(own[3]), AT(own[4]), AT(own[5]) },
            { AT(own_before[0]), AT(own_before[1]) },
            { AT(other[0]), AT(other[1]), AT(other[2]) },
            { AT(other_before[0]), AT(other_before[1]), AT(other_before[2]) },
        };
        fl_store(out, x, bytes, fl_field_fill(&column, is_second, least_leeway, white));
    }
#undef AT
}

FL_PIXEL_FN void fill_row(uint8_t *out, const walk *w, int y, int bytes)
{
    if (w->job->is_second)
        fill_samples(out, w, y, bytes, true);
    else
        fill_samples(out, w, y, bytes, false);
}

FL_VECTORISED static void fill_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_field_planes *planes = &w->planes;
    const size_t row_bytes = (size_t)planes->now.width * w->bytes;
    for (int y = band.top; y < band.bottom; y++) {
        uint8_t *out = fl_row(planes->out, y);
        if (fl_field_has_row(w->job, y, planes->now.height))
            memcpy(out, fl_row(planes->now, y), row_bytes);
        else if (w->bytes == 1)
            fill_row(out, w, y, 1);
        else
            fill_row(out, w, y, 2);
        memcpy(fl_row(planes->next_before, y), fl_row(w->job->comes_again ? planes->before : planes->now, y),
               row_bytes);
    }
}

static void walk_plane(const fl_field_job *job, int plane, int bytes,
                       void (*walk_band)(const void *, fl_band))
{
    const walk w = { job, job->planes[plane], bytes };
    const fl_plane size = w.planes.now;
    if (size.data)
        fl_for_bands(size.height, fl_band_count(size.width, size.height, 1), walk_band, &w);
}

void fl_deinterlace_cpu(const fl_field_job *job, const fl_format *format)
{
    const int bytes = fl_sample_bytes(format);
    if (job->poll && !job->is_second) {
        if (job->has_before)
            walk_plane(job, 0, bytes, poll_band);
        fl_field_decide(job);
    }
    for (int p = 0; p < fl_plane_count(format); p++)
        walk_plane(job, p, bytes, fill_band);
}
