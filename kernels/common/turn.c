#include "common/turn.h"

#include "common/geometry.h"

static fl_turn turn_for_orientation(int orientation)
{
    return (fl_turn){
        .mirrors_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8,
        .mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7,
        .swaps = orientation >= 5 && orientation <= 8,
    };
}

/* One side of a picture. Chroma's first sample lies `place` luma pixels after luma's. */
typedef struct {
    int size, shift;
    double place;
} side;

static side side_of(const fl_format *format, bool is_vertical)
{
    const int shift = is_vertical ? format->chroma_shift_y : format->chroma_shift_x;
    const bool cosited = is_vertical ? fl_cosited_y(format) : fl_cosited_x(format);
    return (side){ is_vertical ? format->height : format->width, shift,
                   fl_first_sample_offset(shift, cosited) };
}

/* In chroma samples: from where they land along one side of the output, to where they belong. */
static double chroma_offset(const fl_step *step, fl_turn turn, bool is_vertical)
{
    const bool was_vertical = is_vertical != turn.swaps;
    const side from = side_of(&step->in, was_vertical), to = side_of(&step->out, is_vertical);
    const bool mirrors = was_vertical ? turn.mirrors_y : turn.mirrors_x;
    const double landed = mirrors ? (from.size - 1) % 2 - from.place : from.place;
    return to.shift ? (to.place - landed) / 2 : 0;
}

/* Scratch holds both chroma planes as they land, and then the resampler's own. */
static fl_plane landed_plane(void *scratch, int index, const fl_format *out)
{
    return fl_plane_in(scratch, index, fl_component_width(out, 1), fl_component_height(out, 1),
                       fl_sample_bytes(out));
}

static void plan_chroma(fl_step *step, fl_turning *made)
{
    const double across = chroma_offset(step, made->turn, false),
                 down = chroma_offset(step, made->turn, true);
    made->resamples_chroma = across != 0 || down != 0;
    if (!made->resamples_chroma)
        return;
    const fl_plane shape = fl_plane_shape(&step->out, 1);
    made->chroma.across = fl_axis_plan(FL_BICUBIC, shape.width, shape.width, across, 1, &step->state_bytes);
    made->chroma.down = fl_axis_plan(FL_BICUBIC, shape.height, shape.height, down, 1, &step->state_bytes);
    fl_step_need_scratch(step, 2 * fl_plane_bytes(shape) +
                                   fl_resample_scratch(&made->chroma, step->in.depth, step->backend));
    step->cpu_ns_per_pixel += 1;
}

void fl_turn_plan(fl_step *step, fl_turn turn)
{
    const fl_format *in = &step->in;
    fl_turning *made = step->planned;
    made->turn = turn;
    fl_step_planes_apart(step);
    if (!turn.mirrors_x && !turn.mirrors_y && !turn.swaps) {
        fl_step_keep_planes(step);
        return;
    }
    if (turn.swaps) {
        step->out.width = in->height;
        step->out.height = in->width;
        step->out.chroma_shift_x = in->chroma_shift_y;
        step->out.chroma_shift_y = in->chroma_shift_x;
        if (in->pixel_shape.num > 0 && in->pixel_shape.den > 0)
            step->out.pixel_shape = (fl_ratio){ in->pixel_shape.den, in->pixel_shape.num };
    }
    step->cpu_ns_per_pixel = turn.swaps ? 1 : 0.2;
    plan_chroma(step, made);
}

void fl_turn_fill_state(const fl_step *step, void *tables)
{
    const fl_turning *made = step->planned;
    fl_axis_fill(&made->chroma.across, tables);
    fl_axis_fill(&made->chroma.down, tables);
}

static bool is_resampled(const fl_work *work, int plane)
{
    return ((const fl_turning *)work->planned)->resamples_chroma && fl_is_chroma(&work->out.format, plane) &&
           work->out.planes[plane].data;
}

static fl_picture landing_for(const fl_work *work)
{
    fl_picture landing = work->out;
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (is_resampled(work, p))
            landing.planes[p] = landed_plane(work->scratch, p - 1, &landing.format);
    return landing;
}

void fl_turn_cpu(const fl_work *work)
{
    const fl_turning *made = work->planned;
    const fl_picture landing = landing_for(work);
    fl_turn_planes_cpu(&landing, &work->in, made->turn);
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (is_resampled(work, p))
            fl_resample_cpu(&made->chroma, work->state, work->out.planes[p], landing.planes[p],
                            landing.format.depth, landed_plane(work->scratch, 2, &landing.format).data);
}

#ifdef FL_HAVE_CUDA
void fl_turn_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_turning *made = work->planned;
    const fl_picture landing = landing_for(work);
    fl_turn_planes_cuda(stream, &landing, &work->in, made->turn);
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (is_resampled(work, p))
            fl_resample_cuda(
                stream, &(fl_resampled_plane){ made->chroma, work->out.planes[p], landing.planes[p] }, 1,
                work->state, landing.format.depth, landed_plane(work->scratch, 2, &landing.format).data);
}
#endif

static fl_status plan_upright(fl_step *step, fl_error *err)
{
    (void)err;
    fl_turn_plan(step, turn_for_orientation(*(const int *)step->params));
    return FL_OK;
}

const fl_filter fl_step_upright = {
    .name = "upright",
    .planned_size = sizeof(fl_turning),
    .plan = plan_upright,
    .cpu = fl_turn_cpu,
    .cuda = FL_IF_CUDA(fl_turn_cuda),
    .fill_state = fl_turn_fill_state,
};
