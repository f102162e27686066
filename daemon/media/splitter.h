/* Stands where a decoder would, and gives the same frames. While decoding is what a file waits for, it cuts
 * the stream into pieces for a crew of decoders. At the first piece that might come out differently, one
 * decoder takes over for good. Private to this folder. Ownership: as for a decoder, and it outlives its
 * frames. Threads: one. */
#pragma once

#include "media/decoder.h"

typedef struct fl_splitter fl_splitter;

/* These five work as a decoder's do. */
FL_MUST_USE fl_status fl_splitter_open(fl_splitter **out, const fl_decoder_request *request, fl_error *err);
void fl_splitter_close(fl_splitter *splitter);
FL_MUST_USE fl_status fl_splitter_send(fl_splitter *splitter, AVPacket *packet, fl_error *err);
FL_MUST_USE fl_status fl_splitter_receive(fl_splitter *splitter, fl_frame **frame, fl_error *err);
fl_decoder_faults fl_splitter_count_faults(const fl_splitter *splitter);

/* How many packets it has asked for earlier than one decoder would. */
int fl_splitter_read_ahead(const fl_splitter *splitter);
