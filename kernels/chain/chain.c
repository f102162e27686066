#include "chain/chain.h"

#include <stdlib.h>
#include <string.h>

fl_status fl_chain_add(fl_chain *chain, const fl_filter *filter, fl_link **link, fl_error *err)
{
    if (chain->count == FL_MAX_LINKS)
        return fl_fail(err, FL_ERR_USAGE, "the chain is too long; use at most %d filters", FL_MAX_LINKS);
    void *params = calloc(1, filter->params_size + 1);
    if (!params)
        return fl_fail_memory(err);
    fl_options_init(filter->options, params);
    *link = &chain->links[chain->count++];
    **link = (fl_link){ filter, params };
    return FL_OK;
}

fl_status fl_chain_check(const fl_chain *chain, fl_error *err)
{
    for (const fl_link *link = chain->links; link < chain->links + chain->count; link++)
        if (link->filter->check)
            FL_TRY(link->filter->check(link->params, err));
    return FL_OK;
}

static void unload(fl_link *link)
{
    if (link->loaded)
        link->filter->unload(link->loaded);
    link->loaded = NULL;
}

fl_status fl_chain_load(fl_chain *chain, const fl_surroundings *surroundings, fl_error *err)
{
    for (fl_link *link = chain->links; link < chain->links + chain->count; link++) {
        unload(link);
        const fl_status status =
            link->filter->load ? link->filter->load(link->params, surroundings, &link->loaded, err) : FL_OK;
        if (status != FL_OK) {
            unload(link);
            return status;
        }
    }
    return FL_OK;
}

static bool loaded_equal(const fl_link *a, const fl_link *b)
{
    return a->loaded && b->loaded ? a->filter->loaded_equal(a->loaded, b->loaded) : a->loaded == b->loaded;
}

bool fl_chain_equal(const fl_chain *a, const fl_chain *b)
{
    for (int i = 0; i < a->count && i < b->count; i++) {
        const fl_link *left = &a->links[i], *right = &b->links[i];
        if (left->filter != right->filter ||
            !fl_options_equal(left->filter->options, left->params, right->params) ||
            !loaded_equal(left, right))
            return false;
    }
    return a->count == b->count;
}

void fl_chain_free(fl_chain *chain)
{
    for (int i = 0; i < chain->count; i++) {
        unload(&chain->links[i]);
        fl_options_free(chain->links[i].filter->options, chain->links[i].params);
        free(chain->links[i].params);
    }
    chain->count = 0;
}

bool fl_chain_has(const fl_chain *chain, const char *filter_name)
{
    for (int i = 0; i < chain->count; i++)
        if (strcmp(chain->links[i].filter->name, filter_name) == 0)
            return true;
    return false;
}

const fl_link *fl_chain_deinterlacer(const fl_chain *chain)
{
    for (const fl_link *link = chain->links; link < chain->links + chain->count; link++)
        if (link->filter->splits)
            return link;
    return NULL;
}

bool fl_chain_splits(const fl_chain *chain, fl_field_order order)
{
    const fl_link *link = fl_chain_deinterlacer(chain);
    return link && link->filter->splits(link->params, order);
}
