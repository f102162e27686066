#include "filters/overlay/sticker.h"

#include <math.h>

#include "backend/parallel.h"
#include "common/colour.h"
#include "common/geometry.h"

enum { ALPHA = 3 };

/* Red, green and blue, each times alpha, and alpha: so what lies under clear pixels never shows. */
typedef struct {
    double at[4];
} paint;

typedef struct {
    const fl_sticker_layout *layout;
    const fl_format *frame;
    const fl_picture *picture;
    double opacity;
    void *dabs;
    fl_affine levels[FL_MAX_PLANES];
    fl_rect blocks; /* A block is the pixels of one chroma sample. */
} painter;

static fl_rect in_samples(fl_rect pixels, int shift_x, int shift_y)
{
    const int left = pixels.x >> shift_x, top = pixels.y >> shift_y;
    return (fl_rect){ left, top, ((pixels.x + pixels.width + shift_x) >> shift_x) - left,
                      ((pixels.y + pixels.height + shift_y) >> shift_y) - top };
}

size_t fl_sticker_plan(fl_sticker_layout *layout, const fl_format *frame, fl_rect whole)
{
    const fl_rect shown = fl_clip_to_frame(whole, frame);
    *layout = (fl_sticker_layout){ { .level_unit = ldexpf(1, frame->depth - 16) }, whole, shown };
    size_t dabs = 0;
    for (int p = 0; shown.width > 0 && p < fl_plane_count(frame); p++) {
        fl_rect box = in_samples(shown, fl_shift_x(frame, p), fl_shift_y(frame, p));
        box.width = (int)fl_round_up(box.width + box.x % FL_DAB_RUN, FL_DAB_RUN);
        box.x -= box.x % FL_DAB_RUN;
        layout->sticker.planes[p] = (fl_sticker_plane){ box, dabs };
        dabs += (size_t)box.width * box.height;
    }
    return dabs * sizeof(fl_dab);
}

/* A triangle over the picture's pixels along one side. Shrinking widens it, or it would alias. */
typedef struct {
    double centre, slope;
    int first, last;
} tent;

static tent tent_at(int position, int scaled_size, int size)
{
    const double ratio = (double)size / scaled_size, centre = (position + 0.5) * ratio - 0.5,
                 reach = ratio > 1 ? ratio : 1;
    return (tent){ centre, 1 / reach, fl_max((int)(centre - reach + 1), 0),
                   fl_min((int)ceil(centre + reach - 1), size - 1) };
}

static double weight_of(tent t, int position)
{
    return 1 - fabs(position - t.centre) * t.slope;
}

static paint paint_at(const painter *job, int x, int y)
{
    const fl_rect whole = job->layout->whole;
    const fl_plane *planes = job->picture->planes;
    const tent across = tent_at(x - whole.x, whole.width, planes[0].width),
               down = tent_at(y - whole.y, whole.height, planes[0].height);
    paint sum = { 0 };
    double total = 0;
    for (int row = down.first; row <= down.last; row++) {
        for (int column = across.first; column <= across.last; column++) {
            const double weight = weight_of(down, row) * weight_of(across, column),
                         alpha = weight * fl_row(planes[ALPHA], row)[column];
            for (int c = 0; c < ALPHA; c++)
                sum.at[c] += alpha * fl_row(planes[c], row)[column];
            sum.at[ALPHA] += alpha;
            total += weight;
        }
    }
    const double gain = job->opacity / (total * UINT8_MAX);
    for (int c = 0; c <= ALPHA; c++)
        sum.at[c] *= gain;
    return sum;
}

/* `sum` is over so many `pixels`. In the alpha plane, any colour is white. */
static void set_dab(const painter *job, int plane, int x, int y, paint sum, int pixels)
{
    if (sum.at[ALPHA] <= 0)
        return;
    const double *weights = job->levels[plane].weights;
    const double level =
        job->levels[plane].bias +
        (weights[0] * sum.at[0] + weights[1] * sum.at[1] + weights[2] * sum.at[2]) / sum.at[ALPHA];
    *fl_dab_at(&job->layout->sticker.planes[plane], job->dabs, x, y) =
        (fl_dab){ fl_round_level((float)level / job->layout->sticker.level_unit, UINT16_MAX),
                  fl_round_level((float)(sum.at[ALPHA] / pixels * UINT16_MAX), UINT16_MAX) };
}

static void fill_block(const painter *job, int column, int row)
{
    const fl_format *frame = job->frame;
    const fl_rect shown = job->layout->shown;
    const int shift_x = fl_shift_x(frame, 1), shift_y = fl_shift_y(frame, 1);
    const int left = column << shift_x, right = fl_min((column + 1) << shift_x, frame->width),
              top = row << shift_y, bottom = fl_min((row + 1) << shift_y, frame->height);
    paint sum = { 0 };
    for (int y = fl_max(top, shown.y); y < fl_min(bottom, shown.y + shown.height); y++) {
        for (int x = fl_max(left, shown.x); x < fl_min(right, shown.x + shown.width); x++) {
            const paint own = paint_at(job, x, y);
            for (int p = 0; p < fl_plane_count(frame); p++)
                if (!fl_is_chroma(frame, p))
                    set_dab(job, p, x, y, own, 1);
            for (int c = 0; c <= ALPHA; c++)
                sum.at[c] += own.at[c];
        }
    }
    for (int p = 1; fl_is_chroma(frame, p); p++)
        set_dab(job, p, column, row, sum, (right - left) * (bottom - top));
}

static void fill_band(const void *context, fl_band band)
{
    const painter *job = context;
    for (int row = band.top; row < band.bottom; row++)
        for (int column = 0; column < job->blocks.width; column++)
            fill_block(job, job->blocks.x + column, job->blocks.y + row);
}

void fl_sticker_fill(const fl_sticker_layout *layout, const fl_format *frame, const fl_picture *picture,
                     double opacity, void *dabs)
{
    const fl_format opaque = { .model = FL_RGB, .depth = 8, .full_range = true };
    painter job = {
        layout,  frame, picture,
        opacity, dabs,  .blocks = in_samples(layout->shown, fl_shift_x(frame, 1), fl_shift_y(frame, 1))
    };
    for (int p = 0; p < fl_plane_count(frame); p++)
        job.levels[p] = fl_colour_affine(&opaque, frame, p);
    fl_for_bands(job.blocks.height, fl_band_count(job.blocks.width, job.blocks.height, 1), fill_band, &job);
}
