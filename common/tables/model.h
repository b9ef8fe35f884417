/* Trained models. A packet names one by its number, and every coding tool takes its networks from
 * it. A released model never changes, since streams decode only with the tables that wrote them. */
#ifndef TRC_MODEL_H
#define TRC_MODEL_H

#include "common/network/network.h"

enum { TRC_LATEST_MODEL = 1 };

struct trc_perceptron;

typedef struct {
    const trc_network *pyramid_intra, *pyramid_inter;
    const trc_network *region_walk, *region_start, *outline_walk, *outline_start;
    const trc_network *warped_walk; /* for a region map that is predicted from another view */
    const struct trc_perceptron *exact_tiny, *exact_small, *exact_large;
} trc_model;

/* `number` is from 1 to TRC_LATEST_MODEL. */
const trc_model *trc_model_numbered(int number);

/* The one that encoders write with. */
static inline const trc_model *trc_latest_model(void) {
    return trc_model_numbered(TRC_LATEST_MODEL);
}

#endif
