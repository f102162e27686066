#include "filters/tonemap/tonemap.h"

#include "common/recolour.cuh"

template <bool IsHlg> struct map_tones {
    const fl_tone_curves *curves;
    fl_gamut gamut;

    __device__ __forceinline__ fl_triple operator()(fl_triple rgb) const
    {
        return fl_tonemap_pixel(curves, &gamut, IsHlg, rgb);
    }
};

void fl_tonemap_cuda(fl_stream *stream, const fl_work *work)
{
    const auto *planned = static_cast<const fl_tonemap_planned *>(work->planned);
    const auto *curves = static_cast<const fl_tone_curves *>(work->state);
    if (planned->is_hlg)
        fl_recolour_cuda(stream, work, &planned->how, map_tones<true>{ curves, planned->gamut });
    else
        fl_recolour_cuda(stream, work, &planned->how, map_tones<false>{ curves, planned->gamut });
}
