/* A frame being simplified: each pixel has a label, the rank of one of the source's levels. */
#ifndef TRC_FLATTEN_TERRACES_H
#define TRC_FLATTEN_TERRACES_H

#include <string.h>

#include "common/buffer.h"

enum { TRC_MOST_TERRACES = 2048 };

/* Both planes have a border one pixel wide. */
typedef struct {
    int16_t *labels; /* -1 at a hole, or on the border */
    const int16_t *source;
    ptrdiff_t pitch, size;
    int level_count;
    double levels[TRC_MOST_TERRACES];
    double lambda; /* the squared error that one bit is worth */
    double error;  /* of the labels now */
    double budget; /* no change takes the error past this */
    bool spent;    /* some change was refused for that */
} trc_terraces;

/* Whether the error may rise by this much; if so it is counted. */
static inline bool trc_terraces_spend(trc_terraces *terraces, double error) {
    if (terraces->error + error > terraces->budget) {
        terraces->spent = true;
        return false;
    }
    terraces->error += error;
    return true;
}

/* Whether four labels in a row equal those `offset` away: most of a plane is skipped this way. */
static inline bool trc_four_alike(const int16_t *labels, ptrdiff_t offset) {
    return !memcmp(labels, labels + offset, 4 * sizeof *labels);
}

/* Working memory for merging. All zeros is fresh. */
typedef struct {
    trc_buffer runs, borders, table;
} trc_merger;

/* Joins neighbouring regions where the border costs more than the error. False if memory ran out.
 */
bool trc_merge_terraces(trc_terraces *terraces, trc_merger *merger);
void trc_merger_free(trc_merger *merger);

/* Moves each straight piece of contour sideways to where bits and error weigh least. */
void trc_straighten_terraces(trc_terraces *terraces);

#endif
