#include "media/probe.h"

#include "media/encoder.h"
#include "media/encoder_settings.h"
#include "media/scene.h"

static void try_decoder(fl_probe *probe, const AVCodec *codec, fl_backend *gpu)
{
    if (!codec) {
        fl_error_set(&probe->reason, "this FFmpeg was built without it");
        return;
    }
    fl_av_forget();
    AVCodecContext *context = avcodec_alloc_context3(codec);
    int code = !context ? AVERROR(ENOMEM) : gpu ? fl_av_cuda_device(&context->hw_device_ctx, gpu, NULL) : 0;
    if (code >= 0)
        code = avcodec_open2(context, codec, NULL);
    probe->opens = code >= 0;
    if (!probe->opens)
        fl_error_set(&probe->reason, "%s", fl_av_reason(code).text);
    avcodec_free_context(&context);
}

int fl_probe_decoders(fl_probe probes[FL_MAX_PROBES], fl_backend *gpu, const char *no_gpu)
{
    /* The cuvid wrappers ask the card at once, where the decoders that we use would wait for a stream. */
    static const struct {
        enum AVCodecID id;
        const char *wrapper;
    } codecs[] = {
        { AV_CODEC_ID_H264, "h264_cuvid" }, { AV_CODEC_ID_HEVC, "hevc_cuvid" },
        { AV_CODEC_ID_AV1, "av1_cuvid" },   { AV_CODEC_ID_VP9, "vp9_cuvid" },
        { AV_CODEC_ID_VP8, "vp8_cuvid" },
    };
    fl_probe *next = probes;
    for (int i = 0; i < FL_COUNT(codecs); i++) {
        *next = (fl_probe){ avcodec_get_name(codecs[i].id), "nvdec" };
        if (gpu)
            try_decoder(next, avcodec_find_decoder_by_name(codecs[i].wrapper), gpu);
        else
            fl_error_set(&next->reason, "%s", no_gpu);
        next++;
        *next = (fl_probe){ avcodec_get_name(codecs[i].id), "software" };
        try_decoder(next++, avcodec_find_decoder(codecs[i].id), NULL);
    }
    return (int)(next - probes);
}

static void try_encoder(fl_probe *probe, const fl_output_spec *spec, fl_target target, fl_backend *backend)
{
    const fl_encoder_request request = {
        .spec = &spec->encoding,
        .target = &target,
        .time_base = { 1, 30 },
        .frame_rate = { 30, 1 },
        .filtered = fl_scene_format(640, 360),
        .backend = backend,
    };
    fl_encoder *encoder = NULL;
    fl_error reason;
    probe->opens = fl_encoder_open(&encoder, &request, &reason) == FL_OK;
    if (!probe->opens)
        probe->reason = reason;
    fl_encoder_close(encoder);
}

int fl_probe_encoders(fl_probe probes[FL_MAX_PROBES], fl_backend *cpu, fl_backend *gpu, const char *no_gpu)
{
    static char *const codecs[] = { "h264", "hevc", "av1", "vp9", "ffv1", "mjpeg", "png" };
    fl_probe *next = probes;
    for (int i = 0; i < FL_COUNT(codecs); i++) {
        fl_output_spec spec = { .url = "null:" };
        fl_options_init(fl_encoding_keys, &spec.encoding);
        spec.encoding.codec = codecs[i];
        fl_target family;
        *next = (fl_probe){ codecs[i], "software" };
        if (fl_target_resolve(&family, &spec, &next->reason) != FL_OK) {
            next++;
            continue;
        }
        /* NVENC, and then software as far as the first that opens: that is the one a job would get. */
        for (const AVCodec *const *codec = family.encoders; *codec; codec++) {
            const bool is_nvenc = fl_is_nvenc(*codec);
            fl_probe *probe = next++;
            *probe = (fl_probe){ codecs[i], (*codec)->name };
            if (is_nvenc && !gpu)
                fl_error_set(&probe->reason, "%s", no_gpu);
            else
                try_encoder(probe, &spec, (fl_target){ .muxer = family.muxer, { *codec } },
                            is_nvenc ? gpu : cpu);
            if (probe->opens && !is_nvenc)
                break;
        }
    }
    return (int)(next - probes);
}
