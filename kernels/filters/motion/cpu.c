#include "filters/motion/motion.h"

/* The grid is too small to repay threads. The job is a copy, which the cells' stores cannot alias. */
FL_VECTORISED static void update_cells(fl_motion_job job)
{
    const fl_motion_pace pace = job.is_first ? (fl_motion_pace){ 0 } : fl_motion_pace_of(&job);
    for (int y = 0; y < job.rule.shape.rows; y++) {
        for (int x = 0; x < job.rule.shape.columns; x++) {
            if (job.is_first)
                fl_motion_start_cell(&job, x, y);
            else
                fl_motion_update_cell(&job, pace, x, y);
        }
    }
}

void fl_motion_cpu(const fl_motion_job *job)
{
    update_cells(*job);
    fl_regions_cpu(job->regions, job->regions, job->foreground, FL_MOTION_JOIN, job->regions_scratch);
    int noise_sum = 0;
    bool stirs = false;
    for (int i = 0; i < job->rule.shape.columns * job->rule.shape.rows; i++) {
        noise_sum += job->notes[i] % FL_MOTION_STIRS;
        if (job->notes[i] >= FL_MOTION_STIRS && !stirs)
            stirs = fl_motion_is_in_large_region(&job->rule, job->regions, i);
    }
    fl_motion_judge(job, job->regions, stirs, noise_sum);
    *job->result = (fl_motion_result){ *job->regions, stirs };
}
