#include "media/link.h"

#include <dirent.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "base/clock.h"

static const double GOODBYE_SECONDS = 0.2;

void fl_deadline_renew(fl_deadline *deadline)
{
    deadline->renewed = fl_now();
}

void fl_deadline_allow_goodbye(fl_deadline *deadline)
{
    *deadline = (fl_deadline){ deadline->stop, GOODBYE_SECONDS, GOODBYE_SECONDS, fl_now() };
}

int fl_deadline_has_passed(void *opaque)
{
    fl_deadline *deadline = opaque;
    if (deadline->timeout == 0 && !*deadline->stop)
        return false;
    const double now = fl_now();
    if (*deadline->stop && deadline->stop_seen == 0)
        deadline->stop_seen = now;
    deadline->has_timed_out |= deadline->timeout > 0 && now - deadline->renewed > deadline->timeout;
    deadline->has_fired |= deadline->has_timed_out ||
                           (deadline->stop_seen > 0 && now - deadline->stop_seen >= deadline->stop_grace);
    return deadline->has_fired;
}

void fl_link_word_failure(fl_error *err, int code, const fl_deadline *deadline, const fl_access_spec *access)
{
    const char *complaint = fl_av_complaint(true);
    const bool is_denied = code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN ||
                           (complaint && strcasestr(complaint, "authentication"));
    if (deadline->has_timed_out)
        fl_error_set(err, "timed out after %g s; check the network, or raise timeout", deadline->timeout);
    else if (is_denied && access->user)
        fl_error_set(err, "the user name or password is wrong (%d); check both",
                     code == AVERROR_HTTP_FORBIDDEN ? 403 : 401);
    else if (is_denied)
        fl_error_set(err, "access is denied (%d); give the right user name and password",
                     code == AVERROR_HTTP_FORBIDDEN ? 403 : 401);
    else if (code == AVERROR_HTTP_NOT_FOUND)
        fl_error_set(err, "the server has no such stream (404); check the path, and that it is being fed");
    else if (code == AVERROR(ECONNREFUSED))
        fl_error_set(err, "connection refused; check the address, and that the other end is running");
    else if (code == AVERROR(EPIPE) || code == AVERROR(ETIMEDOUT))
        fl_error_set(err, "the other end has closed the connection, or stalled; check it and the network");
    else if (code == AVERROR_EOF || code == AVERROR(ECONNRESET))
        fl_error_set(err, "the other end closed the connection");
    else if (complaint && strstr(complaint, "srt://"))
        fl_error_set(
            err, "the other end does not answer, or refuses; check the address, stream ID and passphrase");
    else if (code == AVERROR(EIO) && !complaint)
        fl_error_set(err, "the connection has broken; check the other end and the network");
    else
        fl_error_set(err, "%s", fl_av_reason(code).text);
}

static int port_of(const char *url)
{
    int port;
    av_url_split(NULL, 0, NULL, 0, NULL, 0, &port, NULL, 0, url);
    return port >= 0                         ? port
           : fl_url_has_scheme(url, "rtsp")  ? 554
           : fl_url_has_scheme(url, "rtsps") ? 322
           : fl_url_has_scheme(url, "rtmp")  ? 1935
                                             : 443;
}

/* libav does not give its socket away, so this takes all to that port that have no limit yet. One of an
 * input's may be among them, to which it does no harm. */
void fl_link_limit_backlog(const char *url, double seconds)
{
    const int port = port_of(url);
    const unsigned milliseconds = (unsigned)(seconds * 1e3);
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        const int fd = (int)strtol(entry->d_name, NULL, 10);
        struct sockaddr_in6 peer = { 0 }; /* An IPv4 address has its port in the same place. */
        unsigned limit;
        if (getsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &limit, &(socklen_t){ sizeof limit }) == 0 &&
            limit == 0 && getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){ sizeof peer }) == 0 &&
            ntohs(peer.sin6_port) == port)
            setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
    }
    if (descriptors)
        closedir(descriptors);
}

const char *fl_link_rtsp_transport(const fl_access_spec *access)
{
    return access->transport == FL_TRANSPORT_UDP ? "rtsp_transport=udp" : "rtsp_transport=tcp";
}
