/* What each filter is to compute, written plainly and apart from its own code. */
#pragma once

#include "support/pictures.h"

typedef struct {
    const char *chain; /* As a user would type it. */
    const fl_link *link;
    const fl_picture *in, *out;
} filter_case;

typedef struct {
    const char *filter;
    /* Fails the test unless `out` is right for a first frame. */
    void (*check)(const filter_case *c);
    /* Lowers an option's upper limit where the definition would take too long. May be NULL. */
    double (*most)(const fl_option *option);
} definition;

extern const definition gaussian_definition, gray_definition;

/* A number, or a choice's index. */
double option_value(const filter_case *c, const char *name);

void assert_sample_near(const filter_case *c, int plane, int x, int y, double expected, double tolerance);
