/* Contour straightening. A map's coder pays mostly for corners, so a straight segment of contour
 * is pushed until it lines up with the next one. */
#include "encoder/merge/label_map.h"

/* Costs are in tenths of a bit. A crack is a pixel edge between two labels. */
enum {
    CRACK = 2,
    CORNER = 24,
    JUNCTION = 30,   /* each crack past two that meets at a vertex */
    MAX_SAVING = 60, /* assumed possible at the ends; a larger one searches for longer */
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

/* The cost of the vertex between four pixels: two side by side, and the two across from them. */
static inline int vertex_cost(int near_a, int near_b, int far_a, int far_b) {
    /* By which cracks meet there: the two that run along, then the two that run across. */
    enum {
        END = CRACK / 2,
        TURN = CRACK + CORNER,
        TEE = 3 * END + JUNCTION,
        CROSS = 4 * END + 2 * JUNCTION
    };
    static const uint8_t COSTS[16] = {0,   END,  END,  CRACK, END,   TURN, TURN, TEE,
                                      END, TURN, TURN, TEE,   CRACK, TEE,  TEE,  CROSS};
    return COSTS[differ(near_a, far_a) + 2 * differ(near_b, far_b) + 4 * differ(near_a, near_b) +
                 8 * differ(far_a, far_b)];
}

/* The cost of the two vertices at the ends of the line at `at`, towards the next line, if the ends
 * of the one had the label `near` and those of the other `first` and `last`. */
static inline int end_costs(const int16_t *at, pixel_line segment, int near, int first, int last) {
    const int16_t *before = at - segment.along, *after = at + segment.length * segment.along;
    return vertex_cost(*before, near, before[segment.across], first) +
           vertex_cost(*after, near, after[segment.across], last);
}

/* The cost of all vertices between the line at `at`, if it had this label, and the next line. */
static inline int far_costs(const int16_t *at, pixel_line segment, int label) {
    const int16_t *next = at + segment.across;
    int cost = end_costs(at, segment, label, *next, next[(segment.length - 1) * segment.along]);
    for (int n = 1; n < segment.length; n++, next += segment.along)
        cost += vertex_cost(label, label, *next, next[segment.along]);
    return cost;
}

static inline bool is_all(const int16_t *at, pixel_line segment, int label) {
    int other = 0;
    for (int n = 0; n < segment.length; n++)
        other |= at[n * segment.along] ^ label;
    return !other;
}

/* Spreads the label behind the segment over it, and onwards as far as that pays, but only over
 * lines that have the segment's own label throughout. */
static inline void push(trc_label_map *map, pixel_line segment) {
    int16_t *first = map->labels + segment.first, old = *first, label = first[-segment.across];
    double distortion = 0, best = 0, best_distortion = 0, lambda = map->lambda / 10;
    double max_saving = lambda * (MAX_SAVING + 2 * CRACK * segment.length);
    int rate = 0, best_depth = 0; /* the rate is the change in the vertices behind the line */
    const int16_t *at = first;
    for (int depth = 1; depth <= MAX_PUSH; depth++, at += segment.across) {
        trc_moments line = trc_line_moments(map, at - map->labels, segment.along, segment.length);
        distortion += trc_relabel_distortion(map, line, old, label);
        if (distortion > best + max_saving)
            break;
        int behind = depth == 1 ? label : old, cracks = CRACK * (segment.length - 1);
        rate += end_costs(at - segment.across, segment, label, label, label) -
                end_costs(at - segment.across, segment, behind, old, old) -
                (depth == 1 ? cracks : 0);
        bool goes_on = is_all(at + segment.across, segment, old);
        int ahead = goes_on ? end_costs(at, segment, label, old, old) + cracks -
                                  end_costs(at, segment, old, old, old)
                            : far_costs(at, segment, label) - far_costs(at, segment, old);
        double total = distortion + lambda * (rate + ahead);
        if (total < best) {
            best = total;
            best_distortion = distortion;
            best_depth = depth;
        }
        if (!goes_on)
            break;
    }
    if (!best_depth || !trc_spend_distortion(map, best_distortion))
        return;
    for (int depth = 0; depth < best_depth; depth++)
        for (int n = 0; n < segment.length; n++)
            first[depth * segment.across + n * segment.along] = label;
}

/* Whether the same two labels meet n pixels along. */
static inline bool continues(const int16_t *at, pixel_line segment, int n) {
    const int16_t *there = at + n * segment.along;
    return *there == *at && there[-segment.across] == at[-segment.across];
}

/* Pushes the segment that starts at this pixel, if one does. */
static inline void try_segment(trc_label_map *map, pixel_line segment) {
    const int16_t *at = map->labels + segment.first;
    if (!differ(*at, at[-segment.across]) || continues(at, segment, -1))
        return;
    while (segment.length < MAX_SEGMENT && continues(at, segment, segment.length))
        segment.length++;
    push(map, segment);
}

/* Whether four labels in a row equal those `offset` away. Most of a plane is skipped this way. */
static inline bool four_equal(const int16_t *labels, ptrdiff_t offset) {
    return !memcmp(labels, labels + offset, 4 * sizeof *labels);
}

void trc_straighten_contours(trc_label_map *map) {
    ptrdiff_t pitch = map->pitch;
    for (ptrdiff_t at = pitch; at < map->size - pitch; at++) {
        const int16_t *labels = map->labels + at;
        if (four_equal(labels, -pitch) && four_equal(labels, -1)) {
            at += 3;
            continue;
        }
        if (differ(labels[0], labels[-pitch])) {
            try_segment(map, (pixel_line){at, 1, pitch, 1});
            try_segment(map, (pixel_line){at - pitch, 1, -pitch, 1});
        }
        if (differ(labels[0], labels[-1])) {
            try_segment(map, (pixel_line){at, pitch, 1, 1});
            try_segment(map, (pixel_line){at - 1, pitch, -1, 1});
        }
    }
}
