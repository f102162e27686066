/* The other side of tools/benchmark, which builds it: the link's ceiling, NPP, and the usual ways of doing
 * things. Each peer prints "name value" lines. Any failure ends the program. */
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <cuda_runtime.h>

#define MUST(call) must((call), #call)

inline void must(int result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "peers: %s gave %d\n", call, result);
        exit(1);
    }
}

using peer = void (*)(int width, int height);

inline std::map<std::string, peer> &peers()
{
    static std::map<std::string, peer> all;
    return all;
}

#define PEER(name)                                                                                           \
    static void name(int width, int height);                                                                 \
    static const bool name##_is_listed = peers().emplace(#name, name).second;                                \
    static void name(int width, int height)

inline std::vector<uint8_t> random_bytes(size_t count)
{
    std::vector<uint8_t> bytes(count);
    uint32_t seed = 1;
    for (uint8_t &byte : bytes)
        byte = (seed = seed * 1664525 + 1013904223) >> 24;
    return bytes;
}

/* Random device buffers, enough of them to overflow the L2 cache. */
struct rotation {
    std::vector<uint8_t *> buffers;
    size_t turn = 0;

    explicit rotation(size_t bytes) : buffers(std::min<size_t>((128 << 20) / bytes + 1, 64))
    {
        const std::vector<uint8_t> noise = random_bytes(bytes);
        for (uint8_t *&buffer : buffers) {
            MUST(cudaMalloc(&buffer, bytes));
            MUST(cudaMemcpy(buffer, noise.data(), bytes, cudaMemcpyHostToDevice));
        }
    }
    uint8_t *next()
    {
        return buffers[turn++ % buffers.size()];
    }
};

/* Seconds for one call: the median of five rounds of about `round_seconds`, with the GPU idle at both ends.
 */
double time_calls(const std::function<void()> &call, double round_seconds = 0.03);

inline void print_time(const std::function<void()> &call)
{
    printf("us %f\n", time_calls(call) * 1e6);
}

/* Rows as well aligned as our own. */
inline int pitch_for(int bytes)
{
    return (bytes + 127) / 128 * 128;
}

template <typename Value> std::vector<Value> download(const void *from, size_t count)
{
    std::vector<Value> values(count);
    MUST(cudaMemcpy(values.data(), from, count * sizeof(Value), cudaMemcpyDeviceToHost));
    return values;
}
