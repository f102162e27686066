#include "media/cuts.h"

enum { H264_IDR = 5, H264_SPS = 7, H264_PPS = 8 };
enum {
    HEVC_IDR_WITH_LEADING = 19,
    HEVC_IDR = 20,
    HEVC_VPS = 32,
    HEVC_PPS = 34,
    HEVC_DROPS_EARLIER_FRAMES = 0x40
};
static const uint8_t START_CODE[] = { 0, 0, 1 };

typedef struct {
    const uint8_t *start, *end;
} bytes;

bool fl_codec_has_cuts(enum AVCodecID id)
{
    return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC;
}

/* How many bytes give each unit's length, as in MP4; 0 where start codes divide them. */
static int length_bytes_of(const AVCodecParameters *track)
{
    const int place = track->codec_id == AV_CODEC_ID_H264 ? 4 : 21;
    return track->extradata_size > place && track->extradata[0] == 1 ? (track->extradata[place] & 3) + 1 : 0;
}

static const uint8_t *find_start_code(bytes within)
{
    const uint8_t *found =
        memmem(within.start, (size_t)(within.end - within.start), START_CODE, sizeof START_CODE);
    return found ? found : within.end;
}

/* Takes the next unit off the front. False if there is none, or it is cut short. */
static bool take_unit(bytes *rest, int length_bytes, bytes *unit)
{
    if (length_bytes == 0)
        rest->start = find_start_code(*rest);
    const int header = length_bytes ? length_bytes : (int)sizeof START_CODE;
    if (rest->end - rest->start <= header)
        return false;
    int64_t length = 0;
    for (int i = 0; i < length_bytes; i++)
        length = length << 8 | rest->start[i];
    *unit = (bytes){ rest->start + header, rest->end };
    if (length > unit->end - unit->start)
        return false;
    rest->start = unit->end = length_bytes ? unit->start + length : find_start_code(*unit);
    while (unit->end > unit->start && unit->end[-1] == 0)
        unit->end--;
    return true;
}

static fl_cut judge_unit(const AVCodecParameters *track, bytes unit)
{
    const bool is_h264 = track->codec_id == AV_CODEC_ID_H264;
    const size_t length = (size_t)(unit.end - unit.start);
    if (length < 3)
        return FL_NO_CUT;
    const int type = is_h264 ? unit.start[0] & 31 : unit.start[0] >> 1 & 63;
    /* Every decoder starts from the track's own parameters, so only those may be said again. */
    if (is_h264 ? type == H264_SPS || type == H264_PPS : type >= HEVC_VPS && type <= HEVC_PPS)
        return memmem(track->extradata, (size_t)track->extradata_size, unit.start, length) ? FL_NO_CUT
                                                                                           : FL_CUTS_END;
    const bool is_idr = is_h264 ? type == H264_IDR
                                : (type == HEVC_IDR_WITH_LEADING || type == HEVC_IDR) &&
                                      !(unit.start[2] & HEVC_DROPS_EARLIER_FRAMES);
    return is_idr ? FL_CUT_BEFORE : FL_NO_CUT;
}

fl_cut fl_find_cut(const AVCodecParameters *track, const AVPacket *packet)
{
    if (!track->extradata || packet->pts == AV_NOPTS_VALUE || packet->flags & AV_PKT_FLAG_CORRUPT ||
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
        return FL_CUTS_END;
    fl_cut cut = FL_NO_CUT;
    for (bytes rest = { packet->data, packet->data + packet->size }, unit;
         take_unit(&rest, length_bytes_of(track), &unit);) {
        const fl_cut own = judge_unit(track, unit);
        cut = own > cut ? own : cut;
    }
    return cut;
}
