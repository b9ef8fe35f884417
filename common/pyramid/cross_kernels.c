/* Grades the nodes in and beside partial cells, and predicts their children, from a plane that is
 * fitted to the four linked nodes. */
#include "common/dsp/scan.h"
#include "common/pyramid/kernels.h"

typedef struct {
    int32_t value;
    trc_slopes slopes;
    int32_t roughness; /* on the scale of a window's */
} cross_fit;

/* The node stands in for a missing neighbour. */
TRC_INLINE cross_fit fit_cross(const int32_t *values, int32_t node, const int32_t neighbours[4],
                               const int32_t both[2]) {
    cross_fit fit = {.value = values[node]};
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; axis++) {
        int32_t before = fit.value - values[neighbours[2 * axis + 0]];
        int32_t after = values[neighbours[2 * axis + 1]] - fit.value;
        *(axis ? &fit.slopes.y : &fit.slopes.x) = (before + after) >> both[axis];
        fit.roughness += abs(before - after) & -both[axis];
    }
    fit.roughness *= 3;
    return fit;
}

/* trc_grade by a logarithm, which is faster for one node. */
TRC_INLINE int grade_of(int32_t roughness, const int32_t limits[TRC_GRADE_BITS + 1],
                        int step_zeros) {
    int grade =
        trc_clamp32(step_zeros - __builtin_clz((uint32_t)roughness | 1) + 2, 0, TRC_GRADE_BITS);
    return grade + (roughness > limits[grade]);
}

typedef struct {
    const trc_split *given;
    trc_split split; /* a copy, for the compiler to keep in registers */
    int32_t limits[TRC_GRADE_BITS + 1];
    int step_zeros;
} row_context;

TRC_INLINE uint8_t predict_node(const row_context *c, const trc_level *level, int32_t node,
                                int32_t corner, bool full) {
    const trc_split *split = &c->split;
    trc_parent parent = trc_parent_in(level, node, corner, full);
    if (!parent.moments.mass)
        return TRC_MASSLESS;
    int32_t neighbours[4], both[2] = {1, 1};
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        int32_t other = full ? trc_cell_link(level, node, side) : trc_piece_link(level, node, side);
        int32_t missing = split->bridged ? -!trc_moments_of(level, other).mass
                          : full         ? 0
                                         : other >> 31;
        neighbours[side] = other ^ ((other ^ node) & missing);
        both[side / 2] &= ~missing;
    }
    cross_fit fit = fit_cross(split->values, node, neighbours, both);
    int32_t mean = fit.value;
    bool inter = false;
    if (split->child_reference) {
        cross_fit difference = fit_cross(split->differences, node, neighbours, both);
        inter = difference.roughness <= fit.roughness;
        fit = inter ? difference : fit;
    }
    uint8_t grade = (uint8_t)grade_of(fit.roughness, c->limits, c->step_zeros);
    if (parent.has_twins) {
        trc_parent whole = trc_parent_at(c->given, node);
        trc_predict_children(c->given, &whole, fit.value, fit.slopes, inter);
        return grade | TRC_HAS_TWINS;
    }
    int32_t values[4];
    int64_t sum = 0;
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++) {
        values[q] = trc_plane_at_child(split, &parent, q, fit.value, fit.slopes, inter);
        sum += (int64_t)values[q] * (full ? 1 : parent.masses[q]);
    }
    int32_t excess =
        (full ? (int32_t)((sum + 2) >> 2) : trc_mean_of(sum, parent.moments.mass)) - mean;
#pragma GCC unroll 4
    for (int q = 0; q < 4; q++) {
        int32_t value = trc_clamp32(values[q] - excess, split->min, split->max);
        if (full)
            split->child_values[parent.children[q]] = value;
        else
            trc_set_child(split->child_values, parent.children[q], value);
    }
    return grade;
}

TRC_INLINE int32_t predict_nodes(const trc_split *split, int kind, bool plain, int y, int32_t node,
                                 trc_grades grades) {
    trc_level_pair pair = trc_levels_as(split->level, kind);
    const trc_level *level = pair.levels + 1;
    int32_t step = split->full.steps[TRC_VERTICAL], width = level->width, start = y * width;
    row_context c = {split,
                     *split,
                     {step / 4, step / 2, step, 2 * step, 4 * step, 8 * step, 16 * step, INT32_MAX},
                     __builtin_clz((uint32_t)step)};
    if (plain) {
        c.split.bridged = false;
        c.split.child_reference = NULL;
    }
    int32_t corner = 2 * y * level[-1].width;
    for (int x = 0; (x = (int)trc_scan(grades.cells, x, width, TRC_NEAR)) < width;)
        do
            grades.cells[x] = TRC_NEAR | predict_node(&c, level, start + x, corner + 2 * x, true);
        while (grades.cells[++x] & TRC_NEAR);
    for (; node < trc_node_count(level); node++) {
        int32_t x = (kind == 1 ? trc_own_small_piece(level, node)->cell
                               : trc_own_piece(level, node)->cell) -
                    start;
        if (x >= width)
            break;
        grades.pieces[node - level->cells] = predict_node(&c, level, node, corner + 2 * x, false);
    }
    return node;
}

int32_t TRC_KERNEL(trc_predict_near_boundaries)(const trc_split *split, int y, int32_t piece,
                                                trc_grades grades) {
    if (split->bridged || split->child_reference)
        TRC_FOR_KIND(split->level, kind,
                     piece = predict_nodes(split, kind, false, y, piece, grades));
    else
        TRC_FOR_KIND(split->level, kind,
                     piece = predict_nodes(split, kind, true, y, piece, grades));
    return piece;
}
