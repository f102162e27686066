#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

fl_backend *backend, *cpu;
bool few_cases;
fl_error err;
static uint64_t random_state = 1;

void open_backends(int argc, char **argv)
{
    const char *seed = getenv("FRAMELATHE_TEST_SEED");
    if (seed)
        random_state = strtoull(seed, NULL, 10);
    printf("seed %llu\n", (unsigned long long)random_state);
    few_cases = argc > 2 && strcmp(argv[2], "few") == 0;
    int gpus;
    const bool wants_gpu = argc > 1 && strcmp(argv[1], "cuda") == 0;
    if (wants_gpu && fl_cuda_device_count(&gpus, &err) != FL_OK) {
        printf("skipped: %s\n", err.text);
        exit(SKIPPED);
    }
    assert_ok(fl_backend_open_cpu(&cpu, &err));
    backend = cpu;
    if (wants_gpu)
        assert_ok(fl_backend_open_cuda(&backend, 0, &err));
}

int close_backends(int failures)
{
    if (backend != cpu)
        fl_backend_close(backend);
    fl_backend_close(cpu);
    return failures != 0;
}

void fail_with(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fail();
    abort();
}

void assert_ok(fl_status status)
{
    if (status != FL_OK)
        fail_with("status %d: %s", (int)status, err.text);
}

void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        fail_with("out of memory");
    return memory;
}

static uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

int random_between(int low, int high)
{
    return low + (int)((uint64_t)random_bits() * (uint64_t)(high - low + 1) >> 32);
}

double random_share(void)
{
    return random_bits() / 4294967296.0;
}
