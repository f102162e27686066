/* Which of libav's decoders suits a track. Private to this folder. Threads: any. */
#pragma once

#include "media/decoder.h"

/* NULL if there is none. */
const AVCodec *fl_choose_software_codec(const AVStream *track);
/* FL_ERR_DEVICE gives a reason to use software instead. */
FL_MUST_USE fl_status fl_choose_nvdec_codec(const fl_decoder_request *request, const AVCodec **out,
                                            fl_error *err);

/* How many decoders keep all of the GPU's engines busy; 1 if it has only one engine, or does not say. */
int fl_most_nvdec_decoders(const fl_decoder_request *request);
