/* Jobs that are done side by side on other threads, and come back in the order they were given.
 *
 * Jobs that depend on one another form a run, which one worker does in order. What a job prints is
 * held until it comes back, so messages are in the order that one thread would give them. */
#ifndef RUNTIME_WORKERS_H
#define RUNTIME_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_WORKERS = 16 };

typedef struct {
    int count; /* 1 to MAX_WORKERS */
    size_t job_size;
    void (*work)(void *context, int worker, void *job);
    void (*free_job)(void *job); /* frees what a job owns; or NULL */
    void *context;
} worker_plan;

typedef struct worker_pool worker_pool;

/* How many workers to have if each keeps a codec's memory for frames of this size. */
int workers_for_frames(int threads, size_t pixels);

/* Returns NULL, silently, if no thread can be had: the caller then does the work itself. */
worker_pool *workers_start(worker_plan plan);

/* Waits for the jobs in progress, drops the rest, and frees all. Takes NULL. */
void workers_stop(worker_pool *workers);

/* A job to fill in and add: all zeros, or one that came back, for its memory. The caller's messages
 * belong to the job until it is added. Returns NULL when memory runs out. */
void *workers_new_job(worker_pool *workers);

/* `follows` puts the job in the run of the one before. `bytes` is the most that it will hold. */
void workers_add(worker_pool *workers, bool follows, size_t bytes);

bool workers_are_empty(const worker_pool *workers);

/* Whether there are enough jobs to keep the workers busy, or as many as memory allows. */
bool workers_are_full(const worker_pool *workers);

/* Waits for the oldest job, of which there must be one. It is valid until the next take. */
void *workers_take(worker_pool *workers);

#endif
