/* The contour coder's memory, and its two uses. */
#include "common/contours/tracer.h"

#include <stdlib.h>

#include "common/motion/flags.h"

#include "common/contours/chain_code.h"

bool trc_tracer_allocate(trc_tracer *tracer, const trc_model *model, int width, int height) {
    *tracer = (trc_tracer){.model = model};
    if (!trc_corners_allocate(&tracer->corners, width, height) ||
        !trc_cells_allocate(&tracer->cells, width, height))
        return false;
    tracer->walker = trc_walker_create(&tracer->corners);
    tracer->row = malloc((size_t)width + 2 * TRC_CELL_SIDE);
    return tracer->walker && tracer->row;
}

void trc_tracer_free(trc_tracer *tracer) {
    trc_corners_free(&tracer->corners);
    free(tracer->cells.memory);
    free(tracer->walker);
    free(tracer->row);
}

static void trace(trc_tracer *tracer, trc_coder *coder, bool outline, const uint8_t *predicted) {
    const trc_model *model = tracer->model;
    bool warped = !outline && trc_is_warped(predicted);
    trc_trace_job job = {coder,
                         &tracer->corners,
                         &tracer->cells,
                         outline  ? model->outline_walk
                         : warped ? model->warped_walk
                                  : model->region_walk,
                         outline ? model->outline_start : model->region_start,
                         tracer->observer,
                         outline,
                         predicted != NULL,
                         warped ? predicted : NULL};
    trc_cells_reset(&tracer->cells, &tracer->corners);
    trc_walker_reset(tracer->walker);
    trc_code_contours(&job, tracer->walker, tracer->row);
}

void trc_trace_regions(trc_tracer *tracer, trc_coder *coder, uint8_t *cracks, const uint8_t *holes,
                       const uint8_t *predicted, bool adaptive, int32_t *scratch) {
    trc_corners *corners = &tracer->corners;
    const trc_corner_kernels *kernels = trc_corner_kernels_for(corners->simd);
    bool writes = trc_coder_writes(coder);
    trc_corners_attach(corners, scratch);
    kernels->load(corners, writes ? cracks : NULL, holes, predicted);
    if (writes)
        trc_corners_add_hidden(corners);
    if (adaptive)
        trc_code_chains(corners, coder);
    else
        trace(tracer, coder, false, predicted);
    if (!writes)
        kernels->store_regions(corners, cracks);
    trc_corners_detach(corners);
}

void trc_trace_outline(trc_tracer *tracer, trc_coder *coder, uint8_t *holes,
                       const uint8_t *predicted, int32_t *scratch) {
    trc_corners *corners = &tracer->corners;
    const trc_corner_kernels *kernels = trc_corner_kernels_for(corners->simd);
    bool writes = trc_coder_writes(coder);
    trc_corners_attach(corners, scratch);
    kernels->load(corners, writes ? holes : NULL, NULL, predicted);
    trace(tracer, coder, true, predicted);
    size_t width = (size_t)corners->width;
    memset(tracer->row, 0, width);
    for (int y = 0; !writes && y < corners->height; y++, holes += width) {
        kernels->toggle_row(corners, y, tracer->row);
        memcpy(holes, tracer->row, width);
    }
    trc_corners_detach(corners);
}
