/* Codes a region map, or the outline of a hole mask, as contours. A scan finds where each starts
 * (starts.h), and a walk follows it (walk.h); networks give the probabilities of both. A region map
 * may instead use the faster chain code (chain_code.h). */
#ifndef TRC_CONTOURS_TRACER_H
#define TRC_CONTOURS_TRACER_H

#include "common/contours/starts.h"
#include "common/tables/model.h"

typedef struct {
    const trc_model *model;
    trc_corners corners;
    trc_cells cells;
    trc_walker *walker;
    uint8_t *row;
    trc_contour_observer observer; /* all zeros, except in training */
} trc_tracer;

/* Free it whether or not this succeeds. */
bool trc_tracer_allocate(trc_tracer *tracer, const trc_model *model, int width, int height);
void trc_tracer_free(trc_tracer *tracer);

/* These write or read as trc_code_region_map and trc_code_hole_mask do, after the mode's flags. */
void trc_trace_regions(trc_tracer *tracer, trc_coder *coder, uint8_t *cracks, const uint8_t *holes,
                       const uint8_t *predicted, bool adaptive, int32_t *scratch);
void trc_trace_outline(trc_tracer *tracer, trc_coder *coder, uint8_t *holes,
                       const uint8_t *predicted, int32_t *scratch);

#endif
