/* A colour goes through three curves, if there are any, and then through a cube. The state holds the nodes of
 * both, in the file's order. Valid as C17 and as CUDA. */
#pragma once

#include "common/recolour.h"

FL_BEGIN_C

/* Red, green, blue and padding, so that one instruction loads it. */
typedef struct __attribute__((aligned(16))) {
    float at[4];
} fl_lut_node;

/* A value's place among `size` nodes is (value - least) * gain. */
typedef struct {
    int size;
    fl_triple least, gain;
} fl_lut_table;

typedef struct {
    fl_lut_table curves, cube;
} fl_lut;

typedef struct {
    fl_recolouring how;
    fl_lut lut;
} fl_lut3d_planned;

typedef struct {
    int node; /* Never the last. */
    float beyond;
} fl_lut_place;

FL_PIXEL_FN fl_lut_place fl_lut_locate(const fl_lut_table *table, int channel, float value)
{
    const float at =
        fl_confine((value - table->least.at[channel]) * table->gain.at[channel], 0, (float)(table->size - 1));
    const int node = fl_min((int)at, table->size - 2);
    const fl_lut_place place = { node, at - (float)node };
    return place;
}

FL_PIXEL_FN float fl_lut_curve(const fl_lut_table *curves, const fl_lut_node *nodes, int channel, float value)
{
    const fl_lut_place place = fl_lut_locate(curves, channel, value);
    const float low = nodes[place.node].at[channel];
    return low + (nodes[place.node + 1].at[channel] - low) * place.beyond;
}

typedef struct {
    int corners[4];
    float weights[4];
} fl_tetrahedron;

/* Its corners lead from a cell's first node to its last, along the axes in the order of how far the colour
 * lies along each. Where two tie, the corner between them has no weight. */
FL_PIXEL_FN fl_tetrahedron fl_lut_tetrahedron(const fl_lut_table *cube, fl_triple rgb)
{
    const fl_lut_place red = fl_lut_locate(cube, 0, rgb.at[0]), green = fl_lut_locate(cube, 1, rgb.at[1]),
                       blue = fl_lut_locate(cube, 2, rgb.at[2]);
    const int row = cube->size, sheet = row * row;
    const int first = red.node + green.node * row + blue.node * sheet, last = first + 1 + row + sheet;
    const bool red_leads = red.beyond > green.beyond;
    const float high = red_leads ? red.beyond : green.beyond, low = red_leads ? green.beyond : red.beyond;
    const int high_step = red_leads ? 1 : row, low_step = 1 + row - high_step;
    const float most = blue.beyond > high ? blue.beyond : high, least = blue.beyond < low ? blue.beyond : low,
                middle = fl_confine(blue.beyond, low, high);
    const fl_tetrahedron around = {
        { first, first + (blue.beyond > high ? sheet : high_step),
          last - (blue.beyond < low ? sheet : low_step), last },
        { 1 - most, most - middle, middle - least, least },
    };
    return around;
}

FL_PIXEL_FN fl_lut_node fl_lut_mix(const fl_lut_node *nodes, fl_tetrahedron around)
{
    const fl_lut_node a = nodes[around.corners[0]], b = nodes[around.corners[1]],
                      c = nodes[around.corners[2]], d = nodes[around.corners[3]];
    fl_lut_node mixed;
    for (int i = 0; i < 4; i++)
        mixed.at[i] = around.weights[0] * a.at[i] + around.weights[1] * b.at[i] +
                      around.weights[2] * c.at[i] + around.weights[3] * d.at[i];
    return mixed;
}

void fl_lut3d_cpu(const fl_work *work);
void fl_lut3d_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
