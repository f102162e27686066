/* Decoders on threads of their own, each of which takes one piece of a stream after another.
 * Private to this folder. Ownership: the crew borrows its request, and outlives the frames that it gives.
 * Threads: one drives it. */
#pragma once

#include "media/decoder.h"

/* Packets from one IDR picture up to another. From fl_crew_assign until fl_crew_await or fl_crew_dismiss it
 * is the crew's, but for `next` and `count`. */
typedef struct fl_piece {
    AVPacket **packets;
    int count, capacity;
    fl_frame **frames; /* One for each packet. */
    int frames_decoded, frames_taken;
    long host_copies;
    enum { FL_PIECE_UNDECODED, FL_PIECE_ASSIGNED, FL_PIECE_WHOLE } state;
    struct fl_piece *next, *next_assigned;
} fl_piece;

/* Takes the packet over, unless memory has run out. */
FL_MUST_USE bool fl_piece_add(fl_piece *piece, AVPacket *packet);
/* With the packets and frames that it still has. Takes NULL too. */
void fl_piece_free(fl_piece *piece);

typedef struct fl_crew fl_crew;

/* Each decoder first gets a copy of `opening`, the stream's first IDR picture, since that may say something
 * once for all. `like` is a frame of the stream, of which nothing is kept. NULL if memory ran out. */
fl_crew *fl_crew_create(const fl_decoder_request *request, const AVPacket *opening, const fl_frame *like);
/* Returns how many decoders there now are. */
int fl_crew_grow(fl_crew *crew, int decoders);
/* `frames_held` is how many will have been assigned and not yet freed. */
void fl_crew_assign(fl_crew *crew, fl_piece *piece, int frames_held);
/* Each decoder then closes as soon as it is idle, which takes the driver a while. */
void fl_crew_expect_no_more(fl_crew *crew);
/* Whether the piece has given a sound frame for each packet, in order and like the stream's earlier ones. */
bool fl_crew_await(fl_crew *crew, const fl_piece *piece);
/* What it has reserved for frames. */
size_t fl_crew_bytes(const fl_crew *crew, fl_memory_kind kind);
/* Ends the threads, and leaves what is assigned undone. Both take NULL too, and the second does the first. */
void fl_crew_dismiss(fl_crew *crew);
void fl_crew_destroy(fl_crew *crew);
