#include <math.h>

#include "base/clock.h"
#include "cli/command.h"
#include "pipeline/costs.h"
#include "pipeline/filter_files.h"
#include "pipeline/json.h"

enum { STREAM_FPS = 30, MOST_SIDE = 16384 };
enum { GPU, CPU, SIDES };

typedef struct {
    char *size;
    int device;
} own_flags;

static const fl_option own_keys[] = {
    { FL_OPTION_TEXT(own_flags, size), .initial_text = "1920x1080", .flag = "size", .value_name = "WxH",
      .help = "The frames' size" },
    { FL_OPTION_INT(own_flags, device), .min = 0, .max = FL_MAX_GPUS - 1, .initial = FL_UNSET,
      .initial_text = "the first", .flag = "device", .value_name = "N", .help = "Which GPU" },
    { 0 },
};

typedef struct {
    fl_chain chain;
    int width, height;
    fl_backend *backends[SIDES]; /* NULL for a GPU that is not there. */
    fl_costs costs[SIDES];
    double start_seconds;
    fl_error why_no_gpu;
} bench;

static fl_status measure(bench *b, const own_flags *own, const fl_chain_flags *flags, fl_error *err)
{
    if (!fl_parse_size(own->size ? own->size : "1920x1080", MOST_SIDE, &b->width, &b->height))
        return fl_fail(err, FL_ERR_USAGE, "--size is '%.60s'; use WxH, such as 1920x1080, up to %d on a side",
                       own->size, MOST_SIDE);
    FL_TRY(flags->filters.count ? fl_chain_from_flags(&b->chain, flags, err)
                                : fl_chain_parse(&b->chain, "gaussian=2", err));
    FL_TRY(fl_chain_check(&b->chain, err));
    FL_TRY(fl_load_chain_files(&b->chain, "bench", err));

    const double started = fl_now();
    const fl_status opened = fl_backend_open_cuda(&b->backends[GPU], fl_max(own->device, 0), &b->why_no_gpu);
    b->start_seconds = fl_now() - started;
    if (opened != FL_OK && own->device != FL_UNSET)
        return fl_fail(err, opened, "cannot use GPU %d: %.900s; see 'framelathe devices'", own->device,
                       b->why_no_gpu.text);
    FL_TRY(fl_backend_open_cpu(&b->backends[CPU], err));
    for (int side = 0; side < SIDES; side++)
        if (b->backends[side])
            FL_TRY(fl_costs_measure(&b->costs[side], b->backends[side], &b->chain, b->width, b->height, err));
    return FL_OK;
}

static double streams_of(const fl_costs *costs)
{
    return floor(10 * fl_costs_frames_a_second(costs) / STREAM_FPS) / 10;
}

static json_t *describe_side(const bench *b, int side)
{
    if (!b->backends[side])
        return json_null();
    const fl_costs *costs = &b->costs[side];
    json_t *filters = json_array();
    for (int i = 0; i < b->chain.count; i++)
        fl_json_append(&filters, json_pack("{ss sf}", "name", b->chain.links[i].filter->name, "ms",
                                           costs->filters[i] * 1e3));
    json_t *described = json_pack("{ss so sf sf sf}", "device", fl_backend_describe(b->backends[side])->name,
                                  "filters", filters, "chain_ms", costs->chain * 1e3, "fps",
                                  fl_costs_frames_a_second(costs), "streams_at_30_fps", streams_of(costs));
    if (side == GPU) {
        fl_json_set(&described, "startup_ms", json_real(b->start_seconds * 1e3));
        fl_json_set(&described, "upload_ms", json_real(costs->upload * 1e3));
        fl_json_set(&described, "download_ms", json_real(costs->download * 1e3));
    }
    return described;
}

static json_t *describe(const bench *b)
{
    return json_pack("{si si so so so}", "width", b->width, "height", b->height, "cuda",
                     describe_side(b, GPU), "cuda_reason", fl_json_reason(&b->why_no_gpu), "cpu",
                     describe_side(b, CPU));
}

/* NAN leaves a cell empty. */
static void print_row(const bench *b, const char *name, double gpu, double cpu, int decimals,
                      const char *unit)
{
    const double values[SIDES] = { gpu, cpu };
    if (!b->backends[GPU] && isnan(cpu))
        return;
    printf("%-20s", name);
    for (int side = b->backends[GPU] ? GPU : CPU; side < SIDES; side++)
        if (!isnan(values[side]))
            printf("%12.*f%-3s", decimals, values[side], unit);
    putchar('\n');
}

static void print_table(const bench *b)
{
    const fl_costs *gpu = &b->costs[GPU], *cpu = &b->costs[CPU];
    printf("A frame of %dx%d, 8-bit 4:2:0\nGPU: %s%s\nCPU: %s\n\n%-20s%s%12s\n", b->width, b->height,
           b->backends[GPU] ? "" : "none, since ",
           b->backends[GPU] ? fl_backend_describe(b->backends[GPU])->name : b->why_no_gpu.text,
           fl_backend_describe(b->backends[CPU])->name, "", b->backends[GPU] ? "         GPU   " : "", "CPU");
    print_row(b, "start, once", b->start_seconds * 1e3, NAN, 3, " ms");
    print_row(b, "upload", gpu->upload * 1e3, NAN, 3, " ms");
    for (int i = 0; i < b->chain.count; i++)
        print_row(b, b->chain.links[i].filter->name, gpu->filters[i] * 1e3, cpu->filters[i] * 1e3, 3, " ms");
    if (b->chain.count != 1)
        print_row(b, "the whole chain", gpu->chain * 1e3, cpu->chain * 1e3, 3, " ms");
    print_row(b, "download", gpu->download * 1e3, NAN, 3, " ms");
    print_row(b, "frames a second", fl_costs_frames_a_second(gpu), fl_costs_frames_a_second(cpu), 1, "");
    print_row(b, "streams at 30 fps", streams_of(gpu), streams_of(cpu), 1, "");
    printf("\nDecoding and encoding come on top, and often allow fewer; --stats of convert shows them.\n");
}

static int run(const fl_command *command, char **words)
{
    own_flags own = { 0 };
    fl_chain_flags chain = { 0 };
    fl_listing listing = { 0 };
    fl_arguments arguments;
    bench b = { 0 };
    fl_options_init(own_keys, &own);
    if (fl_arguments_read(
            &arguments, command, words,
            (fl_binding[]){
                { fl_chain_keys, &chain }, { own_keys, &own }, { fl_listing_flags, &listing }, { 0 } })) {
        fl_error err;
        const fl_status status = measure(&b, &own, &chain, &err);
        if (status != FL_OK)
            arguments.exit_status = fl_exit_with(status, &err);
        else if (listing.json)
            arguments.exit_status = fl_print_json(describe(&b));
        else
            print_table(&b);
    }
    for (int side = 0; side < SIDES; side++)
        fl_backend_close(b.backends[side]);
    fl_chain_free(&b.chain);
    fl_options_free(fl_chain_keys, &chain);
    fl_options_free(own_keys, &own);
    return arguments.exit_status;
}

const fl_command fl_command_bench = {
    .name = "bench",
    .operands = "",
    .summary = "Time a chain here: start-up, copies and each filter, the CPU beside the GPU",
    .details = "Without -f the chain is gaussian=2. Frames show the built-in scene.\n"
               "\n"
               "Example:\n"
               "  framelathe bench -f tv=0.05:20,scale=1280 --size 3840x2160\n",
    .run = run,
};
