/* A node with its children, laid out so that work on them is four steps without a branch. */
#ifndef TRC_PYRAMID_PARENT_H
#define TRC_PYRAMID_PARENT_H

#include "common/pyramid/shape.h"

/* It holds one child of each quadrant. The twins, which are rare, take further rounds. */
typedef struct {
    int32_t node;
    trc_moments moments;
    int32_t children[4];
    int32_t masses[4];
    int32_t x[4], y[4]; /* from the node's centroid to the child's */
    bool has_twins;
    int32_t mean; /* what the children must average to */
} trc_parent;

TRC_INLINE void trc_place_child(trc_parent *parent, int q, trc_moments child) {
    parent->masses[q] = child.mass;
    parent->x[q] = trc_in_parent(child.x, q % 2) - parent->moments.x;
    parent->y[q] = trc_in_parent(child.y, q / 2) - parent->moments.y;
}

/* `corner` is the first of the four finer cells, and `full` whether the node is a full cell. */
TRC_INLINE trc_parent trc_parent_in(const trc_level *level, int32_t node, int32_t corner,
                                    bool full) {
    const trc_level *fine = level - 1;
    trc_parent parent;
    parent.node = node;
    parent.mean = 0;
    parent.has_twins = !full && level->k > 1 && trc_own_piece(level, node)->has_twins;
    parent.moments = full           ? (trc_moments){trc_full_mass(level), 0, 0}
                     : level->k > 1 ? trc_own_piece(level, node)->moments
                                    : trc_small_moments[trc_own_small_piece(level, node)->valid];
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++) {
        parent.children[q] = corner + q / 2 * fine->width + q % 2;
        trc_moments child = {parent.moments.mass / 4, 0, 0};
        if (!full && level->k == 1) {
            const trc_small_piece *piece = trc_own_small_piece(level, node);
            parent.children[q] |= (piece->pixels >> q & 1) - 1;
            child.mass = piece->valid >> q & 1;
        } else if (!full) {
            parent.children[q] = trc_own_piece(level, node)->children[q];
            child = trc_moments_of(fine, parent.children[q]);
        }
        trc_place_child(&parent, q, child);
    }
    return parent;
}

TRC_INLINE trc_parent trc_parent_of(const trc_level *level, int32_t node) {
    if (!trc_is_piece(level, node))
        return trc_parent_in(level, node, trc_corner_of(level, node), true);
    return trc_parent_in(
        level, node,
        level->k > 1 ? 0 : trc_corner_of(level, trc_own_small_piece(level, node)->cell), false);
}

/* Puts the next round of children in `twins`, which may be `parent`, and returns that. */
const trc_parent *trc_next_twins(const trc_level *level, const trc_parent *parent,
                                 trc_parent *twins);

/* Runs a statement for each round of a parent's children. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define TRC_EACH_ROUND(round, parent, level)                                                       \
    for (trc_parent twins, *round = (trc_parent *)(parent); round;                                 \
         round = round->has_twins ? (trc_parent *)trc_next_twins(level, round, &twins) : NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A missing child has the value 0. Without a branch, both of these visit node 0 in its place, which
 * may hold anything. */
TRC_INLINE int32_t trc_child_value(const int32_t *values, int32_t child) {
    int32_t present = ~(child >> 31);
    return values[child & present] & present;
}

TRC_INLINE void trc_set_child(int32_t *values, int32_t child, int32_t value) {
    int32_t present = ~(child >> 31), *at = values + (child & present);
    *at ^= (*at ^ value) & present;
}

/* The sum of a round's values times their masses. */
TRC_INLINE int64_t trc_weighted_sum(const trc_parent *round, const int32_t *values) {
    int64_t sum = 0;
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++)
        sum += (int64_t)trc_child_value(values, round->children[q]) * round->masses[q];
    return sum;
}

/* Halves round up. */
TRC_INLINE int32_t trc_mean_of(int64_t sum, int32_t mass) {
    enum { BIAS = 1 << 30 }; /* keeps the sum positive, so that division rounds down */
    return (int32_t)((uint64_t)(sum + (mass >> 1) + (int64_t)BIAS * mass) / (uint32_t)mass) - BIAS;
}

#endif
