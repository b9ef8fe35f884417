/* Random content for the random-choice encoder: shapes, with holes, cracks and values to match. */
#ifndef RANDOM_PAINT_H
#define RANDOM_PAINT_H

#include "common/plane.h"
#include "tests/random/choices.h"

/* A slice of a frame, and all that its sections are coded against. */
typedef struct {
    trc_plane plane;
    const trc_plane *prediction; /* or NULL */
    uint8_t *cracks;
    const uint8_t *predicted_cracks; /* or NULL */
    uint32_t shapes;                 /* a seed that its cracks and values share */
} canvas;

/* Ends the program if memory runs out. */
void *must(void *allocated);

/* Zeros, one for each pixel. */
int32_t *new_values(const trc_plane *plane);

void paint_holes(choices *c, const canvas *on);
void paint_cracks(choices *c, const canvas *on);

/* From 0 to `top`, and 0 at holes. */
void paint_values(choices *c, const canvas *on, uint32_t top, int32_t *values);

#endif
