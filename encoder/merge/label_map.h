/* A frame that is being simplified into piecewise-constant regions. Each pixel has a label, the
 * rank of one of the source's levels. A change is made if it lowers distortion + lambda * bits. */
#ifndef TRC_ENCODER_MERGE_LABEL_MAP_H
#define TRC_ENCODER_MERGE_LABEL_MAP_H

#include <string.h>

#include "common/buffer.h"
#include "common/dsp/minmax.h"
#include "common/dsp/scan.h"

enum { TRC_MAX_LABELS = 2048 };

/* Both planes have a margin one pixel wide. */
typedef struct {
    int16_t *labels;  /* -1 at a hole, or in the margin */
    uint16_t *source; /* each pixel's level before any change */
    ptrdiff_t pitch, size;
    int level_count;
    double levels[TRC_MAX_LABELS];
    double lambda;     /* the distortion that one bit is worth */
    double distortion; /* of the labels now */
    double budget;     /* no change takes the distortion past this */
    bool exhausted;    /* some change was refused for that reason */
} trc_label_map;

static inline int16_t *trc_label_row(const trc_label_map *map, ptrdiff_t y) {
    return map->labels + (y + 1) * map->pitch + 1;
}

/* The distortion measure, squared error, is defined by this type and the four functions below, and
 * nowhere else. The moments of a set of pixels give its distortion under any label. */
typedef struct __attribute__((packed, aligned(4))) { /* Every run of labels holds one. */
    int32_t weight;                                  /* the number of pixels */
    double sum;                                      /* of their source levels */
} trc_moments;

/* Of the pixels of a row or column that start at `at`, and lie `along` apart. */
static inline trc_moments trc_line_moments(const trc_label_map *map, ptrdiff_t at, ptrdiff_t along,
                                           int count) {
    uint32_t sum = 0;
    for (ptrdiff_t n = 0; n < count; n++)
        sum += map->source[at + n * along];
    return (trc_moments){count, sum};
}

static inline trc_moments trc_add_moments(trc_moments a, trc_moments b) {
    return (trc_moments){a.weight + b.weight, a.sum + b.sum};
}

/* This omits a constant that does not depend on the label. */
static inline double trc_label_distortion(const trc_label_map *map, trc_moments pixels, int label) {
    return map->levels[label] * (map->levels[label] * pixels.weight - 2 * pixels.sum);
}

/* The difference of two of those, for giving the pixels a new label in place of an old one. */
static inline double trc_relabel_distortion(const trc_label_map *map, trc_moments pixels, int old,
                                            int label) {
    double from = map->levels[old], to = map->levels[label];
    return (to - from) * ((to + from) * pixels.weight - 2 * pixels.sum);
}

/* Whether the budget lets the distortion rise by this much. If so, the rise is counted. */
static inline bool trc_spend_distortion(trc_label_map *map, double rise) {
    if (map->distortion + rise > map->budget) {
        map->exhausted = true;
        return false;
    }
    map->distortion += rise;
    return true;
}

/* Working memory for trc_remove_borders. All zeros is the initial state. */
typedef struct {
    trc_buffer runs, borders, table;
} trc_border_memory;

/* Joins neighbouring regions whose border is not worth its bits. False if memory ran out. */
bool trc_remove_borders(trc_label_map *map, trc_border_memory *memory);

/* Moves each straight segment of a contour sideways to where it costs least. */
void trc_straighten_contours(trc_label_map *map);

#endif
