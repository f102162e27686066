/* Puts quality, bitrate and preset into each encoder's own terms. Private to this folder. Threads: any. */
#pragma once

#include "config/spec.h"
#include "media/libav.h"

bool fl_is_nvenc(const AVCodec *codec);
bool fl_is_x265(const AVCodec *codec);

/* Sets the context's fields, and adds to the options that it is to be opened with. */
FL_MUST_USE fl_status fl_encoder_settings_apply(AVCodecContext *context, AVDictionary **options,
                                                const fl_encoding_spec *spec, bool is_live, fl_error *err);
