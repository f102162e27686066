#include "chain/repack.h"

/* Such a component's plane is the same packed or planar, and passes on without being touched. */
static bool lies_alone(const fl_format *packed, int component)
{
    return fl_component_place(packed, component).step == 1 && !packed->packing.shift &&
           !packed->packing.big_endian;
}

static fl_status plan_unpack(fl_step *step, fl_error *err)
{
    (void)err;
    step->out = fl_format_planar(&step->in);
    for (int c = 0; c < fl_component_count(&step->in); c++) {
        const int plane = fl_component_place(&step->in, c).plane;
        step->reads[c] = 1U << plane;
        if (lies_alone(&step->in, c))
            step->keeps[c] = plane;
    }
    return FL_OK;
}

static fl_status plan_pack(fl_step *step, fl_error *err)
{
    (void)err;
    step->out = *(const fl_format *)step->params;
    for (int p = 0; p < FL_MAX_PLANES; p++)
        step->reads[p] = 0;
    for (int c = 0; c < fl_component_count(&step->out); c++) {
        const int plane = fl_component_place(&step->out, c).plane;
        step->reads[plane] |= 1U << c;
        if (lies_alone(&step->out, c))
            step->keeps[plane] = c;
    }
    return FL_OK;
}

int fl_find_weaves(const fl_picture *packed, const fl_picture *planar, fl_weave weaves[FL_MAX_PLANES])
{
    const fl_format *format = &packed->format;
    int count = 0;
    for (int c = 0; c < fl_component_count(format); c++) {
        const fl_place place = fl_component_place(format, c);
        const fl_plane plane = packed->planes[place.plane];
        if (!plane.data || !planar->planes[c].data)
            continue;
        int i = 0;
        while (i < count && (weaves[i].packed.data != plane.data || weaves[i].channels != place.step))
            i++;
        if (i == count)
            weaves[count++] = (fl_weave){
                .packed = plane,
                .channels = place.step,
                .width = planar->planes[c].width,
                .bytes = fl_sample_bytes(format),
                .shift = format->packing.shift,
                .big_endian = format->packing.big_endian,
            };
        weaves[i].planar[place.offset] = planar->planes[c];
    }
    return count;
}

bool fl_can_pack(const fl_format *format)
{
    for (int c = 1; c < fl_component_count(format); c++) {
        const fl_place first = fl_component_place(format, 0), place = fl_component_place(format, c);
        if (place.plane == first.plane && place.step != first.step)
            return false;
    }
    return true;
}

const fl_filter fl_step_unpack = {
    .name = "unpack",
    .plan = plan_unpack,
    .cpu = fl_unpack_cpu,
    .cuda = FL_IF_CUDA(fl_unpack_cuda),
};

const fl_filter fl_step_pack = {
    .name = "pack",
    .plan = plan_pack,
    .cpu = fl_pack_cpu,
    .cuda = FL_IF_CUDA(fl_pack_cuda),
};
