/* Every plain key of a config, and the flag that sets it on the command line. */
#include "config/spec.h"

#include "base/log.h"

const fl_option fl_config_keys[] = {
    { FL_OPTION_CHOICE(fl_config, log_level, "error", "warning", "info", "debug"), .initial = FL_LOG_INFO,
      .help = "How much is logged; -q and -v override it" },
    { 0 },
};

const fl_option fl_http_keys[] = {
    { FL_OPTION_TEXT(fl_http_spec, listen), .help = "The address and port of the dashboard" },
    { FL_OPTION_TEXT(fl_http_spec, token_file), .help = "A file with the token that requests must bring" },
    { 0 },
};

const fl_option fl_mqtt_keys[] = {
    { FL_OPTION_TEXT(fl_mqtt_spec, url), .help = "The broker, as mqtt://host:port or mqtts://host:port" },
    { FL_OPTION_TEXT(fl_mqtt_spec, ca_file), .help = "The certificates to trust, in place of the system's" },
    { FL_OPTION_TEXT(fl_mqtt_spec, prefix), .help = "What this daemon's topics start with" },
    { FL_OPTION_SWITCH(fl_mqtt_spec, discovery),
      .help = "Announce each pipeline's sensors to Home Assistant" },
    { FL_OPTION_TEXT(fl_mqtt_spec, discovery_prefix), .help = "Where Home Assistant looks for them" },
    { 0 },
};

const fl_option fl_mqtt_access_keys[] = {
    { FL_OPTION_TEXT(fl_access_spec, user), .help = "The user name at the broker" },
    { FL_OPTION_TEXT(fl_access_spec, password_file), .help = "A file with that user's password" },
    { FL_OPTION_REAL(fl_access_spec, timeout), .min = 1, .max = 3600, .initial = 10,
      .help = "Seconds without an answer after which the connection is given up and made anew" },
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
    { FL_OPTION_INT(fl_input_spec, decoders), .min = 1, .max = FL_MAX_DECODERS, .initial = FL_UNSET,
      .initial_text = "more while NVDEC is the bottleneck", .flag = "decoders", .value_name = "N",
      .help = "How many decoders share a file of H.264 or HEVC" },
    { FL_OPTION_PAIRS(fl_input_spec, options), .flag = "input-option", .value_name = "K=V",
      .help = "An option for libav's demuxer or decoder; repeatable" },
    { FL_OPTION_MAYBE(fl_input_spec, live), .initial_text = "for cameras, loops and published files",
      .flag = "live",
      .help = "Run in real time, and drop frames rather than fall behind; --live=false does not" },
    { FL_OPTION_SWITCH(fl_input_spec, loop), .flag = "loop", .help = "Repeat a file for ever" },
    { FL_OPTION_TIME(fl_input_spec, start), .max = 1e9, .flag = "start", .value_name = "T",
      .help = "Begin with the first frame from this time on, in seconds or as hh:mm:ss.f" },
    { FL_OPTION_TIME(fl_input_spec, duration), .min = 1e-6, .max = 1e9, .initial_text = "to the end",
      .flag = "duration", .value_name = "T", .help = "End after this long" },
    { FL_OPTION_INT(fl_input_spec, frames), .min = 1, .max = 2e9, .initial_text = "all", .flag = "frames",
      .value_name = "N", .help = "End after this many frames of the input" },
    { 0 },
};

const fl_option fl_tiling_keys[] = {
    { FL_OPTION_LIST(fl_tiling_spec, mosaic), .help = "The pipelines whose pictures are tiled, row by row" },
    { FL_OPTION_INT(fl_tiling_spec, width), .min = 64, .max = 8192, .initial = 1920,
      .help = "The mosaic's width" },
    { FL_OPTION_INT(fl_tiling_spec, height), .min = 64, .max = 8192, .initial = 1080, .help = "Its height" },
    { FL_OPTION_REAL(fl_tiling_spec, fps), .min = 0.1, .max = 120, .initial = 15,
      .help = "Its frames a second" },
    { 0 },
};

const fl_option fl_access_keys[] = {
    { FL_OPTION_TEXT(fl_access_spec, user), .help = "The user name at the camera or server" },
    { FL_OPTION_TEXT(fl_access_spec, password_file), .help = "A file with that user's password" },
    { FL_OPTION_CHOICE(fl_access_spec, transport, "tcp", "udp"), .help = "What carries RTSP's packets" },
    { FL_OPTION_REAL(fl_access_spec, timeout), .min = 0.1, .max = 3600, .initial = 5,
      .help = "Seconds without progress after which a connection is given up and made anew" },
    { 0 },
};

const fl_option fl_output_keys[] = {
    { FL_OPTION_TEXT(fl_output_spec, url), .help = "The output" },
    { FL_OPTION_TEXT(fl_output_spec, format), .initial_text = "from the extension", .flag = "format",
      .value_name = "NAME", .help = "The container, by FFmpeg's name for it" },
    { FL_OPTION_PAIRS(fl_output_spec, format_options), .flag = "format-option", .value_name = "K=V",
      .help = "An option for libav's muxer; repeatable" },
    { FL_OPTION_CHOICE(fl_output_spec, audio, "auto", "copy", "aac", "none"), .flag = "audio",
      .value_name = "MODE",
      .help = "What is done with sound; auto copies what the container takes, and encodes the rest" },
    { FL_OPTION_SWITCH(fl_output_spec, overwrite), .flag = "overwrite",
      .help = "Replace an existing file, once the new one is complete" },
    { FL_OPTION_REAL(fl_output_spec, segment), .min = 0.5, .max = 86400, .initial_text = "one file",
      .flag = "segment", .value_name = "SECONDS",
      .help = "Begin a new file this often, named by the output's strftime pattern" },
    { FL_OPTION_REAL(fl_output_spec, keep_days), .min = 1e-5, .max = 36500,
      .help = "Delete this output's segments when they are that old" },
    { FL_OPTION_REAL(fl_output_spec, keep_gb), .min = 1e-6, .max = 1e9,
      .help = "Delete its oldest segments while together they are larger" },
    { FL_OPTION_CHOICE(fl_output_spec, when, "always", "motion"),
      .help = "With motion, a clip is written for each movement, named by the output's strftime pattern" },
    { FL_OPTION_REAL(fl_output_spec, pre_roll), .min = 0, .max = 60, .initial = 5,
      .help = "Seconds that a clip holds before the movement" },
    { FL_OPTION_REAL(fl_output_spec, post_roll), .min = 0, .max = 3600, .initial = 10,
      .help = "Seconds that it goes on after it" },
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
    { FL_OPTION_REAL(fl_encoding_spec, fps), .min = 0.001, .max = 1000, .initial_text = "the input's timing",
      .flag = "fps", .value_name = "N", .help = "A constant rate, by dropping or repeating frames" },
    { FL_OPTION_TEXT(fl_encoding_spec, preset), .initial_text = "a fast one", .flag = "preset",
      .value_name = "NAME", .help = "The encoder's trade of speed for size" },
    { FL_OPTION_TEXT(fl_encoding_spec, pixel_format), .initial_text = "the nearest that players take",
      .flag = "pixel-format", .value_name = "NAME", .help = "The pixel format, by FFmpeg's name for it" },
    { FL_OPTION_PAIRS(fl_encoding_spec, codec_options), .flag = "codec-option", .value_name = "K=V",
      .help = "An option for libav's encoder; repeatable" },
    { 0 },
};
