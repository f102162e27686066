#include "media/decoder_choice.h"

#include <dlfcn.h>

enum { MAX_NVDEC_FRAMES_HELD = 9 }; /* NVDEC has 32 surfaces, and a stream may predict from 16. */

/* WebM keeps alpha in a second stream, which only libvpx reads. NULL for any other video. */
static const AVCodec *find_alpha_codec(const AVStream *track)
{
    const AVDictionaryEntry *mode = av_dict_get(track->metadata, "alpha_mode", NULL, 0);
    const enum AVCodecID id = track->codecpar->codec_id;
    if (!mode || strcmp(mode->value, "1") != 0 || (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
        return NULL;
    return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
}

const AVCodec *fl_choose_software_codec(const AVStream *track)
{
    const AVCodec *with_alpha = find_alpha_codec(track);
    return with_alpha ? with_alpha : avcodec_find_decoder(track->codecpar->codec_id);
}

static const AVCodec *find_nvdec_codec(enum AVCodecID id)
{
    void *cursor = NULL;
    for (const AVCodec *codec; (codec = av_codec_iterate(&cursor));) {
        if (codec->id != id || !av_codec_is_decoder(codec) || codec->wrapper_name)
            continue;
        const AVCodecHWConfig *config;
        for (int i = 0; (config = avcodec_get_hw_config(codec, i)); i++)
            if (config->device_type == AV_HWDEVICE_TYPE_CUDA)
                return codec;
    }
    return NULL;
}

/* The older standards leave rounding open, so NVDEC's frames would differ from software's. */
static bool decodes_exactly(enum AVCodecID id)
{
    return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP8 ||
           id == AV_CODEC_ID_VP9 || id == AV_CODEC_ID_AV1;
}

fl_status fl_choose_nvdec_codec(const fl_decoder_request *request, const AVCodec **out, fl_error *err)
{
    const enum AVCodecID id = request->track->codecpar->codec_id;
    const AVCodec *codec = find_nvdec_codec(id);
    if (!codec)
        return fl_fail(err, FL_ERR_DEVICE, "this FFmpeg has no NVDEC support for %s", request->info->codec);
    if (request->spec->decoder == FL_DECODER_AUTO && !decodes_exactly(id))
        return fl_fail(err, FL_ERR_DEVICE, "NVDEC rounds %s differently", request->info->codec);
    if (find_alpha_codec(request->track))
        return fl_fail(err, FL_ERR_DEVICE, "NVDEC would lose the transparency");
    if (request->setup.frames_held > MAX_NVDEC_FRAMES_HELD)
        return fl_fail(err, FL_ERR_DEVICE, "NVDEC has too few surfaces for more than %d slots",
                       MAX_NVDEC_FRAMES_HELD - 1 - request->is_feed);
    *out = codec;
    return FL_OK;
}

/* libav does not pass the count on. This is the start of the driver's CUVIDDECODECAPS, with room for the
 * rest. */
static int count_engines(const fl_decoder_request *request)
{
    enum { CUVID_H264 = 4, CUVID_420 = 1 };
    struct {
        uint32_t codec, chroma, extra_depth, reserved[3];
        uint8_t is_supported, engines, rest[230];
    } abilities = { CUVID_H264, CUVID_420 };
    void *driver = dlopen("libnvcuvid.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver)
        return 0;
    int (*ask)(void *);
    *(void **)&ask = dlsym(driver, "cuvidGetDecoderCaps");
    fl_stream_cuda(request->setup.upload); /* It asks about this thread's GPU. */
    const int engines = ask && ask(&abilities) == 0 ? abilities.engines : 0;
    dlclose(driver);
    return engines;
}

/* An engine rests while its decoder hands a frame over, unless a second one has work for it. Two for each
 * would gain less than they take to open and close. */
int fl_most_nvdec_decoders(const fl_decoder_request *request)
{
    const int engines = count_engines(request);
    return fl_max(engines * 3 / 2, 1);
}
