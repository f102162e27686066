#include "filters/health/stall.h"

#include <math.h>

/* Shares of the cells that jump. A keyframe may reach the first, but only for one frame. */
static const double MOVEMENT = 0.0005, NEW_SCENE = 0.02;
static const double LEAST_MOVEMENT_SECONDS = 0.5, LONGEST_PADDING = 0.25;
static const double REFINING_SECONDS = 3; /* How long an encoder may go on improving one picture. */
static const double SHORTEST_KEYFRAME_GAP = 1.5, LONGEST_KEYFRAME_GAP = 60;

typedef struct {
    uint32_t fingerprint;
    double changes, jumps, inner_jumps; /* Shares of the cells. */
} frame;

static frame frame_of(const fl_health_tiling *tiling, const fl_health_tile *tiles)
{
    const int cells = tiling->shape.columns * tiling->shape.rows;
    frame seen = { 0 };
    for (int i = 0; i < tiling->columns * tiling->rows; i++) {
        const int column = i % tiling->columns, row = i / tiling->columns;
        const double share = (double)tiles[i].sums[FL_HEALTH_JUMPS] / cells;
        seen.changes += (double)tiles[i].sums[FL_HEALTH_CHANGES] / cells;
        seen.fingerprint += (uint32_t)tiles[i].sums[FL_HEALTH_FINGERPRINT];
        seen.jumps += share;
        if (column > 0 && row > 0 && column < tiling->columns - 1 && row < tiling->rows - 1)
            seen.inner_jumps += share;
    }
    return seen;
}

/* Remembers it too. */
static bool is_new(fl_stall *stall, uint32_t fingerprint)
{
    for (int i = 0; i < stall->known_count; i++)
        if (stall->known[i] == fingerprint)
            return false;
    stall->known[stall->next_known] = fingerprint;
    stall->next_known = (stall->next_known + 1) % FL_STALL_PICTURES;
    stall->known_count = fl_min(stall->known_count + 1, FL_STALL_PICTURES);
    return true;
}

/* A thing that slows down, hides or leaves at the border makes ever fewer jumps inside the picture. */
static bool is_in_full_movement(fl_stall *stall, frame seen, double now)
{
    if (seen.jumps < MOVEMENT) {
        stall->moving_frames = 0;
        return false;
    }
    if (!stall->moving_frames) {
        stall->moving_since = now;
        stall->usual_jumps = seen.jumps;
    }
    stall->moving_frames = fl_min(stall->moving_frames + 1, 8);
    stall->usual_jumps += (seen.jumps - stall->usual_jumps) / stall->moving_frames;
    return stall->moving_frames >= 4 && now - stall->moving_since >= LEAST_MOVEMENT_SECONDS &&
           seen.inner_jumps > fmax(0.5 * stall->usual_jumps, 2 * MOVEMENT) &&
           seen.jumps < 3 * stall->usual_jumps;
}

static void note_change(fl_stall *stall, frame seen, double now)
{
    const bool is_unseen = is_new(stall, seen.fingerprint),
               is_mid_movement = is_in_full_movement(stall, seen, now);
    const bool moves = stall->moving_frames >= 2 || seen.jumps >= NEW_SCENE;
    const bool is_restless = now - fmax(stall->repeated_at, stall->alive_at) > REFINING_SECONDS;
    if (!moves && !is_restless && (!is_unseen || stall->is_mid_movement))
        return;
    if (moves || now - stall->alive_at > SHORTEST_KEYFRAME_GAP) {
        stall->quiet_for = moves ? 0 : now - stall->alive_at;
        stall->woke_at = now;
    }
    stall->alive_at = now;
    stall->changes = seen.changes;
    stall->is_mid_movement = is_mid_movement;
}

/* Some encoders never quite stop touching up. It is enough if the noise has gone along with the movement. */
static bool repeats(const fl_stall *stall, frame seen)
{
    return seen.changes == 0 || (stall->is_mid_movement && stall->changes > 0.3 &&
                                 seen.changes < stall->changes / 20 && seen.jumps == 0);
}

bool fl_stall_has_lasted(fl_stall *stall, const fl_health_tiling *tiling, const fl_health_tile *tiles,
                         double now, double seconds)
{
    const frame seen = frame_of(tiling, tiles);
    if (!stall->known_count)
        stall->alive_at = stall->repeated_at = now;
    if (!stall->known_count || !repeats(stall, seen)) {
        stall->changed_at = now;
        note_change(stall, seen, now);
        /* Only repeats begin a freeze, so a short clip in a loop is none. */
        if (stall->repeated_at <= stall->alive_at)
            return false;
    } else {
        stall->repeated_at = now;
        if (now - stall->changed_at > LONGEST_PADDING)
            stall->moving_frames = 0;
        if (now - stall->woke_at < SHORTEST_KEYFRAME_GAP && stall->quiet_for <= LONGEST_KEYFRAME_GAP)
            stall->keyframe_gap = fmax(stall->keyframe_gap, stall->quiet_for);
    }
    const double patience = stall->is_mid_movement ? seconds : fmax(seconds, 1.5 * stall->keyframe_gap);
    return now - stall->alive_at >= patience;
}
