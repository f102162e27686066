#include "media/crew.h"

#include <stdlib.h>

#include "backend/arena.h"
#include "base/array.h"
#include "base/log.h"
#include "base/thread.h"

enum { MOST_DELAY = 16 }; /* Frames that H.264 and HEVC may hold back. */

typedef struct {
    fl_crew *crew;
    fl_thread thread;
    fl_source_info info;
    fl_stream *stream;
    fl_decoder *decoder;
} member;

struct fl_crew {
    fl_decoder_request request;
    fl_input_spec spec;
    fl_source_info info;
    AVPacket *opening;
    fl_format format;
    size_t device_frame_bytes; /* 0 for software decoders, which write into the pool by themselves. */
    fl_arena arena;
    fl_account account;
    fl_pool *pool;
    int pool_frames;
    member members[FL_MAX_DECODERS];
    int count;
    pthread_mutex_t turn; /* To open a decoder. */

    pthread_mutex_t lock; /* Over the next two, and the state of each piece. */
    fl_piece *assigned;
    bool has_every_piece;
    pthread_cond_t has_work, has_result;
    atomic_bool is_dismissed;
};

bool fl_piece_add(fl_piece *piece, AVPacket *packet)
{
    AVPacket **packets = fl_with_room(piece->packets, piece->count, &piece->capacity, sizeof(AVPacket *));
    if (!packets)
        return false;
    piece->packets = packets;
    piece->packets[piece->count++] = packet;
    return true;
}

void fl_piece_free(fl_piece *piece)
{
    if (!piece)
        return;
    for (int i = 0; i < piece->count; i++)
        av_packet_free(&piece->packets[i]);
    for (int i = piece->frames_taken; i < piece->frames_decoded; i++)
        fl_frame_free(piece->frames[i]);
    free(piece->packets);
    free(piece->frames);
    free(piece);
}

/* NVDEC has few surfaces. Its next use of this one is queued on the same stream, so it can go back at once.
 */
static fl_status move_off_surface(member *m, fl_frame *frame, fl_error *err)
{
    FL_TRY(fl_pool_take(m->crew->pool, fl_picture_span(&frame->picture), &frame->buffer, err));
    uint8_t *to = frame->buffer->block.data;
    for (fl_plane *plane = frame->picture.planes;
         plane < frame->picture.planes + fl_plane_count(&frame->picture.format); plane++) {
        fl_stream_copy(m->stream, to, plane->data, fl_plane_bytes(*plane));
        plane->data = to;
        to += fl_plane_bytes(*plane);
    }
    av_frame_free(&frame->decoded);
    return FL_OK;
}

static fl_status keep(member *m, fl_piece *piece, fl_frame *frame, fl_error *err)
{
    const int64_t earlier =
        piece->frames_decoded ? piece->frames[piece->frames_decoded - 1]->pts : AV_NOPTS_VALUE;
    if (frame->pts <= earlier || !fl_format_equal(&frame->picture.format, &m->crew->format)) {
        fl_frame_free(frame);
        return fl_fail(err, FL_ERR_IO, "its frames change their format, or are out of order");
    }
    piece->frames[piece->frames_decoded++] = frame;
    return frame->on_device ? move_off_surface(m, frame, err) : FL_OK;
}

static fl_status send_copy(const member *m, const AVPacket *packet, bool is_shown, fl_error *err)
{
    AVPacket *copy = av_packet_clone(packet);
    if (!copy)
        return fl_fail_memory(err);
    copy->flags |= is_shown ? 0 : AV_PKT_FLAG_DISCARD;
    fl_decoder_send(m->decoder, copy);
    return FL_OK;
}

/* The last frames are pushed out by the piece's first packets again. Draining the decoder instead would make
 * some versions of libav open NVDEC anew, which takes as long as decoding the piece. */
static fl_status run_decoder(member *m, fl_piece *piece, fl_error *err)
{
    for (int sent = 0; piece->frames_decoded < piece->count && !m->crew->is_dismissed;) {
        fl_frame *frame;
        FL_TRY(fl_decoder_receive(m->decoder, &frame, err));
        if (fl_decoder_count_faults(m->decoder).count > 0 || (!frame && sent > piece->count + MOST_DELAY)) {
            fl_frame_free(frame);
            return fl_fail(err, FL_ERR_IO, "it is damaged, or not every packet is a frame");
        }
        FL_TRY(frame ? keep(m, piece, frame, err)
                     : send_copy(m, piece->packets[sent % piece->count], sent < piece->count, err));
        sent += !frame;
    }
    return FL_OK;
}

/* The first packet is what makes the driver reserve its surfaces. */
static fl_status open_decoder(member *m, fl_error *err)
{
    FL_TRY(fl_stream_create(m->crew->request.setup.backend, &m->stream, err));
    fl_decoder_request request = m->crew->request;
    request.info = &m->info;
    request.setup.upload = m->stream;
    FL_TRY(fl_decoder_open(&m->decoder, &request, err));
    FL_TRY(send_copy(m, m->crew->opening, false, err));
    fl_frame *none;
    const fl_status status = fl_decoder_receive(m->decoder, &none, err);
    fl_frame_free(none);
    return status;
}

/* Side by side they would open no sooner, and none would work until nearly all had. */
static fl_status open_in_turn(member *m, fl_error *err)
{
    pthread_mutex_lock(&m->crew->turn);
    const fl_status status = m->crew->is_dismissed ? FL_END : open_decoder(m, err);
    pthread_mutex_unlock(&m->crew->turn);
    return status;
}

static fl_status decode(member *m, fl_piece *piece, fl_error *err)
{
    piece->frames = calloc(piece->count, sizeof(fl_frame *));
    if (!piece->frames)
        return fl_fail_memory(err);
    m->info.host_copies = 0;
    fl_error later;
    const fl_status status = run_decoder(m, piece, err),
                    copied = fl_stream_finish(m->stream, status == FL_OK ? err : &later);
    piece->host_copies = m->info.host_copies;
    return status == FL_OK ? copied : status;
}

/* One that has failed takes no more. No piece waits for it, since none after its own is awaited. */
static void *work(void *argument)
{
    member *m = argument;
    fl_crew *crew = m->crew;
    fl_error err;
    const fl_status opened = open_in_turn(m, &err);
    fl_status status = FL_OK;
    pthread_mutex_lock(&crew->lock);
    while (status == FL_OK && !crew->is_dismissed && (crew->assigned || !crew->has_every_piece)) {
        fl_piece *piece = crew->assigned;
        if (!piece) {
            pthread_cond_wait(&crew->has_work, &crew->lock);
            continue;
        }
        crew->assigned = piece->next_assigned;
        pthread_mutex_unlock(&crew->lock);
        status = opened == FL_OK ? decode(m, piece, &err) : opened;
        if (status != FL_OK && !crew->is_dismissed)
            fl_log(FL_LOG_DEBUG, crew->request.setup.name, "a piece of the input is left to one decoder: %s",
                   err.text);
        pthread_mutex_lock(&crew->lock);
        piece->state = status == FL_OK ? FL_PIECE_WHOLE : FL_PIECE_UNDECODED;
        pthread_cond_signal(&crew->has_result);
    }
    pthread_mutex_unlock(&crew->lock);
    fl_decoder_close(m->decoder);
    fl_stream_destroy(m->stream);
    return NULL;
}

fl_crew *fl_crew_create(const fl_decoder_request *request, const AVPacket *opening, const fl_frame *like)
{
    fl_crew *crew = malloc(sizeof *crew);
    if (!crew)
        return NULL;
    *crew = (fl_crew){ *request,
                       *request->spec,
                       *request->info,
                       av_packet_clone(opening),
                       like->picture.format,
                       like->on_device ? fl_picture_span(&like->picture) : 0 };
    fl_arena_init(&crew->arena, request->setup.backend);
    pthread_mutex_init(&crew->turn, NULL);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_cond_init(&crew->has_result, NULL);
    crew->account = (fl_account){ request->setup.backend, like->on_device ? &crew->arena : NULL };
    fl_error unused;
    if (!crew->opening ||
        fl_pool_create(&crew->pool, &crew->account, like->on_device ? FL_MEMORY_DEVICE : FL_MEMORY_PINNED,
                       &unused) != FL_OK) {
        fl_crew_destroy(crew);
        return NULL;
    }
    /* A member that cannot have the stream's own kind of decoder fails, and does not fall back. */
    crew->spec.decoder = like->on_device ? FL_DECODER_NVDEC : FL_DECODER_SOFTWARE;
    crew->request.spec = &crew->spec;
    crew->request.setup.pool = crew->pool;
    crew->request.setup.frames_held = 1;
    crew->request.is_one_of_several = true;
    return crew;
}

int fl_crew_grow(fl_crew *crew, int decoders)
{
    for (fl_error unused; crew->count < decoders; crew->count++) {
        member *m = &crew->members[crew->count];
        *m = (member){ crew, .info = crew->info };
        if (fl_thread_start(&m->thread, "fl-decode", work, m, &unused) != FL_OK)
            break;
    }
    return crew->count;
}

void fl_crew_assign(fl_crew *crew, fl_piece *piece, int frames_held)
{
    /* One allocation for all its frames: the driver makes every other thread wait for each. */
    if (crew->device_frame_bytes && frames_held > crew->pool_frames) {
        const int more = fl_max(frames_held - crew->pool_frames, piece->count / 4);
        fl_error ignored; /* A decoder that finds no memory fails its piece. */
        fl_arena_expect(&crew->arena, FL_MEMORY_DEVICE,
                        more * fl_round_up(crew->device_frame_bytes, FL_BLOCK_ALIGNMENT));
        if (fl_pool_fill(crew->pool, crew->device_frame_bytes, crew->pool_frames + more, &ignored) == FL_OK)
            crew->pool_frames += more;
    }
    pthread_mutex_lock(&crew->lock);
    fl_piece **end = &crew->assigned;
    while (*end)
        end = &(*end)->next_assigned;
    *end = piece;
    piece->state = FL_PIECE_ASSIGNED;
    pthread_cond_signal(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
}

void fl_crew_expect_no_more(fl_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->has_every_piece = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
}

bool fl_crew_await(fl_crew *crew, const fl_piece *piece)
{
    pthread_mutex_lock(&crew->lock);
    while (piece->state == FL_PIECE_ASSIGNED)
        pthread_cond_wait(&crew->has_result, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return piece->state == FL_PIECE_WHOLE;
}

size_t fl_crew_bytes(const fl_crew *crew, fl_memory_kind kind)
{
    return crew->account.bytes[kind];
}

void fl_crew_dismiss(fl_crew *crew)
{
    if (!crew)
        return;
    crew->is_dismissed = true;
    fl_crew_expect_no_more(crew);
    for (int i = 0; i < crew->count; i++)
        fl_thread_join(&crew->members[i].thread);
}

void fl_crew_destroy(fl_crew *crew)
{
    if (!crew)
        return;
    fl_crew_dismiss(crew);
    fl_pool_destroy(crew->pool);
    fl_arena_free(&crew->arena);
    av_packet_free(&crew->opening);
    pthread_cond_destroy(&crew->has_work);
    pthread_cond_destroy(&crew->has_result);
    pthread_mutex_destroy(&crew->lock);
    pthread_mutex_destroy(&crew->turn);
    free(crew);
}
