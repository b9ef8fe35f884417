/* Scans the cells in raster order, and codes the first corner of each contour. */
#include "common/contours/starts.h"

#include "common/dsp/minmax.h"
#include "common/entropy/meter.h"

enum {
    SIDE = TRC_CELL_SIDE,
    CORNERS = TRC_CELL_CORNERS,
    ONE = TRC_NETWORK_ONE,
    NO_START = CORNERS
};

/* The network runs only in near cells, which hold a contour or a rim. Far cells use counts, by
 * their proximity. */
enum { NEAR = TRC_MAX_PROXIMITY };

/* Memories are in cells. Shorter ones follow a frame's changes sooner, and with more noise. */
enum { COUNT_UNIT = 16, FAR_MEMORY = 4000, NEAR_MEMORY = 2000 };

typedef struct {
    uint32_t starts, cells;
} start_counts;

typedef struct {
    const trc_trace_job *job;
    trc_walker *walker;
    const uint8_t *inside; /* the row of pixels above the cell, from x = -1: 1 inside an outline */
    int x, y;              /* the cell's first corner */
    uint16_t *corner;
    ptrdiff_t cell;
    start_counts far[2][NEAR]; /* outside and inside an outline */
    start_counts near;
} scan;

static uint64_t cell_row(const scan *s, int y) {
    uint64_t row;
    memcpy(&row, s->corner + y * s->job->corners->stride, sizeof row);
    return row;
}

static uint16_t *corner_at(const scan *s, int index) {
    return s->corner + index / SIDE * s->job->corners->stride + index % SIDE;
}

static bool is_settled(const scan *s) {
    uint64_t all = cell_row(s, 0) & cell_row(s, 1) & cell_row(s, 2) & cell_row(s, 3);
    return !(~all & TRC_FOUR_CORNERS * TRC_CORNER_SETTLED);
}

static void settle(const scan *s) {
    uint16_t *corner = s->corner;
    ptrdiff_t stride = s->job->corners->stride;
    for (int y = 0; y < SIDE; y++, corner += stride) {
        uint64_t row;
        memcpy(&row, corner, sizeof row);
        row |= TRC_FOUR_CORNERS * TRC_CORNER_SETTLED;
        memcpy(corner, &row, sizeof row);
    }
}

/* The corners of the cell that are not settled, as a set. */
static unsigned open_corners(const scan *s) {
    unsigned open = 0;
    for (int y = 0; y < SIDE; y++) {
        /* The product gathers the four top bits, the first corner's lowest. */
        uint64_t tops = ~cell_row(s, y) / TRC_CORNER_SETTLED & TRC_FOUR_CORNERS;
        bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
        open |= (unsigned)(tops * (little ? 0x1000200040008000U : 0x8000400020001000U) >> 60)
                << y * SIDE;
    }
    return open;
}

/* The cell's first unsettled corner with a source crack. */
static int source_start(const scan *s) {
    uint64_t any = cell_row(s, 0) | cell_row(s, 1) | cell_row(s, 2) | cell_row(s, 3);
    for (int i = 0; any & TRC_FOUR_CORNERS * TRC_CORNER_SOURCE && i < CORNERS; i++)
        if (*corner_at(s, i) & TRC_CORNER_SOURCE && !(*corner_at(s, i) & TRC_CORNER_SETTLED))
            return i;
    return NO_START;
}

/* Whether the pixel to the north-west of a corner is inside an outline or, for a region map, a
 * hole. */
static bool is_inside(const scan *s, int index) {
    if (!s->job->outline)
        return *corner_at(s, index) >> (TRC_CORNER_HOLES_SHIFT + TRC_WEST) & 1;
    int inside = s->inside[s->x + index % SIDE];
    for (int i = index - SIDE; i >= 0; i -= SIDE)
        inside ^= corner_at(s, i)[-1] >> TRC_EAST & 1;
    return inside;
}

static uint32_t probability_of(uint64_t part, uint64_t whole) {
    uint64_t probability = (part << TRC_PROBABILITY_BITS) / whole;
    return (uint32_t)trc_clamp32((int32_t)probability, 1, TRC_PROBABILITY_ONE - 1);
}

/* Codes one of the corners in unary, each in proportion to its weight. Those sum to `total`. */
static int code_corner(trc_coder *coder, int start, const uint32_t *weights, uint64_t total) {
    int i = 0;
    for (; weights[i] < total; total -= weights[i++])
        if (weights[i] && trc_code_bit(coder, i == start, probability_of(weights[i], total)))
            break;
    return i;
}

static void update_counts(start_counts *t, bool start, uint32_t memory) {
    if (start)
        t->starts += COUNT_UNIT;
    t->cells += COUNT_UNIT;
    if (t->cells > memory * COUNT_UNIT)
        *t = (start_counts){t->starts - t->starts / 4, t->cells - t->cells / 4};
}

static int code_far_start(scan *s, int start, int proximity) {
    trc_coder *coder = s->job->coder;
    start_counts *t = &s->far[is_inside(s, 0)][proximity];
    bool starts = trc_code_bit(coder, start != NO_START, probability_of(t->starts, t->cells));
    update_counts(t, starts, FAR_MEMORY);
    if (!starts)
        return NO_START;
    uint32_t weights[CORNERS];
    unsigned open = open_corners(s);
    for (int i = 0; i < CORNERS; i++)
        weights[i] = open >> i & 1;
    return code_corner(coder, start, weights, (uint64_t)__builtin_popcount(open));
}

static inline int16_t *cell_features(const uint8_t *middle, ptrdiff_t stride, int radius,
                                     int16_t *restrict inputs) {
    for (int y = -radius; y <= radius; y++)
        for (int x = -radius; x <= radius; x++)
            *inputs++ = (int16_t)(middle[y * stride + x] * ONE / 8);
    return inputs;
}

static void features(const scan *s, int16_t *inputs) {
    const trc_trace_job *job = s->job;
    const trc_cells *cells = job->cells;
    inputs = trc_start_kernels_for(job->corners->simd)
                 ->features(s->corner, job->corners->stride, inputs);
    inputs = cell_features(cells->traced + s->cell, cells->stride, 3, inputs);
    inputs = cell_features(cells->predicted + s->cell, cells->stride, 1, inputs);
    *inputs++ = (int16_t)(is_inside(s, 0) * ONE);
    *inputs++ = (int16_t)(job->predicted * ONE);
    *inputs++ = (int16_t)(2 * (trc_log_input(s->near.starts) - trc_log_input(s->near.cells)) + ONE);
    *inputs++ = *s->corner & TRC_CORNER_HOLES ? ONE : 0;
    *inputs++ = s->x == 0 ? ONE : 0;
    *inputs = s->y == 0 ? ONE : 0;
}

static int code_near_start(scan *s, int start) {
    const trc_trace_job *job = s->job;
    _Alignas(64) int16_t inputs[TRC_START_INPUTS], outputs[CORNERS];
    unsigned open = open_corners(s);
    features(s, inputs);
    if (job->observer.see)
        job->observer.see(job->observer.self, job->start_network, inputs, open, 1U << start & open);
    trc_network_run(job->start_network, job->corners->simd, inputs, outputs);
    uint32_t odds[CORNERS];
    uint64_t total = trc_start_kernels_for(job->corners->simd)->odds(outputs, open, odds);
    uint32_t probability = probability_of(total, total + (1 << TRC_ODDS_BITS));
    bool starts = trc_code_bit(job->coder, start != NO_START, probability);
    update_counts(&s->near, starts, NEAR_MEMORY);
    return starts ? code_corner(job->coder, start, odds, total) : NO_START;
}

/* Codes the cell's next start, if it has one, and all that is connected to it. */
static bool code_contour(scan *s, int proximity) {
    int start = trc_coder_writes(s->job->coder) ? source_start(s) : NO_START;
    start = proximity == NEAR ? code_near_start(s, start) : code_far_start(s, start, proximity);
    trc_charge(s->job->coder, s->x, s->y, SIDE, SIDE);
    if (start == NO_START)
        return false;
    for (int i = 0; i < start; i++)
        *corner_at(s, i) |= TRC_CORNER_SETTLED;
    trc_walk(s->walker, s->job, s->x + start % SIDE, s->y + start / SIDE, is_inside(s, start));
    return true;
}

/* No walk has reached a far cell, so it is not settled; and any start makes it near. */
static void code_cell(scan *s) {
    int proximity = s->job->cells->proximity[s->cell];
    if (proximity == NEAR || code_contour(s, proximity))
        while (!is_settled(s) && code_contour(s, NEAR))
            continue;
    settle(s);
}

void trc_code_contours(const trc_trace_job *job, trc_walker *walker, uint8_t *row) {
    /* The initial counts, by proximity. */
    static const uint32_t CELLS_PER_START[NEAR] = {2000, 700, 600, 500, 400, 300, 200, 200};
    scan s = {job, walker, row, .near = {2 * COUNT_UNIT, 100 * COUNT_UNIT}};
    for (int i = 0; i < NEAR; i++)
        s.far[0][i] = s.far[1][i] = (start_counts){COUNT_UNIT, COUNT_UNIT * CELLS_PER_START[i]};
    memset(row, 0, (size_t)job->corners->width + 2 * SIDE);
    for (s.y = 0; s.y <= job->corners->height; s.y += SIDE) {
        s.corner = job->corners->origin + s.y * job->corners->stride;
        s.cell = s.y / SIDE * job->cells->stride;
        for (s.x = 0; s.x <= job->corners->width; s.x += SIDE, s.corner += SIDE, s.cell++)
            code_cell(&s);
        for (int y = s.y; job->outline && y < s.y + SIDE; y++)
            trc_corner_kernels_for(job->corners->simd)->toggle_row(job->corners, y, row + 1);
    }
}
