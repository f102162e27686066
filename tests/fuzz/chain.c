/* A chain, and then a line with a size. What parses is checked, loaded and planned for that size. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "chain/plan.h"
#include "fuzz.h"
#include "scratch.h"

static const fl_format formats[] = {
    { .model = FL_YUV, .depth = 8, .chroma_shift_x = 1, .chroma_shift_y = 1, .matrix = FL_MATRIX_BT709 },
    { .model = FL_RGB, .depth = 16, .has_alpha = true, .full_range = true, .orientation = 6 },
    { .model = FL_GRAY, .depth = 8, .matrix = FL_TAG_UNSPECIFIED, .pixel_shape = { 64, 45 } },
    { .model = FL_YUV,
      .depth = 10,
      .chroma_shift_x = 1,
      .matrix = FL_MATRIX_BT2020,
      .primaries = 9,
      .transfer = 16 },
};

static fl_status load_picture(const char *path, fl_picture *picture, fl_error *err)
{
    const fl_format format = { 5, 3, FL_RGB, .has_alpha = true, .depth = 8, .full_range = true };
    if (!strstr(path, ".png"))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is no picture", path);
    void *memory = malloc(fl_picture_bytes(&format));
    REQUIRE(memory);
    *picture = fl_picture_in(&format, memset(memory, 200, fl_picture_bytes(&format)));
    return FL_OK;
}

static void plan(const fl_chain *chain, int width, int height)
{
    for (int i = 0; i < FL_COUNT(formats); i++) {
        fl_error err = { "" };
        fl_forecast forecast = { formats[i] };
        forecast.format.width = width;
        forecast.format.height = height;
        if (!fuzz_accepted(fl_chain_forecast(chain, &forecast, &err), &err))
            continue;
        const fl_format *out = &forecast.format;
        REQUIRE(out->width >= 1 && out->width <= FL_MAX_SIDE && out->height >= 1 &&
                out->height <= FL_MAX_SIDE);
        REQUIRE(out->pixel_shape.num >= 0 && out->pixel_shape.den >= 0);
        REQUIRE(isfinite(forecast.cpu_seconds) && forecast.cpu_seconds >= 0);
        REQUIRE(forecast.bytes < (size_t)1 << 48);
    }
}

void fuzz_chain(fuzz_input input)
{
    static fl_path folder;
    if (!folder.text[0]) {
        folder = fuzz_path(".");
        fuzz_write_text("look.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    }
    const fl_surroundings surroundings = { "door", folder.text, load_picture };
    const char *text = fuzz_take_line(&input.text);
    int width, height;
    if (!fl_parse_size(input.text, 16000, &width, &height))
        width = 641, height = 360;

    fl_chain chain = { 0 };
    fl_error err = { "" };
    if (fuzz_accepted(fl_chain_parse(&chain, text, &err), &err)) {
        for (int i = 0; i < chain.count; i++)
            fuzz_require_in_range(chain.links[i].filter->options, chain.links[i].params);
        /* fontconfig would open files that the confinement does not see. */
        if (fuzz_accepted(fl_chain_check(&chain, &err), &err) && !fl_chain_has(&chain, "text") &&
            fuzz_accepted(fl_chain_load(&chain, &surroundings, &err), &err))
            plan(&chain, width, height);
        REQUIRE(fl_chain_equal(&chain, &chain));
    }
    fl_chain_free(&chain);
}
