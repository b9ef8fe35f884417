/* Jobs side by side: one queue in order, from which each worker claims a run at a time. */
#include "tools/runtime/workers.h"

#include "tools/runtime/message.h"

#include <pthread.h>
#include <stdlib.h>

/* These bound the memory: of all workers' codecs, and of the jobs in the queue. */
enum { MAX_WORKER_PIXELS = 1 << 25, MAX_QUEUED_BYTES = 1 << 28, MAX_JOBS = 1024 };

enum { NO_WORKER = -1 };

typedef struct entry {
    struct entry *next;
    bool follows, begun, done;
    int worker;
    cli_held messages;
    max_align_t job[];
} entry;

struct worker_pool {
    worker_plan plan;
    pthread_t threads[MAX_WORKERS];
    int started;

    /* The caller's alone. */
    entry *pending, *taken, *spares;
    cli_held *earlier_hold;
    int jobs, runs;   /* in the queue; a run counts from its first job to the next run's */
    size_t max_bytes; /* of any job so far, since jobs keep their memory for reuse */

    /* Under the lock, as are the entries in the queue. */
    pthread_mutex_t lock;
    pthread_cond_t job_added, job_done;
    entry *oldest, *newest;
    int newest_worker, numbered;
    bool stopping;
};

int workers_for_frames(int threads, size_t pixels) {
    int count = 1;
    while (count < threads && count < MAX_WORKERS && (count + 1) * pixels <= MAX_WORKER_PIXELS)
        count++;
    return count;
}

/* ---- A worker ---- */

/* The next job of the worker's own run, or else the first of an unclaimed one. */
static entry *claim(worker_pool *workers, int worker) {
    entry *found = workers->oldest;
    while (found && (found->begun || (found->follows && found->worker != worker)))
        found = found->next;
    if (!found)
        return NULL;
    found->begun = true;
    *(found->next ? &found->next->worker : &workers->newest_worker) = worker;
    return found;
}

static void *run_worker(void *argument) {
    worker_pool *workers = argument;
    pthread_mutex_lock(&workers->lock);
    int worker = workers->numbered++;
    while (!workers->stopping) {
        entry *next = claim(workers, worker);
        if (!next) {
            pthread_cond_wait(&workers->job_added, &workers->lock);
            continue;
        }
        pthread_mutex_unlock(&workers->lock);
        cli_hold(&next->messages);
        workers->plan.work(workers->plan.context, worker, next->job);
        pthread_mutex_lock(&workers->lock);
        next->done = true;
        if (next == workers->oldest)
            pthread_cond_signal(&workers->job_done);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* ---- The caller ---- */

static bool add_worker(worker_pool *workers) {
    bool added = !pthread_create(&workers->threads[workers->started], NULL, run_worker, workers);
    workers->started += added;
    return added;
}

worker_pool *workers_start(worker_plan plan) {
    worker_pool *workers = malloc(sizeof *workers);
    if (!workers)
        return NULL;
    *workers = (worker_pool){.plan = plan,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .job_added = PTHREAD_COND_INITIALIZER,
                             .job_done = PTHREAD_COND_INITIALIZER};
    if (add_worker(workers))
        return workers;
    free(workers);
    return NULL;
}

static void free_entries(const worker_pool *workers, entry *first) {
    for (entry *next; first; first = next) {
        next = first->next;
        if (workers->plan.free_job)
            workers->plan.free_job(first->job);
        free(first);
    }
}

void workers_stop(worker_pool *workers) {
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->job_added);
    pthread_mutex_unlock(&workers->lock);
    while (workers->started)
        pthread_join(workers->threads[--workers->started], NULL);
    free_entries(workers, workers->oldest);
    free_entries(workers, workers->taken);
    free_entries(workers, workers->spares);
    free(workers);
}

void *workers_new_job(worker_pool *workers) {
    entry *made =
        workers->spares ? workers->spares : calloc(1, sizeof *made + workers->plan.job_size);
    if (!made) {
        cli_out_of_memory();
        return NULL;
    }
    workers->spares = made->next;
    workers->pending = made;
    workers->earlier_hold = cli_hold(&made->messages);
    return made->job;
}

void workers_add(worker_pool *workers, bool follows, size_t bytes) {
    entry *added = workers->pending;
    cli_hold(workers->earlier_hold);
    added->next = NULL;
    added->follows = follows && workers->runs;
    added->begun = added->done = false;
    workers->jobs++;
    workers->runs += !added->follows;
    workers->max_bytes = bytes > workers->max_bytes ? bytes : workers->max_bytes;
    if (workers->started < workers->runs && workers->started < workers->plan.count)
        add_worker(workers);

    pthread_mutex_lock(&workers->lock);
    added->worker = workers->newest_worker;
    workers->newest_worker = NO_WORKER;
    *(workers->oldest ? &workers->newest->next : &workers->oldest) = added;
    workers->newest = added;
    pthread_cond_broadcast(&workers->job_added);
    pthread_mutex_unlock(&workers->lock);
}

bool workers_are_empty(const worker_pool *workers) {
    return !workers->jobs;
}

/* One whole run more than there are workers, so that the first worker to finish need not wait. */
bool workers_are_full(const worker_pool *workers) {
    int count = workers->plan.count;
    return (workers->runs > count + 1 && workers->jobs >= 2 * count) || workers->jobs >= MAX_JOBS ||
           workers->jobs * workers->max_bytes >= MAX_QUEUED_BYTES;
}

void *workers_take(worker_pool *workers) {
    entry *last = workers->taken;
    if (last) {
        last->next = workers->spares;
        workers->spares = last;
    }
    pthread_mutex_lock(&workers->lock);
    entry *taken = workers->taken = workers->oldest;
    while (!taken->done)
        pthread_cond_wait(&workers->job_done, &workers->lock);
    workers->oldest = taken->next;
    pthread_mutex_unlock(&workers->lock);
    taken->next = NULL;
    workers->jobs--;
    workers->runs -= last && !taken->follows;
    cli_release(&taken->messages);
    return taken->job;
}
