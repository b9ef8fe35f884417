/* Starts and joins a task's thread. */
#include "common/task.h"

static void *run(void *argument) {
    const trc_task *task = argument;
    if (task->after)
        trc_task_wait(task->after);
    task->work(task->job);
    return NULL;
}

bool trc_task_start(trc_task *task) {
    return task->running = !pthread_create(&task->thread, NULL, run, task);
}

void trc_task_wait(trc_task *task) {
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}
