/* Contour straightening. The exact coder pays mostly for corners, so a straight piece of contour is
 * pushed until it lines up with the next one. */
#include <math.h>

#include "encoder/merge/regions.h"

/* Costs are in tenths of a bit. */
enum {
    CRACK = 2,
    CORNER = 32,
    FORK = 30,        /* each crack past two that meets at a vertex */
    BEST_SAVING = 80, /* that a push is hoped to bring at its ends; hoping for more takes longer */
    FARTHEST_PUSH = 16,
    LONGEST_PIECE = 128
};

/* A row or column of pixels, and the step from it to the next one. */
typedef struct {
    ptrdiff_t first, along, across;
    int length;
} strip;

static inline int differ(int a, int b) {
    return (a != b) & ((a | b) >= 0);
}

/* The cost of the vertices between two lines of labels, which reach one past each end. */
static inline int seam_cost(const int16_t *near, const int16_t *far, int length, const int *costs) {
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no piece has a negative length */
    int cost = 0, before = differ(near[0], far[0]);
    for (int n = 1; n < length + 2; n++) {
        int after = differ(near[n], far[n]);
        cost += costs[before | after << 1 | differ(near[n - 1], near[n]) << 2 |
                      differ(far[n - 1], far[n]) << 3];
        before = after;
    }
    return cost;
}

static inline void read_line(const int16_t *labels, strip piece, int depth, int16_t *line) {
    const int16_t *at = labels + piece.first + depth * piece.across - piece.along;
    for (int n = 0; n < piece.length + 2; n++)
        line[n] = at[n * piece.along];
}

/* The error that relabelling one line adds, or infinity if it holds a hole. */
static inline double added_error(const trc_terraces *terraces, strip piece, int depth, int label) {
    double added = 0, level = terraces->levels[label];
    for (ptrdiff_t n = 0, at = piece.first + depth * piece.across; n < piece.length;
         n++, at += piece.along) {
        if (terraces->labels[at] < 0)
            return INFINITY;
        double source = terraces->levels[terraces->source[at]];
        double old = terraces->levels[terraces->labels[at]];
        added += (level - old) * (level + old - 2 * source);
    }
    return added;
}

/* Spreads the label behind the piece over it, and onwards as far as pays. */
static void push(trc_terraces *terraces, strip piece, const int *costs) {
    int16_t label = terraces->labels[piece.first - piece.across];
    int16_t lines[4][LONGEST_PIECE + 2], *old = lines[0], *next = lines[1], *behind = lines[2],
                                         *fresh = lines[3];
    double error = 0, best = 0, best_error = 0, worth = terraces->lambda / 10;
    int settled = 0, best_depth = 0;
    for (int depth = 0; depth < FARTHEST_PUSH; depth++) {
        error += added_error(terraces, piece, depth, label);
        if (error > best + worth * (BEST_SAVING + 2 * CRACK * piece.length))
            break;
        if (!depth) {
            read_line(terraces->labels, piece, -1, behind);
            read_line(terraces->labels, piece, 0, old);
            settled = -seam_cost(behind, old, piece.length, costs);
        }
        read_line(terraces->labels, piece, depth + 1, next);
        for (int n = 0; n < piece.length + 2; n++)
            fresh[n] = n == 0 || n > piece.length ? old[n] : label;
        settled += seam_cost(behind, fresh, piece.length, costs) -
                   seam_cost(old, next, piece.length, costs);
        double total = error + worth * (settled + seam_cost(fresh, next, piece.length, costs));
        if (total < best) {
            best = total;
            best_error = error;
            best_depth = depth + 1;
        }
        int16_t *spare = behind;
        behind = fresh;
        fresh = old;
        old = next;
        next = spare;
    }
    if (!best_depth || !trc_terraces_spend(terraces, best_error))
        return;
    for (int depth = 0; depth < best_depth; depth++)
        for (int n = 0; n < piece.length; n++)
            terraces->labels[piece.first + depth * piece.across + n * piece.along] = label;
}

/* Whether the same two labels meet n pixels along. */
static inline bool continues(const int16_t *at, strip piece, int n) {
    const int16_t *there = at + n * piece.along;
    return *there == *at && there[-piece.across] == at[-piece.across];
}

/* Pushes the piece that starts at this pixel, if one does. */
static inline void try_piece(trc_terraces *terraces, strip piece, const int *costs) {
    const int16_t *at = terraces->labels + piece.first;
    if (!differ(*at, at[-piece.across]) || continues(at, piece, -1))
        return;
    while (piece.length < LONGEST_PIECE && continues(at, piece, piece.length))
        piece.length++;
    push(terraces, piece, costs);
}

void trc_straighten_terraces(trc_terraces *terraces) {
    int costs[16];
    for (unsigned cracks = 0; cracks < 16; cracks++) {
        int count = __builtin_popcount(cracks), turns = count == 2 && cracks != 3 && cracks != 12;
        costs[cracks] = count * CRACK / 2 + turns * CORNER + (count > 2) * (count - 2) * FORK;
    }
    ptrdiff_t pitch = terraces->pitch;
    for (ptrdiff_t at = pitch; at < terraces->size - pitch; at++) {
        const int16_t *labels = terraces->labels + at;
        if (trc_four_alike(labels, -pitch) && trc_four_alike(labels, -1)) {
            at += 3;
            continue;
        }
        if (differ(labels[0], labels[-pitch])) {
            try_piece(terraces, (strip){at, 1, pitch, 1}, costs);
            try_piece(terraces, (strip){at - pitch, 1, -pitch, 1}, costs);
        }
        if (differ(labels[0], labels[-1])) {
            try_piece(terraces, (strip){at, pitch, 1, 1}, costs);
            try_piece(terraces, (strip){at - 1, pitch, -1, 1}, costs);
        }
    }
}
