/* The labels section: a frame as regions that are constant, slope evenly or copy the prediction. It
 * suits depth that was merged or simplified for rendered views, whose regions are few and have
 * straight sides, and whose corners lie on multiples of 2, 4, 8 or 16 wherever the views allow. */
#ifndef TRC_LABELS_H
#define TRC_LABELS_H

#include "common/entropy/coder.h"
#include "common/plane.h"

/* Level i is the sample base + i * step. A label is a level, TRC_COPY for the prediction's samples,
 * or from TRC_FIRST_RAMP on a ramp. */
enum {
    TRC_MAX_LEVELS_IN_USE = 256,
    TRC_COPY = TRC_MAX_LEVELS_IN_USE,
    TRC_FIRST_RAMP,
    TRC_LABELS = 1024,
    TRC_MAX_ALIGNMENT = 4
};

/* The level at (x, y) is origin + slopes[0] * x + slopes[1] * y, rounded down. All three have
 * TRC_RAMP_BITS fractional bits, of which the origin uses the first TRC_PHASE_BITS. A slope has at
 * most TRC_SLOPE_DIGITS binary digits, and costs less for each trailing zero. */
enum { TRC_RAMP_BITS = 12, TRC_PHASE_BITS = 2, TRC_SLOPE_DIGITS = 14 };
typedef struct {
    int64_t origin;
    int32_t slopes[2];
} trc_ramp;

static inline int64_t trc_ramp_at(const trc_ramp *ramp, int x, int y) {
    return ramp->origin + (int64_t)ramp->slopes[0] * x + (int64_t)ramp->slopes[1] * y;
}

typedef struct {
    uint32_t base, step;
    int count; /* of the levels */
} trc_levels_in_use;

/* What a writer codes: a label for every pixel, holes too. */
typedef struct {
    trc_levels_in_use levels;
    const int16_t *labels;
    ptrdiff_t pitch;
    const trc_ramp *ramps; /* by label */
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
