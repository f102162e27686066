/* What the user asked for, as plain structs that a config file or the command line fills from the same
 * tables. Ownership: a spec owns its texts and chains. Threads: one fills it; afterwards any may read it. */
#pragma once

#include <stdatomic.h>

#include "chain/chain.h"
#include "config/url.h"

enum {
    FL_MAX_PIPELINES = 1024,
    FL_MAX_SHARDS = 1024,
    FL_MAX_NAME_BYTES = 64,
    FL_MAX_OUTPUTS = 16,
    FL_MAX_SLOTS = 64,
    FL_MAX_TILES = 64,
    FL_MAX_DECODERS = 32,
    FL_UNSET = -1
};

enum { FL_USE_AUTO, FL_USE_CUDA, FL_USE_CPU };
enum { FL_DECODER_AUTO, FL_DECODER_NVDEC, FL_DECODER_SOFTWARE };
enum { FL_AUDIO_AUTO, FL_AUDIO_COPY, FL_AUDIO_AAC, FL_AUDIO_NONE };
enum { FL_TRANSPORT_TCP, FL_TRANSPORT_UDP };
enum { FL_WHEN_ALWAYS, FL_WHEN_MOTION };

/* How a URL is reached over a network. */
typedef struct {
    char *user, *password_file;
    int transport;
    double timeout;
    char *password; /* Not a key: from the file, or taken out of the URL. */
} fl_access_spec;

typedef struct {
    fl_texts mosaic; /* The names of pipelines; empty for any other input. */
    int width, height;
    double fps;
} fl_tiling_spec;

typedef struct {
    char *url; /* A mosaic has one too, for show. */
    int decoder, decoders;
    fl_texts options;
    int live;
    bool loop;
    double start, duration; /* Like `frames`, the duration is 0 for all. */
    int frames;
    fl_access_spec access;
    fl_tiling_spec tiling;
} fl_input_spec;

/* Outputs with the same filters and the same of these share one encoder. */
typedef struct {
    char *codec, *preset, *pixel_format;
    int quality, bitrate;
    double fps; /* 0 for the input's own timing. */
    fl_texts codec_options;
} fl_encoding_spec;

typedef struct {
    char *url, *format;
    fl_texts format_options;
    int audio;
    bool overwrite;
    double segment, keep_days, keep_gb; /* 0 where not set. */
    int when;
    double pre_roll, post_roll;
    /* These two are not keys. */
    bool makes_folders;   /* A config's outputs do; a typed path, which may be mistyped, does not. */
    bool name_is_literal; /* It was made from an input file's name, so "%d" in it is no pattern. */
    fl_access_spec access;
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
    fl_chain filters; /* The masks come first. */
    fl_output_spec outputs[FL_MAX_OUTPUTS];
    int output_count;
    int compare; /* An fl_compare. Not a key: a config's masks must hold for every picture. */
} fl_pipeline_spec;

typedef struct {
    char *listen; /* NULL for no socket. */
    char *token_file;
    char *token; /* Not a key: what that file holds. */
} fl_http_spec;

typedef struct {
    int index, count; /* The count is 0 for a daemon that runs the whole config. */
} fl_shard;

typedef struct {
    char *url; /* NULL for no broker. */
    char *ca_file, *prefix, *discovery_prefix;
    bool discovery;
    fl_access_spec access;
    /* These are not keys, but parts of the URL. */
    char *host;
    int port;
    bool uses_tls;
    fl_shard shard; /* Nor is this. */
} fl_mqtt_spec;

/* An enabled pipeline of another shard. */
typedef struct {
    char name[FL_MAX_NAME_BYTES + 1];
    bool detects_motion, detects_health;
} fl_remote_pipeline;

/* What a shard remembers of the whole config. All zero without --shard. */
typedef struct {
    fl_shard shard;
    int total;  /* Of pipelines. */
    bool idles; /* Its own pipelines come to an end, or it has none, while the config is not just a job. */
    fl_remote_pipeline *elsewhere;
    int elsewhere_count;
} fl_share;

typedef struct {
    int log_level; /* An fl_log_level. */
    fl_http_spec http;
    fl_mqtt_spec mqtt;
    fl_pipeline_spec *pipelines;
    int pipeline_count;
    fl_share share;
} fl_config;

/* The plain keys of each struct. Those with a flag are options of `convert` too. */
extern const fl_option fl_config_keys[], fl_pipeline_keys[], fl_ring_keys[], fl_input_keys[],
    fl_output_keys[], fl_encoding_keys[], fl_access_keys[], fl_tiling_keys[], fl_http_keys[], fl_mqtt_keys[],
    fl_mqtt_access_keys[];

/* Sets the defaults, for every possible output too. */
void fl_pipeline_spec_init(fl_pipeline_spec *spec);
void fl_pipeline_spec_free(fl_pipeline_spec *spec);
void fl_config_free(fl_config *config);
void fl_http_spec_free(fl_http_spec *spec);
bool fl_http_specs_equal(const fl_http_spec *a, const fl_http_spec *b);
void fl_mqtt_spec_free(fl_mqtt_spec *spec);
bool fl_mqtt_specs_equal(const fl_mqtt_spec *a, const fl_mqtt_spec *b);

/* Whether it runs in real time, and drops frames rather than wait. */
bool fl_pipeline_is_live(const fl_pipeline_spec *spec);

/* Among its own filters or any output's. */
bool fl_pipeline_has_filter(const fl_pipeline_spec *spec, const char *name);

static inline bool fl_input_is_mosaic(const fl_input_spec *spec)
{
    return spec->tiling.mosaic.count > 0;
}

/* Whether the first is a mosaic with a tile for the second. */
bool fl_pipeline_shows(const fl_pipeline_spec *mosaic, const fl_pipeline_spec *source);

/* An HLS playlist; and a strftime pattern for segments or clips. */
bool fl_output_is_playlist(const fl_output_spec *spec);
bool fl_output_is_pattern(const fl_output_spec *spec);

typedef enum { FL_SPEC_SAME, FL_SPEC_OTHER_FILTERS, FL_SPEC_OTHER } fl_spec_change;

fl_spec_change fl_pipeline_specs_compare(const fl_pipeline_spec *a, const fl_pipeline_spec *b);
/* Whether two outputs ask for the same pictures in the same encoding. */
bool fl_outputs_encode_alike(const fl_output_spec *a, const fl_output_spec *b);

/* A spec that outlives its config: a reload replaces the config while pipelines still read their specs. */
typedef struct {
    fl_pipeline_spec spec;
    atomic_int holders;
} fl_shared_spec;

/* Moves the spec to the heap, and leaves an empty one. NULL, and nothing moved, if memory ran out. */
fl_shared_spec *fl_spec_share(fl_pipeline_spec *spec);
fl_shared_spec *fl_spec_hold(fl_shared_spec *shared);
/* Takes NULL too. */
void fl_spec_release(fl_shared_spec *shared);
