/* Attempts at one lossy frame: makes region maps, codes samples over them, and keeps the best. */
#ifndef TRC_ATTEMPTS_H
#define TRC_ATTEMPTS_H

#include "common/contours/region_map.h"
#include "encoder/boundaries/boundaries.h"
#include "encoder/samples/pyramid.h"
#include "encoder/samples/wavelet.h"
#include "encoder/surface.h"

/* The share of a size that a frame is promised to use. */
#define TRC_SURFACE_FULL 0.98

/* How a region map is made. */
typedef struct {
    double threshold; /* 0: no boundaries */
    bool bridged, offered;
} trc_recipe;

typedef struct {
    trc_recipe recipe;
    uint8_t *cracks;
    trc_buffer message;
} trc_region_map;

typedef struct {
    double step; /* 0: there is no outcome */
    double squared_error, weighted_error;
    double bytes, region_bytes; /* the first counts the second */
} trc_attempt_outcome;

typedef struct {
    trc_pyramid_encoder *quantiser;
    trc_wavelet_encoder *quick;
    trc_boundaries *boundaries;
    trc_region_coder *region_coder;
    trc_region_map map, spare;
    enum { TRC_NEITHER_FITTED, TRC_PYRAMID_FITTED, TRC_WAVELET_FITTED } fitted; /* to the map */
    trc_buffer samples;
    int32_t *decoded, *targets;
    const trc_surface_job *job;
    bool analysed;
    bool failed; /* for lack of memory; further attempts do nothing */
    struct {
        trc_attempt_outcome outcome;
        trc_region_map map;
        trc_buffer samples;
    } best; /* whose samples are in the job's `decoded` */
} trc_attempts;

/* Returns false for lack of memory; trc_attempts_free is then still due. */
bool trc_attempts_init(trc_attempts *attempts, int width, int height);
void trc_attempts_free(trc_attempts *attempts);

void trc_attempts_start(trc_attempts *attempts, const trc_surface_job *job);

/* Makes and codes a region map. The one before becomes the spare. */
void trc_attempt_map(trc_attempts *attempts, trc_recipe recipe, double step, int effort);
/* Swaps the present map with the spare. */
void trc_attempt_spare(trc_attempts *attempts);

/* In place of the pyramid's calm grade: the wavelet, whose spacing is 1. */
enum { TRC_WAVELET_TOOL = -1 };

/* Codes the samples over the present map. */
trc_attempt_outcome trc_attempt_step(trc_attempts *attempts, double step, int skip_grade);

/* How much of the goal an outcome uses: at most 1 if it meets it. */
double trc_usage(const trc_surface_job *job, trc_attempt_outcome outcome);

/* The error, plus the bytes at what they are worth near that step. */
double trc_cost(trc_attempt_outcome outcome, double step);

#endif
