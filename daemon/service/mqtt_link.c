#include "service/mqtt_link.h"

#include <errno.h>
#include <inttypes.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/thread.h"

enum { KEEPALIVE_SECONDS = 15, AT_LEAST_ONCE = 1, TEND_MS = 50, DIAL_POLL_MS = 10 };

struct fl_mqtt_link {
    fl_mqtt_link_params params;
    /* Neither a name lookup nor a connect can be interrupted. So a thread of their own makes them, which
     * nobody waits for, and the last holder frees the link. All below is that thread's until it has dialled.
     */
    atomic_int holders;
    atomic_bool has_dialled;
    double heard; /* The exception: when an answer last came, or began to be due. */
    char *host;
    int port;
    struct mosquitto *client;
    int failure, failure_errno, refusal;
    fl_error complaint; /* libmosquitto's first. Only its log tells what is wrong with a certificate. */
    bool is_logged_in;
    int unconfirmed;
};

static char client_id[24]; /* Every broker must take 23 letters and digits. */

/* The id is this process's alone, so a new connection replaces its own dead one and no other daemon's. */
static void prepare_process(void)
{
    uint64_t chance;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0)
        chance = (uint64_t)(fl_wall_now() * 1e6);
    snprintf(client_id, sizeof client_id, "framelathe%012" PRIx64, chance & 0xffffffffffff);
    mosquitto_lib_init();
}

/* Keeps the first failure. */
static bool succeeds(fl_mqtt_link *link, int result)
{
    if (!link->failure) {
        link->failure = result;
        link->failure_errno = errno;
    }
    return !link->failure;
}

static void on_login(struct mosquitto *client, void *context, int refusal)
{
    (void)client;
    fl_mqtt_link *link = context;
    link->refusal = refusal;
    link->is_logged_in = !refusal;
}

static void on_confirmation(struct mosquitto *client, void *context, int id)
{
    (void)client, (void)id;
    fl_mqtt_link *link = context;
    link->unconfirmed -= link->unconfirmed > 0;
    link->heard = fl_now();
}

static void on_message(struct mosquitto *client, void *context, const struct mosquitto_message *message)
{
    (void)client;
    const fl_mqtt_link_params *p = &((fl_mqtt_link *)context)->params;
    char *text = strndup(message->payload ? message->payload : "", (size_t)message->payloadlen);
    if (text)
        p->hear(p->context, (fl_mqtt_message){ message->topic, text, message->retain });
    free(text);
}

static void on_log(struct mosquitto *client, void *context, int level, const char *text)
{
    (void)client;
    fl_mqtt_link *link = context;
    if (level == MOSQ_LOG_ERR && !link->complaint.text[0])
        fl_error_set(&link->complaint, "%s", strrchr(text, ':') ? strrchr(text, ':') + 1 : text);
}

static bool configure(fl_mqtt_link *link)
{
    struct mosquitto *client = link->client;
    const fl_mqtt_spec *spec = link->params.spec;
    const fl_mqtt_message will = link->params.will;
    mosquitto_connect_callback_set(client, on_login);
    mosquitto_publish_callback_set(client, on_confirmation);
    mosquitto_message_callback_set(client, on_message);
    mosquitto_log_callback_set(client, on_log);
    /* Then only mosquitto_loop_write writes, so a dial that was given up never logs in. */
    mosquitto_threaded_set(client, true);
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);
    if (spec->ca_file)
        succeeds(link, mosquitto_tls_set(client, spec->ca_file, NULL, NULL, NULL, NULL) ? MOSQ_ERR_TLS : 0);
    else if (spec->uses_tls)
        succeeds(link, mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, true));
    succeeds(link, mosquitto_username_pw_set(client, spec->access.user, spec->access.password));
    return succeeds(link, mosquitto_will_set(client, will.topic, (int)strlen(will.text), will.text,
                                             AT_LEAST_ONCE, will.is_retained));
}

static const char *trimmed(fl_error *sentence)
{
    const size_t length = strlen(sentence->text);
    if (length > 0 && sentence->text[length - 1] == '.')
        sentence->text[length - 1] = '\0';
    return sentence->text + strspn(sentence->text, " ");
}

static fl_status explain(const fl_mqtt_link *link, fl_error *err)
{
    const char *url = link->params.spec->url;
    if (link->refusal == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
        link->refusal == CONNACK_REFUSED_NOT_AUTHORIZED)
        return fl_fail(err, FL_ERR_IO, "the broker '%s' refuses the login; check mqtt.user and its password",
                       url);
    if (link->failure == MOSQ_ERR_KEEPALIVE)
        return fl_fail(err, FL_ERR_IO, "the broker '%s' has fallen silent; check it and the network", url);
    if (link->failure == MOSQ_ERR_EAI)
        return fl_fail(err, FL_ERR_IO, "cannot find the broker '%s'; check its name, and this host's DNS",
                       url);

    fl_error cause = link->complaint;
    const bool is_tls = link->params.spec->uses_tls && !link->is_logged_in &&
                        (cause.text[0] || link->failure == MOSQ_ERR_TLS);
    errno = link->failure_errno; /* mosquitto_strerror reads it. */
    if (link->refusal)
        fl_error_set(&cause, "%s", mosquitto_connack_string(link->refusal));
    else if (!is_tls || !cause.text[0])
        fl_error_set(&cause, "%s", mosquitto_strerror(link->failure));
    if (link->is_logged_in || link->refusal)
        return fl_fail(err, FL_ERR_IO, "lost the broker '%s': %s; see its log", url, trimmed(&cause));
    return fl_fail(err, FL_ERR_IO, "cannot connect to the broker '%s': %s; %s", url, trimmed(&cause),
                   is_tls
                       ? "check that the port speaks TLS, and that its certificate names this host and comes "
                         "from mqtt.ca_file or one of the system's authorities"
                       : "check that it runs, its port, and whether it wants mqtt:// or mqtts://");
}

void fl_mqtt_link_close(fl_mqtt_link *link)
{
    if (!link || atomic_fetch_sub(&link->holders, 1) > 1)
        return;
    mosquitto_destroy(link->client);
    free(link->host);
    free(link);
}

/* Unlike mosquitto_connect_async, this tries each of a name's addresses. */
static void *dial(void *argument)
{
    fl_mqtt_link *link = argument;
    succeeds(link, mosquitto_connect(link->client, link->host, link->port, KEEPALIVE_SECONDS));
    link->has_dialled = true;
    fl_mqtt_link_close(link);
    return NULL;
}

static fl_status start_dialling(fl_mqtt_link *link, fl_error *err)
{
    if (!link->host || !link->client)
        return fl_fail(err, FL_ERR_MEMORY,
                       "cannot make an MQTT client: %m; raise the limits on memory and files");
    if (!configure(link))
        return explain(link, err);
    fl_thread thread;
    link->holders = 2;
    const fl_status status = fl_thread_start(&thread, "fl-mqtt-dial", dial, link, err);
    if (status == FL_OK)
        pthread_detach(thread.handle);
    else
        link->holders = 1;
    return status;
}

fl_status fl_mqtt_link_open(fl_mqtt_link **out, const fl_mqtt_link_params *p, fl_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    fl_mqtt_link *link = malloc(sizeof *link);
    if (!link)
        return fl_fail_memory(err);
    *link = (fl_mqtt_link){ *p,
                            .holders = 1,
                            .heard = fl_now(),
                            .host = strdup(p->spec->host),
                            .port = p->spec->port,
                            .client = mosquitto_new(client_id, true, link) };
    const fl_status status = start_dialling(link, err);
    if (status == FL_OK)
        *out = link;
    else
        fl_mqtt_link_close(link);
    return status;
}

/* Not mosquitto_loop, whose select cannot take the high descriptors of a daemon with many cameras. */
static void exchange(fl_mqtt_link *link)
{
    struct mosquitto *client = link->client;
    struct pollfd socket = { mosquitto_socket(client),
                             POLLIN | (mosquitto_want_write(client) ? POLLOUT : 0) };
    poll(&socket, 1, TEND_MS);
    if ((socket.revents & ~POLLOUT) && !succeeds(link, mosquitto_loop_read(client, 1)))
        return;
    if ((socket.revents & POLLOUT) && !succeeds(link, mosquitto_loop_write(client, 1)))
        return;
    /* libmosquitto takes a reset during the TLS handshake for a reason to try again. */
    const bool is_broken = socket.revents & (POLLERR | POLLHUP);
    if (succeeds(link, mosquitto_loop_misc(client)) && (is_broken || mosquitto_socket(client) < 0))
        link->failure = MOSQ_ERR_CONN_LOST;
}

fl_status fl_mqtt_link_tend(fl_mqtt_link *link, fl_error *err)
{
    const fl_mqtt_spec *spec = link->params.spec;
    if (link->has_dialled) {
        if (!link->failure)
            exchange(link);
        if (link->failure)
            return explain(link, err);
    } else {
        poll(NULL, 0, DIAL_POLL_MS);
    }
    if (!fl_mqtt_link_is_idle(link) && fl_now() - link->heard > spec->access.timeout)
        return fl_fail(
            err, FL_ERR_IO,
            "the broker '%s' has not answered for %g s; check it and the network, or raise mqtt.timeout",
            spec->url, spec->access.timeout);
    return FL_OK;
}

bool fl_mqtt_link_is_idle(const fl_mqtt_link *link)
{
    return link->has_dialled && link->is_logged_in && link->unconfirmed == 0;
}

void fl_mqtt_link_publish(fl_mqtt_link *link, fl_mqtt_message message)
{
    if (link->unconfirmed++ == 0)
        link->heard = fl_now();
    succeeds(link, mosquitto_publish(link->client, NULL, message.topic, (int)strlen(message.text),
                                     message.text, AT_LEAST_ONCE, message.is_retained));
}

void fl_mqtt_link_subscribe(fl_mqtt_link *link, const char *topic)
{
    succeeds(link, mosquitto_subscribe(link->client, NULL, topic, 0));
}

void fl_mqtt_link_cancel_will(fl_mqtt_link *link)
{
    if (succeeds(link, mosquitto_disconnect(link->client)))
        mosquitto_loop_write(link->client, 1);
}
