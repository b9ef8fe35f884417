/* Shares a frame's bytes between its surface and a sparse residual. A bit should buy as much in
 * both, so a first pass of the surface sets the residual's lambda, and that its share. */
#include "common/sparse_residual.h"

#include "common/steps.h"
#include "encoder/modes/modes.h"
#include "encoder/samples/pyramid.h"

enum {
    MIN_BYTES = 24,    /* under this, learning its contexts costs more than the residual saves */
    SECTION_BYTES = 4, /* what another section may add to the packet's header */
    MAX_PASSES = 10
};

/* Over the surface's own lambda: the weighted surface will leave less to mend than the first pass.
 */
#define LAMBDA_FACTOR 2.5F
#define MAX_SHARE 0.4
#define STEPS_PER_UNIT 10 /* the surface's step over the smallest change */
#define TOLERANCE 0.008   /* the share of the goal that may go unused */

/* Pixels of motion up to which an error's damage is its square times the weight. */
#define LINEAR_REACH 1.0
/* The motion of one step, in pixels, at which the weights are half trusted. */
#define HALF_TRUST 1.5

static double shift_of(const trc_pass *pass) {
    return fabs(pass->tools->settings->shift * pass->source->unit);
}

static trc_sparse_residual_job job_after(const trc_pass *pass, double step) {
    return (trc_sparse_residual_job){
        .source = pass->source->narrow.samples,
        .weights = pass->weights,
        .lambda = LAMBDA_FACTOR * TRC_PYRAMID_LAMBDA * (float)(step * step),
        .unit = (int32_t)fmin(fmax(step / STEPS_PER_UNIT, 1), UINT16_MAX),
        .max_error = (int32_t)fmin(fmax(LINEAR_REACH / shift_of(pass), 1), INT32_MAX)};
}

/* A large error carries a pixel past the neighbours that its weight was measured on, so the coarser
 * the surface, the more alike the pixels are. */
static void even_out(float *weights, size_t pixels, double step_motion) {
    float trust = (float)(1 / (1 + pow(step_motion / HALF_TRUST, 4)));
    for (size_t i = 0; i < pixels; i++)
        weights[i] = 1 + trust * (weights[i] - 1);
}

/* Returns the section's size. */
static double write_residual(const trc_pass *pass, const trc_sparse_residual_job *job,
                             int32_t *surface, int32_t *decoded) {
    trc_buffer *out = &pass->tools->sections[TRC_SECTION_EXACT];
    trc_plane plane = pass->source->narrow;
    plane.samples = surface;
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_sparse_residual(&coder, &plane, decoded, job);
    trc_coder_finish(&coder);
    return (double)out->size;
}

/* Moves lambda until the residual nearly fills what the surface left. Returns whether it does. */
static bool fill_room(const trc_pass *pass, const trc_surface *surface, int32_t *samples,
                      int32_t *decoded) {
    double target = (double)pass->byte_target, room = target - SECTION_BYTES - surface->score.bytes;
    double slack = fmax(TOLERANCE * target, 2);
    trc_sparse_residual_job job = job_after(pass, surface->step);
    float too_low = 0, too_high = 0;
    for (int i = 0; i < MAX_PASSES && room > slack; i++) {
        double bytes = write_residual(pass, &job, samples, decoded);
        /* Later passes settle for less, since sizes scatter. */
        if (bytes <= room && bytes >= room - slack * (i < MAX_PASSES / 2 ? 1 : 2))
            return true;
        *(bytes > room ? &too_low : &too_high) = job.lambda;
        job.lambda *= (float)fmax(pow(bytes / (room - slack / 2), 0.8), 0.25);
        if (too_low > 0 && too_high > 0 && !(job.lambda > too_low && job.lambda < too_high))
            job.lambda = sqrtf(too_low * too_high);
    }
    return false;
}

/* Codes the residual on the candidate's surface, and keeps it if `fills` and it fills the room. */
static terrace_status try_residual(trc_pass *pass, const trc_surface *surface, bool fills,
                                   trc_candidate *candidate) {
    trc_pool *pool = &pass->tools->pool;
    const trc_buffer *section = &pass->tools->sections[TRC_SECTION_EXACT];
    int32_t *decoded = trc_pool_take(pool, TRC_WORD_PLANE);
    if (!decoded)
        return TERRACE_ERROR_MEMORY;
    trc_sparse_residual_job job = job_after(pass, surface->step);
    if (!fills)
        write_residual(pass, &job, candidate->decoded, decoded);
    bool kept = fills && fill_room(pass, surface, candidate->decoded, decoded) && section->size > 0;
    trc_pool_give(pool, kept ? candidate->decoded : decoded);
    if (kept) {
        candidate->decoded = decoded;
        candidate->packet.corrected = candidate->packet.sparse_residual = true;
        candidate->packet.sections[TRC_SECTION_EXACT] = trc_bytes_of(section);
    }
    return section->failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

terrace_status trc_encode_with_sparse_residual(trc_pass *pass, const trc_surface_job *job,
                                               trc_surface *surface, trc_candidate *candidate) {
    trc_surface_encoder *encoder = &pass->tools->surfaces;
    trc_surface_job first = *job, final = *job;
    first.preset = trc_preset_variant(job->preset, TRC_FOR_FIRST_PASS);
    first.offered_cracks = NULL;
    first.distortion.weights = NULL;
    TRC_TRY(trc_encode_surface(encoder, &first, surface));
    even_out(pass->weights, trc_plane_pixels(job->distortion.source),
             surface->step * shift_of(pass));
    TRC_TRY(try_residual(pass, surface, false, candidate));
    double share = fmin((double)pass->tools->sections[TRC_SECTION_EXACT].size,
                        floor(MAX_SHARE * job->goal.target));
    final.step_hint = surface->step;
    if (share >= MIN_BYTES) {
        final.goal.target -= share;
        final.step_hint *= job->goal.target / final.goal.target;
        TRC_TRY(trc_encode_surface(encoder, &final, surface));
        TRC_TRY(try_residual(pass, surface, true, candidate));
        final.goal = job->goal;
    }
    return candidate->packet.sparse_residual ? TERRACE_OK
                                             : trc_encode_surface(encoder, &final, surface);
}
