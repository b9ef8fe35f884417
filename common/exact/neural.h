/* The neural method. A flat pixel, whose neighbours are all equal, costs one adaptive flag. Any
 * other is predicted (predict.h), described to a perceptron (features.h) and binarised (bins.h). */
#ifndef TRC_EXACT_NEURAL_H
#define TRC_EXACT_NEURAL_H

#include "common/exact/bins.h"
#include "common/tables/model.h"
#include "common/task.h"

typedef struct {
    trc_neural_size size;
    const trc_perceptron *perceptron; /* the weights to start from */
    int training;                     /* up to TRC_MAX_TRAINING; 0 for the tiny size */
    size_t limit;                     /* a writer may stop once its buffer is larger */
    const uint8_t *activity;          /* each pixel's class when coding a residual, or NULL */
    const int32_t *reference;         /* the prediction as ranks, for the large size, or NULL */
    trc_task *spare_thread;           /* as for trc_exact_use_thread */
    /* The hook for offline training, or NULL. When writing, it gets each example in place of online
     * training: all of them from TRC_FULL_TRAINING up. The examples do not depend on the weights,
     * so `perceptron` may then be any with the right number of inputs. */
    void (*sink)(void *context, const int16_t *inputs, trc_outcome outcome);
    void *context;
} trc_neural_settings;

/* Working memory for planes of one width. */
typedef struct {
    trc_exact_features features;
    trc_regression regression, local_regression;
    trc_bin_coder bins;
    trc_buffer batches; /* of a pipeline */
    void *allocation;
    uint8_t palettes[];
} trc_neural;

trc_neural *trc_neural_create(int width);
void trc_neural_destroy(trc_neural *neural);

const trc_perceptron *trc_neural_perceptron(const trc_model *model, trc_neural_size size);

typedef struct {
    /* Writes or reads the wavefront's plane. Returns false if memory ran out. */
    bool (*code)(trc_neural *neural, const trc_neural_settings *settings, trc_wavefront *front,
                 trc_coder *coder);
} trc_neural_kernels;
TRC_DECLARE_KERNELS(trc_neural_kernels)

#endif
