/* Which pixels approximate holes may change, and what a changed pixel holds.
 *
 * A hole may be filled if a valid pixel is near, and then takes that pixel's very value. An anchor
 * is a valid pixel with no hole near it, and always stays. Any other valid pixel may become a hole
 * if an anchor of its own surface is near. So an object that is too thin for an anchor stays whole.
 */
#ifndef TRC_HOLE_RULES_H
#define TRC_HOLE_RULES_H

#include "common/plane.h"
#include "common/terrace.h"

typedef struct {
    trc_plane source; /* as imported */
    terrace_sample_type type;
    bool exact; /* the samples will be coded without loss, so a filled pixel costs a whole sample */
    uint8_t *rim; /* 0 at anchors, else 1 */
} trc_hole_rules;

/* Fills rules->rim from the source. `scratch` has a byte for each column. */
void trc_find_anchors(const trc_hole_rules *rules, uint8_t *scratch);

typedef enum {
    TRC_MUST_STAY = 1,
    TRC_MAY_CHANGE,
    TRC_JOINS_SURFACES /* a hole that may be filled, at the cost of a boundary in its place */
} trc_hole_ruling;

trc_hole_ruling trc_rule_on(const trc_hole_rules *rules, int x, int y);

/* For a pixel that may change, the index of the one whose stored value it takes. */
size_t trc_donor_of(const trc_hole_rules *rules, int x, int y);

#endif
