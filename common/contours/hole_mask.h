/* The hole mask of a packet, written or read exactly. */
#ifndef TRC_HOLE_MASK_H
#define TRC_HOLE_MASK_H

#include "common/entropy/coder.h"
#include "common/tables/model.h"

/* One adaptive context is fastest. Tracing outlines is smallest, except on speckle, where context
 * mixing is. */
typedef enum { TRC_HOLES_TRACED, TRC_HOLES_MIXED, TRC_HOLES_ADAPTIVE } trc_hole_mode;

/* Working memory for frames of one size. Nothing carries over from one call to the next. */
typedef struct trc_hole_coder trc_hole_coder;

trc_hole_coder *trc_hole_coder_create(const trc_model *model, int width, int height);
void trc_hole_coder_destroy(trc_hole_coder *hole_coder);

/* Writes `holes`, leaving it untouched, or reads into it. `predicted` is the inter prediction's
 * mask, or NULL. A writer uses `mode` unless the mask is empty or equals the prediction; a reader
 * takes it from the message. `scratch` is a plane of samples, used only during the call. Any bytes
 * read as some mask, in time linear in the pixels; no bytes read as no holes. */
void trc_code_hole_mask(trc_hole_coder *hole_coder, trc_coder *coder, uint8_t *holes,
                        const uint8_t *predicted, trc_hole_mode mode, int32_t *scratch);

#endif
