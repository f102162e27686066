/* Attributes and small helpers that every folder uses. Valid as C17 and as CUDA. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FL_MUST_USE __attribute__((warn_unused_result))
#define FL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define FL_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#ifdef __cplusplus
#define FL_BEGIN_C extern "C" {
#define FL_END_C }
#else
#define FL_BEGIN_C
#define FL_END_C
#endif

/* Arithmetic that both back ends share. Always inlined, so that it takes on the caller's instruction set. */
#ifdef __CUDACC__
#define FL_PIXEL_FN static __host__ __device__ __forceinline__
#else
#define FL_PIXEL_FN static inline __attribute__((always_inline))
#endif

/* Compiles a function twice and picks AVX2 at load time. The picker would run before ThreadSanitizer is up,
 * and AddressSanitizer's build is where the plain form gets tested. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) &&                \
    !defined(__clang__)
#define FL_CLONES_CODE
#define FL_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define FL_VECTORISED
#endif

/* The same with AVX-512 too, for long loops over 16-bit lanes: the ones that repay a third copy. */
#if defined(FL_CLONES_CODE) && __GNUC__ >= 12
#define FL_WIDELY_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define FL_WIDELY_VECTORISED FL_VECTORISED
#endif

FL_PIXEL_FN int fl_min(int a, int b)
{
    return a < b ? a : b;
}

FL_PIXEL_FN int fl_max(int a, int b)
{
    return a > b ? a : b;
}

FL_PIXEL_FN int fl_clamp(int value, int low, int high)
{
    return fl_min(fl_max(value, low), high);
}

FL_PIXEL_FN int fl_divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

FL_PIXEL_FN size_t fl_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* The nearest level from 0 to `white`; halves round up. */
FL_PIXEL_FN int fl_round_level(float value, int white)
{
    return fl_clamp((int)(value + 0.5F), 0, white);
}
