#include "filters/dewarp/camera.h"

#include <math.h>

enum { RIGHT, DOWN, FORWARD };

static double distort(fl_distortion distortion, double radius)
{
    const double square = radius * radius;
    return radius * (1 + square * (distortion.k1 + square * distortion.k2));
}

/* The slope is a quadratic in r^2. Its first root is written in the form that needs no case for k2 = 0. */
double fl_fold_radius(fl_distortion distortion)
{
    const double discriminant = 9 * distortion.k1 * distortion.k1 - 20 * distortion.k2;
    const double divisor = discriminant >= 0 ? sqrt(discriminant) - 3 * distortion.k1 : 0;
    return divisor > 0 ? sqrt(2 / divisor) : INFINITY;
}

/* Turns the view so that the lens's axis `from` moves towards `to`. */
static void turn(fl_camera *camera, int from, int to, double angle)
{
    for (int i = 0; i < 3; i++) {
        double *axis = camera->axes[i];
        const double along = axis[from], across = axis[to];
        axis[from] = along * cos(angle) - across * sin(angle);
        axis[to] = along * sin(angle) + across * cos(angle);
    }
}

void fl_camera_aim(fl_camera *c)
{
    const bool is_all_round = c->is_panorama && c->is_on_ceiling;
    for (int i = 0; i < 9; i++)
        c->axes[i / 3][i % 3] = i / 3 == i % 3;
    turn(c, DOWN, FORWARD, is_all_round ? M_PI / 2 : c->tilt);
    if (c->is_on_ceiling)
        turn(c, RIGHT, DOWN, c->pan);
    else
        turn(c, FORWARD, RIGHT, c->pan);

    const double flat_span = 2 * (c->is_fisheye ? 1 : tan(c->fov / 2));
    c->per_pixel.x = (is_all_round     ? 2 * M_PI
                      : c->is_panorama ? c->fov
                                       : flat_span) /
                     c->out_size.x / c->zoom;
    c->per_pixel.y = is_all_round ? c->fov / 2 / c->out_size.y / c->zoom : c->per_pixel.x / c->stretch;
    c->focal = c->in_size.x * c->stretch / flat_span;
    c->unit = c->is_fisheye ? c->diameter / 2 / distort(c->distortion, c->fov / 2)
                            : hypot(c->in_size.x * c->stretch, c->in_size.y) / 2;
    c->fold = fl_fold_radius(c->distortion);
}

/* False past a panorama's poles. */
static bool find_ray(const fl_camera *c, fl_point point, double ray[3])
{
    double seen[3] = { (point.x - c->out_size.x / 2) * c->per_pixel.x,
                       (point.y - c->out_size.y / 2) * c->per_pixel.y, 1 };
    if (c->is_panorama) {
        const double around = seen[RIGHT],
                     below = seen[DOWN] + (c->is_on_ceiling ? M_PI / 2 - c->fov / 4 - c->tilt : 0);
        if (fabs(below) > M_PI / 2)
            return false;
        seen[RIGHT] = sin(around) * cos(below);
        seen[DOWN] = sin(below);
        seen[FORWARD] = cos(around) * cos(below);
    }
    for (int i = 0; i < 3; i++)
        ray[i] = seen[RIGHT] * c->axes[RIGHT][i] + seen[DOWN] * c->axes[DOWN][i] +
                 seen[FORWARD] * c->axes[FORWARD][i];
    return true;
}

bool fl_camera_trace(const fl_camera *c, fl_point *point)
{
    double ray[3];
    if (!find_ray(c, *point, ray) || (!c->is_fisheye && ray[FORWARD] <= 0))
        return false;
    const double aside = sqrt(ray[RIGHT] * ray[RIGHT] + ray[DOWN] * ray[DOWN]);
    const double radius =
        c->is_fisheye ? atan2(aside, ray[FORWARD]) : aside / ray[FORWARD] * c->focal / c->unit;
    if (radius > c->fold || (aside == 0 && radius > 0))
        return false;
    const double gain = aside > 0 ? c->unit * distort(c->distortion, radius) / aside : 0;
    *point = (fl_point){ c->centre.x + gain * ray[RIGHT] / c->stretch, c->centre.y + gain * ray[DOWN] };
    return point->x >= 0 && point->x <= c->in_size.x && point->y >= 0 && point->y <= c->in_size.y;
}
