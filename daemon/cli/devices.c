#include "cli/command.h"
#include "media/probe.h"
#include "pipeline/json.h"

typedef struct {
    fl_backend *cpu, *gpus[FL_MAX_GPUS];
    fl_error gpu_reasons[FL_MAX_GPUS], no_gpu;
    int gpu_count, decoder_count, encoder_count;
    fl_probe decoders[FL_MAX_PROBES], encoders[FL_MAX_PROBES];
} survey;

static void take_survey(survey *found)
{
    fl_backend *usable = NULL;
    if (fl_cuda_device_count(&found->gpu_count, &found->no_gpu) != FL_OK)
        found->gpu_count = 0;
    found->gpu_count = fl_min(found->gpu_count, FL_MAX_GPUS);
    for (int i = found->gpu_count - 1; i >= 0; i--) {
        if (fl_backend_open_cuda(&found->gpus[i], i, &found->gpu_reasons[i]) == FL_OK)
            usable = found->gpus[i];
        else
            found->no_gpu = found->gpu_reasons[i];
    }
    if (usable)
        found->no_gpu.text[0] = '\0';
    found->decoder_count = fl_probe_decoders(found->decoders, usable, found->no_gpu.text);
    found->encoder_count = fl_probe_encoders(found->encoders, found->cpu, usable, found->no_gpu.text);
}

static json_t *probes_to_json(const fl_probe *probes, int count)
{
    json_t *list = json_array();
    for (const fl_probe *probe = probes; probe < probes + count; probe++)
        fl_json_append(&list, json_pack("{ss ss sb so}", "codec", probe->codec, "name", probe->name,
                                        "available", probe->opens, "reason", fl_json_reason(&probe->reason)));
    return list;
}

static json_t *gpu_to_json(const survey *found, int index)
{
    if (!found->gpus[index])
        return json_pack("{si sb so}", "index", index, "available", false, "reason",
                         fl_json_text(found->gpu_reasons[index].text));
    const fl_backend_info *gpu = fl_backend_describe(found->gpus[index]);
    return json_pack("{si sb ss sI so}", "index", index, "available", true, "name", gpu->name, "memory_bytes",
                     (json_int_t)gpu->memory_bytes, "compute_capability",
                     json_sprintf("%d.%d", gpu->capability_major, gpu->capability_minor));
}

static json_t *to_json(const survey *found)
{
    json_t *gpus = json_array();
    for (int i = 0; i < found->gpu_count; i++)
        fl_json_append(&gpus, gpu_to_json(found, i));
    const bool has_gpu = !found->no_gpu.text[0];
    return json_pack("{ss s{sb so} so so so}", "cpu", fl_backend_describe(found->cpu)->name, "cuda",
                     "available", has_gpu, "reason", fl_json_reason(&found->no_gpu), "gpus", gpus, "decoders",
                     probes_to_json(found->decoders, found->decoder_count), "encoders",
                     probes_to_json(found->encoders, found->encoder_count));
}

static void print_probes(const char *title, const fl_probe *probes, int count)
{
    printf("\n%s\n", title);
    for (const fl_probe *probe = probes; probe < probes + count; probe++)
        printf("  %-6s %-12s %s%s\n", probe->codec, probe->name,
               probe->opens ? "yes" : "no: ", probe->reason.text);
}

static void print_survey(const survey *found)
{
    printf("Back ends\n  cpu    %s\n", fl_backend_describe(found->cpu)->name);
    if (found->gpu_count == 0)
        printf("  cuda   no: %s\n", found->no_gpu.text);
    for (int i = 0; i < found->gpu_count; i++) {
        const fl_backend_info *gpu = found->gpus[i] ? fl_backend_describe(found->gpus[i]) : NULL;
        if (gpu)
            printf("  cuda   device %d: %s, %zu MiB, compute capability %d.%d\n", i, gpu->name,
                   gpu->memory_bytes >> 20, gpu->capability_major, gpu->capability_minor);
        else
            printf("  cuda   device %d: no: %s\n", i, found->gpu_reasons[i].text);
    }
    print_probes("Decoders", found->decoders, found->decoder_count);
    print_probes("Encoders", found->encoders, found->encoder_count);
}

static int run(const fl_command *command, char **words)
{
    fl_listing listing = { 0 };
    fl_arguments arguments;
    if (!fl_arguments_read(&arguments, command, words,
                           (fl_binding[]){ { fl_listing_flags, &listing }, { 0 } }))
        return arguments.exit_status;

    survey found = { 0 };
    fl_error err;
    const fl_status status = fl_backend_open_cpu(&found.cpu, &err);
    if (status != FL_OK)
        return fl_exit_with(status, &err);
    take_survey(&found);
    int result = FL_EXIT_DONE;
    if (listing.json)
        result = fl_print_json(to_json(&found));
    else
        print_survey(&found);
    for (int i = 0; i < found.gpu_count; i++)
        fl_backend_close(found.gpus[i]);
    fl_backend_close(found.cpu);
    return result;
}

const fl_command fl_command_devices = {
    .name = "devices",
    .operands = "",
    .summary = "Show which GPUs, decoders and encoders really open here, and why the rest do not",
    .run = run,
};
