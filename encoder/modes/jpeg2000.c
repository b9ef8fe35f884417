/* The mode that stops a surface at a coarse grid, and codes the residual with JPEG2000. */
#include "common/steps.h"
#include "encoder/modes/modes.h"
#include "encoder/settings.h"
#include "encoder/surface/residual.h"

enum {
    PAPER_SPACING = 8,
    MAX_CHOSEN_SPACING = 32, /* a coarser grid costs far more in boundaries than it saves */
    REFILLS = 2
};

/* The grid's quantiser step under a residual, over the step of a full grid that meets the goal. */
#define GRID_STEP 0.9
/* And over the width of an error bound, where the residual is not truncated. */
#define BOUNDED_STEP 2.0
/* Under a byte target, the most that regions and samples take before a residual that must follow.
 */
#define SURFACE_SHARE 0.9
/* A grid within this factor of the squared error is steered to it: JPEG2000's first bytes buy
 * little. */
#define SURFACE_REACH 1.1
/* A chosen grid is the finest that leaves the residual this share of the bytes. A larger share
 * makes the frame larger. */
#define MIN_RESIDUAL_SHARE 0.1
#define BYTE_SLACK 0.02 /* of a byte target, that may go unused */

/* The error that every sample may have, as the surface tools see it. */
static double uniform_bound(const trc_pass *pass) {
    const trc_plane *source = &pass->source->picture.plane;
    const trc_bounds *bounds = &pass->source->bounds;
    int64_t reach = bounds->max_error;
    for (size_t i = 0, pixels = bounds->min ? trc_plane_pixels(source) : 0; i < pixels; i++) {
        if (source->holes[i])
            continue;
        if (bounds->min[i] > source->lowest)
            reach = trc_clamp((int64_t)source->samples[i] - bounds->min[i], 0, reach);
        if (bounds->max[i] < source->highest)
            reach = trc_clamp((int64_t)bounds->max[i] - source->samples[i], 0, reach);
    }
    /* Widening drops up to a unit of the narrow plane. */
    int shift = trc_surface_shift(source);
    return (double)trc_clamp((reach >> shift) - (shift > 0), 0, 1 << TRC_SURFACE_BITS);
}

terrace_status trc_add_jpeg2000(trc_pass *pass, const trc_surface *surface, int spacing,
                                trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    trc_buffer *section = &tools->sections[TRC_SECTION_RESIDUAL];
    int32_t *before = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!before)
        return TERRACE_ERROR_MEMORY;
    trc_residual_job job = {.source = &pass->source->narrow,
                            .surface =
                                memcpy(before, candidate->decoded,
                                       trc_plane_pixels(&pass->source->narrow) * sizeof *before),
                            .goal = TRC_RESIDUAL_SQUARED_ERROR,
                            .target = pass->squared_error,
                            .passes = tools->preset->residual_passes,
                            .spacing = spacing,
                            .scratch = &tools->spare,
                            .slack = BYTE_SLACK * (double)pass->byte_target};
    if (pass->byte_target) {
        job.goal = TRC_RESIDUAL_BYTES;
        job.target = (double)pass->byte_target - surface->score.bytes;
    } else if (trc_has_only_bounds(pass)) {
        job.goal = TRC_RESIDUAL_MAX_ERROR;
        job.target = uniform_bound(pass);
    }
    TRC_TRY(trc_encode_residual(&job, section, candidate->decoded));
    candidate->packet.sections[TRC_SECTION_RESIDUAL] = trc_bytes_of(section);
    trc_pool_give(&tools->pool, before);
    return TERRACE_OK;
}

/* A grid's samples are worth quantising as finely as they would be if it were refined to the end.
 */
static terrace_status find_step(trc_pass *pass, trc_surface_job job) {
    if (trc_has_only_bounds(pass)) {
        pass->surface_step = BOUNDED_STEP * (2 * uniform_bound(pass) + 1);
        return TERRACE_OK;
    }
    trc_surface surface;

    job.preset = trc_preset_variant(job.preset, TRC_FOR_FIRST_PASS);
    TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &job, &surface));
    pass->surface_step = surface.step;
    return TERRACE_OK;
}

static terrace_status encode_grid(trc_pass *pass, trc_surface_job *job, trc_surface *surface) {
    job->goal = (trc_goal){TRC_GOAL_STEP, GRID_STEP * pass->surface_step};
    return trc_encode_surface(&pass->tools->surfaces, job, surface);
}

/* Whether the grid alone takes nearly all of a byte target, or nearly meets a squared error. */
static bool leaves_little(const trc_pass *pass, const trc_surface *surface) {
    return pass->byte_target
               ? surface->score.bytes > floor(SURFACE_SHARE * (double)pass->byte_target)
               : isfinite(pass->squared_error) &&
                     surface->score.errors.squared < SURFACE_REACH * pass->squared_error;
}

/* Follows the grid with its residual. A grid that leaves little is first steered to the goal. */
static terrace_status encode_residual(trc_pass *pass, trc_surface_job *job, trc_surface *surface,
                                      trc_candidate *candidate) {
    if (leaves_little(pass, surface)) {
        if (pass->byte_target) {
            job->goal =
                (trc_goal){TRC_GOAL_BYTES, floor(SURFACE_SHARE * (double)pass->byte_target)};
        } else {
            job->goal = (trc_goal){TRC_GOAL_SQUARED_ERROR, pass->squared_error};
            job->step_hint = surface->step;
        }
        TRC_TRY(trc_encode_surface(&pass->tools->surfaces, job, surface));
    }
    return trc_add_jpeg2000(pass, surface, job->spacing, candidate);
}

/* Doubles the job's spacing until the residual carries the detail. */
static terrace_status choose_grid(trc_pass *pass, trc_surface_job *job, trc_surface *surface,
                                  trc_candidate *candidate) {
    for (;; job->spacing *= 2) {
        bool last = job->spacing >= MAX_CHOSEN_SPACING;
        TRC_TRY(encode_grid(pass, job, surface));
        if (!last && leaves_little(pass, surface))
            continue;
        TRC_TRY(encode_residual(pass, job, surface, candidate));
        double residual = (double)candidate->packet.sections[TRC_SECTION_RESIDUAL].size;
        if (last || residual >= MIN_RESIDUAL_SHARE * (surface->score.bytes + residual))
            return TERRACE_OK;
    }
}

terrace_status trc_mode_jpeg2000(trc_pass *pass, trc_candidate *candidate) {
    const terrace_settings *settings = pass->tools->settings;
    trc_surface_job job;
    trc_surface surface;
    TRC_TRY(trc_start_surface(pass, &job));
    if (pass->surface_step > 0) /* it only competes with a full grid */
        job.preset = trc_preset_variant(job.preset, TRC_FOR_LONG_SHOT);
    else
        TRC_TRY(find_step(pass, job));
    job.spacing = settings->grid                               ? settings->grid
                  : settings->profile == TERRACE_PROFILE_PAPER ? PAPER_SPACING
                                                               : TRC_JPEG2000_SPACING;
    TRC_TRY(trc_direct_surface(pass, &job, candidate));
    /* Of a byte target, the residual gets its share over any grid. */
    if (settings->residual == TERRACE_RESIDUAL_JPEG2000 && !settings->grid && !pass->byte_target) {
        TRC_TRY(choose_grid(pass, &job, &surface, candidate));
    } else {
        TRC_TRY(encode_grid(pass, &job, &surface));
        TRC_TRY(encode_residual(pass, &job, &surface, candidate));
    }
    /* What JPEG2000 cannot fill goes back to the samples. */
    const trc_bytes *residual = &candidate->packet.sections[TRC_SECTION_RESIDUAL];
    double target = (double)pass->byte_target;
    for (int i = 0;
         i < REFILLS && surface.score.bytes + (double)residual->size < (1 - BYTE_SLACK) * target;
         i++) {
        job.goal = (trc_goal){TRC_GOAL_BYTES, target - (double)residual->size};
        TRC_TRY(trc_encode_surface(&pass->tools->surfaces, &job, &surface));
        TRC_TRY(trc_add_jpeg2000(pass, &surface, job.spacing, candidate));
    }
    trc_take_surface(&surface, candidate);
    return trc_finish_surface(pass, candidate);
}
