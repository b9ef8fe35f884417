/* Decides whether a frame leans on the one before. A quick estimate catches scene cuts. Real sizes
 * settle the rest, but since they take a second encode, only now and then. */
#include "encoder/inter.h"

#include "common/steps.h"
#include "encoder/settings.h"

enum {
    REVIEW_INTERVAL = 8,
    EARLY_REVIEW = 2, /* a key frame's higher quality flatters the first prediction */
    ALWAYS_BOTH_EFFORT = 8,
    LIVE_MOTION_PIXELS = 1024 * 768, /* effort 1 has no time for more at 30 frames a second */
    LOSSLESS_MOTION_EFFORT = 7 /* motion gains the exact coder little, for as much time again */
};

/* Fresh noise alone brings trc_prediction_cost to a little over 1, where the coders still find some
 * use for a prediction. */
#define SCENE_CUT 1.5

void trc_inter_encoder_free(trc_inter_encoder *encoder) {
    trc_predictor_destroy(encoder->predictor);
    trc_buffer_free(&encoder->section);
}

static bool looks_for_motion(const trc_inter_encoder *encoder) {
    const terrace_settings *settings = encoder->settings;
    const terrace_format *format = &encoder->info->format;
    if (trc_is_lossy(settings))
        return settings->effort > 1 ||
               (int64_t)format->width * format->height <= LIVE_MOTION_PIXELS;
    return settings->effort >=
           (trc_is_lossless(settings) ? LOSSLESS_MOTION_EFFORT : TRC_RIVALS_EFFORT);
}

bool trc_inter_tries_both(const trc_inter_encoder *encoder, const trc_inter_state *state) {
    /* The wavelet of effort 1 chooses for each tile, and has no time for a second encode. */
    return encoder->settings->effort > 1 &&
           (trc_is_lossy(encoder->settings) || looks_for_motion(encoder)) &&
           (state->age % REVIEW_INTERVAL == 0 || state->age == EARLY_REVIEW ||
            encoder->settings->effort >= ALWAYS_BOTH_EFFORT);
}

static terrace_status find_motion(trc_inter_encoder *encoder, trc_predict_job *job,
                                  trc_inter_state *state, trc_packet *packet,
                                  const trc_picture **prediction) {
    job->fast = encoder->settings->effort == 1;
    job->moves_blocks = encoder->settings->effort >= 4;
    job->reference_pose = state->has_pose ? &state->pose : NULL;
    job->source_pose = packet->tags.has_pose ? &packet->tags.pose : NULL;
    job->map = &job->reference->map;
    if (!TRC_ENSURE(encoder->predictor, trc_predictor_create(encoder->info)))
        return TERRACE_ERROR_MEMORY;
    trc_camera_motion motion = state->motion;
    const trc_picture *moved = trc_predict(encoder->predictor, job, &motion, &encoder->section);
    if (!moved)
        return TERRACE_ERROR_MEMORY;
    if (trc_prediction_cost(&moved->plane, job->source, job->tolerance) > SCENE_CUT)
        return TERRACE_OK;
    state->motion = motion;
    packet->sections[TRC_SECTION_MOTION] = trc_bytes_of(&encoder->section);
    *prediction = moved;
    return TERRACE_OK;
}

terrace_status trc_inter_predict(trc_inter_encoder *encoder, trc_predict_job job,
                                 trc_inter_state *state, trc_packet *packet,
                                 const trc_picture **prediction) {
    bool measurable = trc_suits_surfaces(job.source);
    if (measurable && job.canvas && looks_for_motion(encoder))
        TRC_TRY(find_motion(encoder, &job, state, packet, prediction));
    else if (!measurable ||
             trc_prediction_cost(&job.reference->plane, job.source, job.tolerance) <= SCENE_CUT)
        *prediction = job.reference;
    packet->predicted = *prediction != NULL;
    return TERRACE_OK;
}

void trc_inter_advance(trc_inter_state *state, const trc_packet *packet) {
    state->age++;
    if (packet->key)
        *state = (trc_inter_state){0};
    state->has_pose = packet->tags.has_pose;
    state->pose = packet->tags.pose;
}
