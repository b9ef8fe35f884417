/* One stage of a frame's coding, on a thread beside the caller's. */
#ifndef TRC_TASK_H
#define TRC_TASK_H

#include <pthread.h>
#include <stdbool.h>

/* All zeros is a task that is not running. */
typedef struct trc_task {
    void (*work)(void *job);
    void *job;
    /* Or NULL. The work starts when that task is done, so the two take one core between them. Wait
     * for this task before that one. */
    struct trc_task *after;
    bool running;
    pthread_t thread;
} trc_task;

/* Returns false, with no work done, if no thread can be started. */
bool trc_task_start(trc_task *task);

/* Returns at once if the task is not running. */
void trc_task_wait(trc_task *task);

#endif
