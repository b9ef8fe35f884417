/* Estimates, from the statistics of a frame's details, the quantiser step that meets a goal. */
#ifndef TRC_SURFACE_DETAILS_H
#define TRC_SURFACE_DETAILS_H

#include "common/dsp/cpu.h"
#include "encoder/surface/job.h"

enum { TRC_DETAIL_LEVELS = 4, TRC_ENERGY_BINS = 128 /* half octaves, from 1 */ };

/* A cell's energy is the squared error, in the unit of values, of its quadrants' means from a
 * plane. This counts the cells of each energy, from those of 2x2 pixels up. */
typedef struct {
    float counts[TRC_DETAIL_LEVELS][TRC_ENERGY_BINS];
} trc_detail_histogram;

typedef struct {
    void (*count)(const trc_plane *source, int32_t *scratch, trc_detail_histogram *histogram);
} trc_detail_kernels;
TRC_DECLARE_KERNELS(trc_detail_kernels)

/* For an intra frame and a goal of error or bytes. Half of all frames then miss an error by under
 * 15%, and a size by under 25%. `scratch` is a plane of the source's size. */
double trc_estimate_step(const trc_surface_job *job, int32_t *scratch);

#endif
