/* Decodes one video track, with NVDEC or in software, into frames that the back end can take as they are.
 * Private to this folder. Ownership: the decoder borrows all of its request. Threads: one. */
#pragma once

#include "media/libav.h"
#include "media/source.h"

typedef struct fl_decoder fl_decoder;

typedef struct {
    const AVStream *track;
    const fl_input_spec *spec;
    const AVDictionary *options;
    fl_source_setup setup;
    fl_source_info *info;   /* The decoder keeps `decoder`, `decoder_reason` and `host_copies` current. */
    bool is_feed;           /* Delay matters more than throughput. */
    bool is_one_of_several; /* On the same stream, so it gets no threads of its own. */
} fl_decoder_request;

typedef struct {
    long count;
    fl_phrase first;
} fl_decoder_faults;

FL_MUST_USE fl_status fl_decoder_open(fl_decoder **out, const fl_decoder_request *request, fl_error *err);
void fl_decoder_close(fl_decoder *decoder);

/* Takes over the packet that fl_decoder_receive has asked for. NULL says that there are no more. */
void fl_decoder_send(fl_decoder *decoder, AVPacket *packet);
/* FL_OK with a NULL frame asks for another packet. Damage is counted and passed over. */
FL_MUST_USE fl_status fl_decoder_receive(fl_decoder *decoder, fl_frame **frame, fl_error *err);
/* Forgets the stream so far, and its end. */
void fl_decoder_restart(fl_decoder *decoder);
fl_decoder_faults fl_decoder_count_faults(const fl_decoder *decoder);
