#include "config/url.h"

#include <ctype.h>
#include <string.h>

static bool is_listed(const char *word, size_t length, const char *list)
{
    for (size_t item; *list; list += item + (list[item] == ',')) {
        item = strcspn(list, ",");
        if (item == length && strncasecmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static size_t scheme_length(const char *url)
{
    size_t length = 0;
    while (isalnum((unsigned char)url[length]) || url[length] == '+')
        length++;
    return strncmp(url + length, "://", 3) == 0 ? length : 0;
}

bool fl_url_is_network(const char *url)
{
    return scheme_length(url) > 0 && !fl_url_has_scheme(url, "file");
}

bool fl_url_is_path(const char *url)
{
    return strcmp(url, "-") != 0 && strcmp(url, "null:") != 0 && strncmp(url, "demo:", 5) != 0 &&
           scheme_length(url) == 0;
}

bool fl_url_has_scheme(const char *url, const char *schemes)
{
    return is_listed(url, scheme_length(url), schemes);
}

bool fl_url_is_device(const char *url)
{
    return strncmp(url, "/dev/video", 10) == 0 || strncmp(url, "/dev/v4l/", 9) == 0;
}

static bool names_a_whole_file(const char *url)
{
    const char *end = url + strcspn(url, "?#"), *dot = memrchr(url, '.', (size_t)(end - url));
    return dot && is_listed(dot + 1, (size_t)(end - dot - 1),
                            "mp4,m4v,mov,mkv,webm,avi,y4m,jpg,jpeg,png,bmp,tif,tiff,gif,webp");
}

bool fl_url_is_feed(const char *url)
{
    if (strncmp(url, "demo:", 5) == 0)
        return !strstr(url, "frames");
    if (fl_url_has_scheme(url, "http,https"))
        return !names_a_whole_file(url);
    return fl_url_is_device(url) || fl_url_has_scheme(url, "rtsp,rtsps,rtmp,rtmps,srt,udp,rtp,tcp");
}

const char *fl_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

fl_path fl_path_folder(const char *path)
{
    fl_path folder = { "./" };
    if (fl_path_name(path) != path)
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(fl_path_name(path) - path), path);
    return folder;
}

void fl_url_write_encoded(FILE *stream, const char *text)
{
    for (; *text; text++)
        fprintf(stream, isalnum((unsigned char)*text) || strchr("-._~", *text) ? "%c" : "%%%02X",
                (unsigned char)*text);
}
