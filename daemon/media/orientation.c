#include "media/orientation.h"

#include <libavutil/intreadwrite.h>
#include <stdlib.h>

enum { MATRIX_BYTES = 9 * sizeof(int32_t), ORIENTATION_TAG = 0x112, TIFF_ENTRY_BYTES = 12 };

/* The matrix takes a stored pixel (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y). Other angles go to the
 * nearest right one. */
static int of_matrix(const uint8_t *data, size_t size)
{
    int32_t m[9];
    if (!data || size < MATRIX_BYTES)
        return 0;
    memcpy(m, data, sizeof m);
    if (llabs(m[0]) + llabs(m[4]) >= llabs(m[1]) + llabs(m[3]))
        return m[4] >= 0 ? (m[0] >= 0 ? 1 : 2) : (m[0] >= 0 ? 4 : 3);
    return m[1] >= 0 ? (m[3] >= 0 ? 5 : 6) : (m[3] >= 0 ? 8 : 7);
}

static int if_valid(long orientation)
{
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 0;
}

int fl_orientation_of_track(const AVStream *track)
{
    size_t size;
    const uint8_t *matrix = fl_av_side_data(track, AV_PKT_DATA_DISPLAYMATRIX, &size);
    return of_matrix(matrix, size);
}

int fl_orientation_of_frame(const AVFrame *frame)
{
    const AVFrameSideData *matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const AVDictionaryEntry *tag = av_dict_get(frame->metadata, "Orientation", NULL, 0);
    return matrix ? of_matrix(matrix->data, matrix->size) : tag ? if_valid(strtol(tag->value, NULL, 10)) : 0;
}

static unsigned read16(const uint8_t *at, bool is_little)
{
    return is_little ? AV_RL16(at) : AV_RB16(at);
}

static int of_tiff(const uint8_t *data, size_t size)
{
    if (size < 8)
        return 0;
    const bool is_little = data[0] == 'I';
    const size_t directory = is_little ? AV_RL32(data + 4) : AV_RB32(data + 4);
    size_t entry = directory + 2;
    for (unsigned left = entry <= size ? read16(data + directory, is_little) : 0;
         left > 0 && entry + TIFF_ENTRY_BYTES <= size; left--, entry += TIFF_ENTRY_BYTES)
        if (read16(data + entry, is_little) == ORIENTATION_TAG)
            return if_valid(read16(data + entry + 8, is_little));
    return 0;
}

int fl_orientation_of_file(enum AVCodecID codec, const uint8_t *data, size_t size)
{
    if (codec == AV_CODEC_ID_TIFF)
        return of_tiff(data, size);
    /* A PNG's chunk is its length, its name, its content and a checksum. */
    for (size_t chunk = 8; codec == AV_CODEC_ID_PNG && chunk + 12 <= size;
         chunk += (size_t)AV_RB32(data + chunk) + 12)
        if (memcmp(data + chunk + 4, "eXIf", 4) == 0)
            return of_tiff(data + chunk + 8, FFMIN(AV_RB32(data + chunk), size - chunk - 8));
    return 0;
}
