/* A list of filters with their options, as the user asked for it. A zeroed chain is empty.
 * Ownership: the chain owns its links' params and what they have loaded.
 * Threads: one fills it; afterwards any may read it. */
#pragma once

#include "common/filter.h"

enum { FL_MAX_LINKS = 64 };

typedef struct {
    const fl_filter *filter;
    void *params;
    void *loaded; /* From the files that the params name; NULL until fl_chain_load. */
} fl_link;

typedef struct {
    fl_link links[FL_MAX_LINKS];
    int count;
} fl_chain;

/* Appends "name=key=value:key=value,name...". After an error the chain is fit only to be freed. */
FL_MUST_USE fl_status fl_chain_parse(fl_chain *chain, const char *text, fl_error *err);

/* Appends one filter with its defaults. */
FL_MUST_USE fl_status fl_chain_add(fl_chain *chain, const fl_filter *filter, fl_link **link, fl_error *err);

/* Sets one link's options from "key=value:key=value". */
FL_MUST_USE fl_status fl_link_parse(fl_link *link, const char *text, fl_error *err);

/* Once all options are set: refuses those that contradict each other. */
FL_MUST_USE fl_status fl_chain_check(const fl_chain *chain, fl_error *err);

/* Reads the files that the filters name, since planning never touches the disk; a link that names any cannot
 * be planned before. No plan may be using the chain. A missing or bad file is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_chain_load(fl_chain *chain, const fl_surroundings *surroundings, fl_error *err);

bool fl_chain_has(const fl_chain *chain, const char *filter_name);
/* The first filter that deinterlaces, or NULL. */
const fl_link *fl_chain_deinterlacer(const fl_chain *chain);
/* Whether a frame with that flag is to be run twice: see fl_scan. */
bool fl_chain_splits(const fl_chain *chain, fl_field_order order);

/* Compares what was loaded too. */
bool fl_chain_equal(const fl_chain *a, const fl_chain *b);
void fl_chain_free(fl_chain *chain);
