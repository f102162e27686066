/* Unpacking and packing, for every pixel format that we take, judged by libavutil's own reader. */
#include "support/pictures.h"

#include "chain/repack.h"
#include "media/pixel_format.h"

static int libav_sample(const fl_picture *packed, const AVPixFmtDescriptor *described, int component, int x,
                        int y)
{
    const uint8_t *data[FL_MAX_PLANES];
    int pitches[FL_MAX_PLANES];
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        data[p] = packed->planes[p].data;
        pitches[p] = packed->planes[p].pitch;
    }
    uint16_t value;
    av_read_image_line2(&value, data, pitches, described, x, y, component, 1, 0, sizeof value);
    return value;
}

static void assert_same_components(const fl_picture *packed, const fl_picture *planar,
                                   const AVPixFmtDescriptor *described)
{
    for (int c = 0; c < described->nb_components; c++)
        for (int y = 0; y < planar->planes[c].height; y++)
            for (int x = 0; x < planar->planes[c].width; x++)
                if (sample_at(planar, c, x, y) != libav_sample(packed, described, c, x, y))
                    fail_with("%s, %s: component %d differs at %d,%d", described->name,
                              describe_format(&planar->format).text, c, x, y);
}

static void check_format(const fl_format *packed, const AVPixFmtDescriptor *described)
{
    const fl_format planar = fl_format_planar(packed);
    guarded in = guarded_create(packed);
    /* Random bits wherever this packing has a sample's bits. */
    fill_randomly(&in.picture);
    for (int p = 0; p < fl_plane_count(packed); p++) {
        for (int i = 0; i < in.picture.planes[p].width * in.picture.planes[p].height; i++) {
            const int x = i % in.picture.planes[p].width, y = i / in.picture.planes[p].width;
            const uint16_t value = (uint16_t)(sample_at(&in.picture, p, x, y) << packed->packing.shift);
            set_sample(&in.picture, p, x, y, packed->packing.big_endian ? __builtin_bswap16(value) : value);
        }
    }
    rig *unpacker = rig_create(backend, packed, "", NULL);
    assert_same_components(&in.picture, rig_run(unpacker, &in), described);
    /* A first filter may read the packing itself. */
    rig *direct = rig_create(backend, packed, "gray", NULL),
        *by_planes = rig_create(backend, &planar, "gray", NULL);
    assert_same_pictures(rig_run(direct, &in), rig_run(by_planes, &unpacker->outputs[0]), described->name);
    rig_destroy(direct);
    rig_destroy(by_planes);
    if (fl_can_pack(packed)) {
        rig *packer = rig_create(backend, &planar, "", (rig_branch[]){ { "", packed }, { 0 } });
        assert_same_components(rig_run(packer, &unpacker->outputs[0]), &unpacker->outputs[0].picture,
                               described);
        rig_destroy(packer);
    }
    rig_destroy(unpacker);
    guarded_free(&in);
}

static void every_format_unpacks_and_packs(void **state)
{
    (void)state;
    int taken = 0;
    for (const AVPixFmtDescriptor *described = NULL; (described = av_pix_fmt_desc_next(described));) {
        for (int i = 0; i < 3; i++) {
            fl_format format = random_format(150, 9);
            if (!fl_format_describe(&format, av_pix_fmt_desc_get_id(described)))
                break;
            check_format(&format, described);
            taken += i == 0;
        }
    }
    assert_true(taken > 100);
}

static void the_common_formats_need_no_host_conversion(void **state)
{
    (void)state;
    static const char *const names[] = { "nv12", "p010le",  "yuyv422", "uyvy422", "rgb24",
                                         "bgra", "rgb48be", "gbrp",    "ya8" };
    for (int i = 0; i < FL_COUNT(names); i++)
        assert_true(fl_format_describe(&(fl_format){ 0 }, av_get_pix_fmt(names[i])));
}

TEST_MAIN(cmocka_unit_test(every_format_unpacks_and_packs),
          cmocka_unit_test(the_common_formats_need_no_host_conversion))
