/* The text filter's pattern, and the same bytes as its file. */
#include <string.h>

#include "filters/text/caption.h"
#include "fuzz.h"
#include "scratch.h"

static void check(const fl_caption *caption)
{
    const size_t length = strnlen(caption->text, sizeof caption->text);
    REQUIRE(length <= FL_MAX_CAPTION_BYTES && (length == 0 || caption->text[length - 1] != '\n'));
    for (const char *c = caption->text; *c; c++)
        REQUIRE(*c == '\n' || ((unsigned char)*c >= ' ' && *c != 0x7f));
}

void fuzz_caption(fuzz_input input)
{
    static const fl_frame_time times[] = { { 0 }, { 1790000000.5, -3599.9996, 7 }, { 4e9, 1e9, INT64_MAX } };
    fl_zone *zone;
    fl_caption caption;
    fl_error err = { "" };
    REQUIRE(fl_zone_load(&zone, "UTC", &err) == FL_OK);
    for (int i = 0; i < FL_COUNT(times); i++) {
        fl_caption_fill(&caption, input.text, "t\xc3\xbcr", zone, times[i]);
        check(&caption);
    }
    fl_zone_free(zone);

    const fl_caption filled = caption;
    if (fuzz_accepted(fl_caption_read(&caption, fuzz_write("caption", input.data, input.size).text, &err),
                      &err))
        check(&caption);
    else
        REQUIRE(strcmp(caption.text, filled.text) == 0);
    /* Without fields, a pattern says what a file does. */
    if (!strpbrk(input.text, "%{") && strlen(input.text) == input.size)
        REQUIRE(strcmp(caption.text, filled.text) == 0);
}
