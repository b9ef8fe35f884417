/* The pyramid's shape: its nodes, their neighbours and their children. It follows from the hole
 * mask and the region map alone.
 *
 * Level k divides the frame into cells of 2^k pixels a side. A node is a connected component of the
 * pixels inside one cell, and its value is their mean. A full cell, which touches no boundary, hole
 * or border, is one node that has the cell's number and needs no description. The other cells are
 * partial, and hold pieces: nodes numbered after the cells. At level 0 every pixel is a node.
 * Levels lie in an array, so level[-1] is the next finer one. */
#ifndef TRC_PYRAMID_SHAPE_H
#define TRC_PYRAMID_SHAPE_H

#include "common/buffer.h"
#include "common/dsp/cpu.h"

enum { TRC_LEFT, TRC_RIGHT, TRC_UP, TRC_DOWN }; /* side ^ 1 is the opposite one */

enum {
    TRC_NO_NODE = -1,
    TRC_CELL_BITS = 10, /* positions are in cells, with this many fractional bits */
    TRC_CELL = 1 << TRC_CELL_BITS,
    TRC_ALL_SIDES = 15, /* 1 << side marks a closed side: on a crack, a hole or the border */
    TRC_HOLE = 16,
    TRC_FULL_SLOT = 4,
    TRC_MAX_LEVELS = 31
};

typedef struct {
    int32_t mass; /* valid pixels */
    int16_t x, y; /* their centroid, from the cell's centre */
} trc_moments;

/* A piece above level 1. A slot is a piece's place among those of its cell. */
typedef struct {
    trc_moments moments;
    int32_t cell;
    int32_t links[4];    /* on each side, the heaviest node that this one touches */
    int32_t children[4]; /* the first in each quadrant, in raster order */
    int32_t twin;        /* the next node of this cell that has the same parent */
    int32_t parent_slot; /* unless it is a root: a node without links, which is a whole region */
} trc_piece;

/* The same at level 1, which holds most pieces, in a quarter of the room. */
typedef struct {
    int32_t cell;
    int8_t links[4];       /* a slot of the next cell, TRC_NO_NODE, or TRC_FULL_SLOT */
    uint8_t pixels, valid; /* a bit for each quadrant */
    uint8_t twin;          /* how many nodes further on; 0 for none */
    uint8_t parent_slot;
} trc_small_piece;

extern const trc_moments trc_small_moments[16]; /* indexed by the mask of valid pixels */

typedef struct {
    int k;
    int width, height;
    int32_t cells;
    int32_t strides[4]; /* to the next cell on each side */
    uint8_t *closed;    /* each cell's pixels' closed sides and TRC_HOLE, ORed; 0 if it is full */
    int32_t *first;     /* each partial cell's first piece; the others follow it */
    trc_buffer pieces;
    int32_t piece_count, piece_room;
} trc_level;

/* How the pixels of a level 1 cell fall into pieces. */
typedef struct {
    uint8_t count;
    uint8_t slots[4];   /* each pixel's piece */
    uint8_t members[4]; /* each piece's pixels, as bits */
} trc_quad;

typedef struct {
    trc_simd simd; /* of the kernels that work on this shape */
    int top;       /* the level that has one cell */
    bool bridged;
    trc_level levels[TRC_MAX_LEVELS];

    /* Working memory. */
    trc_buffer members;
    trc_quad quads[256];
    uint8_t *patterns; /* each level 1 cell's place in quads */
} trc_shape;

/* Both return false for lack of memory; trc_shape_free is then still due. */
bool trc_shape_init(trc_shape *shape, trc_simd simd, int width, int height);
/* Holes separate their neighbours, unless bridged: then they connect them, and have no mass. */
bool trc_shape_build(trc_shape *shape, const uint8_t *holes, const uint8_t *cracks, bool bridged);
void trc_shape_free(trc_shape *shape);

/* The nodes of a cell are numbered from `begin` up to `end`. */
typedef struct {
    int32_t begin, end;
} trc_nodes;

static inline int32_t trc_node_count(const trc_level *level) {
    return level->cells + level->piece_count;
}

static inline bool trc_is_piece(const trc_level *level, int32_t node) {
    return node >= level->cells;
}

static inline trc_piece *trc_piece_of(const trc_level *level, int32_t node) {
    return (trc_piece *)level->pieces.data + (node - level->cells);
}

static inline trc_small_piece *trc_small_piece_of(const trc_level *level, int32_t node) {
    return (trc_small_piece *)level->pieces.data + (node - level->cells);
}

static inline int32_t trc_cell_of(const trc_level *level, int32_t node) {
    if (!trc_is_piece(level, node))
        return node;
    return level->k == 1 ? trc_small_piece_of(level, node)->cell : trc_piece_of(level, node)->cell;
}

/* The level must be above 0. */
static inline trc_nodes trc_nodes_in(const trc_level *level, int32_t cell) {
    if (!level->closed[cell])
        return (trc_nodes){cell, cell + 1};
    int32_t begin = level->cells + level->first[cell], end = begin;
    while (end < trc_node_count(level) && trc_cell_of(level, end) == cell)
        end++;
    return (trc_nodes){begin, end};
}

static inline trc_moments trc_moments_of(const trc_level *level, int32_t node) {
    if (!trc_is_piece(level, node))
        return (trc_moments){level->closed[node] & TRC_HOLE ? 0 : 1 << 2 * level->k, 0, 0};
    return level->k == 1 ? trc_small_moments[trc_small_piece_of(level, node)->valid]
                         : trc_piece_of(level, node)->moments;
}

static inline int32_t trc_twin_of(const trc_level *level, int32_t node) {
    if (!trc_is_piece(level, node))
        return TRC_NO_NODE;
    if (level->k > 1)
        return trc_piece_of(level, node)->twin;
    int twin = trc_small_piece_of(level, node)->twin;
    return twin ? node + twin : TRC_NO_NODE;
}

/* The first child in each quadrant, or TRC_NO_NODE. They are nodes of level[-1]. */
static inline void trc_children_of(const trc_level *level, int32_t node, int32_t children[4]) {
    bool piece = trc_is_piece(level, node);
    if (piece && level->k > 1) {
        for (int q = 0; q < 4; q++)
            children[q] = trc_piece_of(level, node)->children[q];
        return;
    }
    int present = piece ? trc_small_piece_of(level, node)->pixels : 15;
    int32_t cell = trc_cell_of(level, node), y = cell / level->width, x = cell % level->width;
    for (int q = 0; q < 4; q++)
        children[q] =
            ((2 * y + q / 2) * level[-1].width + 2 * x + q % 2) | ((present >> q & 1) - 1);
}

/* Runs a statement for every child, twins included, given what trc_children_of gave. */
/* NOLINTBEGIN(bugprone-macro-parentheses): two arguments are names being declared */
#define TRC_EACH_CHILD(child, quadrant, children, fine)                                            \
    for (int quadrant = 0; quadrant < 4; quadrant++)                                               \
        for (int32_t child = (children)[quadrant]; child != TRC_NO_NODE;                           \
             child = trc_twin_of(fine, child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where a child's centroid lies in its parent's cell, along one axis. */
static inline int32_t trc_in_parent(int32_t position, int second_half) {
    return (position + (second_half ? TRC_CELL / 2 : -TRC_CELL / 2)) / 2;
}

static inline bool trc_is_linked(const trc_level *level, int32_t node, int side) {
    if (!trc_is_piece(level, node))
        return !(level->closed[node] >> side & 1);
    return TRC_NO_NODE != (level->k == 1 ? trc_small_piece_of(level, node)->links[side]
                                         : trc_piece_of(level, node)->links[side]);
}

static inline bool trc_is_root(const trc_level *level, int32_t node) {
    bool linked = false;
    for (int side = 0; side < 4; side++)
        linked |= trc_is_linked(level, node, side);
    return !linked;
}

/* The heaviest piece of a partial cell that is linked on one side. */
int32_t trc_heaviest_linked(const trc_level *level, int32_t cell, int side);

/* The neighbour on one side, or TRC_NO_NODE. For levels above 0. */
static inline int32_t trc_link(const trc_level *level, int32_t node, int side) {
    if (!trc_is_piece(level, node)) {
        int32_t cell = node + level->strides[side];
        return level->closed[cell] ? trc_heaviest_linked(level, cell, side ^ 1) : cell;
    }
    if (level->k > 1)
        return trc_piece_of(level, node)->links[side];
    /* Branches here would be unpredictable, so masks select. A closed side reads its own cell. */
    const trc_small_piece *piece = trc_small_piece_of(level, node);
    int32_t slot = (int32_t)piece->links[side];
    int32_t closed = -(slot == TRC_NO_NODE), full = -(slot == TRC_FULL_SLOT);
    int32_t cell = piece->cell + (level->strides[side] & ~closed);
    return (cell & full) | ((level->cells + level->first[cell] + slot) & ~full) | closed;
}

#endif
