/* A fixed-point value for every node of a pyramid. */
#ifndef TRC_PYRAMID_FIELD_H
#define TRC_PYRAMID_FIELD_H

#include "common/dsp/minmax.h"
#include "common/pyramid/parent.h"
#include "common/samples_header.h"

/* All zeros is an empty one. */
typedef struct {
    int32_t *levels[TRC_MAX_LEVELS];
    int pixel_shift; /* turns what level 0 holds into values */
    int32_t *memory;
    size_t room;
} trc_field;

/* Makes room for a shape's nodes. Level 0 is the caller's `pixels`, or NULL if it is unused. */
bool trc_field_fit(trc_field *field, const trc_shape *shape, int32_t *pixels);
void trc_field_free(trc_field *field);

/* Sets every node to the mean of its pixels in level 0. */
void trc_field_average(const trc_field *field, const trc_shape *shape);

static inline int trc_field_shift(const trc_field *field, int level) {
    return level ? 0 : field->pixel_shift;
}

static inline int32_t trc_field_at(const trc_field *field, int level, int32_t node) {
    return field->levels[level][node] * (1 << trc_field_shift(field, level));
}

#endif
