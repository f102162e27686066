/* The bytes that we read ourselves rather than leave to libav: EXIF's orientation in a PNG or TIFF file, and
 * the units of H.264 and HEVC. For those, the first byte says how many of the next are the track's header. */
#include <stdlib.h>

#include "fuzz.h"
#include "media/cuts.h"
#include "media/orientation.h"

static void check_cuts(const AVCodecParameters *track, fuzz_input input)
{
    uint8_t *twice = malloc(2 * input.size + 1);
    REQUIRE(twice);
    memcpy(mempcpy(twice, input.data, input.size), input.data, input.size);
    AVPacket packet = { .data = fuzz_copy(input.data, input.size), .size = (int)input.size };
    const fl_cut cut = fl_find_cut(track, &packet);
    REQUIRE(cut <= FL_CUTS_END);
    REQUIRE(cut == FL_NO_CUT || input.size >= 4);
    /* More units behind one that cuts cannot undo that. */
    if (cut == FL_CUT_BEFORE)
        REQUIRE(fl_find_cut(track, &(AVPacket){ .data = twice, .size = 2 * packet.size }) != FL_NO_CUT);
    packet.flags = AV_PKT_FLAG_CORRUPT;
    REQUIRE(fl_find_cut(track, &packet) == FL_CUTS_END);
    free(packet.data);
    free(twice);
}

void fuzz_media(fuzz_input input)
{
    const int of_png = fl_orientation_of_file(AV_CODEC_ID_PNG, input.data, input.size),
              of_tiff = fl_orientation_of_file(AV_CODEC_ID_TIFF, input.data, input.size);
    REQUIRE(of_png >= 0 && of_png <= 8 && of_tiff >= 0 && of_tiff <= 8);

    const int wanted = fuzz_take_byte(&input), header_bytes = fl_min(wanted, (int)input.size);
    AVCodecParameters track = { .extradata = fuzz_copy(input.data, header_bytes),
                                .extradata_size = header_bytes };
    input.data += header_bytes;
    input.size -= header_bytes;
    track.codec_id = AV_CODEC_ID_H264;
    check_cuts(&track, input);
    track.codec_id = AV_CODEC_ID_HEVC;
    check_cuts(&track, input);
    free(track.extradata);
}
