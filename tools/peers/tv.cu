/* The product's iteration for total variation, with one launch and one pass over memory for each. To be
 * generous, it uses the hardware's inverse root and fused multiply-adds, which we forgo for equal bytes. */
#include "peers.cuh"

#include <cmath>

struct state {
    float *estimate, *ahead;
    float2 *dual;
};

struct steps {
    float primal, dual, momentum, weight;
};

static __device__ float2 raised_dual(state s, steps step, int x, int y, int width, int height)
{
    const int i = y * width + x;
    float2 dual = s.dual[i];
    dual.x += x < width - 1 ? step.dual * (s.ahead[i + 1] - s.ahead[i]) : 0;
    dual.y += y < height - 1 ? step.dual * (s.ahead[i + width] - s.ahead[i]) : 0;
    const float shrink = fminf(rsqrtf(dual.x * dual.x + dual.y * dual.y), 1);
    return { dual.x * shrink, dual.y * shrink };
}

/* Works its two neighbours' duals out again, which is what saves a second launch. */
static __global__ void iterate(state to, state from, const uint8_t *picture, steps step, int width,
                               int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              i = y * width + x;
    if (x >= width || y >= height)
        return;
    const float2 own = raised_dual(from, step, x, y, width, height);
    const float divergence = own.x - (x ? raised_dual(from, step, x - 1, y, width, height).x : 0) + own.y -
                             (y ? raised_dual(from, step, x, y - 1, width, height).y : 0);
    const float before = from.estimate[i];
    const float next = __fdividef(
        before + step.primal * (step.weight * divergence + picture[i] * (1.0F / 255)), 1 + step.primal);
    to.dual[i] = own;
    to.estimate[i] = next;
    to.ahead[i] = next + step.momentum * (next - before);
}

static __global__ void begin(state s, const uint8_t *picture, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        s.estimate[i] = s.ahead[i] = picture[i] * (1.0F / 255);
        s.dual[i] = { 0, 0 };
    }
}

PEER(tv_launch_per_iteration)
{
    const int count = width * height;
    const float weight = 0.1F;
    rotation pictures(count);
    state states[2];
    for (state &s : states) {
        MUST(cudaMalloc(&s.ahead, count * sizeof(float)));
        MUST(cudaMalloc(&s.dual, count * sizeof(float2)));
    }
    MUST(cudaMalloc(&states[0].estimate, count * sizeof(float)));
    states[1].estimate = states[0].estimate;
    print_time([&] {
        const uint8_t *picture = pictures.next();
        begin<<<(count + 255) / 256, 256>>>(states[0], picture, count);
        float primal = 1;
        for (int i = 0; i < 100; i++) {
            const steps step = { primal, 1 / (8 * primal * weight), 1 / sqrtf(1 + 0.8F * primal), weight };
            iterate<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(
                states[(i + 1) % 2], states[i % 2], picture, step, width, height);
            primal *= step.momentum;
        }
    });

    /* The minimum keeps the mean, and this weight removes well over a third of uniform noise's variance of
     * 1/12. */
    double mean = 0, variance = 0;
    for (const float value : download<float>(states[0].estimate, count)) {
        mean += value / count;
        variance += (value - 0.5) * (value - 0.5) / count;
    }
    MUST(!(fabs(mean - 0.5) < 0.005 && variance > 0 && variance < 0.05));
}
