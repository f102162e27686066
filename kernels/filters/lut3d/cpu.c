#include "filters/lut3d/lut3d.h"

/* Corners are found for many pixels at once, and mixed for all of one pixel's channels at once. */
FL_VECTORISED static void look_up(const fl_work *work, fl_colour_batch *restrict batch)
{
    const fl_lut lut = ((const fl_lut3d_planned *)work->planned)->lut;
    const fl_lut_node *restrict nodes = work->state;
    const int count = batch->count;
    for (int c = 0; lut.curves.size && c < 3; c++)
        for (int i = 0; i < count; i++)
            batch->at[c][i] = fl_lut_curve(&lut.curves, nodes, c, batch->at[c][i]);

    int corners[4][FL_RECOLOUR_BATCH];
    float weights[4][FL_RECOLOUR_BATCH];
    for (int i = 0; i < count; i++) {
        const fl_tetrahedron around = fl_lut_tetrahedron(&lut.cube, fl_batch_get(batch, i));
        for (int k = 0; k < 4; k++) {
            corners[k][i] = around.corners[k];
            weights[k][i] = around.weights[k];
        }
    }
    fl_lut_node mixed[FL_RECOLOUR_BATCH];
    for (int i = 0; i < count; i++)
        mixed[i] =
            fl_lut_mix(nodes + lut.curves.size,
                       (fl_tetrahedron){ { corners[0][i], corners[1][i], corners[2][i], corners[3][i] },
                                         { weights[0][i], weights[1][i], weights[2][i], weights[3][i] } });
    for (int i = 0; i < count; i++)
        fl_batch_set(batch, i, (fl_triple){ { mixed[i].at[0], mixed[i].at[1], mixed[i].at[2] } });
}

void fl_lut3d_cpu(const fl_work *work)
{
    fl_recolour_cpu(work, &((const fl_lut3d_planned *)work->planned)->how, look_up);
}
