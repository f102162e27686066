#include "filters/text/label.h"

#include <string.h>

#include "common/geometry.h"
#include "filters/text/text.h"

/* The same for any font, so that planning needs none. */
static int line_height(const fl_label_layout *layout)
{
    return fl_divide_up(5 * layout->size, 4);
}

static int box_height(const fl_label_layout *layout, int lines)
{
    return (int)fl_round_up(lines * line_height(layout) + layout->size / 4, 2);
}

size_t fl_label_most_bytes(const fl_label_layout *layout)
{
    return FL_LABEL_HEADER +
           (size_t)layout->frame.width * fl_min(box_height(layout, layout->most_lines), layout->frame.height);
}

/* Shapes the line at the cursor, and goes on to the next. */
static fl_line shape_line(fl_typesetter *typesetter, const char **cursor)
{
    const char *start = *cursor, *end = strchrnul(start, '\n');
    *cursor = *end ? end + 1 : end;
    return fl_typesetter_shape(typesetter, start, (int)(end - start));
}

size_t fl_label_draw(void *label, const fl_label_layout *layout, fl_typesetter *typesetter,
                     const fl_caption *caption, bool *lacks_glyphs)
{
    const fl_format *frame = &layout->frame;
    const int lines = fl_min(fl_caption_lines(caption), layout->most_lines), margin = layout->size / 2;
    const char *cursor = caption->text;
    int widest = 0;
    for (int i = 0; i < lines; i++) {
        const fl_line line = shape_line(typesetter, &cursor);
        widest = fl_max(widest, line.width);
        *lacks_glyphs |= line.lacks_glyphs;
    }
    fl_rect box = { .width = (int)fl_round_up(widest + 2 * (layout->size / 3), 2),
                    .height = box_height(layout, lines) };
    box.x = fl_position_with_margin(layout->x, box.width, frame->width, margin) & ~frame->chroma_shift_x;
    box.y = fl_position_with_margin(layout->y, box.height, frame->height, margin) & ~frame->chroma_shift_y;
    const fl_rect shown = *(fl_rect *)label = widest ? fl_clip_to_frame(box, frame) : (fl_rect){ 0 };
    const fl_plane ink = fl_label_ink(label);
    memset(ink.data, 0, fl_plane_bytes(ink));

    const fl_position alignment = { layout->x.anchor == FL_AT_OFFSET ? FL_AT_START : layout->x.anchor };
    const int left = box.x - shown.x + (box.width - widest) / 2, height = line_height(layout);
    int middle = box.y - shown.y + (box.height - (lines - 1) * height) / 2;
    cursor = caption->text;
    for (int i = 0; i < lines && ink.width && middle < ink.height + height; i++, middle += height) {
        const fl_line line = shape_line(typesetter, &cursor);
        if (middle > -height)
            fl_typesetter_draw(typesetter, ink, left + fl_position_pixels(alignment, line.width, widest),
                               middle);
    }
    return FL_LABEL_HEADER + fl_plane_bytes(ink);
}
