// A lattice's details, by tile and cell ("Tiles").
#include "tests/plain/wavelet/parts.h"

typedef struct {
    bool inter;
    integer tile_sum;
} tile;

// Where each detail lies from its cell's point.
static const integer detail_x[3] = {1, 0, 1}, detail_y[3] = {0, 1, 1};

static bool is_present(const lattice *l, integer i, integer j, int d) {
    integer x = 2 * i + detail_x[d], y = 2 * j + detail_y[d];
    return is_valid_point(l, x, y) && !is_isolated(l, ROW, x, y) && !is_isolated(l, COLUMN, x, y);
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
static detail_cell summary_of(const lattice *l, integer i, integer j) {
    if (i < 0 || j < 0 || 2 * i >= l->width || 2 * j >= l->height)
        return (detail_cell){0};
    return l->cells[cell_number(l, i, j)];
}

static integer total(detail_cell c) {
    return c.magnitude[0] + c.magnitude[1] + c.magnitude[2];
}

// The sum of the totals of square (i, j), of those with `side` cells a side.
static integer square_total(const lattice *l, integer i, integer j, integer side) {
    integer sum = 0;
    for (integer n = 0; n < side * side; n++)
        sum += total(summary_of(l, side * i + n % side, side * j + n / side));
    return sum;
}

static integer class_of(integer e) {
    integer n = bitlength(e + 2) - 2;
    return min(13, 2 * n + (shr(e + 2, n) & 1));
}

static bool is_near_boundary(const lattice *l, integer x, integer y) {
    return !(is_linked(l, ROW, x + 1, y) && is_linked(l, ROW, x + 2, y) &&
             is_linked(l, COLUMN, x, y + 1) && is_linked(l, COLUMN, x, y + 2));
}

static void decode_cell(wavelet *w, integer k, integer i, integer j) {
    static const integer norm[3][3] = {{62, 62, 42}, {52, 52, 30}, {48, 48, 26}};
    lattice *l = &w->lattices[k];
    integer tier = min(k, 2);
    int last = last_present(l, i, j);
    if (last < 0)
        return;

    detail_cell left = summary_of(l, i - 1, j), up = summary_of(l, i, j - 1);
    detail_cell parent = summary_of(&w->lattices[k + 1], i / 2, j / 2);
    integer e = 2 * (total(left) + total(up)) + total(parent);
    if (!wavelet_flag(w, &w->any[tier][is_near_boundary(l, 2 * i, 2 * j)][class_of(e)]))
        return;

    detail_cell *self = &l->cells[cell_number(l, i, j)];
    bool seen = false;
    for (int d = 0; d < 3; d++) {
        if (!is_present(l, i, j, d))
            continue;
        integer along = d == 0 ? up.magnitude[d] : d == 1 ? left.magnitude[d] : 0;
        integer c =
            class_of(2 * (left.magnitude[d] + up.magnitude[d] + along) + parent.magnitude[d]);
        if ((d == last && !seen) || wavelet_flag(w, &w->nonzero[d][c][seen])) {
            bool negative = wavelet_flag(w, &w->signs[d][left.sign[d]][up.sign[d]]);
            integer n = read_magnitude(w, &w->magnitudes[c]);
            point *p = point_at(l, 2 * i + detail_x[d], 2 * j + detail_y[d]);
            p->value = limit(p->value + (negative ? -n : n) * wavelet_step(w, k, norm[tier][d]));
            self->magnitude[d] = min(n, 15);
            self->sign[d] = 1 + negative;
            seen = true;
        }
    }
}

static void copy_reference(wavelet *w, integer k, integer i, integer j) {
    lattice *l = &w->lattices[k];
    for (int d = 0; d < 3; d++) {
        integer x = 2 * i + detail_x[d], y = 2 * j + detail_y[d];
        if (is_present(l, i, j, d))
            point_at(l, x, y)->value = limited_reference(w, k, x, y);
    }
}

static tile decode_tile(wavelet *w, integer k, integer column, integer row, tile left, tile up) {
    bool inter = w->predicted && wavelet_flag(w, &w->inter_flags[left.inter + up.inter]);
    if (inter)
        for (int n = 0; n < 16; n++)
            copy_reference(w, k, 4 * column + n % 4, 4 * row + n / 4);
    integer e =
        2 * (left.tile_sum + up.tile_sum) + 3 * square_total(&w->lattices[k + 1], column, row, 2);
    if (wavelet_flag(w, &w->coded_flags[min(k, 2)][class_of(e)]))
        for (int n = 0; n < 16; n++)
            decode_cell(w, k, 4 * column + n % 4, 4 * row + n / 4);
    return (tile){inter, min(20, square_total(&w->lattices[k], column, row, 4))};
}

void decode_tiles(wavelet *w, integer k) {
    integer columns = (w->lattices[k].width + 7) / 8, rows = (w->lattices[k].height + 7) / 8;
    tile *latest = ALLOCATE(tile, columns); // of each column
    for (integer row = 0; row < rows; row++) {
        for (integer column = 0; column < columns; column++) {
            tile left = column > 0 ? latest[column - 1] : (tile){0};
            latest[column] = decode_tile(w, k, column, row, left, latest[column]);
        }
    }
}
