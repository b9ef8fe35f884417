/* The pipeline's state, shared by the files that take its steps. */
#ifndef TRC_PIPELINE_STATE_H
#define TRC_PIPELINE_STATE_H

#include "common/steps.h"
#include "encoder/pipeline.h"
#include "encoder/segment/segment.h"
#include "encoder/sliced_surface.h"

struct trc_pipeline {
    const terrace_stream_info *info;
    const terrace_settings *settings;
    int slices;
    const trc_values_job *job;
    trc_plane source;        /* the job's, as the surface tools see it */
    trc_surface_job request; /* all but its goal and spacing */

    trc_sliced_surface *surfaces;
    trc_segmenter *segmenter;
    uint16_t *labels;
    uint8_t *segment_cracks;
    float *weights;
    int32_t *narrowed, *spare_samples;
    trc_buffer scratch;
};

static inline size_t trc_surface_bytes(const trc_surface *surface) {
    return surface->regions.size + surface->samples.size;
}

trc_surface_job trc_pipeline_request(const trc_pipeline *pipeline, int spacing);

terrace_status trc_take_surface(const trc_surface *surface, trc_candidate *candidate);

void trc_pipeline_widen(const trc_pipeline *pipeline, trc_candidate *candidate);

terrace_status trc_pipeline_add_residual(trc_pipeline *pipeline, const trc_surface *surface,
                                         int spacing, trc_candidate *candidate);

#endif
