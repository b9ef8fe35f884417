/* The training set. An example is what the loss needs, followed by the network's inputs exactly as
 * the coder made them. */
#ifndef TRAIN_EXAMPLES_H
#define TRAIN_EXAMPLES_H

#include "common/buffer.h"

/* A ring: once it is full, new examples replace the oldest. */
typedef struct {
    size_t target_size, example_size; /* in bytes, and multiples of 4 */
    size_t capacity, added;
    uint8_t *data;
    trc_buffer offered; /* the examples of the frame that is being coded */
} example_set;

/* Call examples_free whether or not this succeeds. */
bool examples_init(example_set *set, size_t target_size, int inputs, size_t capacity);
void examples_free(example_set *set);

void examples_offer(example_set *set, const void *target, const int16_t *inputs);

static inline size_t examples_offered(const example_set *set) {
    return set->offered.size / set->example_size;
}

/* Adds each offered example with this probability, and forgets the rest. Returns false if memory
 * ran out. */
bool examples_keep(example_set *set, double probability, unsigned short random[3]);

/* Picks examples at random from a set that is not empty. Each pointer is to the target. */
void examples_draw(const example_set *set, unsigned short random[3], const void **batch, int count);

static inline const int16_t *example_inputs(const example_set *set, const void *example) {
    return (const int16_t *)example + set->target_size / sizeof(int16_t);
}

#endif
