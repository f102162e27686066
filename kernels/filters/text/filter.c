#include "filters/text/text.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "common/colour.h"
#include "filters/text/label.h"

#define DEFAULT_TEXT "%Y-%m-%d %H:%M:%S"
#define DEFAULT_FONT "sans-serif"

enum { MAX_SIZE = 2048, DEFAULT_PERCENT = 4, LEAST_DEFAULT_SIZE = 12 };

typedef struct {
    char *text;
    fl_position x, y;
    fl_length size;
    fl_colour color, background;
    char *font, *file, *timezone;
} params;

typedef struct {
    fl_font font;
    fl_zone *zone;
    char *name;
    char *path;       /* Of the file, if there is one. */
    fl_caption first; /* What that held. */
} loaded;

typedef struct {
    fl_text_colours colours[FL_MAX_PLANES];
    /* The rest belongs to the planner's thread. */
    fl_label_layout layout;
    fl_typesetter *typesetter;
    fl_caption shown;
    bool is_drawn, file_was_empty, file_was_unreadable, has_lacked_glyphs;
} planned;

static const fl_option options[] = {
    { FL_OPTION_TEXT(params, text), .initial_text = DEFAULT_TEXT,
      .help = "What to write, with strftime's conversions, {name}, {frame} and {time}" },
    { FL_OPTION_X(params, x), .min = -FL_MAX_SIDE, .max = FL_MAX_SIDE, .initial_text = "left",
      .help = "Where the box's left edge is; a name also aligns the lines" },
    { FL_OPTION_Y(params, y), .min = -FL_MAX_SIDE, .max = FL_MAX_SIDE, .initial_text = "top",
      .help = "Its top edge" },
    { FL_OPTION_LENGTH(params, size), .min = 1, .max = MAX_SIZE, .initial_text = "4%, and at least 12",
      .help = "The font's size; a share is of the height" },
    { FL_OPTION_COLOUR(params, color), .initial_text = "white", .help = "The letters' colour" },
    { FL_OPTION_COLOUR(params, background), .initial_text = "#000000a0", .help = "The box's colour" },
    { FL_OPTION_TEXT(params, font), .initial_text = DEFAULT_FONT,
      .help = "A font's file, or an installed family, perhaps with a style: 'DejaVu Sans:bold'" },
    { FL_OPTION_TEXT(params, file), .initial_text = "none",
      .help = "A file whose text is shown in place of `text`" },
    { FL_OPTION_TEXT(params, timezone), .initial_text = "the system's",
      .help = "UTC, or a name such as Europe/Berlin" },
    { 0 },
};

static fl_status check(const void *given, fl_error *err)
{
    const params *wanted = given;
    if (wanted->text && wanted->file)
        return fl_fail(err, FL_ERR_USAGE,
                       "text has both a text and a file; keep one, or use the filter twice");
    return FL_OK;
}

static fl_status blame(const char *option, fl_status status, fl_error *err)
{
    if (status != FL_OK)
        fl_error_prefix(err, "text.%s: ", option);
    return status;
}

static fl_status load(const void *given, const fl_surroundings *surroundings, void **out, fl_error *err)
{
    const params *wanted = given;
    loaded *files = *out = calloc(1, sizeof *files);
    if (files)
        files->name = strdup(surroundings->name ? surroundings->name : "");
    if (!files || !files->name)
        return fl_fail_memory(err);
    if (wanted->timezone)
        FL_TRY(blame("timezone", fl_zone_load(&files->zone, wanted->timezone, err), err));
    if (wanted->file) {
        FL_TRY(fl_surroundings_path(surroundings, wanted->file, &files->path, err));
        FL_TRY(blame("file", fl_caption_read(&files->first, files->path, err), err));
    }
    return blame("font",
                 fl_font_load(&files->font, wanted->font ? wanted->font : DEFAULT_FONT, surroundings, err),
                 err);
}

static void unload(void *given)
{
    loaded *files = given;
    fl_font_free(&files->font);
    fl_zone_free(files->zone);
    free(files->name);
    free(files->path);
    free(files);
}

/* What the file holds does not count, since a running plan follows that by itself. */
static bool loaded_equal(const void *left, const void *right)
{
    const loaded *a = left, *b = right;
    return fl_bytes_equal(a->font.file, b->font.file) && a->font.index == b->font.index &&
           fl_zone_equal(a->zone, b->zone) && strcmp(a->name, b->name) == 0 &&
           (a->path && b->path ? strcmp(a->path, b->path) == 0 : a->path == b->path);
}

static void fill_pattern(const fl_step *step, fl_frame_time time, fl_caption *caption)
{
    const char *text = ((const params *)step->params)->text;
    const loaded *files = step->loaded;
    fl_caption_fill(caption, text ? text : DEFAULT_TEXT, files->name, files->zone, time);
}

/* In the alpha plane, any colour is white. */
static fl_layer layer_of(fl_colour colour, const fl_format *format, int plane)
{
    const fl_colour opaque = { colour.red, colour.green, colour.blue, 255 };
    return (fl_layer){ (float)fl_colour_levels(opaque, format).at[plane], (float)colour.alpha / 255 };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    planned *made = step->planned;
    if (!step->loaded)
        return fl_fail_unloaded("text", err);
    const int size = wanted->size.value != 0 ? fl_length_pixels(wanted->size, in->height)
                                             : fl_max(in->height * DEFAULT_PERCENT / 100, LEAST_DEFAULT_SIZE);
    if (wanted->file)
        made->shown = ((const loaded *)step->loaded)->first;
    else
        fill_pattern(step, (fl_frame_time){ 0 }, &made->shown);
    made->layout = (fl_label_layout){ *in, wanted->x, wanted->y, fl_min(size, MAX_SIZE),
                                      wanted->file ? FL_MAX_CAPTION_BYTES : fl_caption_lines(&made->shown) };
    step->state_bytes = step->staging_bytes = fl_label_most_bytes(&made->layout);
    for (int p = 0; p < fl_plane_count(in); p++) {
        made->colours[p] =
            (fl_text_colours){ layer_of(wanted->background, in, p), layer_of(wanted->color, in, p) };
        step->reads[p] = 1U << p | (unsigned)in->has_alpha << fl_colour_count(in);
    }
    step->cpu_ns_per_pixel = 0.2;
    return FL_OK;
}

static fl_status open_typesetter(const fl_step *step, fl_error *err)
{
    planned *made = step->planned;
    return blame("font",
                 fl_typesetter_create(&made->typesetter, &((const loaded *)step->loaded)->font,
                                      made->layout.size, err),
                 err);
}

static void close_typesetter(const fl_step *step)
{
    fl_typesetter_destroy(((planned *)step->planned)->typesetter);
}

static void warn(const loaded *files, const char *message)
{
    fl_log(FL_LOG_WARNING, *files->name ? files->name : NULL, "%s", message);
}

/* Reading costs microseconds, and unlike a time stamp it misses no change. A file that is being rewritten is
 * empty for a moment, so that counts only when two frames in a row see it. */
static void follow_file(const loaded *files, planned *made, fl_caption *caption)
{
    fl_error err;
    const bool is_unreadable = fl_caption_read(caption, files->path, &err) != FL_OK;
    const bool is_empty = !is_unreadable && !caption->text[0];
    if (is_unreadable && !made->file_was_unreadable) {
        fl_error_prefix(&err, "text keeps what it shows: ");
        warn(files, err.text);
    }
    if (is_unreadable || (is_empty && !made->file_was_empty))
        *caption = made->shown;
    made->file_was_unreadable = is_unreadable;
    made->file_was_empty = is_empty;
}

static size_t prepare(const fl_step *step, fl_frame_time time, void *staging)
{
    const loaded *files = step->loaded;
    planned *made = step->planned;
    fl_caption caption;
    if (files->path)
        follow_file(files, made, &caption);
    else
        fill_pattern(step, time, &caption);
    if (made->is_drawn && strcmp(caption.text, made->shown.text) == 0)
        return 0;
    made->shown = caption;
    made->is_drawn = true;
    const bool has_warned = made->has_lacked_glyphs;
    const size_t bytes =
        fl_label_draw(staging, &made->layout, made->typesetter, &caption, &made->has_lacked_glyphs);
    if (made->has_lacked_glyphs && !has_warned)
        warn(files, "the font lacks some of the text's characters; set text.font to one that has them");
    return bytes;
}

static fl_text_job job_for(const fl_work *work)
{
    fl_text_job job = { work->out, work->in, .label = work->state };
    memcpy(job.colours, ((const planned *)work->planned)->colours, sizeof job.colours);
    return job;
}

static void run_cpu(const fl_work *work)
{
    const fl_text_job job = job_for(work);
    fl_text_cpu(&job);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_text_job job = job_for(work);
    fl_text_cuda(stream, &job);
}
#endif

const fl_filter fl_filter_text = {
    .name = "text",
    .help = "Write the time, a name or any text on the picture",
    .details = "Text is UTF-8. strftime's conversions, such as `%H:%M`, give the frame's own time; `%n` or a "
               "line break starts a line, and `%%` is a percent sign. `{name}` is the pipeline's name, "
               "`{frame}` the frame's number and `{time}` its position in the stream, as hh:mm:ss.mmm. In a "
               "chain, put text with `:` or `,` in single quotes. A `file` is shown as it stands, up to 4096 "
               "bytes, with nothing filled in. It is read again for each frame, and while it is missing the "
               "last text stays. `left`, `right`, `top` and `bottom` keep a margin of half the size. Where "
               "chroma is subsampled the box starts at an even pixel. What lies past the frame is cut off. "
               "One font draws all characters, and each line runs in the direction of its first letter.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .check = check,
    .load = load,
    .unload = unload,
    .loaded_equal = loaded_equal,
    .open = open_typesetter,
    .close = close_typesetter,
    .prepare = prepare,
};
