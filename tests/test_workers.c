/* The queue that the commands share their work by. */
#include "tools/runtime/workers.h"

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    int number, worker, last_in_worker;
} job;

static void note_order(void *context, int worker, void *argument) {
    int *last = context;
    job *self = argument;
    self->worker = worker;
    self->last_in_worker = last[worker];
    last[worker] = self->number;
}

static bool follows(int number) {
    return number % 7 && number % 11;
}

static void a_run_stays_in_one_worker_and_all_come_back_in_order(void **state) {
    (void)state;
    enum { JOBS = 2000 };
    for (int count = 1; count <= 5; count += 2) {
        int last[MAX_WORKERS] = {0}, added = 0;
        worker_pool *workers =
            workers_start((worker_plan){count, sizeof(job), note_order, NULL, last});
        for (int taken = 0; taken < JOBS; taken++) {
            /* Now and then the queue runs dry in the middle of a run. */
            for (; taken % 500 < 400 ? !workers_are_full(workers) : workers_are_empty(workers);
                 added++) {
                ((job *)workers_new_job(workers))->number = added;
                workers_add(workers, follows(added), 0);
            }
            const job *done = workers_take(workers);
            assert_int_equal(done->number, taken);
            assert_in_range(done->worker, 0, count - 1);
            assert_true(!follows(taken) || done->last_in_worker == taken - 1);
        }
        workers_stop(workers);
    }
}

static void meet(void *context, int worker, void *argument) {
    (void)worker;
    sem_t *arrived = context;
    int number = ((job *)argument)->number;
    sem_post(&arrived[number]);
    sem_wait(&arrived[1 - number]);
}

/* Neither job ends before the other has begun. */
static void runs_are_done_side_by_side(void **state) {
    (void)state;
    sem_t arrived[2];
    worker_pool *workers = workers_start((worker_plan){2, sizeof(job), meet, NULL, arrived});
    assert_false(sem_init(&arrived[0], 0, 0) || sem_init(&arrived[1], 0, 0));
    for (int i = 0; i < 2; i++) {
        ((job *)workers_new_job(workers))->number = i;
        workers_add(workers, false, 0);
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(((job *)workers_take(workers))->number, i);
    workers_stop(workers);
}

static void one_long_run_fills_the_queue_by_its_bytes(void **state) {
    (void)state;
    int last[1] = {0}, added = 0;
    worker_pool *workers = workers_start((worker_plan){1, sizeof(job), note_order, NULL, last});
    for (; !workers_are_full(workers); added++) {
        workers_new_job(workers);
        workers_add(workers, true, 16 << 20);
    }
    assert_int_equal(added, 16);
    workers_stop(workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_stays_in_one_worker_and_all_come_back_in_order),
        cmocka_unit_test(runs_are_done_side_by_side),
        cmocka_unit_test(one_long_run_fills_the_queue_by_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
