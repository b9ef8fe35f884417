/* Encodes a surface as slices of rows that share one goal, so that threads can share a large frame.
 */
#ifndef TRC_SLICED_SURFACE_H
#define TRC_SLICED_SURFACE_H

#include "encoder/surface.h"

typedef struct trc_sliced_surface trc_sliced_surface;

trc_sliced_surface *trc_sliced_surface_create(int slices, int threads);
void trc_sliced_surface_destroy(trc_sliced_surface *encoder);

/* Removes the cracks between slices, which a job's fixed or offered map must not have. */
void trc_clear_seams(uint8_t *cracks, const trc_plane *plane, int slices);

/* As trc_encode_surface, for frames of one size. The two parts are sliced sections. */
terrace_status trc_encode_sliced_surface(trc_sliced_surface *encoder, const trc_surface_job *job,
                                         trc_surface *surface);

#endif
