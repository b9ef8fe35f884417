/* The region map of a packet, written or read exactly. */
#ifndef TRC_REGION_MAP_H
#define TRC_REGION_MAP_H

#include "common/entropy/coder.h"
#include "common/tables/model.h"

/* Working memory for frames of one size. Nothing carries over from one call to the next. */
typedef struct trc_region_coder trc_region_coder;

trc_region_coder *trc_region_coder_create(const trc_model *model, int width, int height);
void trc_region_coder_destroy(trc_region_coder *region_coder);

/* Writes `cracks`, a legal map (see common/plane.h) that is left untouched, or reads into it.
 * `predicted` is the inter prediction's map, or NULL. `adaptive` has a writer use the chain code
 * rather than the networks; a reader takes that from the message. `scratch` is a plane of samples,
 * used only during the call. Any bytes read as a legal map, in time linear in the pixels; no bytes
 * read as no cracks. */
void trc_code_region_map(trc_region_coder *region_coder, trc_coder *coder, uint8_t *cracks,
                         const uint8_t *holes, const uint8_t *predicted, bool adaptive,
                         int32_t *scratch);

#endif
