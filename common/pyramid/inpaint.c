/* Fills the guessed pixels of a field from the known ones of the same region. Known values are
 * averaged up the pyramid. On the way down, each guessed node starts from its parent and relaxes
 * towards its neighbours, which is a cascadic multigrid solution of Laplace's equation. */
#include "common/pyramid/kernels.h"
#include "common/pyramid/warped.h"

enum { SWEEPS = 2 }; /* at each level; more gain nothing */

/* Sets a node to the mean of its known children or, if it has none, of all of them. */
static int32_t pull_node(const trc_level *level, const int32_t *fine, int32_t node) {
    int64_t sums[2] = {0}, masses[2] = {0};
    int32_t children[4];
    trc_children_of(level, node, children);
    TRC_EACH_CHILD(child, q, children, level - 1) {
        int64_t mass = trc_moments_of(level - 1, child).mass;
        bool guessed = fine[child] & TRC_GUESSED;
        sums[guessed] += mass * (fine[child] & TRC_VALUE_MASK);
        masses[guessed] += mass;
    }
    bool guessed = !masses[0];
    return (masses[guessed] ? (int32_t)(sums[guessed] / masses[guessed]) : 0) |
           (guessed ? TRC_GUESSED : 0) | (masses[1] ? TRC_HAS_GUESSED_CHILD : 0);
}

static void pull_level(const trc_shape *shape, const trc_field *field, int k) {
    const trc_level *level = &shape->levels[k];
    const int32_t *fine = field->levels[k - 1];
    int32_t *values = field->levels[k];
    trc_pyramid_kernels_for(shape->simd)->pull_cells(level, fine, values);
    for (int32_t node = level->cells; node < trc_node_count(level); node++)
        values[node] = pull_node(level, fine, node);
}

static void relax(const trc_level *level, int32_t *values, int32_t node) {
    int64_t sum = 0, total = 0;
    for (int side = 0; side < 4; side++) {
        int32_t other = level->k                             ? trc_link(level, node, side)
                        : !(level->closed[node] >> side & 1) ? node + level->strides[side]
                                                             : TRC_NO_NODE;
        if (other == TRC_NO_NODE)
            continue;
        int64_t mass = trc_moments_of(level, other).mass;
        sum += mass * (values[other] & TRC_VALUE_MASK);
        total += mass;
    }
    if (total)
        values[node] = (values[node] & ~TRC_VALUE_MASK) | (int32_t)(sum / total);
}

/* The guessed nodes of a level that have mass: those of even cells from the front of the array, and
 * those of odd cells from its back. Links join only cells of opposite parity, so the order of the
 * nodes of one parity does not matter. */
typedef struct {
    int32_t *nodes, room;
    int32_t counts[2];
} node_list;

static void add_node(node_list *list, int32_t node, bool odd) {
    list->nodes[odd ? list->room - 1 - list->counts[1] : list->counts[0]] = node;
    list->counts[odd]++;
}

/* Gives the guessed children of level k their parents' values, and lists them. */
static void push_level(const trc_level *level, const trc_field *field, node_list *list) {
    const int32_t *values = field->levels[level->k];
    int32_t *fine = field->levels[level->k - 1];
    for (int32_t node = 0, count = trc_node_count(level); node < count; node++) {
        if (!(values[node] & TRC_HAS_GUESSED_CHILD))
            continue;
        int32_t children[4];
        trc_children_of(level, node, children);
        TRC_EACH_CHILD(child, q, children, level - 1)
            if (fine[child] & TRC_GUESSED && trc_moments_of(level - 1, child).mass) {
                fine[child] = (fine[child] & ~TRC_VALUE_MASK) | (values[node] & TRC_VALUE_MASK);
                add_node(list, child, q == 1 || q == 2);
            }
    }
}

void trc_inpaint(const trc_shape *shape, const trc_field *field, int32_t *scratch) {
    int32_t pixels = shape->levels->cells, *values = field->levels[0];
    for (int k = 1; k <= shape->top; k++)
        pull_level(shape, field, k);
    for (int k = shape->top; k > 0; k--) {
        node_list list = {scratch, pixels, {0}};
        push_level(&shape->levels[k], field, &list);
        for (int half = 0; half < 2 * SWEEPS; half++) {
            const int32_t *nodes = half % 2 ? scratch + pixels - list.counts[1] : scratch;
            for (int32_t i = 0; i < list.counts[half % 2]; i++)
                relax(&shape->levels[k - 1], field->levels[k - 1], nodes[i]);
        }
    }
    for (int32_t i = 0; i < pixels; i++)
        values[i] &= TRC_VALUE_MASK;
}
