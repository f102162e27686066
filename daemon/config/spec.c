#include "config/spec.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"

const fl_option fl_config_keys[] = {
    { FL_OPTION_CHOICE(fl_config, log_level, "error", "warning", "info", "debug"), .initial = FL_LOG_INFO,
      .help = "How much is logged; -q and -v override it" },
    { 0 },
};

const fl_option fl_pipeline_keys[] = {
    { FL_OPTION_TEXT(fl_pipeline_spec, name),
      .help = "Names the pipeline in logs, and replaces {name} in URLs" },
    { FL_OPTION_SWITCH(fl_pipeline_spec, enabled), .initial = true, .help = "Whether the pipeline runs" },
    { FL_OPTION_CHOICE(fl_pipeline_spec, backend, "auto", "cuda", "cpu"), .flag = "backend",
      .value_name = "NAME",
      .help = "Where the filters run; auto takes a GPU unless the job is too small to repay its start" },
    { FL_OPTION_INT(fl_pipeline_spec, device), .min = 0, .max = 63, .initial = FL_UNSET,
      .initial_text = "each in turn", .flag = "device", .value_name = "N", .help = "Which GPU" },
    { FL_OPTION_TEXT(fl_pipeline_spec, stats), .flag = "stats", .value_name = "FILE",
      .help = "Where to write counts and timings as JSON at the end; - is standard output" },
    { FL_OPTION_TEXT(fl_pipeline_spec, events), .flag = "events", .value_name = "FILE",
      .help = "Where to write a line of JSON for each thing that a filter finds; - is standard output" },
    { 0 },
};

const fl_option fl_ring_keys[] = {
    { FL_OPTION_INT(fl_ring_spec, slots), .min = 1, .max = FL_MAX_SLOTS, .initial = 4, .flag = "slots",
      .value_name = "N", .help = "Frames in flight between decoder and encoder" },
    { 0 },
};

const fl_option fl_input_keys[] = {
    { FL_OPTION_TEXT(fl_input_spec, url), .help = "The input" },
    { FL_OPTION_CHOICE(fl_input_spec, decoder, "auto", "nvdec", "software"), .flag = "decoder",
      .value_name = "NAME",
      .help = "What decodes; auto takes NVDEC where it can, and says why where it cannot" },
    { FL_OPTION_PAIRS(fl_input_spec, options), .flag = "input-option", .value_name = "K=V",
      .help = "An option for libav's demuxer or decoder; repeatable" },
    { 0 },
};

const fl_option fl_output_keys[] = {
    { FL_OPTION_TEXT(fl_output_spec, url), .help = "The output" },
    { FL_OPTION_TEXT(fl_output_spec, format), .initial_text = "from the extension", .flag = "format",
      .value_name = "NAME", .help = "The container, by FFmpeg's name for it" },
    { FL_OPTION_PAIRS(fl_output_spec, format_options), .flag = "format-option", .value_name = "K=V",
      .help = "An option for libav's muxer; repeatable" },
    { FL_OPTION_CHOICE(fl_output_spec, audio, "auto", "copy", "none"), .flag = "audio", .value_name = "MODE",
      .help = "Sound is copied; auto warns of a track that the container refuses, and copy fails on it" },
    { FL_OPTION_SWITCH(fl_output_spec, overwrite), .flag = "overwrite",
      .help = "Replace an existing file, once the new one is complete" },
    { 0 },
};

const fl_option fl_encoding_keys[] = {
    { FL_OPTION_TEXT(fl_encoding_spec, codec), .initial_text = "what suits the container", .flag = "codec",
      .value_name = "NAME",
      .help = "h264, hevc or av1 (NVENC if it opens, else software), or a libavcodec encoder" },
    { FL_OPTION_INT(fl_encoding_spec, quality), .min = 0, .max = 100, .initial = FL_UNSET,
      .initial_text = "20 for H.264, 92 for JPEG", .flag = "quality", .value_name = "N",
      .help = "For video the CRF scale, where lower is better; for JPEG 1 to 100, where higher is" },
    { FL_OPTION_INT(fl_encoding_spec, bitrate), .min = 1e3, .max = 2e9, .metric_suffix = true,
      .initial = FL_UNSET, .initial_text = "constant quality", .flag = "bitrate", .value_name = "RATE",
      .help = "Mean bits a second, such as 4M; with a quality, the most" },
    { FL_OPTION_TEXT(fl_encoding_spec, preset), .initial_text = "a fast one", .flag = "preset",
      .value_name = "NAME", .help = "The encoder's trade of speed for size" },
    { FL_OPTION_TEXT(fl_encoding_spec, pixel_format), .initial_text = "the nearest that players take",
      .flag = "pixel-format", .value_name = "NAME", .help = "The pixel format, by FFmpeg's name for it" },
    { FL_OPTION_PAIRS(fl_encoding_spec, codec_options), .flag = "codec-option", .value_name = "K=V",
      .help = "An option for libav's encoder; repeatable" },
    { 0 },
};

void fl_pipeline_spec_init(fl_pipeline_spec *spec)
{
    memset(spec, 0, sizeof *spec);
    fl_options_init(fl_pipeline_keys, spec);
    fl_options_init(fl_ring_keys, &spec->ring);
    fl_options_init(fl_input_keys, &spec->input);
    for (int i = 0; i < FL_MAX_OUTPUTS; i++) {
        fl_options_init(fl_output_keys, &spec->outputs[i]);
        fl_options_init(fl_encoding_keys, &spec->outputs[i].encoding);
    }
}

void fl_pipeline_spec_free(fl_pipeline_spec *spec)
{
    free(spec->origin);
    fl_options_free(fl_pipeline_keys, spec);
    fl_options_free(fl_input_keys, &spec->input);
    fl_chain_free(&spec->filters);
    for (int i = 0; i < FL_MAX_OUTPUTS; i++) {
        fl_options_free(fl_output_keys, &spec->outputs[i]);
        fl_options_free(fl_encoding_keys, &spec->outputs[i].encoding);
        fl_chain_free(&spec->outputs[i].filters);
    }
}

void fl_config_free(fl_config *config)
{
    for (int i = 0; i < config->pipeline_count; i++)
        fl_pipeline_spec_free(&config->pipelines[i]);
    free(config->pipelines);
    *config = (fl_config){ 0 };
}

bool fl_url_is_path(const char *url)
{
    const size_t scheme = strspn(url, "abcdefghijklmnopqrstuvwxyz0123456789+");
    return strcmp(url, "-") != 0 && strcmp(url, "null:") != 0 && strncmp(url, "demo:", 5) != 0 &&
           strncmp(url + scheme, "://", 3) != 0;
}
