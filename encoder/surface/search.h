/* Searches for the region map and the quantiser step that meet a surface's goal at the least cost.
 */
#ifndef TRC_SEARCH_H
#define TRC_SEARCH_H

#include "encoder/surface/job.h"

/* A surface's squared error goes about as its step to this power, where the map follows the step.
 */
#define TRC_ERROR_POWER 1.4

/* For slices of one size. */
typedef struct trc_search trc_search;

trc_search *trc_search_create(int width, int height);
void trc_search_destroy(trc_search *search);

/* Where the search for the job's step starts. `scratch` is a plane of the source's size. */
double trc_first_step(const trc_surface_job *job, int32_t *scratch);

/* Fails only for lack of memory. The result depends on the job alone. */
terrace_status trc_search_surface(trc_search *search, const trc_surface_job *job,
                                  const trc_surface_scratch *scratch, trc_surface *surface);

#endif
