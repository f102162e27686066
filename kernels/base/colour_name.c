#include "base/colour_name.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *code;
} named[] = {
    { "black", "#000000" },  { "silver", "#c0c0c0" }, { "gray", "#808080" },   { "white", "#ffffff" },
    { "maroon", "#800000" }, { "red", "#ff0000" },    { "purple", "#800080" }, { "fuchsia", "#ff00ff" },
    { "green", "#008000" },  { "lime", "#00ff00" },   { "olive", "#808000" },  { "yellow", "#ffff00" },
    { "navy", "#000080" },   { "blue", "#0000ff" },   { "teal", "#008080" },   { "aqua", "#00ffff" },
    { "none", "#00000000" },
};

bool fl_colour_parse(const char *text, fl_colour *colour)
{
    for (int i = 0; i < FL_COUNT(named); i++)
        if (strcasecmp(named[i].name, text) == 0)
            text = named[i].code;
    const size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[digits + 1])
        return false;
    const uint32_t read = (uint32_t)strtoul(text + 1, NULL, 16), code = digits == 8 ? read : read << 8 | 0xff;
    *colour = (fl_colour){ code >> 24, code >> 16 & 0xff, code >> 8 & 0xff, code & 0xff };
    return true;
}
