/* A request for a surface, that is a region map and the samples over it, and its result. */
#ifndef TRC_SURFACE_JOB_H
#define TRC_SURFACE_JOB_H

#include "common/buffer.h"
#include "encoder/presets.h"
#include "encoder/score.h"

/* Whether a frame's boundaries are worth their bits. */
typedef enum { TRC_EDGES_UNKNOWN, TRC_EDGES_SOFT, TRC_EDGES_SHARP } trc_edges;

/* Every pointer but the source and the preset may be NULL. */
typedef struct {
    trc_distortion distortion; /* its source suits the surface tools */
    trc_goal goal;             /* in the source's units; bytes count both sections */
    const trc_preset *preset;
    int spacing;                   /* finest sample spacing, a power of two from 1 to 128 */
    const uint8_t *fixed_cracks;   /* a region map to use as it is */
    const uint8_t *offered_cracks; /* a segmenter's boundaries, taken only where they pay */
    const trc_plane *prediction;
    const uint8_t *predicted_cracks;
    bool sliced;      /* so that threads can share it */
    bool loose;       /* a byte target need not be filled closely */
    bool one_map;     /* tries no other boundary thresholds than the usual one */
    double step_hint; /* where to start the search, or 0 */
    trc_edges edges;  /* as found in the last frame; a preset without thresholds keeps to that */

    /* These receive what a decoder makes of the result. An estimate has neither. */
    int32_t *decoded;
    uint8_t *cracks;
} trc_surface_job;

/* Planes of the source's size to work in. */
typedef struct {
    int32_t *decoded, *reference, *spare; /* the second only with a prediction */
    uint8_t *cracks[2];
} trc_surface_scratch;

typedef struct {
    trc_buffer regions, samples; /* the encoder's, until its next call; no boundaries, no regions */
    trc_score score;             /* as near to the goal as the spacing lets it come */
    double step;
    double map_step; /* for which the region map was made */
    trc_edges edges;
    bool sliced; /* both sections hold slices */
} trc_surface;

#endif
