/* A chain's kernels alone, on pictures that are on the device already. */
#include "workloads.h"

#include <stdio.h>
#include <stdlib.h>

#include "pipeline/trial.h"

void print_chain_time(const char *name, fl_backend *backend, const fl_chain *chain, const fl_picture *input)
{
    fl_error err;
    fl_trial *trial;
    double seconds;
    must(fl_trial_create(&trial, backend, chain, input, &err), &err);
    must(fl_trial_time(trial, FL_TRIAL_FILTER, &seconds, &err), &err);
    if (fl_backend_describe(backend)->kind != FL_BACKEND_CPU)
        check_against_cpu(chain, input, fl_trial_result(trial));
    printf("%s %f\n", name, seconds * 1e6);
    fl_trial_destroy(trial);
}

void time_kernel(fl_backend *gpu, const fl_chain *chain, const fl_format *format)
{
    const fl_picture input = random_picture(format, 1);
    print_chain_time("us", gpu, chain, &input);
    free(input.planes[0].data);
}
