#include "media/intake.h"

#include <stdlib.h>

#include "media/pixel_format.h"

/* What libav's vector code needs of a row, and how far past a plane it may read. */
enum { LIBAV_ALIGNMENT = 64, PLANE_GAP = 128 };

// NOLINTNEXTLINE(readability-non-const-parameter): libav fixes the type.
static void give_back(void *buffer, uint8_t *data)
{
    (void)data;
    fl_pool_give_back(buffer);
}

/* Widens all planes together, since some decoders count on luma rows being twice as long as chroma rows. */
static int choose_pitches(int pitches[FL_MAX_PLANES], enum AVPixelFormat format, int width)
{
    for (int multiple = 1;; multiple *= 2) {
        const int code = av_image_fill_linesizes(pitches, format, FFALIGN(width, multiple));
        if (code < 0 || (pitches[0] | pitches[1] | pitches[2] | pitches[3]) % LIBAV_ALIGNMENT == 0)
            return code;
    }
}

static int note_failure(fl_intake *intake, fl_status status, const fl_error *err)
{
    if (!atomic_exchange(&intake->has_failed, true)) {
        intake->error = *err;
        intake->status = status;
    }
    return AVERROR(ENOMEM);
}

fl_status fl_intake_check(const fl_intake *intake, fl_error *err)
{
    const fl_status status = intake->status;
    if (status != FL_OK)
        *err = intake->error;
    return status;
}

int fl_intake_get_buffer(fl_intake *intake, AVCodecContext *context, AVFrame *frame, int flags)
{
    fl_format format;
    if (!(context->codec->capabilities & AV_CODEC_CAP_DR1) || !fl_format_describe(&format, frame->format))
        return avcodec_default_get_buffer2(context, frame, flags);

    int width = frame->width, height = frame->height, alignments[AV_NUM_DATA_POINTERS],
        pitches[FL_MAX_PLANES];
    avcodec_align_dimensions2(context, &width, &height, alignments);
    const int code = choose_pitches(pitches, frame->format, width);
    if (code < 0)
        return code;
    size_t offsets[FL_MAX_PLANES + 1] = { 0 };
    const int planes = fl_plane_count(&format);
    format.width = width;
    format.height = height;
    for (int p = 0; p < planes; p++)
        offsets[p + 1] = offsets[p] + (size_t)pitches[p] * fl_plane_shape(&format, p).height + PLANE_GAP;

    fl_buffer *buffer;
    fl_error err;
    const fl_status status = fl_pool_take(intake->setup->pool, offsets[planes], &buffer, &err);
    if (status != FL_OK)
        return note_failure(intake, status, &err);
    /* A damaged stream leaves parts of a frame unwritten, and they must not show someone else's picture. */
    if (buffer->fresh)
        memset(buffer->block.data, 0, buffer->block.bytes);
    frame->buf[0] = av_buffer_create(buffer->block.data, offsets[planes], give_back, buffer, 0);
    if (!frame->buf[0]) {
        fl_pool_give_back(buffer);
        return note_failure(intake, fl_fail_memory(&err), &err);
    }
    for (int p = 0; p < planes; p++) {
        frame->data[p] = (uint8_t *)buffer->block.data + offsets[p];
        frame->linesize[p] = pitches[p];
    }
    intake->pool_in_use = true;
    return 0;
}

static fl_picture picture_of(const AVFrame *decoded, const fl_format *format)
{
    fl_picture picture = { .format = *format };
    for (int p = 0; p < fl_plane_count(format); p++) {
        picture.planes[p] = fl_plane_shape(format, p);
        picture.planes[p].data = decoded->data[p];
        picture.planes[p].pitch = decoded->linesize[p];
    }
    return picture;
}

static bool backend_takes(const fl_intake *intake, const fl_picture *picture)
{
    const bool is_direct = fl_backend_describe(intake->setup->backend)->shares_host_memory;
    const int alignment = is_direct ? fl_sample_bytes(&picture->format) : FL_ROW_ALIGNMENT;
    for (int p = 0; p < fl_plane_count(&picture->format); p++) {
        const fl_plane plane = picture->planes[p];
        if (plane.pitch <= 0 || plane.pitch % alignment || (uintptr_t)plane.data % alignment ||
            !(is_direct || fl_pool_owns(intake->setup->pool, plane.data)))
            return false;
    }
    return true;
}

static fl_status keep(AVFrame **decoded, const fl_picture *picture, fl_frame **out, fl_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fl_fail_memory(err);
    (*out)->picture = *picture;
    (*out)->on_device = (*decoded)->format == AV_PIX_FMT_CUDA;
    (*out)->decoded = *decoded;
    *decoded = NULL;
    return FL_OK;
}

static fl_status keep_on_device(AVFrame **decoded, enum AVPixelFormat stream_format, fl_frame **out,
                                fl_error *err)
{
    const AVFrame *frame = *decoded;
    const enum AVPixelFormat surface = ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
    fl_format format = { 0 }, stream = { 0 };
    if (!fl_format_describe(&format, surface) || !fl_format_describe(&stream, stream_format))
        return fl_fail(err, FL_ERR_DEVICE,
                       "NVDEC gives %s, which no kernel unpacks; use the software decoder",
                       av_get_pix_fmt_name(surface));
    /* A 16-bit surface holds the stream's 10 or 12 bits at its top. */
    if (stream.depth < format.depth) {
        const fl_format container = format;
        for (int c = 0; c < fl_component_count(&format); c++)
            format.packing.places[c] = fl_component_place(&container, c);
        format.packing.shift = 16 - stream.depth;
        format.depth = stream.depth;
    }
    fl_format_take_tags(&format, frame);
    format.width -= (int)frame->crop_right;
    format.height -= (int)(frame->crop_top + frame->crop_bottom);

    fl_picture picture = picture_of(frame, &format);
    for (int p = 0; p < fl_plane_count(&format); p++)
        picture.planes[p].data = fl_row(picture.planes[p], (int)frame->crop_top >> fl_shift_y(&format, p));
    return keep(decoded, &picture, out, err);
}

/* A still's palette decides what it is. A video's may change, so that always counts as colour. */
static enum AVPixelFormat unpackable_form(const fl_intake *intake, const AVFrame *decoded)
{
    bool alpha = av_pix_fmt_desc_get(decoded->format)->flags & AV_PIX_FMT_FLAG_ALPHA, gray = false;
    if (decoded->format == AV_PIX_FMT_PAL8) {
        const uint32_t *palette = (const uint32_t *)decoded->data[1];
        bool used[AVPALETTE_COUNT] = { false };
        for (int y = 0; y < decoded->height; y++)
            for (int x = 0; x < decoded->width; x++)
                used[decoded->data[0][(ptrdiff_t)y * decoded->linesize[0] + x]] = true;
        alpha = false;
        gray = intake->info->is_still;
        for (int i = 0; i < AVPALETTE_COUNT; i++) {
            alpha = alpha || (used[i] && palette[i] >> 24 != 255);
            gray = gray && (!used[i] || palette[i] == 0xff000000 + (palette[i] & 255) * 0x010101);
        }
    }
    return gray ? AV_PIX_FMT_GRAY8 : fl_nearest_unpackable(decoded->format, alpha);
}

/* libswscale would go by way of limited-range luma, and lose levels. */
static void look_up_grays(fl_plane to, const AVFrame *decoded)
{
    const uint32_t *palette = (const uint32_t *)decoded->data[1];
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x++)
            fl_row(to, y)[x] = (uint8_t)palette[decoded->data[0][(ptrdiff_t)y * decoded->linesize[0] + x]];
}

static fl_status copy_to_pool(fl_intake *intake, const AVFrame *decoded, enum AVPixelFormat form,
                              fl_frame **out, fl_error *err)
{
    fl_format format = { 0 };
    fl_format_describe(&format, form);
    fl_format_take_tags(&format, decoded);
    FL_TRY(fl_frame_from_pool(out, intake->setup->pool, &format, err));
    intake->info->host_copies++;

    AVFrame copy = { 0 };
    fl_point_at_picture(&copy, &(*out)->picture, form);
    fl_status status = FL_OK;
    if (form == decoded->format)
        av_image_copy(copy.data, copy.linesize, (const uint8_t **)decoded->data, decoded->linesize, form,
                      decoded->width, decoded->height);
    else if (decoded->format == AV_PIX_FMT_PAL8 && form == AV_PIX_FMT_GRAY8)
        look_up_grays((*out)->picture.planes[0], decoded);
    else
        status = fl_convert_on_host(&intake->converter, &copy, decoded, err);
    if (status != FL_OK) {
        fl_frame_free(*out);
        *out = NULL;
    }
    return status;
}

static fl_status take_in(fl_intake *intake, AVFrame **decoded, enum AVPixelFormat stream_format,
                         fl_frame **out, fl_error *err)
{
    const AVFrame *frame = *decoded;
    fl_format format = { 0 };
    if (frame->width > FL_MAX_SIDE || frame->height > FL_MAX_SIDE)
        return fl_fail(err, FL_ERR_IO, "the picture is %dx%d; the limit is %d on a side", frame->width,
                       frame->height, FL_MAX_SIDE);
    if (frame->format == AV_PIX_FMT_CUDA)
        return keep_on_device(decoded, stream_format, out, err);
    if (!fl_format_describe(&format, frame->format))
        return copy_to_pool(intake, frame, unpackable_form(intake, frame), out, err);
    fl_format_take_tags(&format, frame);
    const fl_picture picture = picture_of(frame, &format);
    if (backend_takes(intake, &picture))
        return keep(decoded, &picture, out, err);
    return copy_to_pool(intake, frame, frame->format, out, err);
}

fl_status fl_intake_frame(fl_intake *intake, AVFrame **decoded, enum AVPixelFormat stream_format,
                          fl_frame **out, fl_error *err)
{
    const int64_t pts = (*decoded)->best_effort_timestamp, duration = fl_av_frame_duration(*decoded);
    const fl_field_order order = fl_av_field_order(*decoded);
    FL_TRY(take_in(intake, decoded, stream_format, out, err));
    (*out)->scan.order = order;
    (*out)->pts = pts;
    (*out)->duration = duration;
    return FL_OK;
}

void fl_intake_free(fl_intake *intake)
{
    sws_freeContext(intake->converter);
}
