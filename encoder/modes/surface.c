/* The modes whose grid of samples is refined to the pixels. */
#include "common/steps.h"
#include "encoder/modes/modes.h"
#include "encoder/settings.h"

enum { STEADY_TRIES = 2, MIN_SLICE_BYTES = 1000 };

/* The share of its squared error that a steady step aims at after a miss. */
#define RETRY_AIM 0.9
/* The quantiser step of a base layer, over the width of the error bound. */
#define BASE_LAYER_STEP 1.5
/* The most by which a whole search lowers the cost of its first trial. */
#define SEARCH_GAIN 1.15

/* The same job, for an estimate by the wavelet. */
static trc_surface_job as_estimate(trc_surface_job job) {
    job.preset = trc_preset_variant(job.preset, TRC_FOR_ESTIMATES);
    job.distortion = (trc_distortion){.source = job.distortion.source};
    job.offered_cracks = NULL;

    return job;
}

/* Lowers a key frame's squared error to what a step that is finer by the pass's fineness leaves. */
static terrace_status boost_key_frame(trc_pass *pass, trc_surface_job job) {
    static const double MIN_SHARE = 0.25; /* clean depth would otherwise go exact */
    trc_surface plain, finer;
    TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &job, &plain));
    job.goal = (trc_goal){TRC_GOAL_STEP, plain.step / pass->fineness};
    TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &job, &finer));
    /* Bytes that grow faster than the step shrinks are going to noise, which no frame inherits. */
    double part =
        log(pass->fineness) / log(fmax(finer.score.bytes / plain.score.bytes, pass->fineness));
    double share = finer.score.errors.squared / fmax(plain.score.errors.squared, 1);
    pass->squared_error *= pow(fmin(fmax(share, MIN_SHARE), 1), part * part);
    pass->step_hint = plain.step / pow(pass->fineness, part * part);
    pass->fineness = 0;
    return TERRACE_OK;
}

/* Time grows with the bytes, so live presets slice the surfaces in which that costs least. */
static bool is_sliced(const trc_pass *pass) {
    const trc_tools *tools = pass->tools;
    size_t bytes = pass->byte_target ? pass->byte_target : pass->last_bytes;
    return tools->large ||
           (tools->preset->search.depth == TRC_SEARCH_FAST && !pass->source->segment_cracks &&
            (trc_has_only_bounds(pass) || bytes >= MIN_SLICE_BYTES * (size_t)tools->slices));
}

static trc_surface_job full_grid_job(const trc_pass *pass) {
    const trc_source *source = pass->source;
    bool paper = pass->tools->settings->profile == TERRACE_PROFILE_PAPER;
    trc_synthesis *model = source->synthesis;
    trc_distortion distortion = {.source = &source->narrow};
    if (model)
        distortion = (trc_distortion){
            &source->narrow, model->weights, model->targets, model->edge_weights,
            .synthesis = pass->tools->preset->search.depth > TRC_SEARCH_FAST ? model : NULL};
    return (trc_surface_job){
        .distortion = distortion,
        .goal = pass->byte_target ? (trc_goal){TRC_GOAL_BYTES, (double)pass->byte_target}
                                  : (trc_goal){TRC_GOAL_SQUARED_ERROR, pass->squared_error},
        .preset = pass->tools->preset,
        .spacing = 1,
        .fixed_cracks = paper ? source->segment_cracks : NULL,
        .offered_cracks = paper ? NULL : source->segment_cracks,
        .prediction =
            trc_suits_surfaces(&source->picture.plane) ? trc_picture_plane(pass->prediction) : NULL,
        .predicted_cracks = trc_picture_cracks(pass->prediction),
        .sliced = is_sliced(pass),
        .loose = pass->loose,
        .step_hint = pass->step_hint,
        .edges = pass->edges};
}

terrace_status trc_start_surface(trc_pass *pass, trc_surface_job *job) {
    trc_tools *tools = pass->tools;
    TRC_TRY(trc_analyse_source(tools, pass->source, pass->error));
    if (pass->fineness > 1)
        TRC_TRY(boost_key_frame(pass, as_estimate(full_grid_job(pass))));
    *job = full_grid_job(pass);
    return TERRACE_OK;
}

terrace_status trc_direct_surface(trc_pass *pass, trc_surface_job *job, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    job->decoded = candidate->decoded = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    job->cracks = candidate->cracks = trc_pool_take(&tools->pool, TRC_BYTE_PLANE);
    return job->decoded && job->cracks ? TERRACE_OK : TERRACE_ERROR_MEMORY;
}

void trc_take_surface(const trc_surface *surface, trc_candidate *candidate) {
    trc_packet *packet = &candidate->packet;
    candidate->coded = true;
    packet->coding = TRC_CODING_SURFACE;
    packet->sliced_surface = surface->sliced;
    packet->sections[TRC_SECTION_REGIONS] = trc_bytes_of(&surface->regions);
    packet->sections[TRC_SECTION_SAMPLES] = trc_bytes_of(&surface->samples);
}

terrace_status trc_finish_surface(trc_pass *pass, trc_candidate *candidate) {
    trc_plane decoded = pass->source->picture.plane;
    decoded.samples = candidate->decoded;
    trc_widen_surface(&decoded);
    return trc_enforce_bounds(pass, candidate);
}

/* Tries the steady step, or one a little finer, and searches only if those miss the goal. */
static terrace_status encode_to_goal(trc_pass *pass, const trc_surface_job *job,
                                     trc_surface *surface) {
    trc_surface_job steady = *job;
    steady.goal = (trc_goal){TRC_GOAL_STEP, pass->steady_step};
    for (int i = 0; i < STEADY_TRIES && pass->steady_step > 0; i++) {
        TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &steady, surface));
        double error = surface->score.errors.squared;
        if (error <= pass->squared_error)
            return TERRACE_OK;
        steady.goal.target *= fmax(RETRY_AIM * pass->squared_error / fmax(error, 1), 0.5);
    }
    return trc_encode_surface(&pass->tools->surfaces, job, surface);
}

/* One quick surface at the labels' lambda tells whether a search could beat them. */
static terrace_status may_beat_labels(trc_pass *pass, trc_surface_job *job, bool *may) {
    double scale = pass->source->synthesis->scale;
    trc_surface_job probe = *job;
    trc_surface surface;
    probe.goal = (trc_goal){TRC_GOAL_STEP, sqrt(pass->lambda / TRC_LAMBDA / scale)};
    probe.one_map = true;
    TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &probe, &surface));
    double cost = surface.score.errors.weighted * scale + 8 * pass->lambda * surface.score.bytes;
    *may = cost < SEARCH_GAIN * pass->labels_cost;
    job->step_hint = probe.goal.target * surface.score.bytes / job->goal.target;
    return TERRACE_OK;
}

terrace_status trc_mode_surface(trc_pass *pass, trc_candidate *candidate) {
    trc_surface_job job;
    trc_surface surface;
    TRC_TRY(trc_start_surface(pass, &job));
    bool may_win = true;
    if (pass->labels_cost > 0)
        TRC_TRY(may_beat_labels(pass, &job, &may_win));
    if (!may_win)
        return TERRACE_OK;
    TRC_TRY(trc_direct_surface(pass, &job, candidate));
    TRC_TRY(encode_to_goal(pass, &job, &surface));
    trc_take_surface(&surface, candidate);
    /* The next frame's map will follow its step, and so take a part of the change in size. */
    pass->surface_step = pass->byte_target ? sqrt(surface.step * surface.map_step) : surface.step;
    pass->surface_error = surface.score.errors.squared;
    pass->edges = surface.edges;
    if (pass->source->synthesis && pass->lambda == 0)
        pass->lambda = TRC_LAMBDA * surface.step * surface.step * pass->source->synthesis->scale;
    if (surface.score.errors.squared > pass->squared_error) /* even at the finest step */
        TRC_TRY(trc_add_jpeg2000(pass, &surface, job.spacing, candidate));
    TRC_TRY(trc_finish_surface(pass, candidate));
    pass->broke_bounds = candidate->packet.corrected;
    return TERRACE_OK;
}

/* Smooth depth is smaller this way, and piecewise-constant depth straight from the exact coder. */
terrace_status trc_mode_base_layer(trc_pass *pass, trc_candidate *candidate) {
    const trc_source *source = pass->source;
    if (trc_has_only_bounds(pass) ? trc_surface_shift(&source->picture.plane) > 0
                                  : !pass->broke_bounds)
        return TERRACE_OK;
    trc_surface_job job;
    trc_surface surface;
    TRC_TRY(trc_start_surface(pass, &job));
    job.goal = (trc_goal){TRC_GOAL_STEP,
                          BASE_LAYER_STEP *
                              (2 * trc_mean_bound(&source->bounds, &source->picture.plane) + 1)};
    if (trc_has_only_bounds(pass) && job.preset->search.skip_grade != TRC_WAVELET) {
        trc_surface_job estimate = as_estimate(job);
        TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &estimate, &surface));
        /* The pyramid makes far better use of a prediction than the wavelet does. */
        if (surface.score.bytes / (pass->prediction ? 3 : 1) >= (double)pass->byte_limit)
            return TERRACE_OK;
    }
    TRC_TRY(trc_direct_surface(pass, &job, candidate));
    TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &job, &surface));
    if (trc_has_only_bounds(pass)) {
        pass->surface_step = surface.step;
        if (surface.score.bytes >= (double)pass->byte_limit)
            return TERRACE_OK;
    }
    trc_take_surface(&surface, candidate);
    TRC_TRY(trc_finish_surface(pass, candidate));
    candidate->coded &=
        candidate->packet.corrected || surface.score.errors.squared <= pass->squared_error;
    return TERRACE_OK;
}
