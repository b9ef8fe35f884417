/* Stores examples and draws batches of them. */
#include "tools/train/examples.h"

#include <string.h>

#include "tools/runtime/message.h"
#include "tools/train/frames.h"

bool examples_init(example_set *set, size_t target_size, int inputs, size_t capacity) {
    size_t size = target_size + (size_t)inputs * sizeof(int16_t);
    *set = (example_set){target_size, size, capacity, .data = calloc(capacity, size)};
    return set->data || cli_out_of_memory();
}

void examples_free(example_set *set) {
    free(set->data);
    trc_buffer_free(&set->offered);
}

void examples_offer(example_set *set, const void *target, const int16_t *inputs) {
    trc_buffer_append(&set->offered, target, set->target_size);
    trc_buffer_append(&set->offered, inputs, set->example_size - set->target_size);
}

bool examples_keep(example_set *set, double probability, unsigned short random[3]) {
    if (set->offered.failed)
        return false;
    for (size_t at = 0; at < set->offered.size; at += set->example_size)
        if (erand48(random) < probability)
            memcpy(set->data + set->added++ % set->capacity * set->example_size,
                   set->offered.data + at, set->example_size);
    trc_buffer_clear(&set->offered);
    return true;
}

void examples_draw(const example_set *set, unsigned short random[3], const void **batch,
                   int count) {
    size_t held = set->added < set->capacity ? set->added : set->capacity;
    for (int i = 0; i < count; i++) {
        const uint8_t *example = set->data + random_below(random, held) * set->example_size;
        for (size_t at = 0; at < set->example_size; at += 64)
            __builtin_prefetch(example + at, 0, 2);
        batch[i] = example;
    }
}
