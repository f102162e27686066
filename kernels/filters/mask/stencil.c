#include "filters/mask/stencil.h"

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
