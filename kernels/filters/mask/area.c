#include "filters/mask/area.h"

#include <stdlib.h>
#include <string.h>

enum { RED, GREEN, BLUE, ALPHA };
enum { NOT_BLACK = 32 }; /* Above a JPEG's noise, and below any colour that someone would paint with. */

static bool has_transparent_pixel(const fl_picture *picture)
{
    for (int y = 0; y < picture->format.height; y++)
        if (memchr(fl_row(picture->planes[ALPHA], y), 0, picture->format.width))
            return true;
    return false;
}

static void mark(fl_stencil *stencil, const fl_picture *picture)
{
    const bool by_alpha = has_transparent_pixel(picture);
    for (int y = 0; y < stencil->height; y++) {
        const uint8_t *red = fl_row(picture->planes[RED], y), *green = fl_row(picture->planes[GREEN], y),
                      *blue = fl_row(picture->planes[BLUE], y), *alpha = fl_row(picture->planes[ALPHA], y);
        uint8_t *marks = stencil->marks + (size_t)y * stencil->width;
        for (int x = 0; x < stencil->width; x++)
            marks[x] = by_alpha ? alpha[x] > 0 : fl_max(fl_max(red[x], green[x]), blue[x]) >= NOT_BLACK;
    }
}

static fl_status read_stencil(fl_stencil **out, const char *path, bool invert,
                              const fl_surroundings *surroundings, fl_error *err)
{
    fl_picture picture;
    if (!surroundings->load_picture)
        return fl_fail(err, FL_ERR_USAGE, "'%s' cannot be read here; use points", path);
    FL_TRY(surroundings->load_picture(path, &picture, err));
    const size_t pixels = (size_t)picture.format.width * picture.format.height;
    fl_stencil *stencil = *out = malloc(sizeof *stencil + pixels);
    if (stencil) {
        *stencil = (fl_stencil){ picture.format.width, picture.format.height };
        mark(stencil, &picture);
    }
    free(picture.planes[0].data);
    if (!stencil)
        return fl_fail_memory(err);
    if (!memchr(stencil->marks, !invert, pixels))
        return fl_fail(
            err, FL_ERR_USAGE,
            "'%s' would cover nothing; paint what is to %s in white on black, or in any colour on a "
            "transparent picture",
            path, invert ? "stay visible, and only that," : "be hidden");
    return FL_OK;
}

fl_status fl_stencil_load(fl_stencil **out, const char *file, bool invert,
                          const fl_surroundings *surroundings, fl_error *err)
{
    char *path;
    FL_TRY(fl_surroundings_path(surroundings, file, &path, err));
    const fl_status status = read_stencil(out, path, invert, surroundings, err);
    free(path);
    return status;
}

bool fl_stencil_equal(const fl_stencil *a, const fl_stencil *b)
{
    return a->width == b->width && a->height == b->height &&
           memcmp(a->marks, b->marks, (size_t)a->width * a->height) == 0;
}

/* The stencil's pixels that a frame's pixel overlaps, along one side: from the first, up to the end. */
static int first_under(int position, int frame_side, int stencil_side)
{
    return position * stencil_side / frame_side;
}

static int end_under(int position, int frame_side, int stencil_side)
{
    return fl_divide_up((position + 1) * stencil_side, frame_side);
}

/* Sets the pixels of row y that overlap any stencil pixel of that value. */
static void cover_by_stencil(const fl_stencil *stencil, uint8_t value, fl_plane cover, int y)
{
    uint8_t found[FL_MAX_SIDE], *row = fl_row(cover, y);
    const int width = stencil->width, bottom = end_under(y, cover.height, stencil->height);
    memset(found, 0, width);
    for (int from_y = first_under(y, cover.height, stencil->height); from_y < bottom; from_y++)
        for (int x = 0; x < width; x++)
            found[x] |= stencil->marks[(size_t)from_y * width + x] == value;
    for (int x = 0; x < cover.width; x++)
        for (int from_x = first_under(x, cover.width, width); from_x < end_under(x, cover.width, width);
             from_x++)
            row[x] |= found[from_x];
}

void fl_area_cover(const fl_area *area, fl_plane cover)
{
    uint8_t taken[FL_MAX_SIDE];
    for (int y = 0; y < cover.height; y++) {
        uint8_t *row = fl_row(cover, y);
        if (area->stencil)
            cover_by_stencil(area->stencil, !area->invert, cover, y);
        else
            memset(row, area->invert, cover.width);
        if (!area->polygon)
            continue;
        fl_polygon_row(area->polygon, area->invert ? FL_PIXELS_WITHIN : FL_PIXELS_TOUCHED, cover.width,
                       cover.height, y, taken);
        for (int x = 0; x < cover.width; x++)
            row[x] = taken[x] ? !area->invert : row[x];
    }
}

void fl_area_cover_chroma(fl_plane chroma, fl_plane luma, const fl_format *format)
{
    const int shift_x = format->chroma_shift_x;
    for (int y = 0; y < luma.height; y++) {
        const uint8_t *from = fl_row(luma, y);
        uint8_t *to = fl_row(chroma, y >> format->chroma_shift_y);
        for (int x = 0; x < luma.width; x++)
            to[x >> shift_x] |= from[x];
    }
}
