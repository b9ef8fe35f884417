/* Touch-ups: changes to single pixels of a decoded surface. A few pixels, mostly on silhouettes,
 * carry much of a rendered view's error, and the sample pyramid cannot reach one of them cheaply.
 */
#ifndef TRC_SPARSE_RESIDUAL_H
#define TRC_SPARSE_RESIDUAL_H

#include "common/entropy/coder.h"
#include "common/plane.h"

/* A writer takes each change that removes more weighted squared error than its bits cost. */
typedef struct {
    const int32_t *source;
    const float *weights;
    float bit_price;
    int32_t unit;          /* changes are multiples of it; 1 to 65535 */
    int32_t largest_error; /* worse ones are left to the surface */
} trc_sparse_residual_job;

/* Writes the plane's samples with their touch-ups to `touched`, another array: 0 at holes, and
 * never past the plane's range. `job` is NULL when reading. */
void trc_code_sparse_residual(trc_coder *coder, const trc_plane *plane, int32_t *touched,
                              const trc_sparse_residual_job *job);

#endif
