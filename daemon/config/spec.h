/* What the user asked for, as plain structs that a config file or the command line fills from the same
 * tables. Ownership: a spec owns its texts and chains. Threads: one fills it; afterwards any may read it. */
#pragma once

#include "chain/chain.h"

enum { FL_MAX_OUTPUTS = 16, FL_MAX_SLOTS = 64, FL_UNSET = -1 };

enum { FL_USE_AUTO, FL_USE_CUDA, FL_USE_CPU };
enum { FL_DECODER_AUTO, FL_DECODER_NVDEC, FL_DECODER_SOFTWARE };
enum { FL_AUDIO_AUTO, FL_AUDIO_COPY, FL_AUDIO_NONE };

typedef struct {
    char *url;
    int decoder;
    fl_texts options;
} fl_input_spec;

/* Outputs with the same filters and the same of these share one encoder. */
typedef struct {
    char *codec, *preset, *pixel_format;
    int quality, bitrate;
    fl_texts codec_options;
} fl_encoding_spec;

typedef struct {
    char *url, *format;
    fl_texts format_options;
    int audio;
    bool overwrite;
    /* These two are not keys. */
    bool makes_folders;   /* A config's outputs do; a typed path, which may be mistyped, does not. */
    bool name_is_literal; /* It was made from an input file's name, so "%d" in it is no pattern. */
    fl_encoding_spec encoding;
    fl_chain filters;
} fl_output_spec;

typedef struct {
    int slots;
} fl_ring_spec;

typedef struct {
    char *name;
    char *origin; /* "file:line" of a config's pipeline. */
    bool enabled;
    int backend, device;
    char *stats, *events;
    fl_ring_spec ring;
    fl_input_spec input;
    fl_chain filters;
    fl_output_spec outputs[FL_MAX_OUTPUTS];
    int output_count;
} fl_pipeline_spec;

typedef struct {
    int log_level; /* An fl_log_level. */
    fl_pipeline_spec *pipelines;
    int pipeline_count;
} fl_config;

/* The plain keys of each struct. Those with a flag are options of `convert` too. */
extern const fl_option fl_config_keys[], fl_pipeline_keys[], fl_ring_keys[], fl_input_keys[],
    fl_output_keys[], fl_encoding_keys[];

/* Sets the defaults, for every possible output too. */
void fl_pipeline_spec_init(fl_pipeline_spec *spec);
void fl_pipeline_spec_free(fl_pipeline_spec *spec);
void fl_config_free(fl_config *config);

/* Whether a URL names a file, rather than "-", "demo:", "null:" or "scheme://...". */
bool fl_url_is_path(const char *url);
