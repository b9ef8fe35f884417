/* A lifting wavelet that crosses no closed side, as masked loops over whole rows. */
#include "common/wavelet/kernels.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { FORWARD = 1, INVERSE = -1, MARGIN = TRC_LATTICE_MARGIN };

static inline void flag_pixels(const uint8_t *holes, const uint8_t *cracks, ptrdiff_t width,
                               ptrdiff_t y, uint8_t *restrict flags) {
    const uint8_t *above = y ? holes - width : holes, top = y ? 0 : TRC_CLOSED_UP;
    flags[0] =
        cracks[0] | top | TRC_CLOSED_LEFT | above[0] * TRC_CLOSED_UP | holes[0] * TRC_OUTSIDE;
    for (ptrdiff_t x = 1; x < width; x++)
        flags[x] = cracks[x] | top | holes[x - 1] | (uint8_t)(above[x] + above[x]) |
                   ((uint8_t)-holes[x] & TRC_OUTSIDE);
}

static inline void flag_points(const trc_lattice *fine, ptrdiff_t y, uint8_t *restrict flags) {
    const uint8_t *own = trc_flags_of_row(fine, 2 * y), *above = own - fine->stride;
    const uint8_t *odd = own + fine->to_odds;
    for (ptrdiff_t x = 0, width = fine->evens; x < width; x++)
        flags[x] = own[x] | (odd[x - 1] & TRC_CLOSED_LEFT) | (above[x] & TRC_CLOSED_UP);
}

/* Stores a row in its two halves, and flags the samples that are isolated in it. Those take no part
 * in their column's lifting, so their upper and lower sides are closed too. */

static inline void store_row(const trc_lattice *lattice, ptrdiff_t y, const uint8_t *flags) {
    uint8_t *restrict even = trc_flags_of_row(lattice, y), *restrict odd = even + lattice->to_odds;
    const uint8_t *odd_above = odd - lattice->stride;
    ptrdiff_t odds = lattice->odds;
    for (ptrdiff_t x = 0; x < odds; x++) {
        even[x] = flags[2 * x];
        odd[x] = flags[2 * x + 1];
    }
    even[lattice->evens - 1] = flags[2 * (lattice->evens - 1)];
    for (ptrdiff_t x = 0; x < odds; x++) {
        uint8_t cut_off = (odd[x] & TRC_POINT_HOLE) | (odd[x] & even[x + 1] & TRC_CLOSED_LEFT);
        odd[x] |= (cut_off == TRC_CLOSED_LEFT ? TRC_ROW_ISOLATED | TRC_CLOSED_UP : 0) |
                  (odd_above[x] & TRC_ROW_ISOLATED ? TRC_CLOSED_UP : 0) |
                  (odd[x] & TRC_CLOSED_UP ? TRC_UNLINKED_UP : 0);
    }
}

static inline void flag_isolated_in_columns(const trc_lattice *lattice, ptrdiff_t y) {
    uint8_t *restrict even = trc_flags_of_row(lattice, y);
    const uint8_t *below = even + lattice->stride;
    for (ptrdiff_t x = 0, evens = lattice->evens; x < evens; x++) {
        uint8_t cut_off = (even[x] & TRC_POINT_HOLE) | (even[x] & below[x] & TRC_CLOSED_UP);
        even[x] |= cut_off == TRC_CLOSED_UP ? TRC_COLUMN_ISOLATED : 0;
    }
}

static void find_flags(const trc_lattice *lattice, const uint8_t *holes, const uint8_t *cracks,
                       uint8_t *work) {
    for (ptrdiff_t y = 0, width = lattice->width; y < lattice->height; y++) {
        if (lattice->k)
            flag_points(lattice - 1, y, work);
        else
            flag_pixels(holes + y * width, cracks + y * width, width, y, work);
        store_row(lattice, y, work);
    }
    for (ptrdiff_t y = 1; y < lattice->height; y += 2)
        flag_isolated_in_columns(lattice, y);
}

static void load(const trc_plane *frame, const int32_t *samples, int32_t *values) {
    int32_t shift = trc_wavelet_shift(frame), min = frame->lowest, max = frame->highest;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        values[i] = trc_clamp32(samples[i], min, max) << shift;
}

/* A run of points, seen along one axis. values[i] are the points at -3, -1, 1 and 3 from each.
 * flags[i] are those of the points at -2 to 3, each of which describes the side before it. */
typedef struct {
    const int32_t *values[4];
    const uint8_t *flags[6];
    uint8_t side;
    ptrdiff_t count;
} run;

INLINE int32_t open_mask(uint8_t flags, uint8_t side) {
    return (int8_t)(flags & side ? 0 : -1);
}

/* An odd point is predicted from the even ones that it reaches: from both sides and their
 * curvature, or from one side and half its slope. */
INLINE void predict(run r, int32_t *restrict odd, int direction) {
    for (ptrdiff_t i = 0; i < r.count; i++) {
        int32_t left = open_mask(r.flags[2][i], r.side), right = open_mask(r.flags[3][i], r.side);
        int32_t far_left = open_mask(r.flags[0][i] | r.flags[1][i] | r.flags[2][i], r.side);
        int32_t far_right = open_mask(r.flags[3][i] | r.flags[4][i] | r.flags[5][i], r.side);
        int32_t before = r.values[1][i], after = r.values[2][i];
        int32_t near = (before & left) + (after & right);
        int32_t far =
            ((before - r.values[0][i]) & far_left) + ((after - r.values[3][i]) & far_right);
        int32_t between = (near >> 1) + ((far >> 5) & far_left & far_right);
        int32_t beside = near + (far >> 2), both = left & right;
        odd[i] -= direction * ((between & both) | (beside & ~both));
    }
}

/* An even point takes a share of the details beside it: more of one that only it predicts. */
INLINE void update(run r, int32_t *restrict even, int direction) {
    for (ptrdiff_t i = 0; i < r.count; i++) {
        int32_t before = r.values[1][i] & open_mask(r.flags[2][i], r.side);
        int32_t after = r.values[2][i] & open_mask(r.flags[3][i], r.side);
        int32_t sole = (before & ~open_mask(r.flags[1][i], r.side)) +
                       (after & ~open_mask(r.flags[4][i], r.side));
        even[i] += direction * ((2 * (before + after) + sole) >> 3);
    }
}

/* Both halves of a row, each with its column's neighbours. */
INLINE void lift_in_columns(const trc_lattice *lattice, ptrdiff_t y, int32_t *plane,
                            int direction) {
    for (int half = 0; half < 2 && y >= 0 && y < lattice->height; half++) {
        run r = {.side = TRC_CLOSED_UP, .count = half ? lattice->odds : lattice->evens};
        int32_t *own = plane + y * lattice->pitch + half * lattice->evens;
        for (int i = 0; i < 4; i++) {
            /* Rows outside the frame lie behind a closed side, so any other row will do. */
            ptrdiff_t other = y + 2 * i - 3;
            bool inside = other >= 0 && other < lattice->height;
            r.values[i] =
                inside ? own + (other - y) * lattice->pitch : own + (y ? -1 : 1) * lattice->pitch;
        }
        for (int i = 0; i < 6; i++)
            r.flags[i] = trc_flags_of_row(lattice, y + i - 2) + half * lattice->to_odds;
        if (y % 2)
            predict(r, own, direction);
        else
            update(r, own, direction);
    }
}

/* One sweep does both steps, the second three rows behind the first. */
INLINE void lift_columns(const trc_lattice *lattice, int32_t *plane, int direction) {
    for (ptrdiff_t y = direction == FORWARD; y < lattice->height + 3 && lattice->height > 1;
         y += 2) {
        lift_in_columns(lattice, y, plane, direction);
        lift_in_columns(lattice, y - 3, plane, direction);
    }
}

/* The two halves of a row lie in the working row, so that their ends can be read past. */
INLINE void lift_row(const trc_lattice *lattice, ptrdiff_t y, int32_t *even, int32_t *odd,
                     int direction) {
    const uint8_t *e = trc_flags_of_row(lattice, y), *o = e + lattice->to_odds;
    run odds = {{even - 1, even, even + 1, even + 2},
                {o - 1, e, o, e + 1, o + 1, e + 2},
                TRC_CLOSED_LEFT,
                lattice->odds};
    run evens = {{NULL, odd - 1, odd}, {NULL, o - 1, e, o, e + 1}, TRC_CLOSED_LEFT, lattice->evens};
    if (direction == FORWARD)
        predict(odds, odd, direction);
    update(evens, even, direction);
    if (direction == INVERSE)
        predict(odds, odd, direction);
}

INLINE int32_t limited(int32_t value) {
    return trc_clamp32(value, -TRC_LIFTING_LIMIT, TRC_LIFTING_LIMIT);
}

static void forward(const trc_lattice *lattice, int32_t *plane, int32_t *work) {
    int32_t *restrict even = work + MARGIN, *restrict odd = even + lattice->to_odds;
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

static void inverse_columns(const trc_lattice *lattice, int32_t *plane) {
    lift_columns(lattice, plane, INVERSE);
}

static void inverse_row(const trc_lattice *lattice, ptrdiff_t y, int32_t *restrict row,
                        int32_t *work) {
    int32_t *even = work + MARGIN, *odd = even + lattice->to_odds;
    ptrdiff_t odds = lattice->odds;
    memcpy(even, row, (size_t)lattice->evens * sizeof *row);
    memcpy(odd, row + lattice->evens, (size_t)odds * sizeof *row);
    lift_row(lattice, y, even, odd, INVERSE);
    for (ptrdiff_t x = 0; x < odds; x++) {
        row[2 * x] = limited(even[x]);
        row[2 * x + 1] = limited(odd[x]);
    }
    row[2 * (lattice->evens - 1)] = limited(even[lattice->evens - 1]);
}

static void predict_details(const trc_tile_row *row, const int32_t *reference, int x, int end,
                            int32_t *plane) {
    const trc_lattice *lattice = row->lattice;
    for (ptrdiff_t y = 2 * row->y; y < 2 * (row->y + row->height); y += 2)
        for (int d = 0; d < TRC_SUBBANDS && y + (d != TRC_HL) < lattice->height; d++) {
            ptrdiff_t at = y * lattice->pitch + row->offsets[d] + x;
            int32_t *restrict details = plane + at;
            int count = (d == TRC_LH ? end : trc_min(end, lattice->odds)) - x;
            if (!reference)
                memset(details, 0, (size_t)count * sizeof *details);
            for (int i = 0; reference && i < count; i++)
                details[i] = limited(reference[at + i]);
        }
}

static void round_row(const trc_plane *frame, ptrdiff_t y) {
    int32_t shift = trc_wavelet_shift(frame), min = frame->lowest, max = frame->highest;
    int32_t *restrict row = frame->samples + y * frame->width, half = 1 << shift >> 1;
    const uint8_t *holes = frame->holes + y * frame->width;
    for (ptrdiff_t x = 0, width = frame->width; x < width; x++)
        row[x] = trc_clamp32((row[x] + half) >> shift, min, max) & (holes[x] - 1);
}

const trc_wavelet_kernels TRC_KERNEL(trc_wavelet_kernels) = {
    find_flags, load, forward, inverse_columns, inverse_row, predict_details, round_row};
