/* Builds level 1 of the pyramid's shape. Its cells are 2x2 pixels, few enough for a table of every
 * way in which they can divide. A pattern's low bits say which pixels belong to a piece; the high
 * ones, which of the inner sides are closed. */
#include "common/dsp/scan.h"
#include "common/pyramid/build.h"

/* A pixel lies a quarter of a cell, 256, from the centre along each axis. */
const trc_moments trc_small_moments[16] = {
    {0, 0, 0},   {1, -256, -256}, {1, 256, -256}, {2, 0, -256}, {1, -256, 256}, {2, -256, 0},
    {2, 0, 0},   {3, -85, -85},   {1, 256, 256},  {2, 0, 0},    {2, 256, 0},    {3, 85, -85},
    {2, 0, 256}, {3, -85, 85},    {3, 85, 85},    {4, 0, 0}};

/* A cell's code is its pixels' codes, ORed: its pattern, a bit for each open outer edge, and one
 * for each valid pixel. */
enum { OPEN_SHIFT = 8, VALID_SHIFT = 16 };

static const struct {
    int first, second, side;
} INNER_SIDES[4] = {{0, 1, TRC_RIGHT}, {2, 3, TRC_RIGHT}, {0, 2, TRC_DOWN}, {1, 3, TRC_DOWN}};

/* The quadrant that has each outer edge. Each side has two. */
static const int EDGES[8] = {0, 2, 1, 3, 0, 1, 2, 3};

static uint32_t pixel_code(int q, int closed) {
    uint32_t code = (uint32_t)(((closed & TRC_ALL_SIDES) != TRC_ALL_SIDES) << q |
                               !(closed & TRC_HOLE) << (VALID_SHIFT + q));
    for (int i = 0; i < 4; i++)
        code |= (uint32_t)(INNER_SIDES[i].first == q && closed >> INNER_SIDES[i].side & 1)
                << (4 + i);
    for (int edge = 0; edge < 8; edge++)
        code |= (uint32_t)(EDGES[edge] == q && !(closed >> edge / 2 & 1)) << (OPEN_SHIFT + edge);
    return code;
}

static int slot_of(const trc_small_piece *pieces, int q) {
    int slot = pieces->count - 1;
    while (slot > 0 && !(pieces[slot].pixels >> q & 1))
        slot--;
    return slot;
}

/* A link through both pixels reaches the heavier piece. Among equals, a piece's reaches the first
 * pixel's, and a full cell's the first of the two. */
static void find_entries(trc_small_piece *pieces) {
    for (int side = 0; side < 4 && pieces->count > 1; side++) {
        int a = slot_of(pieces, EDGES[2 * (side ^ 1) + 0]),
            b = slot_of(pieces, EDGES[2 * (side ^ 1) + 1]);
        int excess =
            trc_small_moments[pieces[b].valid].mass - trc_small_moments[pieces[a].valid].mass;
        int both = excess > 0 ? b : a;
        pieces->entries[side] =
            (uint8_t)((excess ? both : trc_min(a, b)) | a << 2 | b << 4 | both << 6);
    }
}

static void divide_pattern(int pattern, trc_small_piece pieces[4]) {
    int leaders[4] = {0, 1, 2, 3}, slots[4] = {0};
    for (int i = 0; i < 8; i++) {
        int *a = &leaders[INNER_SIDES[i % 4].first], *b = &leaders[INNER_SIDES[i % 4].second];
        int both = 1 << INNER_SIDES[i % 4].first | 1 << INNER_SIDES[i % 4].second;
        if ((pattern & both) == both && !(pattern >> (4 + i % 4) & 1))
            *a = *b = trc_min(*a, *b);
    }
    for (int q = 0; q < 4; q++)
        if (pattern >> q & 1) {
            slots[q] = leaders[q] == q ? pieces->count++ : slots[leaders[q]];
            pieces[slots[q]].valid = pieces[slots[q]].pixels |= (uint8_t)(1 << q);
        }
    find_entries(pieces);
}

void trc_tabulate_quads(trc_quad_tables *tables) {
    for (int q = 0; q < 4; q++)
        for (int closed = 0; closed < 2 * TRC_HOLE; closed++)
            tables->pixel_codes[q][closed] = pixel_code(q, closed);
    for (int pixels = 0; pixels < 16; pixels++)
        for (int edge = 0; edge < 8; edge++)
            tables->edges[pixels] |= (uint8_t)((pixels >> EDGES[edge] & 1) << edge);
    for (int bits = 0; bits < 256; bits++) {
        divide_pattern(bits, tables->pieces[bits]);
        for (int side = 0; side < 4; side++) {
            int open = bits >> 2 * side & 3;
            tables->exits[bits][side] = (uint8_t)(open ? 2 * open : TRC_NO_EXIT);
        }
    }
}

/* A hole that separates, and a pixel outside the frame, read as closed on every side. */
static inline uint32_t read_cell(const trc_shape *shape, int x, int y) {
    const trc_level *pixels = shape->levels;
    int separating = shape->bridged ? 0 : TRC_ALL_SIDES;
    uint32_t code = 0;
    for (int q = 0; q < 4; q++) {
        int column = 2 * x + q % 2, row = 2 * y + q / 2;
        int closed = column < pixels->width && row < pixels->height
                         ? pixels->closed[row * pixels->width + column]
                         : TRC_ALL_SIDES;
        code |= shape->quads.pixel_codes[q][closed | (separating & -(closed / TRC_HOLE))];
    }
    return code;
}

/* Returns how many pieces the cell has. It writes two at least, to spare a branch. */
static inline int make_pieces(const trc_quad_tables *tables, uint32_t code, int32_t cell,
                              trc_small_piece *pieces) {
    const trc_small_piece *pattern = tables->pieces[code & 0xFF];
    int count = pattern->count;
    for (int slot = 0, written = trc_max(count, 2); slot < written; slot++) {
        pieces[slot] = pattern[slot];
        pieces[slot].cell = cell;
        pieces[slot].valid = (uint8_t)(pattern[slot].valid & code >> VALID_SHIFT);
        memcpy(pieces[slot].exits,
               tables->exits[tables->edges[pattern[slot].pixels] & code >> OPEN_SHIFT], 4);
    }
    if (code & ~(code >> VALID_SHIFT) & 15) /* bridged holes change the masses */
        find_entries(pieces);
    return count;
}

bool trc_build_small_pieces(trc_shape *shape) {
    trc_level *level = &shape->levels[1];
    uint8_t has_pieces = shape->bridged ? TRC_ALL_SIDES | TRC_HOLE : TRC_ALL_SIDES;
    for (int y = 0, width = level->width; y < level->height; y++) {
        if (!trc_reserve_pieces(level, 4 * width))
            return false;
        const uint8_t *closed = level->closed + (ptrdiff_t)y * width;
        int32_t node = trc_node_count(level);
        trc_small_piece *next = trc_small_piece_of(level, node);
        for (int x = 0; (x = (int)trc_scan(closed, x, width, has_pieces)) < width; x++) {
            int32_t cell = y * width + x;
            int count = make_pieces(&shape->quads, read_cell(shape, x, y), cell, next);
            level->first[cell] = count ? node : cell;
            node += count;
            next += count;
        }
        level->piece_count = node - level->cells;
    }
    return true;
}
