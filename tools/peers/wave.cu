/* 100 steps of the wave equation on doubles, from a pluck. */
#include "peers.cuh"

#include <cmath>

#include "filters/wave/advance.cuh"

constexpr int STEPS = 100;
constexpr double STIFFNESS = 0.25;

static __global__ void pluck(double *heights, int width, int height)
{
    const double across = fl_thread_x() / (width - 1.0), down = fl_thread_y() / (height - 1.0);
    if (fl_thread_x() < width && fl_thread_y() < height)
        heights[size_t(fl_thread_y()) * width + fl_thread_x()] =
            12 * across * (1 - across) * down * (1 - down);
}

static dim3 grid_over(int width, int height)
{
    return dim3(fl_divide_up(width, 64), fl_divide_up(height, 4));
}

static double *plucked_field(int width, int height)
{
    double *field;
    MUST(cudaMalloc(&field, sizeof(double) * width * height));
    pluck<<<grid_over(width, height), dim3(64, 4)>>>(field, width, height);
    return field;
}

/* Until the border is felt there, the centre falls as under a constant force. */
static void check_centre(const double *heights, int width, int height)
{
    const double x = width / 2 / (width - 1.0), y = height / 2 / (height - 1.0);
    const double force =
        STIFFNESS * 24 * (y * (1 - y) / pow(width - 1, 2) + x * (1 - x) / pow(height - 1, 2));
    const double fall = 12 * x * (1 - x) * y * (1 - y) -
                        download<double>(heights + size_t(height / 2) * width + width / 2, 1)[0];
    MUST(!(fabs(fall / (force * STEPS * (STEPS + 1) / 2) - 1) < 0.01));
}

/* The least traffic that a single step allows: two reads and a write for each point. */
static __global__ void step(double *__restrict__ before, const double *__restrict__ now, int width,
                            int height)
{
    const int x = fl_thread_x(), y = fl_thread_y();
    const size_t i = size_t(y) * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        before[i] = 2 * now[i] - before[i] +
                    STIFFNESS * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i]);
}

PEER(wave_launch_per_step)
{
    double *fields[2] = { plucked_field(width, height), plucked_field(width, height) };
    const auto run = [&] {
        for (int i = 0; i < STEPS; i++)
            step<<<grid_over(width, height), dim3(64, 4)>>>(fields[(i + 1) % 2], fields[i % 2], width,
                                                            height);
    };
    run();
    check_centre(fields[0], width, height);
    print_time(run);
}

struct linear_rows {
    template <typename Real> static __device__ Real *at(fl_plane plane, int x, int y)
    {
        return reinterpret_cast<Real *>(plane.data) + (size_t(y) * plane.width + x);
    }
};

/* The product's kernel. The width is one whose pitch has no padding, so only the indexing differs. */
template <typename Rows> static double time_passes(int width, int height)
{
    using tiling = fl_wave_tiling<double>;
    fl_wave_pass pass = {};
    pass.kept = 1;
    pass.stiffness = STIFFNESS;
    for (fl_plane *plane : { &pass.from.heights, &pass.from.speeds, &pass.to.heights, &pass.to.speeds })
        *plane = { reinterpret_cast<uint8_t *>(plucked_field(width, height)), 8 * width, width, height };
    MUST(cudaMemset(pass.from.speeds.data, 0, sizeof(double) * width * height));
    const auto run = [&] {
        for (int left = STEPS; left > 0; left -= FL_WAVE_PASS, std::swap(pass.from, pass.to)) {
            pass.steps = fl_min(left, FL_WAVE_PASS);
            fl_wave_advance<double, Rows>
                <<<tiling::grid(pass.from.heights, pass.steps), tiling::threads>>>(pass);
        }
    };
    run();
    check_centre(reinterpret_cast<double *>(pass.from.heights.data), width, height);
    return time_calls(run);
}

PEER(wave_rows)
{
    MUST(pitch_for(8 * width) != 8 * width);
    printf("pitched_us %f\n", time_passes<fl_pitched_rows>(width, height) * 1e6);
    printf("linear_us %f\n", time_passes<linear_rows>(width, height) * 1e6);
}
