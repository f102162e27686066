/* A polygon's points, and the pixels that it then takes. */
#include <math.h>

#include "common/polygon.h"
#include "fuzz.h"

enum { WIDTH = 20, HEIGHT = 7 };

void fuzz_polygon(fuzz_input input)
{
    fl_polygon polygon;
    fl_error err = { "" };
    if (!fuzz_accepted(fl_polygon_parse(&polygon, input.text, &err), &err))
        return;
    REQUIRE(polygon.count >= 3 && polygon.count <= FL_MAX_CORNERS);
    fl_point least = { 1, 1 }, most = { 0, 0 };
    for (const fl_point *c = polygon.corners; c < polygon.corners + polygon.count; c++) {
        REQUIRE(c->x >= 0 && c->x <= 1 && c->y >= 0 && c->y <= 1);
        least = (fl_point){ fmin(least.x, c->x), fmin(least.y, c->y) };
        most = (fl_point){ fmax(most.x, c->x), fmax(most.y, c->y) };
    }
    for (int y = 0; y < HEIGHT; y++) {
        uint8_t touched[WIDTH], within[WIDTH];
        fl_polygon_row(&polygon, FL_PIXELS_TOUCHED, WIDTH, HEIGHT, y, touched);
        fl_polygon_row(&polygon, FL_PIXELS_WITHIN, WIDTH, HEIGHT, y, within);
        for (int x = 0; x < WIDTH; x++) {
            REQUIRE(within[x] <= touched[x] && touched[x] <= 1);
            REQUIRE(!touched[x] || (x + 1 >= least.x * WIDTH && x <= most.x * WIDTH &&
                                    y + 1 >= least.y * HEIGHT && y <= most.y * HEIGHT));
        }
    }
}
