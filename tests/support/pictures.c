#include "support/pictures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/driver.h"
#include "pipeline/filter_files.h"

enum { GUARD_ROWS = 2, GUARD_BYTES = FL_ROW_ALIGNMENT, GUARD = 0xa5 };

guarded guarded_create(const fl_format *format)
{
    guarded made = { .picture.format = *format };
    size_t offsets[FL_MAX_PLANES] = { 0 };
    const int planes = fl_plane_count(format);
    for (int p = 0; p < planes; p++) {
        fl_plane *plane = &made.picture.planes[p];
        *plane = fl_plane_shape(format, p);
        plane->pitch =
            (int)fl_round_up((size_t)plane->width * fl_sample_bytes(format), FL_ROW_ALIGNMENT) + GUARD_BYTES;
        offsets[p] = made.bytes + (size_t)GUARD_ROWS * plane->pitch;
        made.bytes += (size_t)plane->pitch * (plane->height + 2 * GUARD_ROWS);
    }
    made.memory = memset(zeroed(made.bytes), GUARD, made.bytes);
    for (int p = 0; p < planes; p++)
        made.picture.planes[p].data = made.memory + offsets[p];
    return made;
}

void guarded_free(guarded *picture)
{
    free(picture->memory);
}

static void assert_guards_intact(const guarded *g)
{
    const uint8_t *at = g->memory;
    for (int p = 0; p < fl_plane_count(&g->picture.format); p++) {
        const fl_plane plane = g->picture.planes[p];
        for (int y = -GUARD_ROWS; y < plane.height + GUARD_ROWS; y++, at += plane.pitch) {
            const int used =
                y >= 0 && y < plane.height ? plane.width * fl_sample_bytes(&g->picture.format) : 0;
            for (int x = used; x < plane.pitch; x++)
                if (at[x] != GUARD)
                    fail_with("%s: byte %d of row %d of plane %d is outside, and was written",
                              describe_format(&g->picture.format).text, x, y, p);
        }
    }
}

int sample_at(const fl_picture *picture, int plane, int x, int y)
{
    const fl_plane p = picture->planes[plane];
    return fl_load(fl_row(p, fl_clamp(y, 0, p.height - 1)), fl_clamp(x, 0, p.width - 1),
                   fl_sample_bytes(&picture->format));
}

void set_sample(const fl_picture *picture, int plane, int x, int y, int value)
{
    fl_store(fl_row(picture->planes[plane], y), x, fl_sample_bytes(&picture->format), value);
}

void fill_randomly(const fl_picture *picture)
{
    const int white = fl_white(&picture->format), block = random_between(0, 1) ? 1 : random_between(2, 40);
    for (int p = 0; p < fl_plane_count(&picture->format); p++) {
        for (int y = 0; y < picture->planes[p].height; y++) {
            for (int x = 0; x < picture->planes[p].width; x++) {
                int value = sample_at(picture, p, x - x % block, y - y % block);
                if (x % block == 0 && y % block == 0)
                    value = block > 1 && random_between(0, 1) ? white * random_between(0, 1)
                                                              : random_between(0, white);
                set_sample(picture, p, x, y, value);
            }
        }
    }
}

static int random_side(int most)
{
    const int kind = random_between(0, 3);
    const int side = kind == 0   ? random_between(1, 4)
                     : kind == 1 ? (16 << random_between(0, 4)) + random_between(-1, 1)
                                 : random_between(1, most);
    return fl_min(side, most);
}

fl_format random_format(int max_width, int max_height)
{
    static const int depths[] = { 8, 8, 8, 10, 16, 16 }, matrices[] = { 1, 2, 6, 9 };
    fl_format format = { .matrix = FL_TAG_UNSPECIFIED, .full_range = true };
    format.width = random_side(max_width);
    format.height = random_side(max_height);
    format.model = (fl_model)random_between(FL_GRAY, FL_RGB);
    format.has_alpha = random_between(0, 3) == 0;
    format.depth = depths[random_between(0, FL_COUNT(depths) - 1)];
    if (format.model == FL_YUV) {
        format.chroma_shift_x = random_between(0, 3) > 0;
        format.chroma_shift_y = random_between(0, 2) > 0;
        format.siting = (fl_siting)random_between(FL_SITING_UNSPECIFIED, FL_SITING_TOP_LEFT);
        format.full_range = random_between(0, 1);
        format.matrix = matrices[random_between(0, FL_COUNT(matrices) - 1)];
    }
    return format;
}

fl_phrase describe_format(const fl_format *f)
{
    static const char *const models[] = { "gray", "yuv", "rgb" };
    fl_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%dx%d %s%s %d bits, chroma shifts %d %d, siting %d, %s range",
             f->width, f->height, models[f->model], f->has_alpha ? "+alpha" : "", f->depth, f->chroma_shift_x,
             f->chroma_shift_y, (int)f->siting, f->full_range ? "full" : "limited");
    return phrase;
}

void assert_same_pictures(const fl_picture *got, const fl_picture *expected, const char *what)
{
    assert_true(fl_format_equal(&got->format, &expected->format));
    for (int p = 0; p < fl_plane_count(&got->format); p++)
        for (int y = 0; y < got->planes[p].height; y++)
            for (int x = 0; x < got->planes[p].width; x++)
                if (sample_at(got, p, x, y) != sample_at(expected, p, x, y))
                    fail_with("%s, %s: plane %d at %d,%d is %d, not %d", what,
                              describe_format(&got->format).text, p, x, y, sample_at(got, p, x, y),
                              sample_at(expected, p, x, y));
}

void load_chain(fl_chain *chain, const char *text)
{
    assert_ok(fl_chain_parse(chain, text, &err));
    assert_ok(fl_load_chain_files(chain, "door", &err));
}

rig *rig_create(fl_backend *on, const fl_format *input, const char *trunk, const rig_branch *branches)
{
    return rig_create_comparing(on, input, trunk, branches, FL_COMPARE_NONE);
}

rig *rig_create_comparing(fl_backend *on, const fl_format *input, const char *trunk,
                          const rig_branch *branches, fl_compare compare)
{
    static const rig_branch plain[] = { { "", NULL }, { 0 } };
    rig *r = zeroed(sizeof *r);
    r->account.backend = on;
    fl_plan_request request = {
        .account = &r->account, .input = *input, .trunk = &r->trunk, .compare = compare
    };
    fl_forecast after_trunk = { .format = *input };
    load_chain(&r->trunk, trunk);
    assert_ok(fl_trunk_forecast(&r->trunk, compare, &after_trunk, &err));
    for (const rig_branch *branch = branches ? branches : plain; branch->filters; branch++) {
        const int b = r->branch_count++;
        fl_forecast after = after_trunk;
        load_chain(&r->branches[b], branch->filters);
        request.skippable_branches |= (unsigned)branch->is_skippable << b;
        assert_ok(fl_chain_forecast(&r->branches[b], &after, &err));
        request.branches[b] =
            (fl_branch_request){ &r->branches[b], branch->format ? *branch->format : after.format };
        r->outputs[b] = guarded_create(&request.branches[b].output);
    }
    request.branch_count = r->branch_count;
    r->request = request;
    assert_ok(fl_stream_create(on, &r->stream, &err));
    assert_ok(fl_plan_create(&r->plan, &request, r->stream, &err));
    return r;
}

void rig_destroy(rig *r)
{
    fl_stream_destroy(r->stream);
    fl_plan_destroy(r->plan);
    fl_chain_free(&r->trunk);
    for (int b = 0; b < r->branch_count; b++) {
        fl_chain_free(&r->branches[b]);
        guarded_free(&r->outputs[b]);
    }
    assert_int_equal(r->account.bytes[FL_MEMORY_DEVICE] + r->account.bytes[FL_MEMORY_PINNED], 0);
    /* A larger block from the cache would hide an overrun from the sanitizers. */
    fl_backend_empty_cache(r->account.backend);
    free(r);
}

static fl_picture upload(rig *r, const guarded *host, fl_block *block)
{
    assert_ok(fl_block_reserve(block, &r->account, FL_MEMORY_DEVICE, host->bytes, &err));
    fl_stream_copy(r->stream, block->data, host->memory, host->bytes);
    fl_picture picture = host->picture;
    for (int p = 0; p < fl_plane_count(&picture.format); p++)
        picture.planes[p].data = (uint8_t *)block->data + (picture.planes[p].data - host->memory);
    return picture;
}

static void keep_finding(void *context, const fl_finding *finding)
{
    rig *r = context;
    r->findings[r->finding_count++] = *finding;
}

const fl_picture *rig_run(rig *r, const guarded *input)
{
    fl_block results, in_block, out_blocks[FL_MAX_BRANCHES];
    fl_picture outputs[FL_MAX_BRANCHES];
    const int branches = r->branch_count;
    const fl_picture in = upload(r, input, &in_block);
    for (int b = 0; b < branches; b++) {
        outputs[b] = upload(r, &r->outputs[b], &out_blocks[b]);
        if (r->skipped_branches & 1U << b)
            outputs[b] = (fl_picture){ 0 };
    }

    assert_ok(fl_block_reserve(&results, &r->account, FL_MEMORY_PINNED, fl_results_bytes(&r->request), &err));
    const long reservations = r->account.reservations;
    fl_plan_run(r->plan, r->stream,
                &(fl_plan_frame){ &in, outputs, results.data, 0, r->skipped_branches, r->time, r->scan });
    uint8_t *input_after = zeroed(input->bytes);
    fl_stream_copy(r->stream, input_after, in_block.data, input->bytes);
    for (int b = 0; b < branches; b++)
        fl_stream_copy(r->stream, r->outputs[b].memory, out_blocks[b].data, r->outputs[b].bytes);
    assert_ok(fl_stream_finish(r->stream, &err));

    assert_int_equal(r->account.reservations, reservations);
    assert_true(memcmp(input_after, input->memory, input->bytes) == 0);
    free(input_after);
    r->finding_count = 0;
    fl_plan_collect(r->plan, results.data, r->time.position, (fl_listener){ keep_finding, r });
    fl_block_release(&results);
    fl_block_release(&in_block);
    for (int b = 0; b < branches; b++) {
        assert_guards_intact(&r->outputs[b]);
        fl_block_release(&out_blocks[b]);
    }
    return &r->outputs[0].picture;
}

void rig_forget(rig *r)
{
    r->finding_count = 0;
    fl_plan_forget(r->plan, (fl_listener){ keep_finding, r });
}
