#include "media/fetch.h"

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>

#include "media/link.h"

enum { TIMEOUT_SECONDS = 5, MAX_BODY_BYTES = 64 << 20 };

fl_status fl_fetch(char **body, const char *url, const char *token, fl_error *err)
{
    static const atomic_int never;
    fl_deadline deadline = { &never, TIMEOUT_SECONDS };
    AVDictionary *options = NULL;
    char *header = token ? av_asprintf("Authorization: Bearer %s\r\n", token) : NULL;
    int code = token && !header ? AVERROR(ENOMEM)
                                : av_dict_set(&options, "headers", header, AV_DICT_DONT_STRDUP_VAL);
    if (code >= 0)
        code = av_dict_set(&options, "http_proxy", "", 0); /* The token is for the daemon alone. */
    AVIOContext *io = NULL;
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    fl_deadline_renew(&deadline);
    if (code >= 0)
        code = avio_open2(&io, url, AVIO_FLAG_READ, &(AVIOInterruptCB){ fl_deadline_has_passed, &deadline },
                          &options);
    if (code >= 0)
        code = avio_read_to_bprint(io, &text, MAX_BODY_BYTES);
    *body = code >= 0 ? strdup(text.str) : NULL;
    av_bprint_finalize(&text, NULL);
    avio_closep(&io);
    av_dict_free(&options);
    if (code >= 0)
        return *body ? FL_OK : fl_fail_memory(err);
    return fl_fail(err, code == AVERROR_HTTP_UNAUTHORIZED ? FL_ERR_USAGE : FL_ERR_IO, "%s",
                   av_err2str(deadline.has_timed_out ? AVERROR(ETIMEDOUT) : code));
}
