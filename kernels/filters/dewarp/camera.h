/* A lens and a view through it: follows a point of the output to the input. Points are in pixels from a
 * picture's top left corner. Threads: any. */
#pragma once

#include "common/geometry.h"

/* A radius r lands at r (1 + k1 r^2 + k2 r^4). */
typedef struct {
    double k1, k2;
} fl_distortion;

/* The radius past which the picture would fold back on itself; INFINITY if it never does. */
double fl_fold_radius(fl_distortion distortion);

/* Angles are in radians. The caller fills the first part, and fl_camera_aim the rest. */
typedef struct {
    bool is_fisheye, is_panorama, is_on_ceiling;
    double fov, pan, tilt, zoom;
    fl_distortion distortion;
    fl_point centre, in_size, out_size;
    double diameter; /* In pixels, measured down. */
    double stretch;  /* Of a pixel, in both pictures. */

    double axes[3][3];  /* The view's right, down and forward, as the lens sees them. */
    fl_point per_pixel; /* Of the output: radians in a panorama, or else tangents. */
    double focal, unit; /* Pixels for each tangent of a barrel lens, and for each unit of distorted radius. */
    double fold;
} fl_camera;

void fl_camera_aim(fl_camera *camera);
/* False if the lens does not see what lies at `point`, which it otherwise moves into the input. */
bool fl_camera_trace(const fl_camera *camera, fl_point *point);
