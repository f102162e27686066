/* The built-in scene: a street with a walker and a car, with sharp edges, fine detail, skin and strong
 * colours. Threads: any. */
#pragma once

#include "base/picture.h"

/* 8-bit 4:2:0, BT.709. */
fl_format fl_scene_format(int width, int height);

/* Draws the scene as it is at some moment, into host memory of that format. */
void fl_scene_draw(const fl_picture *picture, double seconds);
