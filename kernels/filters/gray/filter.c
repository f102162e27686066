#include "filters/gray/gray.h"

static const fl_option options[] = { { 0 } };

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    step->out = fl_format_planar(&step->in);
    step->out.model = FL_GRAY;
    step->out.chroma_shift_x = step->out.chroma_shift_y = 0;
    step->out.siting = FL_SITING_UNSPECIFIED;
    if (step->in.has_alpha)
        step->keeps[1] = fl_colour_count(&step->in);
    if (step->in.model == FL_RGB) {
        step->out.matrix = FL_TAG_UNSPECIFIED;
        step->reads[0] = fl_format_is_planar(&step->in) ? 0x7 : 0x1;
        step->cpu_ns_per_pixel = 0.5;
    } else {
        step->keeps[0] = 0; /* Luma is the picture already; its range stays in the tags. */
    }
    return FL_OK;
}

/* What BMP, PNG and PPM decoders give. */
static bool reads_packed(const fl_format *format)
{
    return format->model == FL_RGB && format->depth == 8 && !format->has_alpha &&
           format->packing.places[1].step == 3 && format->packing.places[1].offset == 1;
}

const fl_filter fl_filter_gray = {
    .name = "gray",
    .help = "Remove the colour: 0.299 R + 0.587 G + 0.114 B, or a video's luma",
    .details = "Exact. Transparency stays. A BMP, PNG or TIFF comes out as a gray file.",
    .options = options,
    .plan = plan,
    .cpu = fl_gray_cpu,
    .cuda = FL_IF_CUDA(fl_gray_cuda),
    .reads_packed = reads_packed,
};
