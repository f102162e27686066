#include "pipeline/costs.h"

#include <math.h>
#include <stdlib.h>

#include "media/scene.h"
#include "pipeline/trial.h"

static fl_status measure_whole(fl_costs *costs, fl_backend *backend, const fl_chain *chain,
                               const fl_picture *scene, fl_error *err)
{
    fl_trial *trial;
    FL_TRY(fl_trial_create(&trial, backend, chain, scene, err));
    fl_status status = fl_trial_time(trial, FL_TRIAL_FILTER, &costs->chain, err);
    const bool copies = !fl_backend_describe(backend)->shares_host_memory;
    if (status == FL_OK && copies)
        status = fl_trial_time(trial, FL_TRIAL_UPLOAD, &costs->upload, err);
    if (status == FL_OK && copies)
        status = fl_trial_time(trial, FL_TRIAL_DOWNLOAD, &costs->download, err);
    fl_trial_destroy(trial);
    return status;
}

static fl_status measure_each(fl_costs *costs, fl_backend *backend, const fl_chain *chain,
                              const fl_picture *scene, fl_error *err)
{
    fl_status status = FL_OK;
    fl_trial *before = NULL;
    for (int i = 0; status == FL_OK && i < chain->count; i++) {
        const fl_chain alone = { { chain->links[i] }, 1 };
        fl_trial *trial = NULL;
        status = fl_trial_create(&trial, backend, &alone, before ? fl_trial_result(before) : scene, err);
        fl_trial_destroy(before);
        before = trial;
        if (status == FL_OK)
            status = fl_trial_time(trial, FL_TRIAL_FILTER, &costs->filters[i], err);
    }
    fl_trial_destroy(before);
    return status;
}

fl_status fl_costs_measure(fl_costs *costs, fl_backend *backend, const fl_chain *chain, int width, int height,
                           fl_error *err)
{
    const fl_format format = fl_scene_format(width, height);
    void *memory = calloc(1, fl_picture_bytes(&format));
    if (!memory)
        return fl_fail_memory(err);
    const fl_picture scene = fl_picture_in(&format, memory);
    fl_scene_draw(&scene, 1);
    *costs = (fl_costs){ 0 };
    fl_status status = measure_whole(costs, backend, chain, &scene, err);
    costs->filters[0] = costs->chain;
    if (status == FL_OK && chain->count > 1)
        status = measure_each(costs, backend, chain, &scene, err);
    free(memory);
    return status;
}

double fl_costs_frames_a_second(const fl_costs *costs)
{
    return 1 / fmax(fmax(costs->upload, costs->download), fmax(costs->chain, 1e-9));
}
