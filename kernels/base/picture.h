/* What a picture is made of, and where its samples lie. Valid as C17 and as CUDA.
 * Ownership: a picture only points at memory, on the host or the device; whoever made the memory owns it. */
#pragma once

#include "base/macros.h"

FL_BEGIN_C

enum {
    FL_MAX_PLANES = 4,
    FL_MAX_SIDE = 32768,
    FL_PITCH_MULTIPLE = 128, /* Of the rows that we lay out. */
    /* CUDA kernels need rows aligned to this, and may read a row's last 16 bytes whole. */
    FL_ROW_ALIGNMENT = 16,
};

/* Components come in the order Y, Y Cb Cr or R G B, and then alpha. */
typedef enum { FL_GRAY, FL_YUV, FL_RGB } fl_model;

/* Colour tags are the code points of ITU-T H.273. These are the ones that the code has to tell apart. */
enum {
    FL_MATRIX_RGB = 0,
    FL_MATRIX_BT709 = 1,
    FL_TAG_UNSPECIFIED = 2,
    FL_MATRIX_FCC = 4,
    FL_MATRIX_BT470BG = 5,
    FL_MATRIX_BT601 = 6,
    FL_MATRIX_SMPTE240 = 7,
    FL_MATRIX_BT2020 = 9,
    FL_MATRIX_BT2020_CONSTANT = 10,
};

/* Where a subsampled chroma sample lies among its luma samples. Unspecified counts as left. */
typedef enum { FL_SITING_UNSPECIFIED, FL_SITING_LEFT, FL_SITING_CENTRE, FL_SITING_TOP_LEFT } fl_siting;

typedef struct {
    int num, den;
} fl_ratio;

/* Sample x of a component is sample `offset + x * step` of a row of `plane`. */
typedef struct {
    int plane, step, offset;
} fl_place;

/* How decoders and encoders store components. All zero means planar, which is what filters see unless they
 * have `reads_packed`. */
typedef struct {
    fl_place places[FL_MAX_PLANES];
    int shift; /* Unused low bits of each sample, as in P010. */
    int big_endian;
} fl_packing;

/* Every field is an int, so that two formats compare byte by byte. */
typedef struct {
    int width, height;
    fl_model model;
    int has_alpha;
    int depth;                          /* 8 in one byte, or 9 to 16 in two. */
    int chroma_shift_x, chroma_shift_y; /* 0 or 1. */
    fl_siting siting;
    int full_range;
    int matrix, primaries, transfer;
    fl_ratio pixel_shape; /* 0 if unknown. */
    fl_packing packing;
    /* EXIF's: 2 to 8 for a picture that is stored turned or mirrored, 0 or 1 for an upright one. Only a
     * plan's input has one; the other fields describe it as stored. */
    int orientation;
} fl_format;

typedef struct {
    uint8_t *data;
    int pitch;         /* In bytes. */
    int width, height; /* In samples. */
} fl_plane;

typedef struct {
    fl_format format;
    fl_plane planes[FL_MAX_PLANES];
} fl_picture;

typedef struct {
    int x, y, width, height;
} fl_rect;

FL_PIXEL_FN uint8_t *fl_row(fl_plane plane, int y)
{
    return plane.data + (ptrdiff_t)y * plane.pitch;
}

FL_PIXEL_FN uint16_t *fl_row16(fl_plane plane, int y)
{
    return (uint16_t *)fl_row(plane, y);
}

/* With a constant `bytes`, one inlined loop serves both sample sizes at full speed. */
FL_PIXEL_FN int fl_load(const uint8_t *row, int x, int bytes)
{
    return bytes == 1 ? row[x] : ((const uint16_t *)row)[x];
}

FL_PIXEL_FN void fl_store(uint8_t *row, int x, int bytes, int value)
{
    if (bytes == 1)
        row[x] = (uint8_t)value;
    else
        ((uint16_t *)row)[x] = (uint16_t)value;
}

FL_PIXEL_FN int fl_sample_bytes(const fl_format *format)
{
    return format->depth > 8 ? 2 : 1;
}

FL_PIXEL_FN int fl_white(const fl_format *format)
{
    return (1 << format->depth) - 1;
}

/* Components without alpha, which is also alpha's index. */
FL_PIXEL_FN int fl_colour_count(const fl_format *format)
{
    return format->model == FL_GRAY ? 1 : 3;
}

FL_PIXEL_FN int fl_component_count(const fl_format *format)
{
    return fl_colour_count(format) + format->has_alpha;
}

FL_PIXEL_FN bool fl_is_chroma(const fl_format *format, int component)
{
    return format->model == FL_YUV && (component == 1 || component == 2);
}

FL_PIXEL_FN int fl_shift_x(const fl_format *format, int component)
{
    return fl_is_chroma(format, component) ? format->chroma_shift_x : 0;
}

FL_PIXEL_FN int fl_shift_y(const fl_format *format, int component)
{
    return fl_is_chroma(format, component) ? format->chroma_shift_y : 0;
}

/* Whether subsampled chroma lies on a luma sample, rather than between two. */
FL_PIXEL_FN bool fl_cosited_x(const fl_format *format)
{
    return format->siting != FL_SITING_CENTRE;
}

FL_PIXEL_FN bool fl_cosited_y(const fl_format *format)
{
    return format->siting == FL_SITING_TOP_LEFT;
}

bool fl_format_equal(const fl_format *a, const fl_format *b);
bool fl_format_is_planar(const fl_format *format);
fl_format fl_format_planar(const fl_format *format);
fl_place fl_component_place(const fl_format *format, int component);
int fl_component_width(const fl_format *format, int component);
int fl_component_height(const fl_format *format, int component);
int fl_plane_count(const fl_format *format);
/* Width over height, as a player shows it. */
double fl_displayed_shape(const fl_format *format);

/* A plane's size and our pitch for it, with no memory yet. */
fl_plane fl_plane_shape(const fl_format *format, int plane);
size_t fl_plane_bytes(fl_plane plane);

/* Plane `index` of several that lie one after another in `memory`. Samples may be of any size. */
fl_plane fl_plane_in(void *memory, int index, int width, int height, int sample_bytes);
/* The bytes of one of those. */
size_t fl_plane_size(int width, int height, int sample_bytes);

/* `to_x` and `to_y` place the copy. Host memory only. */
void fl_plane_copy_rect(fl_plane to, int to_x, int to_y, fl_plane from, fl_rect rect, int sample_bytes);

/* Lays a picture's planes out one after another in `memory`, which holds fl_picture_bytes. */
fl_picture fl_picture_in(const fl_format *format, void *memory);
size_t fl_picture_bytes(const fl_format *format);
/* The bytes of all its planes, each at its own pitch. They need not lie together. */
size_t fl_picture_span(const fl_picture *picture);

FL_END_C
