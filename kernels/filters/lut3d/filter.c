#include "filters/lut3d/lut3d.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "filters/lut3d/cube.h"

typedef struct {
    char *file;
} params;

static const fl_option options[] = {
    { FL_OPTION_TEXT(params, file), .initial_text = "must be given", .help = "A .cube file" },
    { 0 },
};

static fl_status check(const void *given, fl_error *err)
{
    if (!((const params *)given)->file)
        return fl_fail(err, FL_ERR_USAGE, "lut3d needs a file, as in lut3d=look.cube");
    return FL_OK;
}

static fl_status load(const void *given, const fl_surroundings *surroundings, void **loaded, fl_error *err)
{
    char *path;
    FL_TRY(check(given, err));
    *loaded = calloc(1, sizeof(fl_cube));
    if (!*loaded)
        return fl_fail_memory(err);
    FL_TRY(fl_surroundings_path(surroundings, ((const params *)given)->file, &path, err));
    const fl_status status = fl_cube_read(*loaded, path, err);
    if (status != FL_OK)
        fl_error_prefix(err, "lut3d.file: ");
    free(path);
    return status;
}

static void unload(void *loaded)
{
    free(((fl_cube *)loaded)->nodes);
    free(loaded);
}

static bool loaded_equal(const void *left, const void *right)
{
    const fl_cube *a = left, *b = right;
    return fl_bytes_equal((fl_bytes){ (uint8_t *)&a->lut, sizeof a->lut },
                          (fl_bytes){ (uint8_t *)&b->lut, sizeof b->lut }) &&
           memcmp((const uint8_t *)a->nodes, (const uint8_t *)b->nodes, fl_lut_bytes(&a->lut)) == 0;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const fl_cube *cube = step->loaded;
    if (!cube)
        return fl_fail_unloaded("lut3d", err);
    if (step->in.model == FL_GRAY) {
        step->out.model = FL_RGB;
        step->out.matrix = FL_MATRIX_RGB;
        step->out.full_range = true;
    }
    *(fl_lut3d_planned *)step->planned = (fl_lut3d_planned){ fl_recolour_plan(step, &step->in), cube->lut };
    step->state_bytes = fl_lut_bytes(&cube->lut);
    step->cpu_ns_per_pixel = 8;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *nodes)
{
    memcpy(nodes, ((const fl_cube *)step->loaded)->nodes, step->state_bytes);
}

const fl_filter fl_filter_lut3d = {
    .name = "lut3d",
    .help = "Grade the colours with a .cube look-up table",
    .details =
        "Tetrahedral interpolation, within 1 level of float64 up to 14 bits. YUV goes through RGB by its own "
        "matrix and range (BT.601 if it has no tag), and RGB is clipped to black and white before and after. "
        "A gray picture comes out in colour. Alpha and the colour tags stay. The file may hold a 3D table of "
        "up to 129 nodes a side, a 1D table of up to 65536 rows, or the one after the other, as Resolve "
        "writes them, in at most 128 MiB. `DOMAIN_MIN`, `DOMAIN_MAX` and Resolve's `INPUT_RANGE` lines "
        "count; its `VIDEO_RANGE` flags are skipped. A reload reads the file again.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_lut3d_planned),
    .plan = plan,
    .cpu = fl_lut3d_cpu,
    .cuda = FL_IF_CUDA(fl_lut3d_cuda),
    .check = check,
    .load = load,
    .unload = unload,
    .loaded_equal = loaded_equal,
    .fill_state = fill_state,
};
