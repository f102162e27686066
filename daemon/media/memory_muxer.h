/* Muxes a stream into memory, for someone who reads it as it grows. It begins at time 0.
 * Ownership: it borrows the layout and the spec. Threads: one. */
#pragma once

#include "media/layout.h"

typedef struct fl_memory_muxer fl_memory_muxer;

/* `options` are the muxer's, as "key=value,...". */
FL_MUST_USE fl_status fl_memory_muxer_open(fl_memory_muxer **out, const fl_layout *layout,
                                           const fl_output_spec *spec, const char *options, fl_error *err);
/* Takes NULL too. */
void fl_memory_muxer_close(fl_memory_muxer *muxer);

/* The first is a keyframe. Leaves the packet fit only to be freed. */
FL_MUST_USE fl_status fl_memory_muxer_write(fl_memory_muxer *muxer, fl_packet *packet, fl_error *err);
/* Returns how many bytes there were. */
size_t fl_memory_muxer_read(fl_memory_muxer *muxer, void *to, size_t most);
