/* The planner turns an input upright by its orientation. */
#include "support/pictures.h"

#include <math.h>

typedef struct {
    double x, y;
} point;

/* EXIF's table: the sides of the upright picture along which the stored first row and first column lie. */
static const char *const first_row_and_column[] = { "TL", "TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB" };

static point stored_at(int orientation, point shown, int width, int height)
{
    double distances[2];
    for (int i = 0; i < 2; i++) {
        const char side = first_row_and_column[orientation][i];
        distances[i] = side == 'T'   ? shown.y
                       : side == 'B' ? height - 1 - shown.y
                       : side == 'L' ? shown.x
                                     : width - 1 - shown.x;
    }
    return (point){ distances[1], distances[0] };
}

static void assert_plane_upright(const fl_picture *out, const fl_picture *in, int p)
{
    const fl_plane plane = out->planes[p];
    for (int y = 0; y < plane.height; y++) {
        for (int x = 0; x < plane.width; x++) {
            const point from = stored_at(in->format.orientation, (point){ x, y }, plane.width, plane.height);
            if (sample_at(out, p, x, y) != sample_at(in, p, (int)from.x, (int)from.y))
                fail_with("orientation %d of %s: plane %d is wrong at %d,%d", in->format.orientation,
                          describe_format(&in->format).text, p, x, y);
        }
    }
}

static void samples_move_and_do_not_change(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 45 : 360); i++) {
        fl_format format = random_format(i % 20 ? 300 : 900, i % 20 ? 300 : 700);
        format.orientation = i % 9;
        format.pixel_shape = (fl_ratio){ 4, 3 };
        const bool swaps = format.orientation >= 5;
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        rig *tested = rig_create(backend, &format, "", NULL), *reference = rig_create(cpu, &format, "", NULL);
        const fl_picture *out = rig_run(tested, &in);
        assert_int_equal(out->format.orientation, 0);
        assert_int_equal(out->format.width, swaps ? format.height : format.width);
        assert_int_equal(out->format.height, swaps ? format.width : format.height);
        assert_int_equal(out->format.pixel_shape.num, swaps ? 3 : 4);
        const bool chroma_lands_in_place =
            format.siting == FL_SITING_CENTRE && format.width % 2 == 0 && format.height % 2 == 0;
        for (int p = 0; p < fl_plane_count(&format); p++)
            if (chroma_lands_in_place || (!fl_shift_x(&format, p) && !fl_shift_y(&format, p)))
                assert_plane_upright(out, &in.picture, p);
        assert_same_pictures(out, rig_run(reference, &in), "turning");
        rig_destroy(tested);
        rig_destroy(reference);
        guarded_free(&in);
    }
}

static point chroma_place(const fl_format *f, int x, int y)
{
    return (point){ f->chroma_shift_x ? 2 * x + (f->siting == FL_SITING_CENTRE ? 0.5 : 0) : x,
                    f->chroma_shift_y ? 2 * y + (f->siting == FL_SITING_TOP_LEFT ? 0 : 0.5) : y };
}

/* Cb tells the stored x at which it lies and Cr the y, so each shows where it has come from. */
static void assert_chroma_follows_luma(const fl_format *format)
{
    enum { LEVELS_A_PIXEL = 1000, MARGIN = 2 };
    guarded in = guarded_create(format);
    for (int y = 0; y < in.picture.planes[1].height; y++) {
        for (int x = 0; x < in.picture.planes[1].width; x++) {
            set_sample(&in.picture, 1, x, y, (int)(LEVELS_A_PIXEL * chroma_place(format, x, y).x));
            set_sample(&in.picture, 2, x, y, (int)(LEVELS_A_PIXEL * chroma_place(format, x, y).y));
        }
    }
    rig *r = rig_create(backend, format, "", NULL);
    const fl_picture *out = rig_run(r, &in);
    for (int y = MARGIN; y < out->planes[1].height - MARGIN; y++) {
        for (int x = MARGIN; x < out->planes[1].width - MARGIN; x++) {
            const point from = stored_at(format->orientation, chroma_place(&out->format, x, y),
                                         out->format.width, out->format.height);
            const double shift = hypot((double)sample_at(out, 1, x, y) / LEVELS_A_PIXEL - from.x,
                                       (double)sample_at(out, 2, x, y) / LEVELS_A_PIXEL - from.y);
            if (shift > 0.06)
                fail_with("orientation %d of %s: chroma is %.2f pixels off", format->orientation,
                          describe_format(format).text, shift);
        }
    }
    rig_destroy(r);
    guarded_free(&in);
}

static void chroma_stays_with_its_luma(void **state)
{
    (void)state;
    for (int orientation = 2; orientation <= 8; orientation++)
        for (fl_siting siting = FL_SITING_UNSPECIFIED; siting <= FL_SITING_TOP_LEFT; siting++)
            for (int bits = 4; bits < 16; bits += few_cases ? 5 : 1)
                assert_chroma_follows_luma(&(fl_format){ 20 + (bits & 1), 14 + (bits >> 1 & 1), FL_YUV,
                                                         .depth = 16, .chroma_shift_x = bits >> 2 & 1,
                                                         .chroma_shift_y = bits >> 3, .siting = siting,
                                                         .orientation = orientation });
}

/* gray would take these pixels as they are packed, and crop's window fits only once the picture is upright.
 */
static void a_packed_input_is_upright_before_the_first_filter(void **state)
{
    (void)state;
    const fl_format format = { 37,
                               5,
                               FL_RGB,
                               .depth = 8,
                               .full_range = true,
                               .orientation = 6,
                               .packing.places = { { 0, 3, 0 }, { 0, 3, 1 }, { 0, 3, 2 } } };
    guarded in = guarded_create(&format);
    for (int y = 0; y < format.height; y++)
        for (int x = 0; x < 3 * format.width; x++)
            set_sample(&in.picture, 0, x, y, 40 * y + x / 3);
    rig *r = rig_create(backend, &format, "gray,crop=5:30:0:0", NULL);
    const fl_picture *out = rig_run(r, &in);
    for (int y = 0; y < 30; y++)
        for (int x = 0; x < 5; x++)
            assert_int_equal(sample_at(out, 0, x, y), 40 * (4 - x) + y);
    rig_destroy(r);
    guarded_free(&in);
}

static void the_forecast_of_an_empty_chain_counts_the_turn(void **state)
{
    (void)state;
    fl_forecast forecast = { { 256, 128, FL_GRAY, .depth = 8, .orientation = 8 } };
    assert_ok(fl_chain_forecast(&(fl_chain){ .count = 0 }, &forecast, &err));
    assert_true(fl_format_equal(&forecast.format, &(fl_format){ 128, 256, FL_GRAY, .depth = 8 }));
    assert_int_equal(forecast.bytes, 128 * 256);
}

TEST_MAIN(cmocka_unit_test(samples_move_and_do_not_change), cmocka_unit_test(chroma_stays_with_its_luma),
          cmocka_unit_test(a_packed_input_is_upright_before_the_first_filter),
          cmocka_unit_test(the_forecast_of_an_empty_chain_counts_the_turn))
