/* Decodes the samples section: the lossy depth inside the regions, by the pyramid or the wavelet.
 */
#ifndef TRC_SAMPLES_H
#define TRC_SAMPLES_H

#include "common/entropy/meter.h"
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

/* Has later decoding charge its bits to this meter, or to none if it is NULL. */
void trc_samples_use_meter(trc_samples *samples, trc_meter *meter);

/* Fills frame->samples, given its holes and range and the region map. `prediction` is NULL for an
 * intra frame, and its region map may be NULL. The prediction's samples are transformed in place,
 * which saves a plane of memory. Any bytes decode to some frame within the range. */
terrace_status trc_samples_decode(trc_samples *samples, const uint8_t *data, size_t size,
                                  const uint8_t *cracks, trc_plane *prediction,
                                  const uint8_t *predicted_cracks, trc_plane *frame);

#endif
