#include "chain/graph.h"

#include <math.h>

/* A side ends with a whole chroma sample, and a gap of one pixel is only rounding. */
static fl_length side_within(double wanted, int most, int chroma_shift)
{
    const int multiple = 1 << chroma_shift;
    if (wanted >= most - 1)
        return (fl_length){ most };
    return (fl_length){ fl_min(fl_max((int)lround(wanted / multiple), 1) * multiple, most) };
}

fl_fit fl_fit_for(const fl_format *in, const fl_format *out)
{
    const double wider = fl_displayed_shape(in) / fl_displayed_shape(out);
    return (fl_fit){
        .scale = { side_within(out->width * wider, out->width, in->chroma_shift_x),
                   side_within(out->height / wider, out->height, in->chroma_shift_y) },
        .pad = { { out->width }, { out->height }, { FL_AT_CENTRE }, { FL_AT_CENTRE }, { .alpha = 255 } },
    };
}
