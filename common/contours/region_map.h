/* The region map of a packet, written or read exactly. */
#ifndef TRC_REGION_MAP_H
#define TRC_REGION_MAP_H

#include "common/entropy/coder.h"

/* The least effort that picks the learned model. Below it, maps are larger and quicker. */
enum { TRC_REGIONS_LEARNED = 3 };

/* Working memory for frames of one size. Nothing carries over from one call to the next. */
typedef struct trc_region_coder trc_region_coder;

trc_region_coder *trc_region_coder_create(int width, int height);
void trc_region_coder_destroy(trc_region_coder *region_coder);

/* Lends it a plane's samples to overwrite in the calls that follow, which spares most of its own
 * memory. */
void trc_region_coder_borrow(trc_region_coder *region_coder, int32_t *idle);

/* Writes `cracks`, a legal map (see common/plane.h) that is left untouched, or reads into it.
 * `predicted` is the map as foreseen from earlier frames, or NULL. The message names its model, so
 * a reader ignores `effort`. Any bytes read as a legal map, in time linear in the pixels; no bytes
 * read as no cracks. */
void trc_code_region_map(trc_region_coder *region_coder, trc_coder *coder, uint8_t *cracks,
                         const uint8_t *holes, const uint8_t *predicted, int effort);

#endif
