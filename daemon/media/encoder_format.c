#include "media/encoder_format.h"

#include <libavutil/avstring.h>
#include <limits.h>

#include "chain/repack.h"
#include "media/pixel_format.h"

static bool codec_is(const AVCodec *codec, const char *names)
{
    return codec && av_match_name(avcodec_get_name(codec->id), names);
}

/* Ordinary players take these as 4:2:0 only, and at an even size. */
static bool is_for_players(const AVCodec *codec)
{
    return codec_is(codec, "h264,hevc,av1,vp8,vp9,mpeg1video,mpeg2video,mpeg4");
}

static bool is_packable(fl_format *format, enum AVPixelFormat pixel_format)
{
    return fl_format_describe(format, pixel_format) && fl_can_pack(format);
}

static bool y4m_takes(const fl_format *format)
{
    const bool has_tag = format->chroma_shift_x >= format->chroma_shift_y;
    return fl_format_is_planar(format) && format->model != FL_RGB && !format->has_alpha && has_tag;
}

static bool players_take(const fl_format *format, const AVCodec *codec, const fl_target *target)
{
    if (is_for_players(codec))
        return format->chroma_shift_x && format->chroma_shift_y &&
               format->depth <= (codec_is(codec, "h264") ? 8 : 10);
    if (target->is_y4m)
        return y4m_takes(format);
    return !target->is_picture || format->model != FL_YUV || codec_is(codec, "mjpeg");
}

/* What is lost weighs most, in order of how much it would be missed; then what is wasted. */
static int cost_of(enum AVPixelFormat candidate, const fl_format *have, const AVCodec *codec,
                   const fl_target *target)
{
    fl_format offer = { 0 };
    if (!is_packable(&offer, candidate))
        return INT_MAX - 1;
    const int have_shifts = have->model == FL_GRAY ? 2 : have->chroma_shift_x + have->chroma_shift_y;
    const int offer_shifts = offer.model == FL_GRAY ? 2 : offer.chroma_shift_x + offer.chroma_shift_y;
    const int lost_shifts =
        (offer.chroma_shift_x > have->chroma_shift_x) + (offer.chroma_shift_y > have->chroma_shift_y);
    int cost = players_take(&offer, codec, target) ? 0 : 1000000;
    cost += have->model != FL_GRAY && offer.model == FL_GRAY ? 100000 : 0;
    cost += have->has_alpha > offer.has_alpha ? 20000 : 0;
    cost += 1000 * fl_max(have->depth - offer.depth, 0);
    cost += have->model != FL_GRAY ? 400 * lost_shifts : 0;
    cost += have->model != offer.model ? 200 : 0;
    cost += 8 * fl_max(offer.depth - have->depth, 0) + 8 * fl_max(have_shifts - offer_shifts, 0);
    cost += 4 * (offer.has_alpha > have->has_alpha);
    return cost + !fl_format_is_planar(&offer);
}

/* The formats that the encoder takes, one by one; AV_PIX_FMT_NONE after the last. */
static enum AVPixelFormat candidate_at(const AVCodec *codec, int index)
{
    const enum AVPixelFormat *list = codec ? fl_av_pixel_formats(codec) : NULL;
    if (list)
        return list[index];
    return av_pix_fmt_desc_get(index) ? index : AV_PIX_FMT_NONE;
}

static enum AVPixelFormat cheapest(const fl_format *have, const AVCodec *codec, const fl_target *target)
{
    enum AVPixelFormat best = AV_PIX_FMT_NONE, candidate;
    int best_cost = INT_MAX;
    if (codec_is(codec, "gif"))
        return AV_PIX_FMT_RGB8; /* Its only format that kernels pack is gray. */
    for (int i = 0; (candidate = candidate_at(codec, i)) != AV_PIX_FMT_NONE; i++) {
        const int cost = cost_of(candidate, have, codec, target);
        if (cost < best_cost) {
            best = candidate;
            best_cost = cost;
        }
    }
    return best;
}

static fl_status check_wanted(enum AVPixelFormat wanted, const AVCodec *codec, const fl_target *target,
                              fl_error *err)
{
    fl_format format = { 0 };
    const bool packable = is_packable(&format, wanted);
    enum AVPixelFormat candidate = candidate_at(codec, 0);
    for (int i = 1; candidate != AV_PIX_FMT_NONE && fl_without_j(candidate) != fl_without_j(wanted); i++)
        candidate = candidate_at(codec, i);
    if (candidate != AV_PIX_FMT_NONE && (packable || sws_isSupportedOutput(wanted)) &&
        (!target->is_y4m || (packable && y4m_takes(&format))))
        return FL_OK;
    return fl_fail(err, FL_ERR_USAGE,
                   "%s does not take the pixel format %s; leave it out to get one that it does",
                   target->is_y4m ? "y4m"
                   : codec        ? codec->name
                                  : "the output",
                   av_get_pix_fmt_name(wanted));
}

/* Samples are converted to whatever is chosen here, so tags and pixels always agree. */
static void choose_colour(fl_format *out, const fl_format *in, const AVCodec *codec, const fl_target *target)
{
    const bool carries_tags = codec_is(codec, "h264,hevc,av1,vp9,ffv1");
    if (out->model != FL_YUV) {
        /* Readers take gray as full range, whatever its tag says. With no reader, nothing need be converted.
         */
        out->full_range = codec || in->model != out->model ? true : in->full_range;
        out->matrix = out->model == FL_RGB ? FL_MATRIX_RGB : FL_TAG_UNSPECIFIED;
        out->siting = FL_SITING_UNSPECIFIED;
    } else if (codec_is(codec, "mjpeg")) {
        out->full_range = true;
        out->matrix = FL_MATRIX_BT470BG;
        out->siting = FL_SITING_CENTRE;
    } else if (in->model == FL_YUV) {
        out->full_range = in->full_range && (carries_tags || !codec || target->is_y4m);
    } else {
        out->full_range = false;
        out->siting = FL_SITING_LEFT;
        /* Also what players that ignore tags guess from the size. */
        if (in->model == FL_RGB)
            out->matrix = carries_tags && in->height > 576 ? FL_MATRIX_BT709 : FL_MATRIX_BT601;
    }
}

fl_status fl_encoder_format_choose(fl_encoder_format *chosen, const fl_format *filtered, const AVCodec *codec,
                                   const fl_target *target, const char *wanted, fl_error *err)
{
    const enum AVPixelFormat named = wanted ? av_get_pix_fmt(wanted) : cheapest(filtered, codec, target);
    if (wanted)
        FL_TRY(check_wanted(named, codec, target, err));
    fl_format *format = &chosen->format;
    *format = *filtered;
    chosen->packed = chosen->encoded = fl_without_j(named);
    if (!is_packable(format, chosen->packed)) {
        chosen->packed = fl_nearest_unpackable(named, filtered->has_alpha);
        fl_format_describe(format, chosen->packed);
    }
    choose_colour(format, filtered, codec, target);
    if (wanted && named != chosen->encoded)
        format->full_range = true;
    if (is_for_players(codec)) {
        format->width = (int)fl_round_up(format->width, 1 << format->chroma_shift_x);
        format->height = (int)fl_round_up(format->height, 1 << format->chroma_shift_y);
    }
    return FL_OK;
}
