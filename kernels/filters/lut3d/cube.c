#include "filters/lut3d/cube.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/suggest.h"

#define BLANKS " \t"

enum { MOST_FILE_BYTES = 128 << 20, MOST_NUMBER = 1000000 };
enum { CURVES, CUBE };

typedef struct {
    int size; /* 0 unless the file has this table. */
    bool has_range;
    double range[2];
} table;

typedef struct {
    fl_cube *cube;
    table tables[2];
    double domain[2][3]; /* The least, and the most. */
    int rows;
} reader;

static int rows_needed(const reader *r)
{
    const int side = r->tables[CUBE].size;
    return r->tables[CURVES].size + side * side * side;
}

/* Blanks part the numbers, so a comma between digits can only be a decimal one. */
static fl_status read_number(char *word, double *number, fl_error *err)
{
    char *comma = strchr(word, ','), *end;
    const bool has_decimal_comma = comma && isdigit((unsigned char)comma[1]);
    if (has_decimal_comma)
        *comma = '.';
    *number = strtod(word, &end);
    if (has_decimal_comma)
        *comma = ',';
    if (*end)
        return fl_fail(err, FL_ERR_USAGE,
                       "'%.40s' is not a number; write numbers such as 0.25, with spaces between them", word);
    if (!(fabs(*number) <= MOST_NUMBER))
        return fl_fail(err, FL_ERR_USAGE, "'%.40s' is out of range; use numbers from -%d to %d", word,
                       MOST_NUMBER, MOST_NUMBER);
    return FL_OK;
}

static fl_status read_numbers(char *text, const char *what, double *numbers, int wanted, fl_error *err)
{
    int count = 0;
    char *rest;
    for (char *word = strtok_r(text, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
        FL_TRY(read_number(word, &numbers[fl_min(count++, wanted - 1)], err));
    if (count != wanted)
        return fl_fail(err, FL_ERR_USAGE, "%s has %d number%s; give it %d", what, count,
                       count == 1 ? "" : "s", wanted);
    return FL_OK;
}

static fl_status read_size(reader *r, int which, const char *name, char *text, fl_error *err)
{
    const int most = which == CUBE ? FL_MOST_CUBE_SIDE : FL_MOST_CURVE_SIZE;
    double size = 0;
    FL_TRY(read_numbers(text, name, &size, 1, err));
    if (r->tables[which].size)
        return fl_fail(err, FL_ERR_USAGE, "%s comes twice; keep one", name);
    if (size < 2 || size > most || size != floor(size))
        return fl_fail(err, FL_ERR_USAGE, "%s is %.10g; export the table with a size from 2 to %d", name,
                       size, most);
    r->tables[which].size = (int)size;
    return FL_OK;
}

static fl_status read_range(reader *r, int which, const char *name, char *text, fl_error *err)
{
    r->tables[which].has_range = true;
    return read_numbers(text, name, r->tables[which].range, 2, err);
}

static fl_status read_domain(reader *r, int which, const char *name, char *text, fl_error *err)
{
    return read_numbers(text, name, r->domain[which], 3, err);
}

static const struct {
    const char *name;
    fl_status (*read)(reader *r, int which, const char *name, char *text, fl_error *err); /* NULL skips it. */
    int which;
} keywords[] = {
    { "TITLE" },
    { "LUT_3D_SIZE", read_size, CUBE },
    { "LUT_1D_SIZE", read_size, CURVES },
    { "DOMAIN_MIN", read_domain, 0 },
    { "DOMAIN_MAX", read_domain, 1 },
    { "LUT_3D_INPUT_RANGE", read_range, CUBE },
    { "LUT_1D_INPUT_RANGE", read_range, CURVES },
    { "LUT_IN_VIDEO_RANGE" },
    { "LUT_OUT_VIDEO_RANGE" },
};

static fl_status read_keyword(reader *r, char *line, fl_error *err)
{
    char *rest = line + strcspn(line, BLANKS "\"");
    if (*rest)
        *rest++ = '\0';
    fl_suggestion suggestion = { .typed = line };
    for (int i = 0; i < FL_COUNT(keywords); i++) {
        if (strcasecmp(line, keywords[i].name) != 0)
            fl_suggestion_offer(&suggestion, keywords[i].name);
        else if (keywords[i].read && r->rows)
            return fl_fail(err, FL_ERR_USAGE, "%s comes after the first row; move it above the table", line);
        else
            return keywords[i].read ? keywords[i].read(r, keywords[i].which, keywords[i].name, rest, err)
                                    : FL_OK;
    }
    fl_error_set(err, "'%.40s' is no keyword of a .cube, and a comment starts with #", line);
    fl_suggestion_append(&suggestion, err);
    return FL_ERR_USAGE;
}

/* DOMAIN_MIN and DOMAIN_MAX are for the table that the picture meets first. */
static fl_status plan_table(const reader *r, int which, fl_lut_table *planned, fl_error *err)
{
    const table *t = &r->tables[which];
    const bool is_first = which == CURVES || !r->tables[CURVES].size;
    planned->size = t->size;
    for (int c = 0; c < 3; c++) {
        const double least = t->has_range ? t->range[0]
                             : is_first   ? r->domain[0][c]
                                          : 0,
                     most = t->has_range ? t->range[1]
                            : is_first   ? r->domain[1][c]
                                         : 1;
        if (most - least < 1.0 / MOST_NUMBER)
            return fl_fail(err, FL_ERR_USAGE,
                           "%s above this table runs from %g to %g; make its end larger than its start",
                           t->has_range ? "the INPUT_RANGE" : "the DOMAIN", least, most);
        planned->least.at[c] = (float)least;
        planned->gain.at[c] = (float)((t->size - 1) / (most - least));
    }
    return FL_OK;
}

static fl_status start_rows(reader *r, fl_error *err)
{
    fl_lut *lut = &r->cube->lut;
    if (!rows_needed(r))
        return fl_fail(
            err, FL_ERR_USAGE,
            "numbers come before any size; put LUT_3D_SIZE above them, or export the table as a .cube");
    lut->cube = (fl_lut_table){ .size = 2, .gain = { { 1, 1, 1 } } };
    for (int which = CURVES; which <= CUBE; which++)
        if (r->tables[which].size)
            FL_TRY(plan_table(r, which, which == CUBE ? &lut->cube : &lut->curves, err));
    fl_lut_node *nodes = r->cube->nodes = malloc(fl_lut_bytes(lut));
    if (!nodes)
        return fl_fail_memory(err);
    for (int corner = 0; corner < 8; corner++)
        nodes[lut->curves.size + corner] = (fl_lut_node){ { corner & 1, corner >> 1 & 1, corner >> 2 } };
    return FL_OK;
}

static fl_status read_row(reader *r, char *line, fl_error *err)
{
    double rgb[3] = { 0 };
    FL_TRY(read_numbers(line, "the row", rgb, 3, err));
    if (!r->cube->nodes)
        FL_TRY(start_rows(r, err));
    if (r->rows == rows_needed(r))
        return fl_fail(err, FL_ERR_USAGE,
                       "there are more than the %d rows that the size calls for; correct the size, or export "
                       "the table again",
                       r->rows);
    r->cube->nodes[r->rows++] = (fl_lut_node){ { (float)rgb[0], (float)rgb[1], (float)rgb[2] } };
    return FL_OK;
}

static fl_status read_line(reader *r, char *line, fl_error *err)
{
    *strchrnul(line, '#') = '\0';
    line += strspn(line, BLANKS);
    if (!*line)
        return FL_OK;
    const bool is_number =
        !isalpha((unsigned char)*line) || !strncasecmp(line, "nan", 3) || !strncasecmp(line, "inf", 3);
    return is_number ? read_row(r, line, err) : read_keyword(r, line, err);
}

/* Leaves `line` at the one that is to blame. */
static fl_status read_text(fl_cube *cube, char *text, int *line, fl_error *err)
{
    reader r = { cube, .domain = { { 0, 0, 0 }, { 1, 1, 1 } } };
    for (char *next = text; *next;) {
        char *start = next, *end = start + strcspn(start, "\r\n");
        next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        ++*line;
        FL_TRY(read_line(&r, start, err));
    }
    if (!rows_needed(&r))
        return fl_fail(err, FL_ERR_USAGE,
                       "the file ends without a LUT_3D_SIZE or a table; export it again as a .cube");
    if (r.rows < rows_needed(&r))
        return fl_fail(
            err, FL_ERR_USAGE,
            "the file ends after %d of the %d rows that its size calls for; copy or export it again", r.rows,
            rows_needed(&r));
    return FL_OK;
}

size_t fl_lut_bytes(const fl_lut *lut)
{
    return (lut->curves.size + (size_t)lut->cube.size * lut->cube.size * lut->cube.size) *
           sizeof(fl_lut_node);
}

fl_status fl_cube_read(fl_cube *cube, const char *path, fl_error *err)
{
    char *text;
    int line = 0;
    FL_TRY(fl_file_read_text(path, MOST_FILE_BYTES, &text, err));
    const fl_status status = read_text(cube, text, &line, err);
    if (status != FL_OK)
        fl_error_prefix(err, "%s:%d: ", path, fl_max(line, 1));
    free(text);
    return status;
}
