/* The steps at a chain's two ends: from a decoder's packing to planar, and from planar to an encoder's. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Unpack takes no params; pack takes the fl_format to give. */
extern const fl_filter fl_step_unpack, fl_step_pack;

/* Components that alternate in one packed plane, as Cb and Cr do in NV12. */
typedef struct {
    fl_plane packed;
    fl_plane planar[4]; /* By offset. NULL data where no component lies, or it is not wanted. */
    int channels;       /* Samples from one pixel to the next: 1 to 4. */
    int width;          /* Of the planar planes. */
    int bytes, shift, big_endian;
} fl_weave;

FL_PIXEL_FN int fl_swap_if(int sample, int big_endian)
{
    return big_endian ? (sample >> 8 | sample << 8) & 0xffff : sample;
}

FL_PIXEL_FN int fl_unpack_sample(int sample, int bytes, int shift, int big_endian)
{
    return bytes == 1 ? sample : fl_swap_if(sample, big_endian) >> shift;
}

FL_PIXEL_FN int fl_pack_sample(int sample, int bytes, int shift, int big_endian)
{
    return bytes == 1 ? sample : fl_swap_if(sample << shift & 0xffff, big_endian);
}

/* Fills `weaves` for the planes that both pictures have memory for, and returns their count. */
int fl_find_weaves(const fl_picture *packed, const fl_picture *planar, fl_weave weaves[FL_MAX_PLANES]);

/* Whether pack can give this format. It cannot give those that mix steps in one plane, as YUYV does. */
bool fl_can_pack(const fl_format *format);

void fl_unpack_cpu(const fl_work *work);
void fl_pack_cpu(const fl_work *work);
void fl_unpack_cuda(fl_stream *stream, const fl_work *work);
void fl_pack_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
