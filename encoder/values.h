/* Codes the valid samples of a frame: tries the tools that may suit it, and keeps the best. */
#ifndef TRC_VALUES_H
#define TRC_VALUES_H

#include "common/bitstream/packet.h"
#include "encoder/quality.h"
#include "encoder/slices.h"

#define TRC_FULL_ENOUGH 0.975 /* of a byte target */

/* One way to code the samples. */
typedef struct {
    bool ready;
    trc_coding coding;
    trc_buffer regions, samples, residual, exact;
    bool corrected, touched, sliced;
    bool lossless;    /* then `decoded` is not written */
    int32_t *decoded; /* these two arrays may be exchanged for others of their size */
    uint8_t *cracks;  /* written only if there are regions */
    double step;      /* of a surface's quantiser */
    double cost;      /* under a byte target, the error that it is judged by */
} trc_candidate;

typedef struct {
    const terrace_image *image;
    const trc_plane *source;
    const trc_picture *prediction; /* or NULL */
    trc_bounds bounds;
    double squared_error; /* the most allowed, in the plane's units, or INFINITY */
    size_t byte_target;   /* for the best quality in this many bytes; 0 for the fewest bytes */
    bool loose;           /* that target need not be filled closely */
    size_t byte_limit;    /* past which the result is of no use */
    double step_hint;
    double steady_step; /* if not 0, a quantiser step to keep if it meets the squared error */
    double
        fineness; /* if above 1, the step should be this many times finer than that error needs */
    double unit;  /* stored units in one of the plane's */
} trc_values_job;

static inline bool trc_has_only_bounds(const trc_values_job *job) {
    return !job->byte_target && !isfinite(job->squared_error);
}

typedef struct trc_values trc_values;

/* Keeps the pointers. Each tool is made when a frame first needs it. */
trc_values *trc_values_create(const terrace_stream_info *info, const terrace_settings *settings,
                              trc_sliced_encoder *sliced);
void trc_values_destroy(trc_values *values);

/* *result is valid until the next call. It is not ready if nothing came within the byte limit, and
 * it is over a byte target only if nothing is smaller. */
terrace_status trc_encode_values(trc_values *values, const trc_values_job *job,
                                 trc_candidate **result, terrace_error *error);

static inline size_t trc_candidate_bytes(const trc_candidate *candidate) {
    return candidate->regions.size + candidate->samples.size + candidate->residual.size +
           candidate->exact.size;
}

#endif
