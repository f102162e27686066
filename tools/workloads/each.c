/* Each filter of a chain by itself, on both back ends, on the built-in scene with a camera's noise. */
#include "workloads.h"

#include <stdlib.h>

#include "media/scene.h"

enum { TRANSFER_PQ = 16, NOISE_LEVELS = 16 };

/* A deep format stands for HDR. */
static fl_picture noisy_scene(const fl_format *size)
{
    fl_format format = fl_scene_format(size->width, size->height);
    const fl_picture scene = random_picture(&format, 1), noise = random_picture(&format, 2);
    fl_scene_draw(&scene, 0);
    format.depth = size->depth;
    if (format.depth > 8) {
        format.matrix = format.primaries = FL_MATRIX_BT2020;
        format.transfer = TRANSFER_PQ;
    }
    const fl_picture picture = random_picture(&format, 3);
    for (int p = 0; p < fl_plane_count(&format); p++) {
        for (int y = 0; y < picture.planes[p].height; y++) {
            for (int x = 0; x < picture.planes[p].width; x++) {
                const int level = fl_row(scene.planes[p], y)[x] +
                                  fl_row(noise.planes[p], y)[x] % NOISE_LEVELS - NOISE_LEVELS / 2;
                fl_store(fl_row(picture.planes[p], y), x, fl_sample_bytes(&format),
                         fl_clamp(level, 0, 255) << (format.depth - 8));
            }
        }
    }
    free(scene.planes[0].data);
    free(noise.planes[0].data);
    return picture;
}

void time_each(fl_backend *gpu, const fl_chain *chain, const fl_format *format)
{
    const fl_picture input = noisy_scene(format);
    fl_error err, cpu_name;
    fl_backend *cpu;
    must(fl_backend_open_cpu(&cpu, &err), &err);
    for (const fl_link *link = chain->links; link < chain->links + chain->count; link++) {
        const fl_chain alone = { { *link }, 1 };
        fl_error_set(&cpu_name, "%s_on_cpu", link->filter->name);
        print_chain_time(link->filter->name, gpu, &alone, &input);
        print_chain_time(cpu_name.text, cpu, &alone, &input);
    }
    fl_backend_close(cpu);
    free(input.planes[0].data);
}
