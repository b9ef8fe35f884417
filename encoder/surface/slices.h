/* Encodes a surface as slices that share one goal, so that threads can share a large frame. */
#ifndef TRC_SURFACE_SLICES_H
#define TRC_SURFACE_SLICES_H

#include "common/pool.h"
#include "common/slices.h"
#include "encoder/surface/search.h"

/* For frames of one size. All zeros but for the first three fields is ready for use. */
typedef struct {
    int slices, threads;
    trc_pool *pool;
    trc_search *searches[TRC_MAX_SLICES];
    trc_buffer regions, samples;
} trc_surface_encoder;

void trc_surface_encoder_free(trc_surface_encoder *encoder);

/* Removes the cracks between slices, which a job's fixed or offered map must not have. */
void trc_clear_slice_borders(uint8_t *cracks, const trc_plane *plane, int slices);

/* As trc_search_surface. With several slices, the result's two buffers are sliced sections. */
terrace_status trc_encode_surface(trc_surface_encoder *encoder, const trc_surface_job *job,
                                  trc_surface *surface);

#endif
