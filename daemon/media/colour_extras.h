/* What describes colour beside a format's tags: an ICC profile, and HDR's mastering display and light levels.
 * They are kept as the side data of an empty frame. Private to this folder. Threads: any. */
#pragma once

#include "media/libav.h"
#include "media/target.h"

/* From a track and its first frame. NULL if memory ran out. */
AVFrame *fl_extras_collect(const AVStream *track, const AVFrame *first);

/* Those that are still true of the output's pictures, and that it can hold. Colour that it cannot describe is
 * named in a warning. `extras` may be NULL. NULL if memory ran out. */
AVFrame *fl_extras_select(const AVFrame *extras, const fl_format *format, const AVCodec *codec,
                          const fl_target *target, const char *name);

/* These return false if memory ran out. */
bool fl_extras_attach(AVFrame *frame, const AVFrame *extras);
bool fl_extras_describe_track(AVStream *track, const AVFrame *extras);
bool fl_extras_copy_track(AVStream *to, const AVStream *from);
/* x265 takes HDR's as text. */
FL_MUST_USE fl_status fl_extras_tell_x265(AVDictionary **options, const AVFrame *extras, fl_error *err);
