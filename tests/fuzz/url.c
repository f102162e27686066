/* Three lines: a URL or an address, a user and a password. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "config/address.h"
#include "config/secrets.h"
#include "fuzz.h"

/* Stands at both ends of a password. No input that holds it is judged by it. */
#define MARK "\xfe"

static void require_hidden(const char *before, const char *password, const char *after)
{
    char *line, shown[2048];
    REQUIRE(asprintf(&line, "cannot open '%s" MARK "%s" MARK "%s': refused", before, password, after) > 0);
    fl_make_printable(shown, sizeof shown, line);
    REQUIRE(!strstr(shown, MARK));
    for (const char *c = shown; *c; c++)
        REQUIRE((unsigned char)*c >= ' ' && *c != 0x7f);
    free(line);
}

/* A blank ends a URL in a message, and & ends a value in a query. */
static void check_scrubbing(const char *url, const char *user, const char *password)
{
    char *before;
    if (strstr(url, MARK) || strstr(user, MARK) || strchr(user, ' ') || strchr(password, ' '))
        return;
    REQUIRE(asprintf(&before, "%s rtsp://%s:", url, user) > 0);
    require_hidden(before, password, "@camera/main");
    free(before);
    REQUIRE(asprintf(&before, "%s?password=", url) > 0);
    if (!strchr(password, '&'))
        require_hidden(before, password, "&size=2");
    free(before);
}

static void free_access(fl_access_spec *access)
{
    free(access->user);
    free(access->password);
}

/* What is put into a URL for libav comes out of it again. */
static void check_login_reads_back(char *user, char *password)
{
    const char *bare = "https://camera:8443/main?size=2";
    char *whole = fl_access_url(&(fl_access_spec){ user, .password = password }, bare);
    fl_access_spec taken = { 0 };
    fl_error err;
    REQUIRE(whole && fl_access_take_login(&taken, whole, &err) == FL_OK);
    REQUIRE(strcmp(whole, bare) == 0 && strcmp(taken.user, user) == 0 &&
            strcmp(taken.password, password) == 0);
    free_access(&taken);
    free(whole);
}

static void check_login_is_taken(const char *typed)
{
    char *url = fuzz_copy(typed, strlen(typed) + 1);
    fl_access_spec access = { 0 };
    fl_error err = { "" };
    if (fuzz_accepted(fl_access_take_login(&access, url, &err), &err) && fl_url_is_network(url) &&
        !fl_url_has_scheme(url, "srt,udp,rtp,tcp")) {
        const char *host = strstr(url, "://") + 3;
        REQUIRE(!memchr(host, '@', strcspn(host, "/?#")));
        REQUIRE(access.user || strcasecmp(url, typed) == 0);
    }
    free_access(&access);
    free(url);
}

void fuzz_url(fuzz_input input)
{
    const char *line = fuzz_take_line(&input.text);
    char *url = fuzz_copy(line, strlen(line) + 1), *user = fuzz_take_line(&input.text),
         *password = fuzz_take_line(&input.text);
    REQUIRE(!fl_url_is_path(url) || !fl_url_is_network(url));
    REQUIRE(!fl_url_is_feed(url) || !fl_url_is_path(url) || fl_url_is_device(url));
    fl_address address;
    if (fl_address_parse(&address, url))
        REQUIRE(address.socket.ss_family == (*url == '[' ? AF_INET6 : AF_INET));
    check_login_is_taken(url);
    check_login_reads_back(user, password);
    check_scrubbing(url, user, password);
    free(url);
}
