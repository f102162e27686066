#include "media/picture_file.h"

#include <libavutil/avstring.h>
#include <sys/stat.h>
#include <unistd.h>

#include "media/pixel_format.h"

enum { MAX_PIXELS = 1 << 27 };

typedef struct {
    AVFormatContext *file;
    AVCodecContext *decoder;
    AVPacket *packet;
    AVFrame *decoded, *packed;
    struct SwsContext *scaler;
} reader;

/* The path is only ever a file's name: neither a URL nor a pattern of numbers. */
static int open_file(reader *r, const char *path)
{
    char *url = av_asprintf("file:%s", path);
    AVDictionary *options = NULL;
    const bool is_ready = url && av_dict_set(&options, "protocol_whitelist", "file", 0) >= 0 &&
                          av_dict_set(&options, "pattern_type", "none", 0) >= 0;
    const int code = is_ready ? avformat_open_input(&r->file, url, NULL, &options) : AVERROR(ENOMEM);
    av_dict_free(&options);
    av_free(url);
    return code;
}

static int open_decoder(reader *r)
{
    const AVCodecParameters *stream = r->file->nb_streams == 1 ? r->file->streams[0]->codecpar : NULL;
    const AVCodec *codec = stream ? avcodec_find_decoder(stream->codec_id) : NULL;
    /* libav would draw a text file as ANSI art. */
    if (!codec || codec->type != AVMEDIA_TYPE_VIDEO || codec->id == AV_CODEC_ID_ANSI)
        return AVERROR_INVALIDDATA;
    r->decoder = avcodec_alloc_context3(codec);
    const int code = r->decoder ? avcodec_parameters_to_context(r->decoder, stream) : AVERROR(ENOMEM);
    if (code < 0)
        return code;
    /* Half a mask is worse than none. */
    r->decoder->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    r->decoder->max_pixels = MAX_PIXELS;
    return avcodec_open2(r->decoder, codec, NULL);
}

static int decode(reader *r, const char *path)
{
    int code = open_file(r, path);
    if (code >= 0)
        code = open_decoder(r);
    if (code >= 0)
        code = av_read_frame(r->file, r->packet);
    if (code >= 0)
        code = avcodec_send_packet(r->decoder, r->packet);
    if (code >= 0)
        code = avcodec_send_packet(r->decoder, NULL);
    if (code >= 0)
        code = avcodec_receive_frame(r->decoder, r->decoded);
    return code >= 0 && (r->decoded->decode_error_flags || fl_av_complaint(true)) ? AVERROR_INVALIDDATA
                                                                                  : code;
}

/* By way of packed RGBA, since libswscale's own way to planes loses levels. */
static bool convert(reader *r, const fl_picture *picture)
{
    const AVFrame *from = r->decoded;
    r->scaler = sws_getContext(from->width, from->height, fl_without_j(from->format), from->width,
                               from->height, AV_PIX_FMT_RGBA,
                               SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, NULL, NULL, NULL);
    if (!r->scaler)
        return false;
    if (from->color_range == AVCOL_RANGE_JPEG) {
        const int *matrix = sws_getCoefficients(from->colorspace);
        sws_setColorspaceDetails(r->scaler, matrix, true, matrix, true, 0, 1 << 16, 1 << 16);
    }
    if (sws_scale(r->scaler, (const uint8_t *const *)from->data, from->linesize, 0, from->height,
                  r->packed->data, r->packed->linesize) < 0)
        return false;
    for (int y = 0; y < from->height; y++)
        for (int p = 0; p < 4; p++)
            for (int x = 0; x < from->width; x++)
                fl_row(picture->planes[p], y)[x] =
                    r->packed->data[0][(ptrdiff_t)y * r->packed->linesize[0] + 4L * x + p];
    return true;
}

static fl_status read_picture(reader *r, const char *path, fl_picture *picture, fl_error *err)
{
    fl_av_forget();
    const int code = decode(r, path);
    if (code == AVERROR(ENOMEM))
        return fl_fail_memory(err);
    if (code < 0)
        return fl_fail(err, FL_ERR_USAGE, "'%s' is damaged, or no picture: %s; save it again as a PNG", path,
                       fl_av_reason(code).text);
    const fl_format format = { r->decoded->width, r->decoded->height, FL_RGB,
                               .has_alpha = true, .depth = 8,         .full_range = true };
    if (format.width > FL_MAX_SIDE || format.height > FL_MAX_SIDE)
        return fl_fail(err, FL_ERR_USAGE, "'%s' is %dx%d; use at most %d on a side", path, format.width,
                       format.height, FL_MAX_SIDE);
    r->packed->format = AV_PIX_FMT_RGBA;
    r->packed->width = format.width;
    r->packed->height = format.height;
    FL_TRY(fl_av_check_memory(av_frame_get_buffer(r->packed, 0), err));
    void *memory = aligned_alloc(FL_PITCH_MULTIPLE, fl_picture_bytes(&format));
    if (!memory)
        return fl_fail_memory(err);
    *picture = fl_picture_in(&format, memory);
    if (convert(r, picture))
        return FL_OK;
    free(memory);
    return fl_fail(err, FL_ERR_USAGE, "libswscale cannot read the %s pixels of '%s'; save it again as a PNG",
                   av_get_pix_fmt_name(r->decoded->format), path);
}

fl_status fl_picture_file_load(const char *path, fl_picture *picture, fl_error *err)
{
    struct stat about;
    if (stat(path, &about) != 0 || access(path, R_OK) != 0)
        return fl_fail(err, FL_ERR_USAGE, "cannot read '%s': %m; check the path", path);
    if (!S_ISREG(about.st_mode))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is not a plain file; name a picture, such as a PNG", path);
    reader r = { .packet = av_packet_alloc(), .decoded = av_frame_alloc(), .packed = av_frame_alloc() };
    const fl_status status =
        r.packet && r.decoded && r.packed ? read_picture(&r, path, picture, err) : fl_fail_memory(err);
    sws_freeContext(r.scaler);
    av_frame_free(&r.decoded);
    av_frame_free(&r.packed);
    av_packet_free(&r.packet);
    avcodec_free_context(&r.decoder);
    avformat_close_input(&r.file);
    return status;
}
