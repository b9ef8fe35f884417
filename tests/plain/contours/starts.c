// Finding where traced contours start (docs/format/contours.md, "Starts").
#include "tests/plain/contours/walks.h"
#include "tests/plain/network.h"

extern const trc_network trc_region_start, trc_outline_start;

typedef struct {
    integer starts, cells;
} counts;

typedef struct {
    message *m;
    corners *c;
    walker *walker;
    counts near, far[2][8];
} tracer;

// A cell is named by its corner 0.
static point corner_of(point cell, integer k) {
    return (point){cell.x + k % 4, cell.y + k / 4};
}

static point cell_beside(point cell, integer i, integer j) {
    return (point){cell.x + 4 * i, cell.y + 4 * j};
}

static bool is_predicted(const corners *c, point p) {
    return predicted_at(c, p) != 0;
}

// How many of a cell's corners pass the test.
static integer count(const corners *c, point cell, bool (*test)(const corners *, point)) {
    integer n = 0;
    for (int k = 0; k < 16; k++)
        n += test(c, corner_of(cell, k));
    return n;
}

static integer proximity(const tracer *t, point cell) {
    integer d = 8;
    for (integer j = -7; j <= 7; j++)
        for (integer i = -7; i <= 7; i++)
            if (is_marked(t->c, cell_beside(cell, i, j)))
                d = min(d, max(absolute(i), absolute(j)));
    return 8 - d;
}

static integer probability(integer a, integer b) {
    return clamp(shl(a, 16) / b, 1, 65535);
}

static void add_to(counts *t, bool b, integer memory) {
    t->starts += 16 * b;
    t->cells += 16;
    if (t->cells > 16 * memory) {
        t->starts -= t->starts / 4;
        t->cells -= t->cells / 4;
    }
}

static void make_start_inputs(const tracer *t, point cell, integer *in) {
    const corners *c = t->c;
    for (integer y = cell.y - 5; y <= cell.y + 4; y++) {
        for (integer x = cell.x - 6; x <= cell.x + 9; x++) {
            bool rim = is_rim(c, (point){x, y});
            *in++ = cracks_at(c, (point){x, y}) ? (rim ? 384 : 256) : (rim ? -256 : 0);
        }
    }
    for (int k = 0; k < 16; k++) {
        integer predicted_bits = predicted_at(c, corner_of(cell, k));
        *in++ = predicted_bits & (only(WEST) | only(NORTH)) ? -128 : predicted_bits ? 512 : 0;
    }
    for (integer j = -3; j <= 3; j++)
        for (integer i = -3; i <= 3; i++)
            *in++ = 32 * count(c, cell_beside(cell, i, j), is_visited);
    for (integer j = -1; j <= 1; j++)
        for (integer i = -1; i <= 1; i++)
            *in++ = 32 * count(c, cell_beside(cell, i, j), is_predicted);
    *in++ = 256 * lies_inside(c, cell);
    *in++ = 256 * c->predicted;
    *in++ = 2 * (lg(t->near.starts) - lg(t->near.cells)) + 256;
    *in++ = 256 * (masked_at(c, cell) != 0);
    *in++ = 256 * (cell.x == 0);
    *in = 256 * (cell.y == 0);
}

// Which of the cell's corners starts the next contour, or 16 if none does.
static integer read_start(tracer *t, point cell) {
    integer n = proximity(t, cell), in[240], out[16] = {0}, weight[16], total = 0;
    if (n == 8) {
        make_start_inputs(t, cell, in);
        run_network(t->c->outline ? &trc_outline_start : &trc_region_start, in, out);
    }
    for (int k = 0; k < 16; k++) {
        integer l = clamp(out[k] + 5120, 0, 7680);
        integer log_odds = n == 8 ? shr(shl(256 + l % 256, 22), 30 - l / 256) : 1;
        weight[k] = is_settled(t->c, corner_of(cell, k)) ? 0 : log_odds;
        total += weight[k];
    }
    bool b;
    if (n == 8) {
        b = bit(t->m, probability(total, total + shl(1, 20)));
        add_to(&t->near, b, 2000);
    } else {
        counts *far = &t->far[lies_inside(t->c, cell)][n];
        b = bit(t->m, probability(far->starts, far->cells));
        add_to(far, b, 4000);
    }
    if (!b)
        return 16;
    integer k = 0;
    while (k < 15 && weight[k] < total &&
           !(weight[k] > 0 && bit(t->m, probability(weight[k], total))))
        total -= weight[k++];
    return k;
}

static void trace_cell(tracer *t, point cell) {
    while (count(t->c, cell, is_settled) < 16) {
        integer start = read_start(t, cell);
        for (integer k = 0; k < start; k++)
            settle(t->c, corner_of(cell, k));
        if (start < 16)
            walk(t->walker, corner_of(cell, start));
    }
}

void read_traced_cracks(message *m, corners *c) {
    static const integer cells_per_start[8] = {2000, 700, 600, 500, 400, 300, 200, 200};
    tracer t = {.m = m, .c = c, .walker = ALLOCATE(walker, 1), .near = {32, 1600}};
    t.walker->m = m;
    t.walker->c = c;
    for (int n = 0; n < 8; n++)
        t.far[0][n] = t.far[1][n] = (counts){16, 16 * cells_per_start[n]};
    for (integer y = 0; y <= c->height; y++)
        for (integer x = 0; x <= c->width; x++)
            if (is_predicted(c, (point){x, y}) || is_rim(c, (point){x, y}))
                mark_cell(c, (point){x, y});
    for (integer y = 0; y <= c->height; y += 4)
        for (integer x = 0; x <= c->width; x += 4)
            trace_cell(&t, (point){x, y});
}
