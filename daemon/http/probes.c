/* Liveness and readiness. */
#include "http/pages.h"

int fl_page_health(fl_request *request)
{
    fl_error what;
    const bool is_stuck = fl_service_is_stuck(request->site->service, &what);
    fputs(is_stuck ? "stuck\n" : "ok\n", request->body);
    return is_stuck ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

/* One camera that is away must not take the others out of service. Which cameras a shard gets is chance:
 * it may be that one alone, or none, and a rollout must not wait for them. */
int fl_page_readiness(fl_request *request)
{
    const fl_service_summary summary = fl_service_summarise(request->site->service);
    const bool is_ready = (summary.live > 0 || summary.shard.count > 0) && !summary.is_stopping;
    fputs(is_ready ? "ok\n" : summary.is_stopping ? "stopping\n" : "no pipeline is live\n", request->body);
    return is_ready ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}
