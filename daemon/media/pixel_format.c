#include "media/pixel_format.h"

enum AVPixelFormat fl_without_j(enum AVPixelFormat pixel_format)
{
    switch (pixel_format) {
    case AV_PIX_FMT_YUVJ420P:
        return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
        return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ444P:
        return AV_PIX_FMT_YUV444P;
    case AV_PIX_FMT_YUVJ440P:
        return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ411P:
        return AV_PIX_FMT_YUV411P;
    default:
        return pixel_format;
    }
}

bool fl_format_describe(fl_format *format, enum AVPixelFormat pixel_format)
{
    const uint64_t foreign = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_HWACCEL |
                             AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT;
    const AVPixFmtDescriptor *described = av_pix_fmt_desc_get(pixel_format);
    if (!described || described->flags & foreign || strncmp(described->name, "xyz", 3) == 0 ||
        described->log2_chroma_w > 1 || described->log2_chroma_h > 1)
        return false;

    const AVComponentDescriptor *first = &described->comp[0];
    const int bytes = first->depth > 8 ? 2 : 1;
    if (first->depth < 8 || first->depth + first->shift > 8 * bytes)
        return false;
    fl_packing packing = { .shift = first->shift,
                           .big_endian = (described->flags & AV_PIX_FMT_FLAG_BE) != 0 };
    bool planar = !packing.shift && !packing.big_endian;
    for (int c = 0; c < described->nb_components; c++) {
        const AVComponentDescriptor *component = &described->comp[c];
        if (component->depth != first->depth || component->shift != first->shift || component->step % bytes ||
            component->offset % bytes || component->step > 4 * bytes || component->offset >= component->step)
            return false;
        packing.places[c] =
            (fl_place){ component->plane, component->step / bytes, component->offset / bytes };
        planar = planar && component->plane == c && component->step == bytes;
    }

    format->model = described->nb_components <= 2            ? FL_GRAY
                    : described->flags & AV_PIX_FMT_FLAG_RGB ? FL_RGB
                                                             : FL_YUV;
    format->has_alpha = described->nb_components % 2 == 0;
    format->depth = first->depth;
    format->chroma_shift_x = described->log2_chroma_w;
    format->chroma_shift_y = described->log2_chroma_h;
    format->packing = planar ? (fl_packing){ 0 } : packing;
    return true;
}

enum AVPixelFormat fl_nearest_unpackable(enum AVPixelFormat pixel_format, bool alpha)
{
    static const enum AVPixelFormat nearest[3][2][2] = {
        [FL_GRAY] = { { AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8 }, { AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16 } },
        [FL_YUV] = { { AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUVA444P },
                     { AV_PIX_FMT_YUV444P16, AV_PIX_FMT_YUVA444P16 } },
        [FL_RGB] = { { AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA }, { AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64 } },
    };
    const AVPixFmtDescriptor *described = av_pix_fmt_desc_get(pixel_format);
    const bool is_rgb = described->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
                        strncmp(described->name, "xyz", 3) == 0;
    return nearest[is_rgb                          ? FL_RGB
                   : described->nb_components <= 2 ? FL_GRAY
                                                   : FL_YUV][described->comp[0].depth > 8][alpha];
}

void fl_format_take_tags(fl_format *format, const AVFrame *frame)
{
    format->width = frame->width;
    format->height = frame->height;
    format->primaries = frame->color_primaries;
    format->transfer = frame->color_trc;
    format->pixel_shape = (fl_ratio){ frame->sample_aspect_ratio.num, frame->sample_aspect_ratio.den };
    format->full_range = true;
    format->matrix = format->model == FL_RGB ? FL_MATRIX_RGB : FL_TAG_UNSPECIFIED;
    format->siting = FL_SITING_UNSPECIFIED;
    if (format->model == FL_GRAY)
        format->full_range = frame->color_range != AVCOL_RANGE_MPEG;
    if (format->model != FL_YUV)
        return;
    format->full_range =
        frame->color_range == AVCOL_RANGE_JPEG || fl_without_j(frame->format) != frame->format;
    if (frame->colorspace != AVCOL_SPC_RGB)
        format->matrix = frame->colorspace;
    if (frame->chroma_location <= AVCHROMA_LOC_TOPLEFT)
        format->siting = (fl_siting)frame->chroma_location;
}

bool fl_format_is_hdr(const fl_format *format)
{
    return format->transfer == AVCOL_TRC_SMPTE2084 || format->transfer == AVCOL_TRC_ARIB_STD_B67;
}

fl_status fl_convert_on_host(struct SwsContext **context, AVFrame *to, const AVFrame *from, fl_error *err)
{
    *context =
        sws_getCachedContext(*context, from->width, from->height, fl_without_j(from->format), from->width,
                             from->height, to->format, SWS_BICUBIC | SWS_ACCURATE_RND, NULL, NULL, NULL);
    if (!*context || sws_scale(*context, (const uint8_t *const *)from->data, from->linesize, 0, from->height,
                               to->data, to->linesize) < 0)
        return fl_fail(err, FL_ERR_IO, "libswscale cannot turn %s into %s; use another pixel format",
                       av_get_pix_fmt_name(from->format), av_get_pix_fmt_name(to->format));
    return FL_OK;
}

void fl_point_at_picture(AVFrame *frame, const fl_picture *picture, enum AVPixelFormat pixel_format)
{
    frame->format = pixel_format;
    frame->width = picture->format.width;
    frame->height = picture->format.height;
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        frame->data[p] = picture->planes[p].data;
        frame->linesize[p] = picture->planes[p].pitch;
    }
}
