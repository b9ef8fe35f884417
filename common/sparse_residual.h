/* The sparse residual: changes to single pixels of a decoded surface. A few pixels, mostly on
 * silhouettes, carry much of a rendered view's error, and the pyramid cannot reach one cheaply. */

#ifndef TRC_SPARSE_RESIDUAL_H
#define TRC_SPARSE_RESIDUAL_H

#include "common/entropy/coder.h"
#include "common/plane.h"

/* A writer takes each change that removes more weighted squared error than its bits cost. */
typedef struct {
    const int32_t *source;
    const float *weights;
    float lambda;      /* the weighted squared error that a bit is worth */
    int32_t unit;      /* changes are multiples of it; 1 to 65535 */
    int32_t max_error; /* larger errors are left to the surface */
} trc_sparse_residual_job;

/* Writes the plane's samples with their changes to `changed`, another array: 0 at holes, and
 * never past the plane's range. `job` is NULL when reading. */
void trc_code_sparse_residual(trc_coder *coder, const trc_plane *plane, int32_t *changed,
                              const trc_sparse_residual_job *job);

#endif
