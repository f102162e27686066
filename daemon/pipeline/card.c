#include "pipeline/card.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "media/scene.h"
#include "pipeline/filter_files.h"

static const uint8_t SLATE[] = { 46, 133, 125 };

static fl_status make_chain(fl_chain *chain, const fl_format *output, const char *name, fl_error *err)
{
    fl_error text, no_font;
    fl_error_set(&text, "scale=%d:%d:nearest", output->width, output->height);
    fl_error lettered = text;
    fl_error_append(&lettered,
                    ",text=text='{name} is offline':x=center:y=40%%:size=8%%:background=none"
                    ",text=text='%%F %%T':x=center:y=54%%:size=4.5%%:color=silver:background=none");
    if (fl_chain_parse(chain, lettered.text, &no_font) == FL_OK &&
        fl_load_chain_files(chain, name ? name : "The input", &no_font) == FL_OK)
        return FL_OK;
    fl_log(FL_LOG_WARNING, name, "the offline card has no words: %s", no_font.text);
    fl_chain_free(chain);
    return fl_chain_parse(chain, text.text, err);
}

fl_status fl_card_prepare(fl_card *card, const fl_plan_request *like, const char *name, fl_stream *stream,
                          fl_error *err)
{
    if (card->plan)
        return FL_OK;
    card->chains = calloc(1 + like->branch_count, sizeof *card->chains);
    if (!card->chains)
        return fl_fail_memory(err);
    card->chain_count = 1 + like->branch_count;
    fl_plan_request request = *like;
    request.input = fl_scene_format(2, 2);
    request.trunk = &card->chains[0];
    for (int b = 0; b < like->branch_count; b++) {
        request.branches[b].filters = &card->chains[1 + b];
        FL_TRY(make_chain(&card->chains[1 + b], &like->branches[b].output, name, err));
    }
    FL_TRY(fl_block_reserve(&card->memory, like->account, FL_MEMORY_PINNED, fl_picture_bytes(&request.input),
                            err));
    card->input = fl_picture_in(&request.input, card->memory.data);
    for (int p = 0; p < FL_COUNT(SLATE); p++)
        memset(card->input.planes[p].data, SLATE[p], fl_plane_bytes(card->input.planes[p]));
    return fl_plan_create(&card->plan, &request, stream, err);
}

void fl_card_free(fl_card *card)
{
    fl_plan_destroy(card->plan);
    fl_block_release(&card->memory);
    for (int i = 0; i < card->chain_count; i++)
        fl_chain_free(&card->chains[i]);
    free(card->chains);
}
