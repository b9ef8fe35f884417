/* Codes the nodes that no split settles: twins, which share a quadrant, and roots. */
#include <string.h>

#include "common/pyramid/walk.h"

enum { ONE = TRC_NETWORK_ONE, SLOWNESS = 3 }; /* strays are few, so their odds move fast */

/* Codes an error of a node of that level, and returns it as the decoder sees it. */
static int64_t code_error(trc_walk *walk, int level, int32_t node, int64_t error, int32_t step,
                          trc_expectation expected, trc_lesson *lesson) {
    trc_lesson_apply(lesson, &expected);
    int32_t index =
        walk->chooser ? walk->chooser->quantise(walk->chooser, level, node, error, step, &expected)
                      : 0;
    index = trc_code_index(walk->coder, index, &expected, lesson, SLOWNESS);
    return trc_dequantise(index, step, &expected);
}

/* Splits each twin in turn from those after it. */
static void code_quadrant(trc_walk *walk, int32_t node, int32_t first) {
    static const trc_expectation EXPECTED = {{[TRC_NONZERO] = -ONE, [TRC_LONGER_FALL] = ONE / 4}};
    const trc_level *fine = walk->level - 1;
    int64_t rest = 0, rest_error = 0, offset = 0;
    for (int32_t twin = first; twin != TRC_NO_NODE; twin = trc_twin_of(fine, twin)) {
        int64_t mass = trc_body_of(fine, twin).mass;
        rest += mass;
        rest_error += mass * trc_error_of(walk, fine->index, twin, walk->fine[twin]);
    }
    for (int32_t twin = first; twin != TRC_NO_NODE; twin = trc_twin_of(fine, twin)) {
        int64_t mass = trc_body_of(fine, twin).mass, difference = 0;
        int64_t error = trc_error_of(walk, fine->index, twin, walk->fine[twin]);
        rest -= mass;
        rest_error -= mass * error;
        trc_pair pair = trc_pair_of(rest << TRC_WEIGHT_BITS, mass << TRC_WEIGHT_BITS);
        if (mass && rest)
            difference =
                code_error(walk, walk->level->index, node, error - rest_error / rest,
                           trc_step_for(walk->step, pair.weight), EXPECTED, &walk->twin_lesson);
        offset -= trc_share(difference, pair.share);
        walk->fine[twin] = trc_unsettled(walk->fine[twin] + offset + difference);
    }
}

void trc_code_twins(trc_walk *walk, const trc_visit *visit) {
    for (int q = 0; q < 4; q++)
        if (trc_twin_of(walk->level - 1, visit->children[q]) != TRC_NO_NODE)
            code_quadrant(walk, visit->node, visit->children[q]);
}

/* Of those equally near, the latest. */
static int32_t nearest_root(const trc_walk *walk, trc_root root) {
    int32_t value = walk->pyramid->predicted ? 0 : (walk->low + walk->high) / 2;
    int64_t least = INT64_MAX;
    for (uint32_t age = 1; age <= walk->root_count && age <= TRC_RECENT_ROOTS; age++) {
        const trc_root *other = &walk->roots[(walk->root_count - age) % TRC_RECENT_ROOTS];
        int64_t distance = (int64_t)abs(other->x - root.x) + abs(other->y - root.y);
        if (distance < least) {
            least = distance;
            value = other->value;
        }
    }
    return value;
}

/* A root's value, or how that differs from the prediction, is foreseen from an earlier root's. */
static void code_root(trc_walk *walk, const trc_level *level, int32_t node) {
    int k = level->index;
    int32_t mass = trc_body_of(level, node).mass, cell = trc_cell_of(level, node);
    if (!mass)
        return;
    int32_t half = 1 << k >> 1;
    trc_root root = {(cell % level->width << k) + half, (cell / level->width << k) + half, 0};
    int32_t base = walk->pyramid->predicted ? walk->pyramid->reference.levels[k][node] : 0;
    int32_t guess = base + nearest_root(walk, root);
    int32_t error = trc_error_of(walk, k, node, guess);

    /* Expect an error of a few hundredths of the range. */
    int32_t step = trc_step_for(walk->step, (int64_t)mass << TRC_WEIGHT_BITS);
    int32_t odds = (trc_log2(TRC_VALUE_LIMIT / 64) - trc_log2((uint64_t)step)) / 2;
    trc_expectation expected = {{[TRC_NONZERO] = odds + 3 * ONE / 2,
                                 [TRC_ABOVE_ONE] = odds + ONE,
                                 [TRC_LONGER] = odds + ONE,
                                 [TRC_LONGER_FALL] = ONE / 2}};
    int32_t value = trc_legal(
        walk, guess + code_error(walk, k, node, error, step, expected, &walk->root_lesson));
    walk->pyramid->values.levels[k][node] = value;
    root.value = value - base;
    walk->roots[walk->root_count++ % TRC_RECENT_ROOTS] = root;
}

void trc_code_roots(trc_walk *walk, int index) {
    const trc_level *level = &walk->pyramid->shape.levels[index];
    for (int32_t node = level->cells; node < trc_node_count(level); node++)
        if (trc_is_root(level, node))
            code_root(walk, level, node);
    if (index)
        return;
    const uint8_t *end = level->walls + level->cells;
    for (const uint8_t *at = level->walls; (at = memchr(at, TRC_WALLS, (size_t)(end - at))); at++)
        code_root(walk, level, (int32_t)(at - level->walls));
}
