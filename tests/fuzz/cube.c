/* A .cube file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "filters/lut3d/cube.h"
#include "fuzz.h"
#include "scratch.h"

static void check_table(const fl_lut_table *table, int most)
{
    static const float values[] = { -1, 0, 0.5F, 1, 1e6F };
    REQUIRE(table->size >= 2 && table->size <= most);
    for (int c = 0; c < 3; c++) {
        REQUIRE(isfinite(table->least.at[c]) && isfinite(table->gain.at[c]) && table->gain.at[c] > 0);
        for (int i = 0; i < FL_COUNT(values); i++) {
            const fl_lut_place place = fl_lut_locate(table, c, values[i]);
            REQUIRE(place.node >= 0 && place.node + 1 < table->size && place.beyond >= 0 &&
                    place.beyond <= 1);
        }
    }
}

void fuzz_cube(fuzz_input input)
{
    const fl_path path = fuzz_write("look.cube", input.data, input.size);
    fl_cube cube = { 0 };
    fl_error err = { "" };
    if (fuzz_accepted(fl_cube_read(&cube, path.text, &err), &err)) {
        check_table(&cube.lut.cube, FL_MOST_CUBE_SIDE);
        if (cube.lut.curves.size)
            check_table(&cube.lut.curves, FL_MOST_CURVE_SIZE);
        /* The sanitizer fills new memory with 0xbe, which shows a node that was never set. */
        for (size_t i = 0; i < fl_lut_bytes(&cube.lut) / sizeof *cube.nodes; i++)
            for (int c = 0; c < 4; c++)
                REQUIRE(fabsf(cube.nodes[i].at[c]) <= (c < 3 ? 1e6F : 0));
    } else {
        REQUIRE(strstr(err.text, "look.cube"));
    }
    free(cube.nodes);
}
