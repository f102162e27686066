/* Each pixel has a height and a speed. Keeping the speed rather than the last height keeps single precision
 * accurate, since a long wave's change in one step is far below a height's last digit. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

enum { FL_WAVE_MOTION, FL_WAVE_DROP, FL_WAVE_PLUCK };
enum { FL_WAVE_PASS = 8 }; /* The most steps in one pass. */

/* Smaller values become zero after each pass, before they turn into denormals, on which a CPU crawls. */
#define FL_WAVE_STILL 1e-20

typedef struct {
    fl_plane heights, speeds;
    int bytes; /* 4 for float, or 8 for double. */
} fl_wave_field;

/* speed = kept * speed + stiffness * (the four neighbours - 4 * height), and then height += speed. */
typedef struct {
    fl_wave_field from, to;
    int steps;
    double kept, stiffness;
    void *scratch;
} fl_wave_pass;

typedef struct {
    fl_wave_field field;
    int kind;
    bool is_first;
    double courant;
    int drop_x, drop_y, drop_radius;
    /* Motion is a change in the mean brightness of a square cell. */
    fl_plane picture, levels, pushes;
    int depth, cell;
} fl_wave_stir;

/* One plane of the result. */
typedef struct {
    fl_wave_field field;
    fl_plane out, in; /* `in` has NULL data if the field itself is shown. */
    int depth, shift_x, shift_y;
    float bend; /* Luma pixels of displacement for a slope of 1. */
} fl_wave_view;

/* The CPU's take no stream. */
typedef struct {
    void (*stir)(fl_stream *stream, const fl_wave_stir *stir);
    void (*advance)(fl_stream *stream, const fl_wave_pass *pass);
    void (*show)(fl_stream *stream, const fl_wave_view *view);
} fl_wave_kernels;

extern const fl_wave_kernels fl_wave_cpu, fl_wave_cuda;
size_t fl_wave_cpu_scratch(int width, int height, int bytes);

FL_END_C
