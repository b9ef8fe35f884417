/* The contour coder's memory, and its two uses. */
#include "common/contours/tracer.h"

#include <stdlib.h>

#include "common/contours/counted.h"

bool trc_tracer_allocate(trc_tracer *tracer, const trc_model *model, int width, int height) {
    *tracer = (trc_tracer){.tables = model};
    if (!trc_corners_allocate(&tracer->corners, width, height) ||
        !trc_cells_allocate(&tracer->cells, width, height))
        return false;
    tracer->walker = trc_walker_create(&tracer->corners);
    tracer->inside = malloc((size_t)width + 2 * TRC_CELL_SIDE);
    return tracer->walker && tracer->inside;
}

void trc_tracer_free(trc_tracer *tracer) {
    trc_corners_free(&tracer->corners);
    free(tracer->cells.memory);
    free(tracer->walker);
    free(tracer->inside);
}

static void trace(trc_tracer *tracer, trc_coder *coder, bool outline, bool predicted) {
    tracer->coder = coder;
    tracer->outline = outline;
    tracer->predicted = predicted;
    tracer->model =
        outline ? (trc_contour_model){tracer->tables->outline_walk, tracer->tables->outline_start}
                : (trc_contour_model){tracer->tables->region_walk, tracer->tables->region_start};
    trc_cells_reset(&tracer->cells, &tracer->corners);
    trc_walker_reset(tracer);
    trc_code_starts(tracer);
}

void trc_trace_regions(trc_tracer *tracer, trc_coder *coder, uint8_t *cracks, const uint8_t *holes,
                       const uint8_t *predicted, bool counted) {
    bool writes = trc_coder_writes(coder);
    trc_corners_set_regions(&tracer->corners, writes ? cracks : NULL, holes, predicted);
    if (writes)
        trc_corners_add_hidden(&tracer->corners);
    if (counted)
        trc_code_counted(&tracer->corners, coder);
    else
        trace(tracer, coder, false, predicted != NULL);
    if (!writes)
        trc_corners_get_regions(&tracer->corners, cracks);
}

void trc_trace_outline(trc_tracer *tracer, trc_coder *coder, uint8_t *holes,
                       const uint8_t *predicted) {
    bool writes = trc_coder_writes(coder);
    trc_corners_set_outline(&tracer->corners, writes ? holes : NULL, predicted);
    trace(tracer, coder, true, predicted != NULL);
    if (!writes)
        trc_corners_get_holes(&tracer->corners, holes);
}
