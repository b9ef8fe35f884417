/* Writes the tiny size on two threads, with the same bytes as on one. A writer knows every rank,
 * and that size has no palette or training, so its scan needs nothing from the bins. The caller
 * scans; a task takes the results in batches, runs the perceptron and codes the bins. */
#ifndef TRC_EXACT_PIPELINE_H
#define TRC_EXACT_PIPELINE_H

#include <stdatomic.h>

#include "common/exact/bins.h"
#include "common/exact/flat.h"
#include "common/task.h"

/* A batch is worth waking a thread for. Together they let the scan run on while the other core
 * finishes a hole mask. */
enum { TRC_BATCH_ENTRIES = 512, TRC_BATCHES = 8 };

typedef struct {
    trc_lane_masks masks;
    int16_t contexts[TRC_LANES];
    int passes;
} trc_queued_step;

typedef struct {
    _Alignas(TRC_CACHE_LINE) int step_count;
    int pass_count;
    bool is_last;
    trc_queued_step steps[TRC_BATCH_ENTRIES];
    trc_prepared_pass passes[TRC_BATCH_ENTRIES];
} trc_batch;

typedef struct {
    trc_task task;
    trc_bin_coder *bins;
    const trc_exact_bin_kernels *kernels;
    trc_coder *coder;
    size_t limit;
    atomic_bool past_limit; /* the scan may stop */
    trc_batch *batches;
    trc_batch *filling;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned sent, coded; /* counts of batches, under the lock */
} trc_pipeline;

/* Takes a pipeline that is all zeros but for `bins` to `limit` and `task.after`. The coder and its
 * buffer are the task's until trc_pipeline_finish. Returns false if there is no thread or memory
 * for it, and the caller then codes alone. */
bool trc_pipeline_start(trc_pipeline *pipeline, trc_buffer *memory);
void trc_pipeline_finish(trc_pipeline *pipeline);

/* Sends the batch that is being filled, and waits for an empty one. */
void trc_pipeline_send(trc_pipeline *pipeline);

/* Returns the next step's entry, which has no passes yet. */
static inline trc_queued_step *trc_queue_step(trc_pipeline *pipeline) {
    enum { MAX_PASSES = 2 };
    if (pipeline->filling->step_count == TRC_BATCH_ENTRIES ||
        pipeline->filling->pass_count > TRC_BATCH_ENTRIES - MAX_PASSES)
        trc_pipeline_send(pipeline);
    trc_queued_step *step = &pipeline->filling->steps[pipeline->filling->step_count++];
    step->passes = 0;
    return step;
}

/* Returns the entry for the last step's next pass. */
static inline trc_prepared_pass *trc_queue_pass(const trc_pipeline *pipeline) {
    trc_batch *batch = pipeline->filling;
    batch->steps[batch->step_count - 1].passes++;
    return &batch->passes[batch->pass_count++];
}

#endif
