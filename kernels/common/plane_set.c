#include "common/plane_set.h"

fl_plane_set fl_work_planes(const fl_work *work, bool chroma)
{
    fl_plane_set set = { .depth = work->in.format.depth };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        if (work->out.planes[p].data && fl_is_chroma(&work->in.format, p) == chroma) {
            set.in[set.count] = work->in.planes[p];
            set.out[set.count++] = work->out.planes[p];
        }
    }
    return set;
}
