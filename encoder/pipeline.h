/* The pipeline of a surface frame: segments, regions, a sample grid, a residual, corrections. */
#ifndef TRC_PIPELINE_H
#define TRC_PIPELINE_H

#include "encoder/values.h"

typedef struct trc_pipeline trc_pipeline;

/* Keeps both pointers. */
trc_pipeline *trc_pipeline_create(const terrace_stream_info *info, const terrace_settings *settings,
                                  int slices);
void trc_pipeline_destroy(trc_pipeline *pipeline);

/* A plane that others may work in between the calls below. */
int32_t *trc_pipeline_spare_samples(const trc_pipeline *pipeline);

/* Segments and weighs the frame for the calls below, which use the job until the next start. It
 * works in the plane `idle`. */
terrace_status trc_pipeline_start(trc_pipeline *pipeline, const trc_values_job *job, int32_t *idle,
                                  terrace_error *error);

/* Lowers the job's squared error to what its fineness leaves, as the wavelet finds it. */
terrace_status trc_pipeline_tighten(trc_pipeline *pipeline, double *squared_error);

/* Each fills a cleared candidate, which meets the job's squared error or, if it can, its bytes. */

/* Refines the grid as far as the settings allow, and takes a residual only for what is left. */
terrace_status trc_pipeline_refine(trc_pipeline *pipeline, trc_candidate *candidate);

/* Stops at a coarse grid and hands the rest to JPEG2000. `step` is the quantiser step that
 * refining came to, or 0. A job with nothing but bounds has them met too, if it suits surfaces. */
terrace_status trc_pipeline_hand_over(trc_pipeline *pipeline, double step,
                                      trc_candidate *candidate);

/* A full grid as fine as the job's bounds deserve, for corrections to follow. It meets nothing. */
terrace_status trc_pipeline_sketch(trc_pipeline *pipeline, trc_candidate *candidate);

/* About what a sketch would weigh, in a small part of its time. */
terrace_status trc_pipeline_weigh_sketch(trc_pipeline *pipeline, const trc_candidate *candidate,
                                         size_t *bytes);

/* Adds corrections to a candidate whose samples break the job's bounds. */
terrace_status trc_pipeline_correct(trc_pipeline *pipeline, trc_sliced_encoder *sliced,
                                    trc_candidate *candidate);

/* The squared error of these samples, weighted as the settings tune it. */
double trc_pipeline_cost(const trc_pipeline *pipeline, const int32_t *decoded);

#endif
