#include "filters/lut3d/lut3d.h"

#include "common/recolour.cuh"

template <bool HasCurves> struct look_up {
    fl_lut lut;
    const fl_lut_node *curves, *cube;

    __device__ __forceinline__ fl_triple operator()(fl_triple rgb) const
    {
#pragma unroll
        for (int c = 0; c < 3; c++)
            if (HasCurves)
                rgb.at[c] = fl_lut_curve(&lut.curves, curves, c, rgb.at[c]);
        const fl_lut_node mixed = fl_lut_mix(cube, fl_lut_tetrahedron(&lut.cube, rgb));
        return { { mixed.at[0], mixed.at[1], mixed.at[2] } };
    }
};

void fl_lut3d_cuda(fl_stream *stream, const fl_work *work)
{
    const auto *planned = static_cast<const fl_lut3d_planned *>(work->planned);
    const auto *curves = static_cast<const fl_lut_node *>(work->state),
               *cube = curves + planned->lut.curves.size;
    if (planned->lut.curves.size)
        fl_recolour_cuda(stream, work, &planned->how, look_up<true>{ planned->lut, curves, cube });
    else
        fl_recolour_cuda(stream, work, &planned->how, look_up<false>{ planned->lut, curves, cube });
}
