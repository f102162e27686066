#include "config/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SECRET_BYTES = 1024, MAX_RTSP_LOGIN_BYTES = 127 }; /* libav cuts a longer login short. */

fl_status fl_secret_read(char **secret, const char *path, fl_error *err)
{
    char content[MAX_SECRET_BYTES + 2] = "";
    FILE *file = fopen(path, "rbe");
    size_t length = file ? fread(content, 1, MAX_SECRET_BYTES + 1, file) : 0;
    const fl_status status =
        file && !ferror(file)
            ? FL_OK
            : fl_fail(err, FL_ERR_USAGE, "cannot read '%s': %m; check its path and permissions", path);
    if (file)
        fclose(file);
    FL_TRY(status);
    if (length > MAX_SECRET_BYTES || strlen(content) < length)
        return fl_fail(err, FL_ERR_USAGE, "'%s' is not a line of at most %d bytes; save it as UTF-8", path,
                       MAX_SECRET_BYTES);
    while (length > 0 && strchr("\r\n", content[length - 1]))
        content[--length] = '\0';
    const char *line = content + (strncmp(content, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (!*line || strpbrk(line, "\r\n"))
        return fl_fail(err, FL_ERR_USAGE, "'%s' %s; put the secret alone on one line", path,
                       *line ? "has several lines" : "is empty");
    *secret = strdup(line);
    return *secret ? FL_OK : fl_fail_memory(err);
}

/* A '%' that starts no escape is taken as typed. */
static char *decoded_copy(const char *from, const char *end)
{
    char *copy = calloc(1, (size_t)(end - from) + 1);
    for (char *to = copy; copy && from < end; to++) {
        const bool is_escape =
            *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = is_escape ? (char)strtol((char[]){ from[1], from[2], '\0' }, NULL, 16) : *from;
        from += is_escape ? 3 : 1;
    }
    return copy;
}

/* The '@' that ends the login, or NULL. People leave '/', '?' and '#' unescaped in passwords. */
static fl_status find_login_end(char *authority, char **at, fl_error *err)
{
    const size_t length = strcspn(authority, "/?#");
    *at = strrchr(authority, '@');
    if (!*at || *at < authority + length)
        return FL_OK;
    const char *colon = memchr(authority, ':', length);
    if (!colon || *authority == '[') {
        *at = memrchr(authority, '@', length);
        return FL_OK;
    }
    if (memchr(authority, '@', length) || colon + 1 + strspn(colon + 1, "0123456789") == authority + length)
        return fl_fail(err, FL_ERR_USAGE,
                       "it is unclear where the URL's password ends; write / ? # in a password as %%2F %%3F "
                       "%%23 and @ in a path as %%40, or use password_file");
    return FL_OK;
}

static fl_status take_from_url(fl_access_spec *access, char *url, fl_error *err)
{
    char *authority = strstr(url, "://") + 3, *at;
    /* libav knows protocols in lower case only. */
    for (char *c = url; c < authority; c++)
        *c = (char)tolower((unsigned char)*c);
    if (fl_url_has_scheme(url, "srt,udp,rtp,tcp"))
        return FL_OK;
    FL_TRY(find_login_end(authority, &at, err));
    if (!at)
        return FL_OK;
    const char *colon = memchr(authority, ':', (size_t)(at - authority));
    if (access->user || (colon && access->password_file))
        return fl_fail(err, FL_ERR_USAGE, "the URL has a login, and so has %s; keep one",
                       access->user ? "user" : "password_file");
    access->user = decoded_copy(authority, colon ? colon : at);
    access->password = colon ? decoded_copy(colon + 1, at) : NULL;
    memmove(authority, at + 1, strlen(at + 1) + 1);
    return access->user && (!colon || access->password) ? FL_OK : fl_fail_memory(err);
}

fl_status fl_access_take_login(fl_access_spec *access, char *url, fl_error *err)
{
    if (fl_url_is_network(url))
        FL_TRY(take_from_url(access, url, err));
    if (access->transport == FL_TRANSPORT_UDP && !fl_url_has_scheme(url, "rtsp"))
        return fl_fail(err, FL_ERR_USAGE, "only rtsp:// has a choice of transport; leave it out");
    if (!access->user && !access->password_file)
        return FL_OK;
    if (!fl_url_is_network(url) || fl_url_has_scheme(url, "srt,udp,rtp,tcp"))
        return fl_fail(err, FL_ERR_USAGE, "'%s' takes no login; leave out user and password_file", url);
    if (!access->user)
        return fl_fail(err, FL_ERR_USAGE, "there is a password_file but no user; add user = \"...\";");
    if (access->password_file)
        FL_TRY(fl_secret_read(&access->password, access->password_file, err));
    char *whole = fl_access_url(access, url);
    if (!whole)
        return fl_fail_memory(err);
    const size_t login_bytes = strlen(whole) - strlen(url) - 1;
    free(whole);
    if (login_bytes > MAX_RTSP_LOGIN_BYTES && fl_url_has_scheme(url, "rtsp,rtsps"))
        return fl_fail(err, FL_ERR_USAGE,
                       "the user and password take %zu bytes, with three for each special character; FFmpeg "
                       "sends at most %d, so choose shorter ones",
                       login_bytes, MAX_RTSP_LOGIN_BYTES);
    return FL_OK;
}

char *fl_access_url(const fl_access_spec *access, const char *url)
{
    if (!access->user)
        return strdup(url);
    char *whole = NULL;
    size_t length;
    FILE *stream = open_memstream(&whole, &length);
    if (!stream)
        return NULL;
    const char *host = strstr(url, "://") + 3, *password = access->password ? access->password : "";
    fprintf(stream, "%.*s", (int)(host - url), url);
    if (fl_url_has_scheme(url, "rtmp,rtmps")) {
        fprintf(stream, "%s:%s", access->user, password); /* libav decodes no escapes here. */
    } else {
        fl_url_write_encoded(stream, access->user);
        fputc(':', stream);
        fl_url_write_encoded(stream, password);
    }
    fprintf(stream, "@%s", host);
    if (fclose(stream) == 0)
        return whole;
    free(whole);
    return NULL;
}
