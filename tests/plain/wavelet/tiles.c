// A lattice's details, by tile and cell ("Tiles").
#include "tests/plain/wavelet/parts.h"

typedef struct {
    bool leans;
    integer mark;
} tile;

// Where each detail lies from its cell's point.
static const integer detail_x[3] = {1, 0, 1}, detail_y[3] = {0, 1, 1};

static bool is_present(const lattice *l, integer i, integer j, int d) {
    integer x = 2 * i + detail_x[d], y = 2 * j + detail_y[d];
    return is_valid_point(l, x, y) && !is_stray(l, ROW, x, y) && !is_stray(l, COLUMN, x, y);
}

// -1 if none is present.
static int last_present(const lattice *l, integer i, integer j) {
    int d = 2;
    while (d >= 0 && !is_present(l, i, j, d))
        d--;
    return d;
}

static integer cell_number(const lattice *l, integer i, integer j) {
    return j * ((l->width + 1) / 2) + i;
}

// What a cell remembers, which is all 0 outside the lattice.
static detail_cell recall(const lattice *l, integer i, integer j) {
    if (i < 0 || j < 0 || 2 * i >= l->width || 2 * j >= l->height)
        return (detail_cell){0};
    return l->cells[cell_number(l, i, j)];
}

static integer total(detail_cell c) {
    return c.size[0] + c.size[1] + c.size[2];
}

// The sum of the totals of square (i, j), of those with `side` cells a side.
static integer square_total(const lattice *l, integer i, integer j, integer side) {
    integer sum = 0;
    for (integer n = 0; n < side * side; n++)
        sum += total(recall(l, side * i + n % side, side * j + n / side));
    return sum;
}

static integer class_of(integer e) {
    integer n = bitlength(e + 2) - 2;
    return min(13, 2 * n + (shr(e + 2, n) & 1));
}

static bool is_walled(const lattice *l, integer x, integer y) {
    return !(is_linked(l, ROW, x + 1, y) && is_linked(l, ROW, x + 2, y) &&
             is_linked(l, COLUMN, x, y + 1) && is_linked(l, COLUMN, x, y + 2));
}

static void decode_cell(quick *q, integer k, integer i, integer j) {
    static const integer norm[3][3] = {{62, 62, 42}, {52, 52, 30}, {48, 48, 26}};
    lattice *l = &q->lattices[k];
    integer tier = min(k, 2);
    int last = last_present(l, i, j);
    if (last < 0)
        return;

    detail_cell left = recall(l, i - 1, j), up = recall(l, i, j - 1);
    detail_cell parent = recall(&q->lattices[k + 1], i / 2, j / 2);
    integer e = 2 * (total(left) + total(up)) + total(parent);
    if (!quick_flag(q, &q->any[tier][is_walled(l, 2 * i, 2 * j)][class_of(e)]))
        return;

    detail_cell *self = &l->cells[cell_number(l, i, j)];
    bool seen = false;
    for (int d = 0; d < 3; d++) {
        if (!is_present(l, i, j, d))
            continue;
        integer along = d == 0 ? up.size[d] : d == 1 ? left.size[d] : 0;
        integer c = class_of(2 * (left.size[d] + up.size[d] + along) + parent.size[d]);
        if ((d == last && !seen) || quick_flag(q, &q->nonzero[d][c][seen])) {
            bool negative = quick_flag(q, &q->signs[d][left.sign[d]][up.sign[d]]);
            integer n = quick_size(q, &q->sizes[c]);
            point *p = point_at(l, 2 * i + detail_x[d], 2 * j + detail_y[d]);
            p->value = limit(p->value + (negative ? -n : n) * quick_step(q, k, norm[tier][d]));
            self->size[d] = min(n, 15);
            self->sign[d] = 1 + negative;
            seen = true;
        }
    }
}

static void lean_cell(quick *q, integer k, integer i, integer j) {
    lattice *l = &q->lattices[k];
    for (int d = 0; d < 3; d++) {
        integer x = 2 * i + detail_x[d], y = 2 * j + detail_y[d];
        if (is_present(l, i, j, d))
            point_at(l, x, y)->value = limited_reference(q, k, x, y);
    }
}

static tile decode_tile(quick *q, integer k, integer column, integer row, tile left, tile up) {
    bool leans = q->predicted && quick_flag(q, &q->leaning[left.leans + up.leans]);
    if (leans)
        for (int n = 0; n < 16; n++)
            lean_cell(q, k, 4 * column + n % 4, 4 * row + n / 4);
    integer e = 2 * (left.mark + up.mark) + 3 * square_total(&q->lattices[k + 1], column, row, 2);
    if (quick_flag(q, &q->opening[min(k, 2)][class_of(e)]))
        for (int n = 0; n < 16; n++)
            decode_cell(q, k, 4 * column + n % 4, 4 * row + n / 4);
    return (tile){leans, min(20, square_total(&q->lattices[k], column, row, 4))};
}

void decode_tiles(quick *q, integer k) {
    integer columns = (q->lattices[k].width + 7) / 8, rows = (q->lattices[k].height + 7) / 8;
    tile *latest = ALLOCATE(tile, columns); // of each column
    for (integer row = 0; row < rows; row++) {
        for (integer column = 0; column < columns; column++) {
            tile left = column > 0 ? latest[column - 1] : (tile){0};
            latest[column] = decode_tile(q, k, column, row, left, latest[column]);
        }
    }
}
