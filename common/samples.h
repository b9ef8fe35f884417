/* The samples part of a packet: surfaces predicted from the regions and a grid of samples. */
#ifndef TRC_SAMPLES_H
#define TRC_SAMPLES_H

#include "common/plane.h"
#include "common/tables/model.h"
#include "common/terrace.h"

enum {
    TRC_COARSEST_SPACING = 128,
    TRC_SURFACE_BITS = 20 /* a plane's valid samples lie within 0 and 2^this - 1 */
};

/* Working memory for frames of one size. */
typedef struct trc_samples trc_samples;

trc_samples *trc_samples_create(const trc_model *model, int width, int height);
void trc_samples_destroy(trc_samples *samples);

/* Fills frame->samples, given its holes and range and the region map. `prediction` is the frame as
 * foreseen from earlier ones, or NULL, and so is its region map. Its samples are used as working
 * memory, and lost. Any bytes decode to some frame within the range. */
terrace_status trc_samples_decode(trc_samples *samples, const uint8_t *data, size_t size,
                                  const uint8_t *cracks, trc_plane *prediction,
                                  const uint8_t *predicted_cracks, trc_plane *frame);

#endif
