/* One trial of a slice: makes a region map, and codes the samples over it at some step. */
#ifndef TRC_TRIAL_H
#define TRC_TRIAL_H

#include "common/contours/region_map.h"
#include "encoder/boundaries/boundaries.h"
#include "encoder/samples/pyramid.h"
#include "encoder/samples/wavelet.h"
#include "encoder/surface/job.h"

/* How a region map is made. */
typedef struct {
    double threshold; /* 0: no boundaries */
    bool bridged, offered;
    double step; /* is set when the map is made */
} trc_map_options;

typedef struct {
    trc_map_options options;
    uint8_t *cracks;
    trc_buffer section;
} trc_coded_map;

typedef struct {
    double step; /* 0: there is no trial */
    double region_bytes;
    trc_score score;
} trc_trial;

/* The last trial is in `map`, `samples` and scratch.decoded. */
typedef struct {
    trc_pyramid_encoder *pyramid;
    trc_wavelet_encoder *wavelet;
    trc_boundaries *boundaries;
    trc_region_coder *region_coder;
    trc_coded_map map, previous_map;
    trc_buffer samples;

    const trc_surface_job *job;
    trc_surface_scratch scratch;
    bool analysed; /* the boundary chooser has seen the frame */
    enum {
        TRC_NEITHER_PREPARED,
        TRC_PYRAMID_PREPARED,
        TRC_WAVELET_PREPARED
    } prepared;  /* for the map */
    bool failed; /* for lack of memory; further trials do nothing */
} trc_trial_coder;

/* Returns false for lack of memory; trc_trial_coder_free is then still due. */
bool trc_trial_coder_init(trc_trial_coder *coder, int width, int height);
void trc_trial_coder_free(trc_trial_coder *coder);

void trc_start_trials(trc_trial_coder *coder, const trc_surface_job *job,
                      const trc_surface_scratch *scratch);

/* Makes and codes a region map for this step. */
void trc_make_map(trc_trial_coder *coder, trc_map_options options, double step,
                  const trc_search_preset *preset);
/* Returns to the map before. */
void trc_swap_maps(trc_trial_coder *coder);

/* Codes the samples over the present map. `skip_grade` may be TRC_WAVELET. */
trc_trial trc_code_trial(trc_trial_coder *coder, double step, int skip_grade);

#endif
