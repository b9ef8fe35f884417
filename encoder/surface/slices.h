/* Runs each trial of a surface on the frame's slices side by side, at one step and threshold. */
#ifndef TRC_SURFACE_SLICES_H
#define TRC_SURFACE_SLICES_H

#include "common/slices.h"
#include "encoder/surface/trial.h"

/* For frames of one size and one count of slices. */
typedef struct trc_sliced_trials trc_sliced_trials;

/* Returns NULL for lack of memory. */
trc_sliced_trials *trc_sliced_trials_create(const trc_plane *frame, int slices, int threads);
void trc_sliced_trials_destroy(trc_sliced_trials *trials);

/* The job and the planes must last until the last trial. */
void trc_start_sliced_trials(trc_sliced_trials *trials, const trc_surface_job *job,
                             const trc_surface_scratch *scratch);

/* Codes the samples, over a new region map unless `map` is NULL. The bytes count the sections'
 * sizes of slices. A lack of memory gives a trial without a step. */
trc_trial trc_run_trial(trc_sliced_trials *trials, const trc_map_options *map, double step,
                        const trc_search_preset *preset);

/* The present map's. */
trc_map_options trc_present_map(const trc_sliced_trials *trials);
void trc_return_to_previous_map(trc_sliced_trials *trials);

/* Puts the last trial in the surface's sections and the job's planes. */
void trc_keep_trial(trc_sliced_trials *trials, trc_surface *surface);

#endif
