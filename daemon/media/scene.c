/* The scene is 160 by 90 units, whatever the picture's size. */
#include "media/scene.h"

#include <math.h>
#include <string.h>

#include "common/colour.h"

static const double SCENE_WIDTH = 160, SCENE_HEIGHT = 90, HORIZON = 58;

typedef struct {
    const fl_picture *picture;
    fl_affine from_rgb[3];
} canvas;

typedef struct {
    double x, y, width, height;
} area;

fl_format fl_scene_format(int width, int height)
{
    return (fl_format){
        .width = width,
        .height = height,
        .model = FL_YUV,
        .depth = 8,
        .chroma_shift_x = 1,
        .chroma_shift_y = 1,
        .siting = FL_SITING_LEFT,
        .matrix = FL_MATRIX_BT709,
        .primaries = FL_MATRIX_BT709, /* All three tags share that code. */
        .transfer = FL_MATRIX_BT709,
        .pixel_shape = { 1, 1 },
    };
}

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
    uint32_t blended = 0;
    for (int shift = 0; shift < 24; shift += 8)
        blended |= (uint32_t)lround((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share)
                   << shift;
    return blended;
}

static int level(const canvas *c, int plane, uint32_t rgb)
{
    const fl_affine *mix = &c->from_rgb[plane];
    return (int)lround(mix->bias + mix->weights[0] * (rgb >> 16) + mix->weights[1] * (rgb >> 8 & 255) +
                       mix->weights[2] * (rgb & 255));
}

/* Fills a box or the ellipse inside it, fading from one colour at the top to another at the bottom. */
static void fill(const canvas *c, area where, bool round, uint32_t top_colour, uint32_t bottom_colour)
{
    for (int p = 0; p < 3; p++) {
        const fl_plane plane = c->picture->planes[p];
        const double across = plane.width / SCENE_WIDTH, down = plane.height / SCENE_HEIGHT;
        const int top = (int)lround(where.y * down), bottom = (int)lround((where.y + where.height) * down);
        const int flat_level = level(c, p, top_colour);
        for (int y = fl_max(top, 0); y < fl_min(bottom, plane.height); y++) {
            const double share = (y + 0.5 - top) / (bottom - top);
            const double half = where.width * (round ? sqrt(share * (1 - share)) : 0.5);
            const double middle = where.x + where.width / 2;
            const int left = fl_clamp((int)((middle - half) * across + 0.5), 0, plane.width);
            const int right = fl_clamp((int)((middle + half) * across + 0.5), 0, plane.width);
            const int value = top_colour == bottom_colour
                                  ? flat_level
                                  : level(c, p, blend(top_colour, bottom_colour, share));
            memset(fl_row(plane, y) + left, value, (size_t)(right - left));
        }
    }
}

static void box(const canvas *c, area where, uint32_t colour)
{
    fill(c, where, false, colour, colour);
}

static void oval(const canvas *c, area where, uint32_t colour)
{
    fill(c, where, true, colour, colour);
}

/* The left edge of something that crosses the scene again and again; a negative speed goes leftwards. */
static double travel(double seconds, double speed, double start, double width)
{
    const double lap = SCENE_WIDTH + width, gone = fmod(start + width + speed * seconds, lap);
    return (gone < 0 ? gone + lap : gone) - width;
}

static void draw_houses(const canvas *c, double seconds)
{
    static const struct {
        double x, width, height;
        uint32_t colour;
    } houses[] = {
        { 4, 22, 30, 0x2f6f8f },  { 28, 17, 40, 0x46508c },  { 47, 27, 25, 0x3f8f6b },
        { 90, 22, 35, 0x6f5aa0 }, { 114, 17, 25, 0x2a8c9c }, { 133, 22, 30, 0x55657a },
    };
    for (int h = 0; h < FL_COUNT(houses); h++) {
        const double roof = HORIZON - houses[h].height;
        box(c, (area){ houses[h].x, roof, houses[h].width, houses[h].height }, houses[h].colour);
        box(c, (area){ houses[h].x - 0.5, roof - 1, houses[h].width + 1, 1 }, 0x20283a);
        for (int row = 0; 5 * row + 7 < houses[h].height; row++) {
            for (int column = 0; 5 * column + 5 < houses[h].width; column++) {
                const bool lit = (h * 7 + row * 5 + column * 3 + (int)fmod(seconds / 2, 4)) % 4 == 0;
                box(c, (area){ houses[h].x + 2 + 5 * column, roof + 2.5 + 5 * row, 3, 3 },
                    lit ? 0xfff35c : 0xcfe6f5);
            }
        }
    }
    box(c, (area){ 81, 47, 2, 11 }, 0x33302c);
    fill(c, (area){ 75.5, 34, 13, 16 }, true, 0x62c04a, 0x1f6b2e);
    for (int post = 0; post < 100; post++)
        box(c, (area){ 1.6 * post, HORIZON - 3, 0.5, 4 }, 0xf4f4f4);
}

static void draw_walker(const canvas *c, double seconds)
{
    const double x = travel(seconds, 9, 36, 10), stride = 1.6 * sin(seconds * 6);
    box(c, (area){ x + 3.8 + stride, 59, 2.4, 9 }, 0x1c2440);
    box(c, (area){ x + 3.8 - stride, 59, 2.4, 9 }, 0x2a3760);
    box(c, (area){ x + 1.5, 49, 7, 11 }, 0xe0203a);
    oval(c, (area){ x + 1.3, 40, 7.4, 6 }, 0x1a1a1e);
    oval(c, (area){ x + 1.5, 41.5, 7, 8 }, 0xe0ac8a);
    oval(c, (area){ x + 4.6, 44.2, 0.8, 0.9 }, 0x1a1a1e);
    oval(c, (area){ x + 6.8, 44.2, 0.8, 0.9 }, 0x1a1a1e);
    oval(c, (area){ x + 4 - stride, 56.5, 2.2, 2.4 }, 0xe0ac8a);
}

static void draw_car(const canvas *c, double seconds)
{
    const double x = travel(seconds, -32, 104, 36);
    oval(c, (area){ x + 7, 66, 24, 14 }, 0xffd400);
    oval(c, (area){ x + 9.5, 67.5, 19, 11 }, 0xbfe3f7);
    fill(c, (area){ x, 73, 36, 7.5 }, false, 0xffd400, 0xd9a800);
    for (int wheel = 0; wheel < 2; wheel++) {
        oval(c, (area){ x + 4 + 21 * wheel, 77, 7, 7 }, 0x101014);
        oval(c, (area){ x + 6 + 21 * wheel, 79, 3, 3 }, 0xc8ccd4);
    }
}

void fl_scene_draw(const fl_picture *picture, double seconds)
{
    const fl_format rgb = { .model = FL_RGB, .depth = 8, .full_range = true };
    canvas c = { .picture = picture };
    for (int p = 0; p < 3; p++)
        c.from_rgb[p] = fl_colour_affine(&rgb, &picture->format, p);

    fill(&c, (area){ 0, 0, SCENE_WIDTH, HORIZON }, false, 0x3c86dc, 0xcfe9fb);
    oval(&c, (area){ 128, 5, 12, 12 }, 0xfff35c);
    for (int cloud = 0; cloud < 3; cloud++) {
        const double x = travel(seconds, 1.5 + cloud, 10 + 46 * cloud, 22), y = 6 + 4 * (cloud % 2);
        oval(&c, (area){ x, y + 2, 22, 5 }, 0xffffff);
        oval(&c, (area){ x + 5, y - 1, 11, 7 }, 0xffffff);
    }
    fill(&c, (area){ 0, HORIZON, SCENE_WIDTH, 12 }, false, 0x9aa3ad, 0xbcc3cb);
    fill(&c, (area){ 0, HORIZON + 12, SCENE_WIDTH, 20 }, false, 0x3a3f48, 0x24272e);
    for (int dash = 0; dash < 10; dash++)
        box(&c, (area){ 3 + 16 * dash, 85, 10, 1 }, 0xf4f4f4);
    draw_houses(&c, seconds);
    draw_walker(&c, seconds);
    draw_car(&c, seconds);
}
