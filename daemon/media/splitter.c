#include "media/splitter.h"

#include <stdlib.h>

#include "base/clock.h"
#include "media/crew.h"
#include "media/cuts.h"
#include "media/decoder_choice.h"

enum {
    LEAST_PIECE = 48,       /* Packets. A few are decoded twice for each piece. */
    LONGEST_PIECE = 1200,   /* Also of the copies that one decoder keeps while it waits for a cut. */
    SPARE_PIECES = 2,       /* One that is being handed on, and one for the next decoder that is free. */
    ENCODER_APPETITE = 100, /* Frames that an encoder may take in before it shows its pace. */
    SHORTEST_FILE = 600,    /* Frames. More decoders would not repay their start. */
    GROWTH = 4,
};
/* The share of its time that the pipeline may spend waiting for frames before more decoders are called for.
 */
static const double MOST_WAITING = 0.5;

struct fl_splitter {
    fl_decoder_request request;
    enum { WATCHING, SPLITTING, ALONE } mode;
    fl_decoder *decoder;
    bool is_draining;
    fl_crew *crew;
    int decoders;
    AVPacket *opening;
    fl_frame like; /* The latest of the one decoder's, without its memory. */
    int64_t packets_sent;

    /* The last piece to have been handed on; those that follow it; and the one that is being read. */
    fl_piece *previous, *first, *growing;
    int piece_count, read_ahead;
    bool has_ended, is_sealed; /* No more packets come; or none may join a piece. */
    int packets_replayed;      /* Of the first piece. */

    double watched_since, seconds_waited;
    int pieces_until_review;
};

fl_status fl_splitter_open(fl_splitter **out, const fl_decoder_request *request, fl_error *err)
{
    fl_splitter *s = malloc(sizeof *s);
    if (!s)
        return fl_fail_memory(err);
    const bool may_split = request->setup.pipelines_running && request->spec->decoders != 1 &&
                           request->info->is_stored && fl_codec_has_cuts(request->track->codecpar->codec_id);
    *s = (fl_splitter){ *request, may_split ? WATCHING : ALONE, .decoders = 1 };
    const fl_status status = fl_decoder_open(&s->decoder, request, err);
    if (status == FL_OK)
        *out = s;
    else
        free(s);
    return status;
}

static void drop_first(fl_splitter *s)
{
    fl_piece *first = s->first;
    s->first = first->next;
    fl_piece_free(first);
}

void fl_splitter_close(fl_splitter *s)
{
    if (!s)
        return;
    fl_crew_dismiss(s->crew);
    while (s->first)
        drop_first(s);
    fl_piece_free(s->previous);
    fl_piece_free(s->growing);
    fl_crew_destroy(s->crew);
    av_packet_free(&s->opening);
    fl_decoder_close(s->decoder);
    free(s);
}

/* How many frames may wait for their turn. */
static int frame_budget(const fl_splitter *s)
{
    const size_t frames = fl_backend_budget(s->request.setup.backend) / fl_picture_span(&s->like.picture);
    return (int)(frames < INT_MAX ? frames : INT_MAX);
}

static bool is_too_long(const fl_splitter *s, const fl_piece *piece)
{
    return piece->count > LONGEST_PIECE ||
           (s->like.picture.planes[0].pitch && piece->count > frame_budget(s) / 3);
}

/* At the end of a piece: how many decoders there should be, going by the time since the last review. */
static int review(fl_splitter *s)
{
    const fl_decoder_request *request = &s->request;
    const double now = fl_now();
    const bool is_starved = s->seconds_waited > MOST_WAITING * (now - s->watched_since);
    s->watched_since = now;
    s->seconds_waited = 0;
    if (request->spec->decoders != FL_UNSET)
        return request->spec->decoders;
    /* Software decoders have threads of their own, and other pipelines keep the other engines busy. */
    const int64_t length = request->info->frame_count;
    if (!is_starved || !s->like.on_device || *request->setup.pipelines_running > 1 ||
        s->packets_sent < ENCODER_APPETITE || (length > 0 && length < SHORTEST_FILE))
        return s->decoders;
    return fl_clamp(fl_most_nvdec_decoders(request), s->decoders,
                    fl_min(GROWTH * s->decoders, FL_MAX_DECODERS));
}

static void grow_crew(fl_splitter *s, int decoders)
{
    s->request.info->decoders = s->decoders = fl_max(fl_crew_grow(s->crew, decoders), 1);
    s->pieces_until_review = s->decoders;
}

static bool begin_splitting(fl_splitter *s)
{
    const int decoders = review(s);
    if (decoders == 1 || !s->like.picture.planes[0].pitch || fl_decoder_count_faults(s->decoder).count > 0)
        return false;
    if (!s->crew)
        s->crew = fl_crew_create(&s->request, s->opening, &s->like);
    if (s->crew)
        grow_crew(s, decoders);
    if (s->decoders == 1)
        return false;
    s->mode = SPLITTING;
    s->previous = s->growing;
    s->growing = NULL;
    s->is_draining = true;
    s->watched_since = 0;
    fl_decoder_send(s->decoder, NULL);
    return true;
}

static fl_status add_to_piece(fl_splitter *s, AVPacket *packet, fl_error *err)
{
    if (!s->growing)
        s->growing = calloc(1, sizeof *s->growing);
    if (packet && s->growing && fl_piece_add(s->growing, packet))
        return FL_OK;
    av_packet_free(&packet);
    return fl_fail_memory(err);
}

static void queue_growing_piece(fl_splitter *s)
{
    fl_piece **end = &s->first;
    while (*end)
        end = &(*end)->next;
    *end = s->growing;
    s->growing = NULL;
    s->piece_count++;
}

static fl_status send_to_crew(fl_splitter *s, AVPacket *packet, fl_cut cut, fl_error *err)
{
    s->has_ended = !packet;
    if (s->growing && (!packet || (cut == FL_CUT_BEFORE && s->growing->count >= LEAST_PIECE))) {
        fl_crew_assign(s->crew, s->growing, s->read_ahead + s->request.setup.frames_held);
        queue_growing_piece(s);
        for (fl_memory_kind kind = 0; kind < FL_MEMORY_KINDS; kind++)
            s->request.info->own_bytes[kind] = fl_crew_bytes(s->crew, kind);
    }
    if (!packet) {
        fl_crew_expect_no_more(s->crew);
        return FL_OK;
    }
    FL_TRY(add_to_piece(s, packet, err));
    s->read_ahead++;
    s->is_sealed = cut == FL_CUTS_END || is_too_long(s, s->growing);
    if (s->is_sealed)
        queue_growing_piece(s);
    return FL_OK;
}

/* Keeps the packets since the last cut, which one decoder needs again if the very first piece fails. */
static fl_status watch(fl_splitter *s, const AVPacket *packet, fl_cut cut, bool ends_piece, fl_error *err)
{
    if (cut == FL_CUTS_END)
        s->mode = ALONE;
    if (ends_piece || s->mode == ALONE || (s->growing && is_too_long(s, s->growing))) {
        fl_piece_free(s->growing);
        s->growing = NULL;
    }
    if (cut == FL_CUT_BEFORE && !s->opening) {
        s->opening = av_packet_clone(packet);
        if (!s->opening)
            return fl_fail_memory(err);
    }
    return s->growing || cut == FL_CUT_BEFORE ? add_to_piece(s, av_packet_clone(packet), err) : FL_OK;
}

fl_status fl_splitter_send(fl_splitter *s, AVPacket *packet, fl_error *err)
{
    const fl_cut cut =
        packet && s->mode != ALONE ? fl_find_cut(s->request.track->codecpar, packet) : FL_CUTS_END;
    const bool ends_piece = cut == FL_CUT_BEFORE && s->growing && s->growing->count >= LEAST_PIECE;
    s->packets_sent++;
    if (s->mode == SPLITTING || (s->mode == WATCHING && ends_piece && begin_splitting(s)))
        return send_to_crew(s, packet, cut, err);
    const fl_status status = s->mode == WATCHING ? watch(s, packet, cut, ends_piece, err) : FL_OK;
    fl_decoder_send(s->decoder, packet);
    return status;
}

/* A decoder hides damage with earlier pictures, so it first sees the piece before again, and shows none of
 * it. */
static void go_on_alone(fl_splitter *s)
{
    fl_crew_dismiss(s->crew);
    if (s->growing)
        queue_growing_piece(s);
    for (int i = 0; i < s->previous->count; i++)
        s->previous->packets[i]->flags |= AV_PKT_FLAG_DISCARD;
    s->read_ahead += s->previous->count;
    s->previous->next = s->first;
    s->first = s->previous;
    s->previous = NULL;
    s->mode = ALONE;
    fl_decoder_restart(s->decoder);
}

/* False if nothing that was read ahead is left. */
static bool replay_packet(fl_splitter *s)
{
    if (!s->first) {
        const bool has_ended = s->has_ended;
        if (has_ended)
            fl_decoder_send(s->decoder, NULL);
        s->has_ended = false;
        return has_ended;
    }
    fl_decoder_send(s->decoder, s->first->packets[s->packets_replayed]);
    s->first->packets[s->packets_replayed++] = NULL;
    s->read_ahead--;
    if (s->packets_replayed == s->first->count) {
        drop_first(s);
        s->packets_replayed = 0;
    }
    return true;
}

static fl_status receive_alone(fl_splitter *s, fl_frame **frame, fl_error *err)
{
    do
        FL_TRY(fl_decoder_receive(s->decoder, frame, err));
    while (!*frame && s->mode == ALONE && replay_packet(s));
    if (*frame)
        s->like = (fl_frame){ (*frame)->picture, (*frame)->on_device };
    return FL_OK;
}

static fl_frame *take_frame(fl_splitter *s)
{
    fl_piece *piece = s->first;
    fl_frame *frame = piece->frames[piece->frames_taken++];
    s->read_ahead--;
    if (piece->frames_taken < piece->count)
        return frame;
    s->request.info->host_copies += piece->host_copies;
    fl_piece_free(s->previous);
    s->previous = piece;
    s->first = piece->next;
    s->piece_count--;
    /* The first piece has waited for the decoders to start, which says nothing about their number. */
    if (s->watched_since == 0) {
        s->watched_since = fl_now();
        s->seconds_waited = 0;
    } else if (--s->pieces_until_review == 0 && !s->has_ended && !s->is_sealed) {
        grow_crew(s, review(s));
    }
    return frame;
}

static fl_status receive_from_crew(fl_splitter *s, fl_frame **frame, fl_error *err)
{
    *frame = NULL;
    if (!s->has_ended && !s->is_sealed && s->piece_count < s->decoders + SPARE_PIECES &&
        s->read_ahead < frame_budget(s))
        return FL_OK;
    const fl_status drained = s->is_draining ? fl_decoder_receive(s->decoder, frame, err) : FL_END;
    s->is_draining = drained != FL_END;
    if (s->is_draining || !s->first)
        return drained;
    if (fl_crew_await(s->crew, s->first)) {
        *frame = take_frame(s);
        return FL_OK;
    }
    go_on_alone(s);
    return receive_alone(s, frame, err);
}

fl_status fl_splitter_receive(fl_splitter *s, fl_frame **frame, fl_error *err)
{
    const double started = fl_now();
    const fl_status status = (s->mode == SPLITTING ? receive_from_crew : receive_alone)(s, frame, err);
    s->seconds_waited += fl_now() - started;
    return status;
}

fl_decoder_faults fl_splitter_count_faults(const fl_splitter *s)
{
    return fl_decoder_count_faults(s->decoder);
}

int fl_splitter_read_ahead(const fl_splitter *s)
{
    return s->read_ahead;
}
