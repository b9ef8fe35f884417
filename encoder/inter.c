/* Decides between inter and intra. An estimate catches scene cuts. Real sizes settle the rest, but
 * since they take a second encode, only now and then. */
#include "encoder/inter.h"

#include "common/steps.h"
#include "encoder/interview.h"
#include "encoder/settings.h"

enum {
    EARLY_TRIAL = 2,    /* a key frame's higher quality flatters the first prediction */
    TRIAL_INTERVAL = 8, /* frames between trials that a preset does not ask for */
    LIVE_MOTION_PIXELS =
        1024 * 768 /* the fastest preset has no time for more at 30 frames a second */
};

/* Fresh noise alone brings trc_prediction_cost to a little over 1, where the coders still find some
 * use for a prediction. */
#define SCENE_CUT 1.5
/* Prediction gets another trial once its cost has fallen to this share of that when it lost. */
#define RETRIAL_COST 0.75

static bool looks_for_motion(const trc_tools *tools) {
    const terrace_format *format = &tools->info->format;
    if (trc_is_lossy(tools->settings))
        return tools->preset->motion > TRC_MOTION_LIVE ||
               (int64_t)format->width * format->height <= LIVE_MOTION_PIXELS;
    return tools->preset->motion >=
           (trc_is_lossless(tools->settings) ? TRC_MOTION_LOSSLESS : TRC_MOTION_BOUNDED);
}

bool trc_tries_all(const trc_tools *tools, const trc_inter_state *state) {
    int interval = tools->preset->intra_interval;
    if (tools->scene->current > 0 && state->age % TRIAL_INTERVAL == 0)
        return true;
    return interval > 0 && looks_for_motion(tools) &&
           (state->age % interval == 0 || state->age == EARLY_TRIAL);
}

bool trc_tries_optional_key(const trc_tools *tools, trc_inter_state *state,
                            const trc_plane *reference, const trc_plane *source) {
    /* Float ranks are too wide for the estimate, so they get the regular trials. */
    bool measurable = trc_suits_surfaces(source);
    double cost = measurable ? trc_prediction_cost(reference, source, 0) : 1;
    bool both =
        state->age == 0 || trc_tries_all(tools, state) ||
        (state->winner == TRC_FROM_NOTHING && measurable ? cost < RETRIAL_COST * state->cost
                                                         : state->age % TRIAL_INTERVAL == 0);
    state->cost = both ? cost : state->cost;
    return both;
}

static bool start_search(trc_tools *tools, trc_predict_job *job) {
    job->fast = tools->preset->motion == TRC_MOTION_LIVE;
    job->moves_blocks = tools->preset->motion >= TRC_MOTION_BLOCKS;
    job->lossless = trc_is_lossless(tools->settings);
    job->map = &job->reference->map;
    return trc_pool_take_picture(&tools->pool, job->canvas, true, false);
}

terrace_status trc_inter_predict(trc_tools *tools, trc_predict_job job, trc_inter_state *state,
                                 trc_packet *packet, const trc_picture **prediction) {
    bool measurable = trc_suits_surfaces(job.source);
    trc_buffer *section = &tools->sections[TRC_SECTION_MOTION];
    trc_camera_motion motion = state->motion;
    trc_buffer_clear(section);
    *prediction = job.reference;
    if (measurable && looks_for_motion(tools)) {
        job.info = tools->info;
        job.reference_pose = state->has_pose ? &state->pose : NULL;
        job.source_pose = packet->tags.has_pose ? &packet->tags.pose : NULL;
        if (!start_search(tools, &job) ||
            !TRC_ENSURE(tools->predictor, trc_predictor_create(tools->info)) ||
            !(*prediction = trc_predict(tools->predictor, &job, &motion, section)))
            return TERRACE_ERROR_MEMORY;
    }
    packet->predicted = !measurable || trc_prediction_cost(&(*prediction)->plane, job.source,
                                                           job.tolerance) <= SCENE_CUT;
    if (packet->predicted) {
        state->motion = motion;
        packet->sections[TRC_SECTION_MOTION] = trc_bytes_of(section);
    } else {
        *prediction = NULL;
    }
    if (*prediction != job.canvas)
        trc_pool_give_picture(&tools->pool, job.canvas);
    return TERRACE_OK;
}

/* Of equally near views, the latest. */
static int nearest_earlier_view(const trc_scene *scene) {
    const double *own = scene->views[scene->current].pose.position;
    int nearest = 0;
    double min = INFINITY;
    for (int i = 0; i < scene->current; i++) {
        const double *other = scene->views[i].pose.position;
        double distance = hypot(hypot(own[0] - other[0], own[1] - other[1]), own[2] - other[2]);
        nearest = distance <= min ? i : nearest;
        min = fmin(min, distance);
    }
    return nearest;
}

terrace_status trc_inter_view_predict(trc_tools *tools, trc_predict_job job,
                                      const trc_float_map *map, trc_packet *packet,
                                      const trc_picture **prediction) {
    int index = nearest_earlier_view(tools->scene);
    const trc_scene_view *base = &tools->scene->views[index],
                         *own = &tools->scene->views[tools->scene->current];
    trc_buffer *section = &tools->sections[TRC_SECTION_MOTION];
    job.reference = base->decoded;
    if (!trc_suits_surfaces(job.source) || !trc_float_maps_match(map, &job.reference->map))
        return TERRACE_OK;
    if (!start_search(tools, &job) ||
        !trc_predict_view(job, &(trc_view_camera){base->info, base->pose},
                          &(trc_view_camera){own->info, own->pose}, section))
        return TERRACE_ERROR_MEMORY;
    packet->predicted = true;
    packet->base = tools->scene->current - index;
    packet->sections[TRC_SECTION_MOTION] = trc_bytes_of(section);
    *prediction = job.canvas;
    return TERRACE_OK;
}

void trc_inter_advance(trc_inter_state *state, const trc_packet *packet, bool due) {
    state->age++;
    if (due)
        *state = (trc_inter_state){0};
    if (packet->key)
        state->motion = (trc_camera_motion){0};
    state->has_pose = packet->tags.has_pose;
    state->pose = packet->tags.pose;
}
