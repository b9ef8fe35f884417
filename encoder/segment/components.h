/* Tidying a label map: small detached components, and labels that no pixel has. */
#ifndef TRC_SEGMENT_COMPONENTS_H
#define TRC_SEGMENT_COMPONENTS_H

#include "encoder/segment/cloud.h"

#include <string.h>

/* Where the run of equal labels that starts at `run` ends. */
static inline int32_t trc_run_end(const uint16_t *labels, int32_t run, int32_t row_end) {
    enum { STRIDE = 4 };
    int32_t end = run + 1;
    while (end + STRIDE <= row_end &&
           memcmp(labels + end - 1, labels + end, STRIDE * sizeof *labels) == 0)
        end += STRIDE;
    while (end < row_end && labels[end] == labels[run])
        end++;
    return end;
}

/* Working memory: callers provide one for each label, and one for label 0. */
typedef struct {
    int32_t largest;
    int64_t votes;
    uint16_t new_label;
} trc_label_state;

/* Gives each 4-connected component under `min_size` pixels, other than the largest of its label, to
 * a neighbour: by choice one that it meets with steps in z of at most `smooth_step`. */
void trc_absorb_components(trc_cloud *cloud, uint16_t *labels, trc_label_state *states,
                           int label_count, int min_size, float smooth_step);

/* Renumbers the labels in use from 1, in their order, and returns how many they are. */
int trc_close_label_gaps(uint16_t *labels, size_t pixels, trc_label_state *states, int label_count);

#endif
