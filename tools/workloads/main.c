#include "workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "media/media.h"
#include "media/pixel_format.h"
#include "pipeline/filter_files.h"
#include "pipeline/trial.h"

void must(fl_status status, const fl_error *err)
{
    if (status != FL_OK) {
        fprintf(stderr, "workloads: %s\n", err->text);
        exit(1);
    }
}

fl_format format_named(const char *pixels, const char *size)
{
    fl_error err;
    fl_format format = { .matrix = FL_TAG_UNSPECIFIED };
    if (!fl_format_describe(&format, av_get_pix_fmt(pixels)) ||
        !fl_parse_size(size, FL_MAX_SIDE, &format.width, &format.height))
        must(fl_fail(&err, FL_ERR_USAGE, "cannot make %s pictures of %s", pixels, size), &err);
    format.full_range = format.model != FL_YUV;
    /* Filters see RGB as three planes in order, which FFmpeg has no name for. */
    return strcmp(pixels, "gbrp") == 0 ? fl_format_planar(&format) : format;
}

fl_picture random_picture(const fl_format *format, unsigned seed)
{
    fl_error err;
    const size_t bytes = fl_picture_bytes(format);
    uint8_t *memory = malloc(bytes);
    must(memory ? FL_OK : fl_fail_memory(&err), &err);
    for (size_t i = 0; i < bytes; i++) {
        seed = seed * 1664525 + 1013904223;
        memory[i] = (uint8_t)(seed >> 24);
    }
    return fl_picture_in(format, memory);
}

void check_equal(const fl_picture *expected, const fl_picture *result)
{
    fl_error err;
    for (int p = 0; p < fl_plane_count(&expected->format); p++) {
        const fl_plane plane = expected->planes[p];
        for (int y = 0; y < plane.height; y++)
            if (memcmp(fl_row(plane, y), fl_row(result->planes[p], y),
                       (size_t)plane.width * fl_sample_bytes(&expected->format)) != 0)
                must(fl_fail(&err, FL_ERR_DEVICE, "row %d of plane %d differs from the CPU's", y, p), &err);
    }
}

void check_against_cpu(const fl_chain *chain, const fl_picture *input, const fl_picture *result)
{
    fl_error err;
    fl_backend *cpu;
    fl_trial *trial;
    must(fl_backend_open_cpu(&cpu, &err), &err);
    must(fl_trial_create(&trial, cpu, chain, input, &err), &err);
    check_equal(fl_trial_result(trial), result);
    fl_trial_destroy(trial);
    fl_backend_close(cpu);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(fl_backend *gpu, const fl_chain *chain, const fl_format *format);
    } workloads[] = { { "each", time_each },
                      { "integral", time_integral },
                      { "kernel", time_kernel },
                      { "pictures", time_pictures },
                      { "ring", time_ring } };

    for (int i = 0; argc == 5 && i < FL_COUNT(workloads); i++) {
        if (strcmp(argv[1], workloads[i].name) != 0)
            continue;
        fl_error err;
        fl_chain chain = { 0 };
        fl_backend *gpu;
        const fl_format format = format_named(argv[3], argv[4]);
        fl_media_init();
        must(fl_chain_parse(&chain, argv[2], &err), &err);
        must(fl_load_chain_files(&chain, "benchmark", &err), &err);
        must(fl_backend_open_cuda(&gpu, 0, &err), &err);
        workloads[i].run(gpu, &chain, &format);
        fl_backend_close(gpu);
        fl_chain_free(&chain);
        return 0;
    }
    fputs("usage: workloads WORKLOAD CHAIN PIXELS WxH; tools/benchmark runs this\n", stderr);
    return 2;
}
