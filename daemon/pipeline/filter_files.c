#include "pipeline/filter_files.h"

#include <stdlib.h>
#include <string.h>

#include "media/picture_file.h"

/* One from the command line goes by its input's file name, but never by a URL, which may hold a password. */
static const char *name_of(const fl_pipeline_spec *spec)
{
    if (spec->name || !spec->input.url || !fl_url_is_path(spec->input.url))
        return spec->name;
    return fl_path_name(spec->input.url);
}

fl_status fl_load_filter_files(fl_pipeline_spec *spec, const char *config_path, fl_error *err)
{
    const char *slash = config_path ? strrchr(config_path, '/') : NULL;
    char *folder = slash ? strndup(config_path, slash - config_path) : NULL;
    if (slash && !folder)
        return fl_fail_memory(err);
    const fl_surroundings surroundings = { name_of(spec), folder, fl_picture_file_load };
    fl_status status = fl_chain_load(&spec->filters, &surroundings, err);
    for (int i = 0; status == FL_OK && i < spec->output_count; i++)
        status = fl_chain_load(&spec->outputs[i].filters, &surroundings, err);
    free(folder);
    return status;
}

fl_status fl_load_chain_files(fl_chain *chain, const char *name, fl_error *err)
{
    return fl_chain_load(chain, &(fl_surroundings){ name, NULL, fl_picture_file_load }, err);
}
