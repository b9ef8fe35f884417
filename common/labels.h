/* The labels section: a frame as regions of constant depth, or of the prediction's. It suits depth
 * that was merged or simplified for rendered views, whose regions are few and have straight sides,
 * and whose corners lie on multiples of 2, 4, 8 or 16 wherever the views allow. */
#ifndef TRC_LABELS_H
#define TRC_LABELS_H

#include "common/entropy/coder.h"
#include "common/plane.h"

/* Label i stands for the sample base + i * step, and TRC_COPY for the prediction's. */
enum { TRC_MAX_LEVELS_IN_USE = 256, TRC_COPY = TRC_MAX_LEVELS_IN_USE, TRC_MAX_ALIGNMENT = 4 };

typedef struct {
    uint32_t base, step;
    int count; /* of the levels */
} trc_levels_in_use;

/* What a writer codes: a label for every pixel, holes too. */
typedef struct {
    trc_levels_in_use levels;
    const int16_t *labels;
    ptrdiff_t pitch;
} trc_label_picture;

static inline int trc_alignment(int position) {
    return __builtin_ctz((unsigned)position | 1U << TRC_MAX_ALIGNMENT);
}

/* Writes `picture`, or reads if that is NULL, and fills the frame's samples, given its holes and
 * range. `prediction` may be NULL. Any bytes read as some frame. It works in `memory`, and returns
 * false if that cannot grow. */
bool trc_code_labels(trc_coder *coder, const trc_label_picture *picture,
                     const trc_plane *prediction, const trc_plane *frame, trc_buffer *memory);

#endif
