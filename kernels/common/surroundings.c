#include "common/surroundings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fl_status fl_surroundings_path(const fl_surroundings *surroundings, const char *named, char **path,
                               fl_error *err)
{
    size_t length;
    FILE *stream = open_memstream(path, &length);
    if (!stream)
        return fl_fail_memory(err);
    if (surroundings->folder && *named != '/')
        fprintf(stream, "%s/", surroundings->folder);
    for (const char *found; (found = strstr(named, "{name}")); named = found + strlen("{name}"))
        fprintf(stream, "%.*s%s", (int)(found - named), named, surroundings->name ? surroundings->name : "");
    fputs(named, stream);
    if (fclose(stream) == 0)
        return FL_OK;
    free(*path);
    *path = NULL;
    return fl_fail_memory(err);
}
