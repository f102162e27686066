#include "media/source.h"

#include <string.h>

static bool is_demo(const fl_input_spec *spec)
{
    return strncmp(spec->url, "demo:", strlen("demo:")) == 0;
}

fl_status fl_source_open(fl_source **out, const fl_input_spec *spec, const atomic_int *stop, fl_error *err)
{
    return (is_demo(spec) ? fl_demo_source_open : fl_file_source_open)(out, spec, stop, err);
}

fl_status fl_source_check(const fl_input_spec *spec, fl_error *err)
{
    if (!is_demo(spec))
        return FL_OK;
    fl_source *source;
    FL_TRY(fl_demo_source_open(&source, spec, NULL, err));
    source->close(source);
    return FL_OK;
}
