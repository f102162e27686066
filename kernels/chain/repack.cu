/* A thread moves 16 bytes of each planar channel, and so Channels times 16 packed bytes. */
#include "chain/repack.h"

#include "backend/launch.cuh"

template <typename Sample, int Channels> static __global__ void unpack(const fl_weave weave)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y();
    if (x >= weave.width || y >= weave.packed.height)
        return;

    fl_run<Sample> packed[Channels] = {};
#pragma unroll
    for (int i = 0; i < Channels; i++)
        if (x * Channels + i * count < weave.packed.width)
            packed[i] = fl_load_run<Sample>(weave.packed, x * Channels + i * count, y);
#pragma unroll
    for (int c = 0; c < Channels; c++) {
        fl_run<Sample> planar;
#pragma unroll
        for (int i = 0; i < count; i++) {
            const int at = i * Channels + c;
            planar.at[i] = fl_unpack_sample(packed[at / count].at[at % count], sizeof(Sample), weave.shift,
                                            weave.big_endian);
        }
        if (weave.planar[c].data)
            fl_store_run(weave.planar[c], x, y, planar);
    }
}

template <typename Sample, int Channels> static __global__ void pack(const fl_weave weave)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y();
    if (x >= weave.width || y >= weave.packed.height)
        return;

    fl_run<Sample> packed[Channels];
#pragma unroll
    for (int c = 0; c < Channels; c++) {
        const bool is_padding = !weave.planar[c].data;
        const auto planar = is_padding ? fl_run<Sample>{} : fl_load_run<Sample>(weave.planar[c], x, y);
#pragma unroll
        for (int i = 0; i < count; i++) {
            const int at = i * Channels + c;
            packed[at / count].at[at % count] =
                is_padding ? 0xffff
                           : fl_pack_sample(planar.at[i], sizeof(Sample), weave.shift, weave.big_endian);
        }
    }
#pragma unroll
    for (int i = 0; i < Channels; i++)
        fl_store_run(weave.packed, x * Channels + i * count, y, packed[i]);
}

using kernel = void (*)(fl_weave);

static void repack(fl_stream *stream, const fl_picture *packed, const fl_picture *planar,
                   const kernel (&kernels)[2][4])
{
    fl_weave weaves[FL_MAX_PLANES];
    const int count = fl_find_weaves(packed, planar, weaves);
    for (const fl_weave *weave = weaves; weave < weaves + count; weave++)
        fl_launch_over(stream, kernels[weave->bytes - 1][weave->channels - 1],
                       dim3(fl_divide_up(weave->width * weave->bytes, 16), weave->packed.height), *weave);
}

void fl_unpack_cuda(fl_stream *stream, const fl_work *work)
{
    repack(stream, &work->in, &work->out,
           { { unpack<uint8_t, 1>, unpack<uint8_t, 2>, unpack<uint8_t, 3>, unpack<uint8_t, 4> },
             { unpack<uint16_t, 1>, unpack<uint16_t, 2>, unpack<uint16_t, 3>, unpack<uint16_t, 4> } });
}

void fl_pack_cuda(fl_stream *stream, const fl_work *work)
{
    repack(stream, &work->out, &work->in,
           { { pack<uint8_t, 1>, pack<uint8_t, 2>, pack<uint8_t, 3>, pack<uint8_t, 4> },
             { pack<uint16_t, 1>, pack<uint16_t, 2>, pack<uint16_t, 3>, pack<uint16_t, 4> } });
}
