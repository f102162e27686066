#include "chain/registry.h"

#include <string.h>

#include "base/suggest.h"

extern const fl_filter fl_filter_bilateral, fl_filter_box, fl_filter_clahe, fl_filter_color, fl_filter_crop,
    fl_filter_deinterlace, fl_filter_denoise, fl_filter_dewarp, fl_filter_edges, fl_filter_gaussian,
    fl_filter_gray, fl_filter_health, fl_filter_lut3d, fl_filter_mask, fl_filter_median, fl_filter_motion,
    fl_filter_overlay, fl_filter_pad, fl_filter_rotate, fl_filter_scale, fl_filter_sharpen, fl_filter_skin,
    fl_filter_text, fl_filter_tonemap, fl_filter_tv, fl_filter_wave;

const fl_filter *const fl_filters[] = {
    &fl_filter_bilateral, &fl_filter_box,     &fl_filter_clahe,
    &fl_filter_color,     &fl_filter_crop,    &fl_filter_deinterlace,
    &fl_filter_denoise,   &fl_filter_dewarp,  &fl_filter_edges,
    &fl_filter_gaussian,  &fl_filter_gray,    &fl_filter_health,
    &fl_filter_lut3d,     &fl_filter_mask,    &fl_filter_median,
    &fl_filter_motion,    &fl_filter_overlay, &fl_filter_pad,
    &fl_filter_rotate,    &fl_filter_scale,   &fl_filter_sharpen,
    &fl_filter_skin,      &fl_filter_text,    &fl_filter_tonemap,
    &fl_filter_tv,        &fl_filter_wave,    NULL,
};

/* These are hints and not aliases, since the options differ. */
static const char *counterpart_of(const char *ffmpeg_name)
{
    static const char *const pairs[][2] = {
        { "boxblur", "box" },    { "bwdif", "deinterlace" },     { "drawtext", "text" },
        { "eq", "color" },       { "gblur", "gaussian" },        { "hflip", "rotate" },
        { "hqdn3d", "denoise" }, { "lenscorrection", "dewarp" }, { "nlmeans", "denoise" },
        { "sobel", "edges" },    { "transpose", "rotate" },      { "unsharp", "sharpen" },
        { "v360", "dewarp" },    { "vflip", "rotate" },          { "yadif", "deinterlace" },
    };
    for (int i = 0; i < FL_COUNT(pairs); i++)
        if (strcmp(pairs[i][0], ffmpeg_name) == 0)
            return pairs[i][1];
    return NULL;
}

fl_status fl_filter_find(const char *name, const fl_filter **out, fl_error *err)
{
    fl_suggestion suggestion = { .typed = name };
    for (const fl_filter *const *filter = fl_filters; *filter; filter++) {
        if (strcmp((*filter)->name, name) == 0) {
            *out = *filter;
            return FL_OK;
        }
        fl_suggestion_offer(&suggestion, (*filter)->name);
    }
    fl_error_set(err, "there is no filter '%.60s'", name);
    const char *ours = counterpart_of(name);
    if (ours)
        fl_error_append(err, "; use '%s', whose options 'framelathe filters %s' lists", ours, ours);
    else
        fl_suggestion_append(&suggestion, err);
    return FL_ERR_USAGE;
}
