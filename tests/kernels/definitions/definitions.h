/* What each filter is to compute, written plainly and apart from its own code. */
#pragma once

#include "support/pictures.h"

typedef struct {
    const char *chain; /* As a user would type it. */
    const fl_link *link;
    const fl_picture *in, *out;
    const fl_finding *finding; /* NULL if there is none. */
} filter_case;

typedef struct {
    const char *option;
    double least, most;
} range;

typedef struct {
    const char *filter;
    /* Fails the test unless `out` is right for a first frame. */
    void (*check)(const filter_case *c);
    /* Narrower than the options' own, where those would take too long or show nothing. */
    range ranges[3];
    /* In place of those, where options must suit each other or the picture: appends "key=value:key=value". */
    void (*append_options)(fl_error *chain, const fl_format *format);
    /* For a filter whose `check` knows nothing of alpha: the share of 16 bits that opaque white takes while
     * it mixes samples, or 0 if it mixes none. */
    double (*premultiplied_gain)(const filter_case *c);
} definition;

/* Runs `check`, and for a picture with alpha holds the filter to its weighted form. */
void check_definition(const definition *defined, const filter_case *c);
double always_mixes(const filter_case *c);

/* Fails the test if there is none. */
const definition *definition_of(const fl_filter *filter);

/* A number, a length in pixels, or a choice's index. */
double option_value(const filter_case *c, const char *name);
bool option_is(const filter_case *c, const char *name, const char *choice);
/* What follows "name=" in the chain as typed, up to its end; NULL if that is not there. */
const char *typed_value(const filter_case *c, const char *name);

/* Appends ":name=#rrggbbaa", or without the alpha. */
void append_random_colour(fl_error *chain, const char *name, bool with_alpha);
/* A colour typed so, by the equations of ITU-T H.273, as levels of the output. Returns its alpha, from 0
 * to 1. */
double typed_colour(const filter_case *c, const char *name, double levels[FL_MAX_PLANES]);

/* Appends ":x=" or ":y=" and pixels, a share or a name that keep `size` within `whole`; or nothing. */
void append_random_place(fl_error *chain, const char *name, int size, int whole);
/* Where that puts it, in the samples of a plane. */
int typed_place(const filter_case *c, const char *name, int size, int whole, int plane);

/* A plane in float64, which the caller frees. */
typedef struct {
    double *at;
    int width, height;
} grid;

grid grid_create(int width, int height);
grid grid_of(const fl_picture *picture, int plane);
/* From 0 to 1, at the size of that plane. */
grid opacity_of(const fl_picture *picture, int plane);
/* With the border repeated. */
double *cell(grid g, int x, int y);
/* Four values under a sample of a plane with those shifts; where fewer lie there, they count more than once.
 */
double sum_under(grid g, int x, int y, int shift_x, int shift_y);
/* Replaces each value by the sum of a window, by brute force. An even one reaches further left or up. */
void sum_windows(grid g, int width, int height);

void assert_sample_near(const filter_case *c, int plane, int x, int y, double expected, double tolerance);
void assert_plane_near(const filter_case *c, int plane, grid expected, double tolerance);
