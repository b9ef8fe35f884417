/* A bit should buy as much in the touch-ups as in the surface, so a quick survey of the surface
 * sets their price, and that their share. */
#include "encoder/touch_up.h"

#include <math.h>

#include "common/sparse_residual.h"
#include "common/steps.h"
#include "encoder/samples/pyramid.h"

enum {
    SURVEY_EFFORT = 3,
    FEWEST_BYTES = 24, /* under this, learning their models costs more than touch-ups save */
    SECTION_BYTES = 4, /* what another section may add to the packet's header */
    MOST_PASSES = 10
};

/* Over the surface's own price of a bit: the weighted surface will need fewer touch-ups than the
 * survey's. */
#define PRICE_FACTOR 2.5F
#define LARGEST_SHARE 0.4
#define STEPS_PER_UNIT 10 /* the surface's step over the smallest change */
#define TOLERANCE 0.008   /* the share of the goal that may go unused */

/* Pixels of motion up to which an error's damage is its square times the weight. */
#define LINEAR_REACH 1.0
/* The motion of one step, in pixels, at which the weights are half believed. */
#define HALF_TRUST 1.5

static trc_sparse_residual_job job_after(const trc_surface_job *job, double shift,
                                         const trc_surface *surface) {
    double step = surface->step;
    return (trc_sparse_residual_job){
        .source = job->source->samples,
        .weights = job->weights,
        .lambda = PRICE_FACTOR * TRC_PYRAMID_LAMBDA * (float)(step * step),
        .unit = (int32_t)fmin(fmax(step / STEPS_PER_UNIT, 1), UINT16_MAX),
        .max_error = (int32_t)fmin(fmax(LINEAR_REACH / shift, 1), INT32_MAX)};
}

/* A large error carries a pixel past the neighbours that its weight was measured on, so the coarser
 * the surface, the more alike the pixels are. */
static void temper(float *weights, size_t pixels, double step_motion) {
    float trust = (float)(1 / (1 + pow(step_motion / HALF_TRUST, 4)));
    for (size_t i = 0; i < pixels; i++)
        weights[i] = 1 + trust * (weights[i] - 1);
}

static double write_sparse_residual(const trc_sparse_residual_job *touches,
                                    const trc_surface *surface, int32_t *touched, trc_buffer *out) {
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_sparse_residual(&coder, &surface->decoded, touched, touches);
    trc_coder_finish(&coder);
    return (double)out->size;
}

/* Moves the price until the touch-ups nearly fill what the surface left. Returns whether they do.
 */
static bool fill_room(const trc_surface_job *job, double shift, const trc_surface *surface,
                      int32_t *touched, trc_buffer *out) {
    double room =
        job->target - SECTION_BYTES - (double)(surface->regions.size + surface->samples.size);
    double slack = fmax(TOLERANCE * job->target, 2);
    trc_sparse_residual_job touches = job_after(job, shift, surface);
    float too_cheap = 0, too_dear = 0;
    for (int pass = 0; pass < MOST_PASSES && room > slack; pass++) {
        double bytes = write_sparse_residual(&touches, surface, touched, out);
        /* Later passes settle for less, since sizes scatter. */
        if (bytes <= room && bytes >= room - slack * (pass < MOST_PASSES / 2 ? 1 : 2))
            return true;
        *(bytes > room ? &too_cheap : &too_dear) = touches.lambda;
        touches.lambda *= (float)fmax(pow(bytes / (room - slack / 2), 0.8), 0.25);
        if (too_cheap > 0 && too_dear > 0 &&
            !(touches.lambda > too_cheap && touches.lambda < too_dear))
            touches.lambda = sqrtf(too_cheap * too_dear);
    }
    return false;
}

terrace_status trc_encode_touched_surface(trc_sliced_surface *encoder, const trc_surface_job *job,
                                          float *weights, double shift, trc_surface *surface,
                                          int32_t *touched, trc_buffer *out) {
    trc_surface_job request = *job;
    request.effort = job->effort < SURVEY_EFFORT ? job->effort : SURVEY_EFFORT;
    request.offered_cracks = NULL;
    request.weights = NULL;
    TRC_TRY(trc_encode_sliced_surface(encoder, &request, surface));
    temper(weights, trc_plane_pixels(job->source), surface->step * shift);
    trc_sparse_residual_job touches = job_after(job, shift, surface);
    double share = fmin(write_sparse_residual(&touches, surface, touched, out),
                        floor(LARGEST_SHARE * job->target));
    request = *job;
    request.step_hint = surface->step;
    if (share >= FEWEST_BYTES && !out->failed) {
        request.target = job->target - share;
        request.step_hint *= job->target / request.target;
        TRC_TRY(trc_encode_sliced_surface(encoder, &request, surface));
        if (fill_room(job, shift, surface, touched, out) && !out->failed) {
            surface->decoded.samples = touched;
            return TERRACE_OK;
        }
        request.target = job->target;
    }
    if (out->failed)
        return TERRACE_ERROR_MEMORY;
    trc_buffer_clear(out);
    return trc_encode_sliced_surface(encoder, &request, surface);
}
