#include "filters/text/typesetter.h"

#include <freetype/freetype.h>
#include <freetype/ftoutln.h>
#include <hb-ft.h>
#include <math.h>
#include <stdlib.h>

struct fl_typesetter {
    FT_Library library;
    FT_Face face;
    hb_font_t *font;
    hb_buffer_t *line;
};

static fl_status set_up(fl_typesetter *t, const fl_font *font, int size, fl_error *err)
{
    if (FT_Init_FreeType(&t->library) != 0)
        return fl_fail_memory(err);
    if (FT_New_Memory_Face(t->library, font->file.data, (FT_Long)font->file.size, font->index, &t->face) !=
            0 ||
        !FT_IS_SCALABLE(t->face) || FT_Set_Pixel_Sizes(t->face, 0, size) != 0)
        return fl_fail(err, FL_ERR_USAGE,
                       "the font is damaged, or has no outlines; use a TrueType or OpenType one");
    t->font = hb_ft_font_create_referenced(t->face);
    t->line = hb_buffer_create();
    return hb_buffer_allocation_successful(t->line) ? FL_OK : fl_fail_memory(err);
}

fl_status fl_typesetter_create(fl_typesetter **out, const fl_font *font, int size, fl_error *err)
{
    fl_typesetter *t = calloc(1, sizeof *t);
    if (!t)
        return fl_fail_memory(err);
    const fl_status status = set_up(t, font, size, err);
    if (status == FL_OK)
        *out = t;
    else
        fl_typesetter_destroy(t);
    return status;
}

void fl_typesetter_destroy(fl_typesetter *typesetter)
{
    if (!typesetter)
        return;
    hb_buffer_destroy(typesetter->line);
    hb_font_destroy(typesetter->font);
    FT_Done_FreeType(typesetter->library); /* And its face. */
    free(typesetter);
}

/* Both libraries count in 64ths of a pixel. */
static int pixels(double sixty_fourths)
{
    return (int)lround(sixty_fourths / 64);
}

fl_line fl_typesetter_shape(fl_typesetter *typesetter, const char *text, int bytes)
{
    /* Digits of one width keep a clock from twitching. */
    static const hb_feature_t tabular = { HB_TAG('t', 'n', 'u', 'm'), 1, HB_FEATURE_GLOBAL_START,
                                          HB_FEATURE_GLOBAL_END };
    hb_buffer_clear_contents(typesetter->line);
    hb_buffer_add_utf8(typesetter->line, text, bytes, 0, bytes);
    hb_buffer_guess_segment_properties(typesetter->line);
    hb_shape(typesetter->font, typesetter->line, &tabular, 1);

    unsigned count;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(typesetter->line, &count);
    const hb_glyph_position_t *places = hb_buffer_get_glyph_positions(typesetter->line, NULL);
    double width = 0;
    bool lacks_glyphs = false;
    for (unsigned i = 0; i < count; i++) {
        width += places[i].x_advance;
        lacks_glyphs |= glyphs[i].codepoint == 0;
    }
    return (fl_line){ fl_max(pixels(width), 0), lacks_glyphs };
}

/* FreeType's y points up. */
static void add_spans(int y, int count, const FT_Span *spans, void *context)
{
    const fl_plane *ink = context;
    uint8_t *row = fl_row(*ink, ink->height - 1 - y);
    for (const FT_Span *span = spans; span < spans + count; span++)
        for (int x = span->x; x < span->x + span->len; x++)
            row[x] = (uint8_t)fl_min(row[x] + span->coverage, 255);
}

void fl_typesetter_draw(fl_typesetter *typesetter, fl_plane ink, int left, int middle)
{
    FT_Face face = typesetter->face;
    const FT_Size_Metrics *metrics = &face->size->metrics;
    const FT_Pos baseline =
        64L * (ink.height - middle - pixels((double)(metrics->ascender + metrics->descender) / 2));
    const FT_Pos reach = 64L * 4 * metrics->x_ppem; /* No glyph's ink lies further from its pen. */
    FT_Raster_Params raster = { .flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                                .gray_spans = add_spans,
                                .user = &ink,
                                .clip_box = { 0, 0, ink.width, ink.height } };
    unsigned count;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(typesetter->line, &count);
    const hb_glyph_position_t *places = hb_buffer_get_glyph_positions(typesetter->line, NULL);
    FT_Pos pen = 64L * left;
    for (unsigned i = 0; i < count && pen < 64L * ink.width + reach; pen += places[i++].x_advance) {
        if (pen < -reach ||
            FT_Load_Glyph(face, glyphs[i].codepoint, FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0 ||
            face->glyph->format != FT_GLYPH_FORMAT_OUTLINE)
            continue;
        FT_Outline_Translate(&face->glyph->outline, pen + places[i].x_offset, baseline + places[i].y_offset);
        FT_Outline_Render(typesetter->library, &face->glyph->outline, &raster);
    }
}
