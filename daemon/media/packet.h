/* A packet of compressed picture or sound, for code that does not include libav.
 * Ownership: each has one owner, who frees it or hands it on. Threads: its owner's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct AVPacket fl_packet;

/* NULL if memory ran out. The copy shares the payload. */
fl_packet *fl_packet_copy(const fl_packet *packet);
/* Takes NULL too. */
void fl_packet_free(fl_packet *packet);

/* The track of an encoder's packets; a source's have their own track's number. */
enum { FL_ENCODED_TRACK = -1 };

typedef struct {
    double seconds, duration;
    int bytes;
    const uint8_t *data;
    bool is_video, is_keyframe, follows_motion;
} fl_packet_info;

fl_packet_info fl_packet_describe(const fl_packet *packet);
/* Shortens a subtitle that reaches past either end. Sound is left alone: a packet of it is too short to
 * matter. */
void fl_packet_confine(fl_packet *packet, double from, double to);
void fl_packet_shift(fl_packet *packet, double seconds);
