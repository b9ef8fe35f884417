/* Predicts a node's children from a plane that is fitted to its neighbours on the same surface, and
 * from the reference. */
#ifndef TRC_PYRAMID_PREDICT_H
#define TRC_PYRAMID_PREDICT_H

#include "common/pyramid/haar.h"

enum {
    TRC_INNER = 8,       /* the first neighbours: left, right, up, down, then the corners */
    TRC_NEIGHBOURS = 24, /* with the ring round those */
    TRC_UP_LEFT = 4,
    TRC_UP_RIGHT = 5,
    TRC_ABSENT = 256, /* the deficit of a neighbour that has no pixels */
    /* Flags beside a grade. */
    TRC_GRADE_BITS = 7,
    TRC_NEAR = 8,       /* a full cell beside a partial one */
    TRC_PARTIAL = 16,   /* a cell that has no grade, since its pieces have their own */
    TRC_HAS_TWINS = 32, /* a piece whose children still lack trc_restore_mean */
    TRC_MASSLESS = 64
};

/* The inputs and the output of splitting one level into level[-1]. */
typedef struct {
    const trc_level *level;
    const int32_t *values;
    int32_t *child_values;
    /* These three are NULL in an intra frame. A difference is a value less its reference. */
    const int32_t *differences, *reference, *child_reference;
    trc_haar full;    /* the transform of a full cell */
    int64_t step;     /* for one pixel */
    int32_t min, max; /* of a value */
    int shift;        /* from samples to values */
    bool bridged;
} trc_split;

/* The nodes that links reach in the 5x5 cells round a node, and their places from its centroid. */
typedef struct {
    int32_t node;
    trc_moments moments;
    bool inner_full; /* the cell and the eight round it are full */
    int32_t nodes[TRC_NEIGHBOURS];
    int32_t x[TRC_NEIGHBOURS], y[TRC_NEIGHBOURS];
    int16_t deficits[TRC_NEIGHBOURS];
} trc_window;

typedef struct {
    int32_t x, y; /* per cell */
} trc_slopes;

/* A plane through the node's value, and how far the neighbours lie from it. */
typedef struct {
    int32_t value;
    trc_slopes slopes;
    int32_t roughness;               /* the sum of the inner offsets' magnitudes */
    int32_t offsets[TRC_NEIGHBOURS]; /* 0 where absent */
} trc_fit;

typedef struct {
    trc_window window;
    trc_fit fit;
    bool inter; /* the plane is fitted to the differences, which are smoother than the values */
} trc_neighbourhood;

/* Fills side->reference with the prediction, aligned with the frame's regions and within its range.
 * `pixels` is level 0 of the frame's shape. */
void trc_align_reference(const trc_level *pixels, const trc_plane *frame,
                         const trc_side_info *side);

static inline trc_parent trc_parent_at(const trc_split *split, int32_t node) {
    trc_parent parent = trc_parent_of(split->level, node);
    parent.mean = split->values[node];
    return parent;
}

/* Sets the children to a plane through the node's centroid, over the reference if `inter`. */
void trc_predict_children(const trc_split *split, const trc_parent *parent, int32_t value,
                          trc_slopes slopes, bool inter);

/* Fits that plane to the inner ring, and leaves the outer ring unset. */
void trc_predict_from_window(const trc_split *split, const trc_parent *parent,
                             trc_neighbourhood *around);

/* Shifts the children so that they have the parent's mean, and then clamps them to the range. */
void trc_restore_mean(const trc_split *split, const trc_parent *parent);

/* For the network's inputs: the outer ring of the values that were fitted, and a fit to others. */
void trc_add_outer_ring(trc_neighbourhood *around, const trc_level *level, const int32_t *values);
void trc_fit_inner(trc_fit *fit, const trc_window *window, const int32_t *values);

/* A grade is a plane's roughness in octaves of the step, from 0 to 7. */
static inline int trc_grade(int32_t roughness, int32_t step) {
    return (roughness > step / 4) + (roughness > step / 2) + (roughness > step) +
           (roughness > 2 * step) + (roughness > 4 * step) + (roughness > 8 * step) +
           (roughness > 16 * step);
}

/* How much of a cell a mass leaves empty. No mass at all is set well apart from very little. */
static inline int16_t trc_deficit(const trc_level *level, int32_t mass) {
    enum { MAX = TRC_ABSENT * 3 / 4 };
    return (int16_t)(mass ? MAX - ((int64_t)mass * MAX >> 2 * level->k) : TRC_ABSENT);
}

/* How much the plane rises over a displacement. */
static inline int32_t trc_rise(const trc_slopes *slopes, int32_t x, int32_t y) {
    return (int32_t)(((int64_t)slopes->x * x + (int64_t)slopes->y * y + TRC_CELL / 2) >>
                     TRC_CELL_BITS);
}

TRC_INLINE int32_t trc_plane_at_child(const trc_split *split, const trc_parent *round, int q,
                                      int32_t value, trc_slopes slopes, bool inter) {
    int32_t base = split->child_reference
                       ? trc_child_value(split->child_reference, round->children[q]) & -inter
                       : 0;
    return base + value + trc_rise(&slopes, round->x[q], round->y[q]);
}

#endif
