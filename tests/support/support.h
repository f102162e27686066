/* What the unit tests share. A test program takes "cpu" or "cuda", and runs its tests on that back end. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "chain/plan.h"

extern fl_backend *backend; /* The one under test. */
extern fl_backend *cpu;
extern bool few_cases; /* "few" was given too, for a tool that makes kernels very slow. */
extern fl_error err;   /* For the main thread's calls. */

/* Exits with 77, which reports a skip, if there is no GPU to test. */
void open_backends(int argc, char **argv);
int close_backends(int failures);

#define TEST_MAIN(...)                                                                                       \
    int main(int argc, char **argv)                                                                          \
    {                                                                                                        \
        const struct CMUnitTest tests[] = { __VA_ARGS__ };                                                   \
        open_backends(argc, argv);                                                                           \
        return close_backends(cmocka_run_group_tests(tests, NULL, NULL));                                    \
    }

/* cmocka's own failures jump too, but do not tell the analyser so. */
FL_PRINTF(1) _Noreturn void fail_with(const char *format, ...);
void assert_ok(fl_status status);
void *zeroed(size_t bytes);

/* From a seed that FRAMELATHE_TEST_SEED can change. Both ends are included. */
int random_between(int low, int high);
double random_share(void);
