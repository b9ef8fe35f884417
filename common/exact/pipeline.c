/* The ring of batches between a writer's two threads, and the second thread's work. */
#include "common/exact/pipeline.h"

/* Counts one more batch as sent or coded. Only the other thread can be waiting. */
static void count_batch(trc_pipeline *pipeline, unsigned *count) {
    pthread_mutex_lock(&pipeline->lock);
    ++*count;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->changed);
}

static void wait_while_queued(trc_pipeline *pipeline, unsigned batches) {
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->sent - pipeline->coded == batches)
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

/* It lies in the other core's cache. */
static void prefetch(const trc_prepared_pass *pass) {
    for (size_t at = 0; at < offsetof(trc_prepared_pass, values.west); at += TRC_CACHE_LINE)
        __builtin_prefetch((const char *)pass + at);
}

static void code_batch(const trc_pipeline *pipeline, const trc_batch *batch, trc_flat_models *flat,
                       trc_coder *coder) {
    enum { AHEAD = 3 };
    trc_bin_coder *bins = pipeline->bins;
    const trc_exact_bin_kernels *kernels = pipeline->kernels;
    const trc_prepared_pass *pass = batch->passes;
    for (int n = 0; n < batch->step_count; n++) {
        const trc_queued_step *step = &batch->steps[n];
        trc_code_exceptions(flat, coder, step->masks, step->contexts);
        for (int k = 0; k < step->passes; k++, pass++) {
            if (pass + AHEAD < batch->passes + batch->pass_count)
                prefetch(pass + AHEAD);
            kernels->write_prepared(bins, pass, coder);
        }
    }
}

static void code_batches(void *argument) {
    trc_pipeline *pipeline = argument;
    /* A copy, since the original shares a cache line with the scan's variables. */
    trc_coder coder = *pipeline->coder;
    trc_flat_models flat;
    trc_start_flat_models(&flat);
    for (bool is_last = false; !is_last; count_batch(pipeline, &pipeline->coded)) {
        wait_while_queued(pipeline, 0);
        const trc_batch *batch = &pipeline->batches[pipeline->coded % TRC_BATCHES];
        code_batch(pipeline, batch, &flat, &coder);
        is_last = batch->is_last;
        if (coder.out->size > pipeline->limit)
            pipeline->past_limit = true;
    }
    *pipeline->coder = coder;
}

static void start_batch(trc_pipeline *pipeline) {
    trc_batch *batch = pipeline->filling = &pipeline->batches[pipeline->sent % TRC_BATCHES];
    batch->step_count = batch->pass_count = 0;
    batch->is_last = false;
}

bool trc_pipeline_start(trc_pipeline *pipeline, trc_buffer *memory) {
    if (!trc_buffer_reserve(memory, TRC_CACHE_LINE + TRC_BATCHES * sizeof(trc_batch)))
        return false;
    pipeline->batches = trc_next_cache_line(memory->data);
    pipeline->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pipeline->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pipeline->task.work = code_batches;
    pipeline->task.job = pipeline;
    start_batch(pipeline);
    return trc_task_start(&pipeline->task);
}

void trc_pipeline_send(trc_pipeline *pipeline) {
    count_batch(pipeline, &pipeline->sent);
    wait_while_queued(pipeline, TRC_BATCHES);
    start_batch(pipeline);
}

void trc_pipeline_finish(trc_pipeline *pipeline) {
    pipeline->filling->is_last = true;
    count_batch(pipeline, &pipeline->sent);
    trc_task_wait(&pipeline->task);
    pthread_cond_destroy(&pipeline->changed);
    pthread_mutex_destroy(&pipeline->lock);
}
