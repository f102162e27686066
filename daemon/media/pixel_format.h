/* Between libav's pixel formats and ours. Private to this folder. Threads: any. */
#pragma once

#include "media/libav.h"

/* Sets the model, depth, subsampling and packing. False if no kernel unpacks the format. */
bool fl_format_describe(fl_format *format, enum AVPixelFormat pixel_format);

/* The same layout without the "j", which only says that the range is full. */
enum AVPixelFormat fl_without_j(enum AVPixelFormat pixel_format);

/* A format that kernels take, and that libswscale can turn this one into without loss. */
enum AVPixelFormat fl_nearest_unpackable(enum AVPixelFormat pixel_format, bool alpha);

/* Sets the size and the colour tags, once fl_format_describe has set the rest. */
void fl_format_take_tags(fl_format *format, const AVFrame *frame);

bool fl_format_is_hdr(const fl_format *format);

/* Converts on the host, for the formats that no kernel takes. `context` keeps libswscale's tables between
 * calls. */
FL_MUST_USE fl_status fl_convert_on_host(struct SwsContext **context, AVFrame *to, const AVFrame *from,
                                         fl_error *err);

/* Points `frame`'s planes at the picture's. */
void fl_point_at_picture(AVFrame *frame, const fl_picture *picture, enum AVPixelFormat pixel_format);
