/* The hole mask of a packet, written or read exactly. */
#ifndef TRC_HOLE_MASK_H
#define TRC_HOLE_MASK_H

#include "common/entropy/coder.h"

/* The least effort that picks each model. Each is slower and smaller than the one before. */
enum { TRC_HOLES_FASTEST = 1, TRC_HOLES_COUNTED = 3, TRC_HOLES_LEARNED = 7 };

/* Working memory for frames of one size. Nothing carries over from one call to the next. */
typedef struct trc_hole_coder trc_hole_coder;

trc_hole_coder *trc_hole_coder_create(int width, int height);
void trc_hole_coder_destroy(trc_hole_coder *hole_coder);

/* Lends it a plane's samples to overwrite in the calls that follow, which spares most of its own
 * memory. */
void trc_hole_coder_borrow(trc_hole_coder *hole_coder, int32_t *idle);

/* Writes `holes`, leaving it untouched, or reads into it. `predicted` is the mask as foreseen from
 * earlier frames, or NULL. The message names its model, so a reader ignores `effort`. Any bytes
 * read as some mask, in time linear in the pixels; no bytes read as no holes. */
void trc_code_hole_mask(trc_hole_coder *hole_coder, trc_coder *coder, uint8_t *holes,
                        const uint8_t *predicted, int effort);

#endif
