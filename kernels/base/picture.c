#include "base/picture.h"

#include <string.h>

bool fl_format_equal(const fl_format *a, const fl_format *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool fl_format_is_planar(const fl_format *format)
{
    return format->packing.places[0].step == 0;
}

fl_format fl_format_planar(const fl_format *format)
{
    fl_format planar = *format;
    memset(&planar.packing, 0, sizeof planar.packing);
    return planar;
}

fl_place fl_component_place(const fl_format *format, int component)
{
    return fl_format_is_planar(format) ? (fl_place){ component, 1, 0 } : format->packing.places[component];
}

int fl_component_width(const fl_format *format, int component)
{
    return fl_divide_up(format->width, 1 << fl_shift_x(format, component));
}

int fl_component_height(const fl_format *format, int component)
{
    return fl_divide_up(format->height, 1 << fl_shift_y(format, component));
}

int fl_plane_count(const fl_format *format)
{
    int count = 0;
    for (int c = 0; c < fl_component_count(format); c++)
        count = fl_max(count, fl_component_place(format, c).plane + 1);
    return count;
}

double fl_displayed_shape(const fl_format *format)
{
    const fl_ratio pixel = format->pixel_shape;
    return (double)format->width / format->height *
           (pixel.num > 0 && pixel.den > 0 ? (double)pixel.num / pixel.den : 1);
}

fl_plane fl_plane_shape(const fl_format *format, int plane)
{
    fl_plane shape = { 0 };
    for (int c = 0; c < fl_component_count(format); c++) {
        const fl_place place = fl_component_place(format, c);
        if (place.plane == plane) {
            shape.width = fl_max(shape.width, fl_component_width(format, c) * place.step);
            shape.height = fl_component_height(format, c);
        }
    }
    shape.pitch = (int)fl_plane_size(shape.width, 1, fl_sample_bytes(format));
    return shape;
}

size_t fl_plane_bytes(fl_plane plane)
{
    return (size_t)plane.pitch * plane.height;
}

fl_plane fl_plane_in(void *memory, int index, int width, int height, int sample_bytes)
{
    return (fl_plane){ (uint8_t *)memory + index * fl_plane_size(width, height, sample_bytes),
                       (int)fl_plane_size(width, 1, sample_bytes), width, height };
}

size_t fl_plane_size(int width, int height, int sample_bytes)
{
    return fl_round_up((size_t)width * sample_bytes, FL_PITCH_MULTIPLE) * height;
}

void fl_plane_copy_rect(fl_plane to, int to_x, int to_y, fl_plane from, fl_rect rect, int sample_bytes)
{
    for (int y = 0; y < rect.height; y++)
        memcpy(fl_row(to, to_y + y) + (size_t)to_x * sample_bytes,
               fl_row(from, rect.y + y) + (size_t)rect.x * sample_bytes, (size_t)rect.width * sample_bytes);
}

fl_picture fl_picture_in(const fl_format *format, void *memory)
{
    fl_picture picture = { .format = *format };
    uint8_t *next = memory;
    for (int p = 0; p < fl_plane_count(format); p++) {
        picture.planes[p] = fl_plane_shape(format, p);
        picture.planes[p].data = next;
        next += fl_plane_bytes(picture.planes[p]);
    }
    return picture;
}

size_t fl_picture_bytes(const fl_format *format)
{
    size_t bytes = 0;
    for (int p = 0; p < fl_plane_count(format); p++)
        bytes += fl_plane_bytes(fl_plane_shape(format, p));
    return bytes;
}

size_t fl_picture_span(const fl_picture *picture)
{
    size_t bytes = 0;
    for (int p = 0; p < fl_plane_count(&picture->format); p++)
        bytes += fl_plane_bytes(picture->planes[p]);
    return bytes;
}
