/* Searches for a hole mask that is cheap to code and differs from a frame's in few pixels. */
#ifndef TRC_HOLE_SEARCH_H
#define TRC_HOLE_SEARCH_H

#include "encoder/hole_rules.h"

typedef struct trc_hole_search trc_hole_search;

trc_hole_search *trc_hole_search_create(int width, int height);
void trc_hole_search_destroy(trc_hole_search *search);

/* Writes a mask that differs from that of the rules' source in at most `budget` pixels, all of
 * which the rules let change. `previous` is the mask that the frame may be predicted from, or NULL.
 * Nothing carries over from one call to the next. */
void trc_search_holes(trc_hole_search *search, const trc_hole_rules *rules, const uint8_t *previous,
                      size_t budget, uint8_t *holes);

#endif
