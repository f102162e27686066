#include "backend/parallel.h"

#include <pthread.h>
#include <sched.h>

/* A smaller band takes less time than waking a thread for it. */
enum { MIN_BAND_SAMPLES = 64 * 1024, MAX_CORES = 64 };

typedef struct job {
    void (*walk)(const void *context, fl_band band);
    const void *context;
    int height, band_count;
    int claimed, finished;
    pthread_cond_t all_finished;
    struct job *next;
} job;

static pthread_once_t counted = PTHREAD_ONCE_INIT, started = PTHREAD_ONCE_INIT;
static int core_count = 1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_posted = PTHREAD_COND_INITIALIZER;
static job *open_jobs; /* Those with unclaimed bands, oldest first. */

static void count_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        core_count = fl_clamp(CPU_COUNT(&allowed), 1, MAX_CORES);
}

int fl_core_count(void)
{
    pthread_once(&counted, count_cores);
    return core_count;
}

int fl_band_count(int width, int height, int min_rows)
{
    const int rows = fl_max(min_rows, fl_divide_up(MIN_BAND_SAMPLES, width));
    return fl_clamp(height / rows, 1, fl_core_count());
}

/* The link that points at `wanted`; at the list's end for NULL. */
static job **link_to(const job *wanted)
{
    job **link = &open_jobs;
    while (*link != wanted)
        link = &(*link)->next;
    return link;
}

/* Called with the lock held, which it gives up while it works. */
static void do_one_band(job *open)
{
    const int index = open->claimed++;
    if (open->claimed == open->band_count)
        *link_to(open) = open->next;
    pthread_mutex_unlock(&lock);
    open->walk(open->context, (fl_band){ index, open->height * index / open->band_count,
                                         open->height * (index + 1) / open->band_count });
    pthread_mutex_lock(&lock);
    if (++open->finished == open->band_count)
        pthread_cond_signal(&open->all_finished);
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!open_jobs)
            pthread_cond_wait(&job_posted, &lock);
        do_one_band(open_jobs);
    }
    return unused;
}

/* A thread that cannot start only makes the pool smaller, since callers do whatever is left. */
static void start_workers(void)
{
    for (int i = 1; i < fl_core_count(); i++) {
        pthread_t worker;
        if (pthread_create(&worker, NULL, work, NULL) == 0) {
            pthread_setname_np(worker, "fl-bands");
            pthread_detach(worker);
        }
    }
}

void fl_for_bands(int height, int band_count, void (*walk)(const void *context, fl_band band),
                  const void *context)
{
    if (band_count <= 1) {
        walk(context, (fl_band){ 0, 0, height });
        return;
    }
    pthread_once(&started, start_workers);

    job mine = { walk, context, height, band_count, .all_finished = PTHREAD_COND_INITIALIZER };
    pthread_mutex_lock(&lock);
    *link_to(NULL) = &mine;
    pthread_cond_broadcast(&job_posted);
    while (mine.claimed < band_count)
        do_one_band(&mine);
    while (mine.finished < band_count)
        pthread_cond_wait(&mine.all_finished, &lock);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&mine.all_finished);
}
