/* The lifting steps, as loops over whole rows that the compiler vectorises. */
#include "common/wavelet/lifting.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { FORWARD = 1, BACKWARD = -1, MARGIN = TRC_LATTICE_MARGIN };

/* A run of points, seen along one axis. values[i] are the points at -3, -1, 1 and 3 from each.
 * walls[i] are those of the points at -2 to 3, each of which holds the wall behind it. */
typedef struct {
    const int32_t *values[4];
    const uint8_t *walls[6];
    uint8_t wall;
    ptrdiff_t count;
} run;

INLINE int32_t open_mask(uint8_t walls, uint8_t wall) {
    return (int8_t)(walls & wall ? 0 : -1);
}

/* An odd point is predicted from the even ones that it reaches: from both sides and their bend, or
 * from one side and half its slope. */
INLINE void predict(run r, int32_t *restrict odd, int way) {
    for (ptrdiff_t i = 0; i < r.count; i++) {
        int32_t left = open_mask(r.walls[2][i], r.wall), right = open_mask(r.walls[3][i], r.wall);
        int32_t far_left = open_mask(r.walls[0][i] | r.walls[1][i] | r.walls[2][i], r.wall);
        int32_t far_right = open_mask(r.walls[3][i] | r.walls[4][i] | r.walls[5][i], r.wall);
        int32_t before = r.values[1][i], after = r.values[2][i];
        int32_t near = (before & left) + (after & right);
        int32_t far =
            ((before - r.values[0][i]) & far_left) + ((after - r.values[3][i]) & far_right);
        int32_t between = (near >> 1) + ((far >> 5) & far_left & far_right);
        int32_t beside = near + (far >> 2), both = left & right;
        odd[i] -= way * ((between & both) | (beside & ~both));
    }
}

/* An even point takes a share of the details beside it: more of one that only it predicts. */
INLINE void update(run r, int32_t *restrict even, int way) {
    for (ptrdiff_t i = 0; i < r.count; i++) {
        int32_t before = r.values[1][i] & open_mask(r.walls[2][i], r.wall);
        int32_t after = r.values[2][i] & open_mask(r.walls[3][i], r.wall);
        int32_t sole = (before & ~open_mask(r.walls[1][i], r.wall)) +
                       (after & ~open_mask(r.walls[4][i], r.wall));
        even[i] += way * ((2 * (before + after) + sole) >> 3);
    }
}

/* Both halves of a row, each with its column's neighbours. */
INLINE void lift_in_columns(const trc_lattice *lattice, ptrdiff_t y, int32_t *plane, int way) {
    for (int half = 0; half < 2 && y >= 0 && y < lattice->height; half++) {
        run r = {.wall = TRC_WALL_UP, .count = half ? lattice->odds : lattice->evens};
        int32_t *own = plane + y * lattice->pitch + half * lattice->evens;
        for (int i = 0; i < 4; i++) {
            /* Rows outside the frame are behind a wall: any other will do. */
            ptrdiff_t other = y + 2 * i - 3;
            bool inside = other >= 0 && other < lattice->height;
            r.values[i] =
                inside ? own + (other - y) * lattice->pitch : own + (y ? -1 : 1) * lattice->pitch;
        }
        for (int i = 0; i < 6; i++)
            r.walls[i] = trc_walls_of_row(lattice, y + i - 2) + half * lattice->to_odds;
        if (y % 2)
            predict(r, own, way);
        else
            update(r, own, way);
    }
}

/* One sweep does both steps, the second three rows behind the first. */
INLINE void lift_columns(const trc_lattice *lattice, int32_t *plane, int way) {
    for (ptrdiff_t y = way == FORWARD; y < lattice->height + 3 && lattice->height > 1; y += 2) {
        lift_in_columns(lattice, y, plane, way);
        lift_in_columns(lattice, y - 3, plane, way);
    }
}

/* The two halves of a row lie in the working row, so that their ends can be read past. */
INLINE void lift_row(const trc_lattice *lattice, ptrdiff_t y, int32_t *even, int32_t *odd,
                     int way) {
    const uint8_t *e = trc_walls_of_row(lattice, y), *o = e + lattice->to_odds;
    run odds = {{even - 1, even, even + 1, even + 2},
                {o - 1, e, o, e + 1, o + 1, e + 2},
                TRC_WALL_LEFT,
                lattice->odds};
    run evens = {{NULL, odd - 1, odd}, {NULL, o - 1, e, o, e + 1}, TRC_WALL_LEFT, lattice->evens};
    if (way == FORWARD)
        predict(odds, odd, way);
    update(evens, even, way);
    if (way == BACKWARD)
        predict(odds, odd, way);
}

INLINE int32_t limited(int32_t value) {
    value = value < TRC_LIFTING_LIMIT ? value : TRC_LIFTING_LIMIT;
    return value > -TRC_LIFTING_LIMIT ? value : -TRC_LIFTING_LIMIT;
}

static void forward(const trc_lattices *lattices, int32_t *plane) {
    for (int k = 0; k < lattices->top; k++) {
        const trc_lattice *lattice = &lattices->levels[k];
        int32_t *restrict even = lattices->row + MARGIN, *restrict odd = even + lattice->to_odds;
        for (ptrdiff_t y = 0, odds = lattice->odds; y < lattice->height; y++) {
            int32_t *row = plane + y * lattice->pitch;
            for (ptrdiff_t x = 0; x < odds; x++) {
                even[x] = limited(row[2 * x]);
                odd[x] = limited(row[2 * x + 1]);
            }
            even[lattice->evens - 1] = limited(row[2 * (lattice->evens - 1)]);
            lift_row(lattice, y, even, odd, FORWARD);
            memcpy(row, even, (size_t)lattice->evens * sizeof *row);
            memcpy(row + lattice->evens, odd, (size_t)odds * sizeof *row);
        }
        lift_columns(lattice, plane, FORWARD);
    }
}

static void unlift_columns(const trc_lattice *lattice, int32_t *plane) {
    lift_columns(lattice, plane, BACKWARD);
}

static void unlift_row(const trc_lattice *lattice, ptrdiff_t y, int32_t *work,
                       int32_t *restrict row) {
    int32_t *even = work + MARGIN, *odd = even + lattice->to_odds;
    ptrdiff_t odds = lattice->odds;
    memcpy(even, row, (size_t)lattice->evens * sizeof *row);
    memcpy(odd, row + lattice->evens, (size_t)odds * sizeof *row);
    lift_row(lattice, y, even, odd, BACKWARD);
    for (ptrdiff_t x = 0; x < odds; x++) {
        row[2 * x] = limited(even[x]);
        row[2 * x + 1] = limited(odd[x]);
    }
    row[2 * (lattice->evens - 1)] = limited(even[lattice->evens - 1]);
}

TRC_WIDEN(forward, (const trc_lattices *lattices, int32_t *plane), (lattices, plane))
TRC_WIDEN(unlift_columns, (const trc_lattice *lattice, int32_t *plane), (lattice, plane))
TRC_WIDEN(unlift_row, (const trc_lattice *lattice, ptrdiff_t y, int32_t *work, int32_t *row),
          (lattice, y, work, row))

void trc_lift_forward(const trc_lattices *lattices, int32_t *plane) {
    TRC_WIDEST(lattices->simd, forward)(lattices, plane);
}

void trc_unlift_columns(const trc_lattices *lattices, int k, int32_t *plane) {
    TRC_WIDEST(lattices->simd, unlift_columns)(&lattices->levels[k], plane);
}

void trc_unlift_row(const trc_lattices *lattices, int k, int y, int32_t *plane) {
    const trc_lattice *lattice = &lattices->levels[k];
    TRC_WIDEST(lattices->simd, unlift_row)(lattice, y, lattices->row, plane + y * lattice->pitch);
}
