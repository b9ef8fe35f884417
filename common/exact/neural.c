/* The neural method's memory and weights. */
#include "common/exact/neural.h"

#include <stdlib.h>

trc_neural *trc_neural_create(int width) {
    /* Unlike aligned_alloc and memset, calloc leaves the pages that a size never uses untouched. */
    void *allocation = calloc(1, TRC_CACHE_LINE + sizeof(trc_neural) + trc_palettes_size(width));
    if (!allocation)
        return NULL;
    trc_neural *neural = trc_next_cache_line(allocation);
    neural->allocation = allocation;
    trc_learner_init(&neural->bins.learner);
    return neural;
}

void trc_neural_destroy(trc_neural *neural) {
    if (!neural)
        return;
    trc_buffer_free(&neural->bins.bias_memory);
    trc_buffer_free(&neural->batches);
    free(neural->allocation);
}

const trc_perceptron *trc_neural_perceptron(const trc_model *model, trc_neural_size size) {
    return size == TRC_LARGE   ? model->exact_large
           : size == TRC_SMALL ? model->exact_small
                               : model->exact_tiny;
}
