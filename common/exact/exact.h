/* The exact part of a packet: every valid sample, coded as it is to be decoded. */
#ifndef TRC_EXACT_H
#define TRC_EXACT_H

#include "common/plane.h"
#include "common/tables/model.h"
#include "common/terrace.h"

/* Working memory for planes of this width and at most this height. It keeps nothing from one plane
 * to the next, so a frame may be coded as independent bands of rows. */
typedef struct trc_exact trc_exact;

trc_exact *trc_exact_create(const trc_model *model, int width, int height);
void trc_exact_destroy(trc_exact *exact);

/* Fills frame->samples, given its holes and range. `prediction` is the frame as foreseen from
 * earlier ones, with holes of its own, or NULL. Any bytes decode to some frame within the range, or
 * are refused. */
terrace_status trc_exact_decode(trc_exact *exact, const uint8_t *data, size_t size,
                                const trc_plane *prediction, trc_plane *frame);

#endif
