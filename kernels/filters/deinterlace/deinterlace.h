/* What the back ends of `deinterlace` share. Valid as C17 and as CUDA.
 * It looks only at this frame and the one before, so it delays nothing. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* At the start of the state, where the pixels are to tell the field order. */
typedef struct {
    unsigned long long votes[2]; /* Of this frame: for the top field, and for the bottom. */
    unsigned long long evidence[2];
    int first_row;
} fl_field_poll;

typedef struct {
    fl_plane out, now, before;
    fl_plane next_before; /* What `before` is to be in the next run. */
} fl_field_planes;

typedef struct {
    fl_field_planes planes[FL_MAX_PLANES]; /* One that is not to be computed has no width. */
    fl_field_poll *poll;                   /* NULL if `first_row` is known. */
    int first_row;                         /* Of the earlier field: 0 or 1. */
    int white;
    bool leaves_alone, is_second, has_before;
    bool comes_again; /* For its second field, so `before` must stay. */
} fl_field_job;

/* Samples of one column, around a row that the field lacks. */
typedef struct {
    int own[6];        /* The field's: 5, 3 and 1 rows above, then 1, 3 and 5 below. */
    int own_before[2]; /* The nearest two, a frame earlier. */
    int other[3];      /* The frame's other field: 2 rows above, this row, 2 below. */
    int other_before[3];
} fl_field_column;

/* The row `offset` from `y`, or the nearest that the same field has. The plane has two rows or more. */
FL_PIXEL_FN int fl_field_row(int y, int offset, int height)
{
    const int row = y + offset;
    return row < 0 ? row & 1 : row >= height ? height - 1 - ((height - 1 - row) & 1) : row;
}

FL_PIXEL_FN bool fl_field_has_row(const fl_field_job *job, int y, int height)
{
    const int first_row = job->poll ? job->poll->first_row : job->first_row;
    return job->leaves_alone || height == 1 || (y & 1) == (first_row ^ job->is_second);
}

FL_PIXEL_FN int fl_field_distance(int a, int b)
{
    return fl_max(a - b, b - a);
}

/* With no earlier frame, nothing is known to be still. */
FL_PIXEL_FN int fl_field_least_leeway(const fl_field_job *job)
{
    return job->has_before ? 0 : 128 * job->white;
}

/* In a still place the other field has the answer. The more the place changes, the further the answer may lie
 * from that, towards an interpolation within the field. */
FL_PIXEL_FN int fl_field_fill(const fl_field_column *c, bool is_second, int least_leeway, int white)
{
    /* Twice the other field as it would be now. A first field lies between two of them. */
    const int over = c->other[0] + (is_second ? c->other[0] : c->other_before[0]),
              woven = c->other[1] + (is_second ? c->other[1] : c->other_before[1]),
              under = c->other[2] + (is_second ? c->other[2] : c->other_before[2]);
    const int above = 2 * c->own[2], below = 2 * c->own[3];
    const int change = 2 * fl_field_distance(c->other[1], c->other_before[1]) +
                       fl_field_distance(c->own[2], c->own_before[0]) +
                       fl_field_distance(c->own[3], c->own_before[1]);
    /* How far weaving would leave a tooth: a row beyond both its neighbours, with another such row beside it.
     */
    const int dark = fl_min(fl_min(above, below) - woven, fl_max(above - over, below - under)),
              bright = fl_min(woven - fl_max(above, below), fl_max(over - above, under - below));
    const int tooth = fl_max(fl_max(dark, bright), 0);
    /* In 64ths from here. One field cannot hold the finest detail, so a little comes from the other. */
    const int leeway = least_leeway + 16 * (change + fl_min(2 * tooth, 4 * change));
    const int interpolated = 38 * (c->own[2] + c->own[3]) - 8 * (c->own[1] + c->own[4]) +
                             2 * (c->own[0] + c->own[5]) + 2 * woven - over - under;
    return fl_clamp((fl_clamp(interpolated, 32 * woven - leeway, 32 * woven + leeway) + 32) >> 6, 0, white);
}

/* Of two fields from successive frames, the pair that is closer in time weaves more smoothly. Above 0 speaks
 * for the top field being first, below 0 for the bottom. The sums are of the rows above and below. */
FL_PIXEL_FN int fl_field_vote(int now, int now_sum, int before, int before_sum, int y, int white)
{
    const int lead = fl_field_distance(2 * now, before_sum) - fl_field_distance(2 * before, now_sum);
    const int beyond_noise = lead - fl_clamp(lead, -(white >> 4), white >> 4);
    return y & 1 ? beyond_noise : -beyond_noise;
}

/* Once a frame's votes are in. Only a clear lead changes the order, so that it holds through still scenes. */
FL_PIXEL_FN void fl_field_decide(const fl_field_job *job)
{
    fl_field_poll *poll = job->poll;
    for (int row = 0; row < 2; row++) {
        poll->evidence[row] =
            job->has_before ? poll->evidence[row] - poll->evidence[row] / 8 + poll->votes[row] : 0;
        poll->votes[row] = 0;
    }
    if (!job->has_before)
        poll->first_row = job->first_row;
    const unsigned long long held = poll->evidence[poll->first_row];
    if (poll->evidence[!poll->first_row] > held + held / 4 + job->white)
        poll->first_row = !poll->first_row;
}

void fl_deinterlace_cpu(const fl_field_job *job, const fl_format *format);
void fl_deinterlace_cuda(fl_stream *stream, const fl_field_job *job, const fl_format *format);

FL_END_C
