/* What the pyramid's networks minimise: squared error plus lambda times the bits. */
#ifndef TRAIN_PYRAMID_LOSS_H
#define TRAIN_PYRAMID_LOSS_H

#include "common/pyramid/features.h"

/* Errors are in quantiser steps. A gain is steps per unit of output, or 0 where the example says
 * nothing of that output. */
typedef struct {
    float errors[TRC_MEAN + 1], gains[TRC_MEAN + 1];
    float weight;
} pyramid_target;

float pyramid_loss(const float *output, const void *target, float *gradient);

#endif
