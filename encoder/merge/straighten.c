/* Contour straightening. The exact coder pays mostly for corners, so a straight segment of contour
 * is pushed until it lines up with the next one. */
#include <math.h>

#include "encoder/merge/label_map.h"

/* Costs are in tenths of a bit. A crack is a pixel edge between two labels. */
enum {
    CRACK = 2,
    CORNER = 32,
    JUNCTION = 30,   /* each crack past two that meets at a vertex */
    MAX_SAVING = 80, /* assumed possible at the ends; a larger one searches for longer */
    MAX_PUSH = 16,
    MAX_SEGMENT = 128
};

/* A row or column of pixels, and the step from it to the next one. */
typedef struct {
    ptrdiff_t first, along, across;
    int length;
} pixel_line;

static inline int differ(int a, int b) {
    return (a != b) & ((a | b) >= 0);
}

/* The cost of the vertices between two lines of labels, which reach one past each end. */
static inline int vertex_costs(const int16_t *near, const int16_t *far, int length,
                               const int *costs) {
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no segment has a negative length */
    int cost = 0, before = differ(near[0], far[0]);
    for (int n = 1; n < length + 2; n++) {
        int after = differ(near[n], far[n]);
        cost += costs[before | after << 1 | differ(near[n - 1], near[n]) << 2 |
                      differ(far[n - 1], far[n]) << 3];
        before = after;
    }
    return cost;
}

static inline void read_line(const int16_t *labels, pixel_line segment, int depth, int16_t *line) {
    const int16_t *at = labels + segment.first + depth * segment.across - segment.along;
    for (int n = 0; n < segment.length + 2; n++)
        line[n] = at[n * segment.along];
}

/* The distortion that relabelling one line adds, or infinity if it holds a hole. */
static inline double added_distortion(const trc_label_map *map, pixel_line segment, int depth,
                                      int label) {
    double added = 0;
    for (ptrdiff_t n = 0, at = segment.first + depth * segment.across; n < segment.length;
         n++, at += segment.along) {
        if (map->labels[at] < 0)
            return INFINITY;
        added += trc_relabel_distortion(map, trc_pixel_moments(map, at), map->labels[at], label);
    }
    return added;
}

/* Spreads the label behind the segment over it, and onwards as far as that pays. */
static void push(trc_label_map *map, pixel_line segment, const int *costs) {
    int16_t label = map->labels[segment.first - segment.across];
    int16_t lines[4][MAX_SEGMENT + 2], *old = lines[0], *next = lines[1], *behind = lines[2],
                                       *fresh = lines[3];
    double distortion = 0, best = 0, best_distortion = 0, lambda = map->lambda / 10;
    int rate = 0, best_depth = 0;
    for (int depth = 0; depth < MAX_PUSH; depth++) {
        distortion += added_distortion(map, segment, depth, label);
        if (distortion > best + lambda * (MAX_SAVING + 2 * CRACK * segment.length))
            break;
        if (!depth) {
            read_line(map->labels, segment, -1, behind);
            read_line(map->labels, segment, 0, old);
            rate = -vertex_costs(behind, old, segment.length, costs);
        }
        read_line(map->labels, segment, depth + 1, next);
        for (int n = 0; n < segment.length + 2; n++)
            fresh[n] = n == 0 || n > segment.length ? old[n] : label;
        rate += vertex_costs(behind, fresh, segment.length, costs) -
                vertex_costs(old, next, segment.length, costs);
        double total =
            distortion + lambda * (rate + vertex_costs(fresh, next, segment.length, costs));
        if (total < best) {
            best = total;
            best_distortion = distortion;
            best_depth = depth + 1;
        }
        int16_t *spare = behind;
        behind = fresh;
        fresh = old;
        old = next;
        next = spare;
    }
    if (!best_depth || !trc_spend_distortion(map, best_distortion))
        return;
    for (int depth = 0; depth < best_depth; depth++)
        for (int n = 0; n < segment.length; n++)
            map->labels[segment.first + depth * segment.across + n * segment.along] = label;
}

/* Whether the same two labels meet n pixels along. */
static inline bool continues(const int16_t *at, pixel_line segment, int n) {
    const int16_t *there = at + n * segment.along;
    return *there == *at && there[-segment.across] == at[-segment.across];
}

/* Pushes the segment that starts at this pixel, if one does. */
static inline void try_segment(trc_label_map *map, pixel_line segment, const int *costs) {
    const int16_t *at = map->labels + segment.first;
    if (!differ(*at, at[-segment.across]) || continues(at, segment, -1))
        return;
    while (segment.length < MAX_SEGMENT && continues(at, segment, segment.length))
        segment.length++;
    push(map, segment, costs);
}

/* Whether four labels in a row equal those `offset` away. Most of a plane is skipped this way. */
static inline bool four_equal(const int16_t *labels, ptrdiff_t offset) {
    return !memcmp(labels, labels + offset, 4 * sizeof *labels);
}

void trc_straighten_contours(trc_label_map *map) {
    int costs[16];
    for (unsigned cracks = 0; cracks < 16; cracks++) {
        int count = __builtin_popcount(cracks), turns = count == 2 && cracks != 3 && cracks != 12;
        costs[cracks] = count * CRACK / 2 + turns * CORNER + (count > 2) * (count - 2) * JUNCTION;
    }
    ptrdiff_t pitch = map->pitch;
    for (ptrdiff_t at = pitch; at < map->size - pitch; at++) {
        const int16_t *labels = map->labels + at;
        if (four_equal(labels, -pitch) && four_equal(labels, -1)) {
            at += 3;
            continue;
        }
        if (differ(labels[0], labels[-pitch])) {
            try_segment(map, (pixel_line){at, 1, pitch, 1}, costs);
            try_segment(map, (pixel_line){at - pitch, 1, -pitch, 1}, costs);
        }
        if (differ(labels[0], labels[-1])) {
            try_segment(map, (pixel_line){at, pitch, 1, 1}, costs);
            try_segment(map, (pixel_line){at - 1, pitch, -1, 1}, costs);
        }
    }
}
