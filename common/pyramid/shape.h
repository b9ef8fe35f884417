/* The pyramid's shape: its nodes, their neighbours and their children. It follows from the hole
 * mask and the region map alone.
 *
 * Level k divides the frame into cells of 2^k pixels a side. A node is a connected component of the
 * pixels inside one cell, and its value is their mean. A full cell, which touches no boundary, hole
 * or border, is one node that has the cell's number and needs no description. The other cells are
 * partial, and hold pieces: nodes numbered after the cells. At level 0 every pixel is a node.
 * Levels lie in an array, so level[-1] is the next finer one.
 *
 * Along a boundary no branch on a node's kind can be predicted. So each level's pieces are preceded
 * by a record for TRC_NO_NODE and one for all full cells, and the functions here select by masks.
 */
#ifndef TRC_PYRAMID_SHAPE_H
#define TRC_PYRAMID_SHAPE_H

#include "common/buffer.h"
#include "common/dsp/cpu.h"
#include "common/dsp/minmax.h"

#define TRC_INLINE static inline __attribute__((always_inline))

enum { TRC_LEFT, TRC_RIGHT, TRC_UP, TRC_DOWN }; /* side ^ 1 is the opposite one */

enum {
    TRC_NO_NODE = -1,
    TRC_CELL_BITS = 10, /* positions are in cells, with this many fractional bits */
    TRC_CELL = 1 << TRC_CELL_BITS,
    TRC_ALL_SIDES = 15, /* 1 << side marks a closed side: on a crack, a hole or the border */
    TRC_HOLE = 16,
    TRC_NO_EXIT = 8,
    TRC_SHARED_RECORDS = 2,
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
    bool has_twins;      /* among its children */
    /* These two are set in a cell's first piece, for the whole cell. */
    int32_t count;
    uint16_t entries[4]; /* the slot that a full cell reaches by its link on each side */
} trc_piece;

/* The same at level 1, which holds half of all pieces, in a quarter of the room. A link leaves by
 * the first of a side's two pixels, the second, or both, or else from a full cell. `entries` has
 * two bits for the slot that each of these reaches, and `exits` says where those two bits are. */
typedef struct {
    int32_t cell;
    uint8_t exits[4]; /* TRC_NO_EXIT on a closed side */
    uint8_t entries[4];
    uint8_t pixels, valid; /* a bit for each quadrant */
    uint8_t twin;          /* how many nodes further on; 0 for none */
    uint8_t count;
} trc_small_piece;

extern const trc_moments trc_small_moments[16]; /* indexed by the mask of valid pixels */

typedef struct {
    int k;
    int width, height;
    int32_t cells, full_mass;
    int32_t strides[4]; /* to the next cell on each side */
    uint8_t *closed;    /* each cell's pixels' closed sides and TRC_HOLE, ORed; 0 if it is full */
    int32_t *first;     /* each cell's first node, which the others follow; else the cell */
    trc_buffer pieces;
    int32_t piece_count, piece_room;
} trc_level;

/* Tables for level 1, which quads.c describes. */
typedef struct {
    uint32_t pixel_codes[4][2 * TRC_HOLE];
    trc_small_piece pieces[256][4];
    uint8_t edges[16], exits[256][4];
} trc_quad_tables;

typedef struct {
    trc_simd simd; /* of the kernels that work on this shape */
    int top;       /* the level that has one cell */
    bool bridged;
    trc_level levels[TRC_MAX_LEVELS];

    /* Working memory. */
    trc_buffer members[2], parents;
    trc_quad_tables quads;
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

/* All ones for a full cell, and else 0. */
static inline int32_t trc_full_mask(const trc_level *level, int32_t node) {
    return ((node - level->cells) & ~node) >> 31;
}

static inline size_t trc_record_of(const trc_level *level, int32_t node) {
    return (uint32_t)(trc_max(node - level->cells, -1) + (node >> 31) + TRC_SHARED_RECORDS);
}

static inline trc_piece *trc_piece_of(const trc_level *level, int32_t node) {
    return (trc_piece *)level->pieces.data + trc_record_of(level, node);
}

static inline trc_small_piece *trc_small_piece_of(const trc_level *level, int32_t node) {
    return (trc_small_piece *)level->pieces.data + trc_record_of(level, node);
}

/* The same, for less work where the node is known to be a piece. */
static inline trc_piece *trc_own_piece(const trc_level *level, int32_t node) {
    return (trc_piece *)level->pieces.data + TRC_SHARED_RECORDS + (node - level->cells);
}

static inline trc_small_piece *trc_own_small_piece(const trc_level *level, int32_t node) {
    return (trc_small_piece *)level->pieces.data + TRC_SHARED_RECORDS + (node - level->cells);
}

/* The slot that a link on this side reaches in the cell that starts with this node. */
static inline int32_t trc_entry(const trc_level *level, int32_t first, int side, int exit) {
    ptrdiff_t index = first - level->cells;
    index |= index >> 31;
    if (level->k > 1)
        return ((const trc_piece *)level->pieces.data)[TRC_SHARED_RECORDS + index].entries[side];
    return ((const trc_small_piece *)level->pieces.data)[TRC_SHARED_RECORDS + index]
                   .entries[side] >>
               exit &
           3;
}

static inline int32_t trc_full_mass(const trc_level *level) {
    return level->k == 1 ? 4 : level->full_mass;
}

/* The first of a cell's four cells in level[-1]. */
static inline int32_t trc_corner_of(const trc_level *level, int32_t cell) {
    uint32_t width = (uint32_t)level->width;
    return 2 * ((int32_t)((uint32_t)cell / width) * level[-1].width +
                (int32_t)((uint32_t)cell % width));
}

/* 0 for TRC_NO_NODE. */
static inline int32_t trc_cell_of(const trc_level *level, int32_t node) {
    if (level->k == 0)
        return node;
    return (node & trc_full_mask(level, node)) |
           (level->k == 1 ? trc_small_piece_of(level, node)->cell
                          : trc_piece_of(level, node)->cell);
}

/* The level must be above 0. */
static inline trc_nodes trc_nodes_in(const trc_level *level, int32_t cell) {
    int32_t begin = level->first[cell];
    int32_t pieces =
        level->k == 1 ? trc_small_piece_of(level, begin)->count : trc_piece_of(level, begin)->count;
    return (trc_nodes){begin, begin + pieces + !level->closed[cell]};
}

/* TRC_NO_NODE has no mass. */
static inline trc_moments trc_moments_of(const trc_level *level, int32_t node) {
    if (level->k == 0)
        return (trc_moments){(node >= 0) & !(level->closed[trc_max(node, 0)] & TRC_HOLE), 0, 0};
    return level->k == 1 ? trc_small_moments[trc_small_piece_of(level, node)->valid]
                         : trc_piece_of(level, node)->moments;
}

static inline int32_t trc_twin_of(const trc_level *level, int32_t node) {
    if (level->k != 1)
        return level->k ? trc_piece_of(level, node)->twin : TRC_NO_NODE;
    int twin = trc_small_piece_of(level, node)->twin;
    return (node + twin) | -!twin;
}

/* The first child in each quadrant, or TRC_NO_NODE. They are nodes of level[-1]. */
static inline void trc_children_of(const trc_level *level, int32_t node, int32_t children[4]) {
    int32_t stride = level[-1].width, corner = trc_corner_of(level, trc_cell_of(level, node));
    int32_t cells[4] = {corner, corner + 1, corner + stride, corner + stride + 1};
    if (level->k == 1) {
        int present = trc_small_piece_of(level, node)->pixels;
        for (int q = 0; q < 4; q++)
            children[q] = cells[q] | ((present >> q & 1) - 1);
        return;
    }
    trc_piece piece = *trc_piece_of(level, node);
    int32_t full = trc_full_mask(level, node);
    for (int q = 0; q < 4; q++)
        children[q] = piece.children[q] | (cells[q] & full);
}

/* Runs a statement for every child, twins included, given what trc_children_of gave. */
/* NOLINTBEGIN(bugprone-macro-parentheses): two arguments are names being declared */
#define TRC_EACH_CHILD(child, quadrant, children, fine)                                            \
    for (int quadrant = 0; quadrant < 4; quadrant++)                                               \
        for (int32_t child = (children)[quadrant]; child != TRC_NO_NODE;                           \
             child = trc_twin_of(fine, child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where a child's centroid lies in its parent's cell, along one axis. It is half of a sum,
 * rounded towards 0, and the half of the cell gives that sum's sign. */
static inline int32_t trc_in_parent(int32_t position, int second_half) {
    return (position + second_half * (TRC_CELL - 1) - (TRC_CELL / 2 - 1)) >> 1;
}

/* A root has no links, and is a whole region. The level must be above 0. */
static inline bool trc_is_root(const trc_level *level, int32_t node) {
    if (level->k == 1) {
        const uint8_t *exits = trc_small_piece_of(level, node)->exits;
        return exits[0] & exits[1] & exits[2] & exits[3] & TRC_NO_EXIT;
    }
    const int32_t *links = trc_piece_of(level, node)->links;
    return (links[0] & links[1] & links[2] & links[3]) == TRC_NO_NODE;
}

/* The neighbour of a full cell on one side. */
TRC_INLINE int32_t trc_cell_link(const trc_level *level, int32_t cell, int side) {
    int32_t first = level->first[cell + level->strides[side]];
    return first + trc_entry(level, first, side, 0);
}

/* The same for a record of level 1 in this cell, or TRC_NO_NODE. */
TRC_INLINE int32_t trc_small_link(const trc_level *level, const trc_small_piece *piece,
                                  int32_t cell, int side) {
    int32_t exit = piece->exits[side], closed = -(exit / TRC_NO_EXIT);
    int32_t first = level->first[cell + (level->strides[side] & ~closed)];
    return (first + trc_entry(level, first, side, exit)) | closed;
}

TRC_INLINE int32_t trc_piece_link(const trc_level *level, int32_t node, int side) {
    const trc_small_piece *piece = level->k == 1 ? trc_own_small_piece(level, node) : NULL;
    return level->k == 1 ? trc_small_link(level, piece, piece->cell, side)
                         : trc_own_piece(level, node)->links[side];
}

/* The same for any node above level 0, and for TRC_NO_NODE, which has no neighbours. */
TRC_INLINE int32_t trc_link(const trc_level *level, int32_t node, int side) {
    if (level->k == 1)
        return trc_small_link(level, trc_small_piece_of(level, node), trc_cell_of(level, node),
                              side);
    int32_t full = trc_full_mask(level, node);
    int32_t first = level->first[(node + level->strides[side]) & full];
    return trc_piece_of(level, node)->links[side] |
           ((first + trc_entry(level, first, side, 0)) & full);
}

/* Hot loops run on a copy of a level and the one below whose k, up to 3, is a constant. */
typedef struct {
    trc_level levels[2];
} trc_level_pair;

TRC_INLINE trc_level_pair trc_levels_as(const trc_level *level, int k) {
    trc_level_pair pair = {{level[-1], level[0]}};
    pair.levels[0].k = k - 1;
    pair.levels[1].k = k;
    return pair;
}

/* Runs a statement with `kind` as that constant. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and a statement */
#define TRC_FOR_KIND(level, kind, statement)                                                       \
    do {                                                                                           \
        if ((level)->k == 1) {                                                                     \
            enum { kind = 1 };                                                                     \
            statement;                                                                             \
        } else if ((level)->k == 2) {                                                              \
            enum { kind = 2 };                                                                     \
            statement;                                                                             \
        } else {                                                                                   \
            enum { kind = 3 };                                                                     \
            statement;                                                                             \
        }                                                                                          \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
