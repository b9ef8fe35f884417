/* Mode decision. A frame takes one quality, or several if it has floats; each quality takes a pass
 * for each reference that is worth trying; and each pass makes a candidate in every mode on its
 * list. All candidates meet in offer(). */
#include "encoder/mode_decision.h"

#include "common/format.h"
#include "common/steps.h"
#include "encoder/holes.h"
#include "encoder/kernels.h"
#include "encoder/modes/modes.h"
#include "encoder/settings.h"

enum { FILLING_PASSES = 10 };

/* Fast presets choose anew at this interval of frames: between soft and sharp edges, and whether to
 * try a base layer that has lost. */
enum { CARRY_PERIOD = 8 };

/* Where a key frame is optional, an inter packet must be under this share of its size. */
#define WORTHWHILE_INTER 0.97

/* The frame in hand. */
typedef struct {
    trc_frame_coder *coder;
    trc_tools *tools;
    trc_choice *best;
    trc_frame_job *job;
    terrace_error *error;
    size_t smallest; /* the least that a candidate of the present quality has weighed */
} decision;

static terrace_status import(trc_tools *tools, const terrace_image *image,
                             const trc_markers *markers, trc_picture *picture,
                             terrace_error *error) {
    if (!trc_pool_take_picture(&tools->pool, picture, false, true))
        return TERRACE_ERROR_MEMORY;
    return trc_picture_import(picture, &tools->info->format, markers, image,
                              tools->settings->threads, error);
}

terrace_status trc_import_frame(trc_frame_coder *coder, const terrace_image *image,
                                const trc_markers *markers, terrace_error *error) {
    trc_pool_give_picture(&coder->tools->pool, &coder->best.picture);
    trc_pool_give_picture(&coder->tools->pool, &coder->imported);
    return import(coder->tools, image, markers, &coder->imported, error);
}

static bool has_ceiling(const decision *d) {
    return trc_has_ceiling(d->tools->settings);
}

static size_t raw_bytes(const terrace_format *format) {
    return trc_row_bytes(format) * (size_t)format->height;
}

/* A raw packet knows of no markers, so it cannot hold one that is above the maximum. */
static bool can_store_raw(const decision *d) {
    const trc_markers *markers = &d->job->markers;
    uint32_t max = d->tools->info->format.max_value;
    for (int i = 0; i < markers->count && max; i++)
        if ((uint32_t)markers->values[i] > max)
            return false;
    return !d->job->header.dropped;
}

/* ---- Comparing ---- */

static bool beats_best(const decision *d, const trc_pass *pass, const trc_packet *packet,
                       trc_score score) {
    const trc_choice *best = d->best;
    if (!best->found)
        return true;
    if (has_ceiling(d)) {
        /* Passes can differ many times in error, which then counts for more than filling
         * the target does. */
        double target = (double)d->job->budget.target;
        bool by_error =
            (best->packet.predicted != packet->predicted || best->packet.base != packet->base ||
             trc_tunes_for_synthesis(d->tools->settings)) &&
            fmax(score.bytes, best->score.bytes) <= target;
        return trc_is_better((trc_goal){TRC_GOAL_BYTES, by_error ? INFINITY : target}, score,
                             best->score);
    }
    if (pass && pass->lambda > 0)
        return trc_costs_less(sqrt(pass->lambda / TRC_LAMBDA), score, best->score);
    /* At a steady step, the error that inter saves goes to later frames, and so is worth bytes. */
    if (pass && pass->steady_step > 0 && best->packet.predicted && !packet->predicted &&
        !trc_costs_less(pass->steady_step * pass->source->unit, score, best->score))
        return false;
    return trc_is_better((trc_goal){TRC_GOAL_SQUARED_ERROR, INFINITY}, score, best->score);
}

/* Keeps the packet if it meets the request and is the best so far, and says whether it did. */
static bool offer(decision *d, const trc_pass *pass, const trc_packet *packet, trc_errors errors) {
    size_t charge = trc_rate_charge(d->job->rate, packet);
    trc_score score = {(double)charge / (d->job->key_header && !packet->key ? WORTHWHILE_INTER : 1),
                       errors};
    d->smallest = charge < d->smallest ? charge : d->smallest;
    if (errors.squared > d->job->quality.squared_error || isinf(errors.worst) ||
        charge > d->job->budget.max || !beats_best(d, pass, packet, score))
        return false;
    trc_choice *best = d->best;
    trc_pool_give_picture(&d->tools->pool, &best->picture);
    *best = (trc_choice){true, *packet, best->bytes, charge, score, .history = d->coder->history};
    trc_buffer_clear(&best->bytes);
    trc_packet_write(packet, &best->bytes);
    return true;
}

/* ---- One pass ---- */

/* What is left of `total` for the samples, once the header has stated their sizes. At least 1. */
static size_t room_for_samples(const decision *d, trc_packet packet, size_t total) {
    const terrace_settings *settings = d->tools->settings;
    size_t stated = trc_forces_jpeg2000(settings) || settings->grid > 1 ? total : 0;
    packet.coding = TRC_CODING_SURFACE;
    packet.sliced_surface = d->tools->slices > 1;
    packet.sections[TRC_SECTION_REGIONS].size = total;
    packet.sections[TRC_SECTION_SAMPLES].size = packet.sections[TRC_SECTION_RESIDUAL].size = stated;
    size_t rest = trc_rate_charge(d->job->rate, &packet) - total - 2 * stated;
    return total > rest ? total - rest : 1;
}

static void set_budget(const decision *d, size_t floor) {
    trc_frame_job *job = d->job;
    job->floor = floor;
    job->budget = job->given_budget
                      ? *job->given_budget
                      : trc_rate_raise(trc_rate_byte_budget(job->rate, &job->header, floor),
                                       job->min_target, job->past_ceiling);
}

/* Sets the pass's goal, now that the packet has everything but its samples. */
static void set_goal(const decision *d, const trc_packet *packet, size_t floor, trc_pass *pass) {
    const trc_history *last = &d->coder->history;
    if (has_ceiling(d) && !d->best->found)
        set_budget(d, floor);
    if (!has_ceiling(d) || trc_bounds_are_set(&pass->source->bounds))
        return;
    pass->byte_target = room_for_samples(d, *packet, d->job->budget.target);
    pass->fits_exactly = d->job->budget.exact;
    pass->loose = d->job->budget.carries && d->tools->preset->search.depth == TRC_SEARCH_FAST;
    /* As after a key frame, the last step may have served a far larger target. */
    if (last->sample_bytes > 2 * pass->byte_target)
        pass->step_hint *= pow((double)last->sample_bytes / (double)pass->byte_target, 0.8);
}

static size_t size_to_beat(const decision *d, const trc_pass *pass, size_t floor) {
    if (pass->byte_target)
        return pass->byte_target;
    if (has_ceiling(d))
        return d->job->budget.target + 1;
    if (d->best->found)
        return (size_t)fmax(d->best->score.bytes - (double)floor, 1);
    return can_store_raw(d) ? raw_bytes(&d->tools->info->format) : SIZE_MAX / 2;
}

/* Offers the candidate, and gives its planes to the best picture or back to the pool. */
static void offer_candidate(decision *d, const trc_pass *pass, trc_candidate *candidate,
                            const trc_inter_state *inter) {
    trc_packet *packet = &candidate->packet;
    trc_plane decoded = pass->source->picture.plane;
    if (candidate->coded && candidate->decoded) {
        decoded.samples = candidate->decoded;
        trc_avoid_markers(&packet->markers, &decoded);
    }
    if (!candidate->coded ||
        !offer(d, pass, packet, trc_source_errors(d->tools, pass->source, decoded.samples))) {
        trc_pool_give(&d->tools->pool, candidate->decoded);
        trc_pool_give(&d->tools->pool, candidate->cracks);
        return;
    }
    d->best->picture = (trc_picture){.plane.samples = candidate->decoded,
                                     .cracks = candidate->cracks,
                                     .has_cracks = packet->sections[TRC_SECTION_REGIONS].size > 0};
    d->best->history = (trc_history){
        .step = pass->surface_step, .edges = pass->edges, .lambda = pass->lambda, .inter = *inter};
    for (int i = TRC_SECTION_REGIONS; i < TRC_SECTION_COUNT; i++)
        d->best->history.sample_bytes += packet->sections[i].size;
}

static terrace_status try_modes(decision *d, trc_pass *pass, const trc_packet *packet,
                                const trc_inter_state *inter) {
    size_t floor = trc_rate_charge(d->job->rate, packet);
    set_goal(d, packet, floor, pass);
    trc_mode *modes[TRC_MAX_MODES] = {trc_mode_lossless};
    int count = floor > d->job->budget.max ? 0 : packet->dropped ? 1 : trc_list_modes(pass, modes);
    for (int i = 0; i < count; i++) {
        trc_candidate candidate = {.packet = *packet};
        pass->byte_limit = size_to_beat(d, pass, floor);
        terrace_status status = modes[i](pass, &candidate);
        TRC_TRY(trc_finish_mask(d->tools, &candidate.packet));
        TRC_TRY(status);
        offer_candidate(d, pass, &candidate, inter);
        /* Samples that fit a byte target exactly cannot be bettered. A first candidate that missed
         * the squared error calls for a lower aim, not for a larger mode. */
        if (candidate.coded &&
            (pass->byte_target ? modes[i] == trc_mode_lossless : !d->best->found))
            break;
    }
    return TERRACE_OK;
}

static bool can_predict(const decision *d, const trc_source *source) {
    return !d->job->header.key &&
           trc_float_maps_match(&source->picture.map, &d->coder->reference.map);
}

/* About the RMS error that the frame will have, in the plane's units. */
static double expected_error(const decision *d, const trc_source *source) {
    double pixels = fmax((double)d->job->valid_pixels, 1);
    if (has_ceiling(d) && !trc_bounds_are_set(&source->bounds))
        return sqrt(d->coder->history.squared_error / pixels) / source->unit;
    return fmin(sqrt(source->squared_error / pixels),
                trc_mean_bound(&source->bounds, &source->picture.plane) / 2);
}

/* Approximate holes save their bytes only in a mask that is predicted. */
static bool codes_jointly(const decision *d, const trc_pass *pass) {
    const terrace_settings *settings = d->tools->settings;
    trc_exact_request request = {.preset = &d->tools->preset->exact,
                                 .prediction = trc_picture_plane(pass->prediction)};
    return trc_is_lossless(settings) && settings->hole_error == 0 &&
           !trc_forces_jpeg2000(settings) &&
           trc_suits_joint_part(&pass->source->picture.plane, &request);
}

static terrace_status try_coding(decision *d, trc_pass *pass, trc_packet packet, trc_coding coding,
                                 const trc_inter_state *inter) {
    packet.coding = coding;
    TRC_TRY(trc_encode_holes(d->tools, &pass->source->picture, pass->prediction, &packet));
    return try_modes(d, pass, &packet, inter);
}

/* Predicts the frame from `*from` if the two are alike, and else sets that to intra; then tries the
 * modes. */
static terrace_status run_pass(decision *d, trc_source *source, trc_inter_state state,
                               trc_reference *from) {
    const trc_frame_job *job = d->job;
    const trc_history *last = &d->coder->history;
    trc_pass pass = {d->tools,
                     source,
                     .error = d->error,
                     .squared_error = source->squared_error,
                     .step_hint = can_predict(d, source) ? last->step : 0,
                     .last_bytes = can_predict(d, source) ? last->sample_bytes : 0};
    pass.keeps_choices = can_predict(d, source) && job->rate->since_key % CARRY_PERIOD != 0;
    if (pass.keeps_choices)
        pass.edges = last->edges;
    if (isfinite(source->squared_error) && job->header.key)
        pass.fineness = trc_rate_key_fineness(job->rate);
    else if (isfinite(source->squared_error))
        pass.steady_step =
            trc_rate_steady_step(job->rate, source->squared_error * source->unit * source->unit,
                                 pass.step_hint, last->squared_error);

    trc_packet packet = job->header;
    trc_picture canvas = {0};
    state.winner = *from;
    trc_predict_job motion = {.reference = &d->coder->reference,
                              .source = &source->picture.plane,
                              .tolerance =
                                  *from == TRC_FROM_NOTHING ? 0 : expected_error(d, source),
                              .canvas = &canvas};
    if (*from == TRC_FROM_LAST_FRAME && can_predict(d, source))
        TRC_TRY(trc_inter_predict(d->tools, motion, &state, &packet, &pass.prediction));
    else if (*from == TRC_FROM_OTHER_VIEW)
        TRC_TRY(trc_inter_view_predict(d->tools, motion, &source->picture.map, &packet,
                                       &pass.prediction));
    bool joint = codes_jointly(d, &pass);
    if (joint) {
        packet = job->header;
        pass.prediction = NULL;
    }
    *from = packet.predicted ? *from : TRC_FROM_NOTHING;
    if (!packet.predicted && job->key_header)
        packet = *job->key_header;
    packet.floats = trc_is_mapped(d->tools->info->format.type);
    packet.map = source->picture.map;
    packet.markers = source->avoided;
    if (joint)
        TRC_TRY(try_coding(d, &pass, packet, TRC_CODING_JOINT, &state));
    if (!joint || !d->best->found)
        TRC_TRY(try_coding(d, &pass, packet, TRC_CODING_EXACT, &state));
    trc_pool_give_picture(&d->tools->pool, &canvas);
    return TERRACE_OK;
}

/* ---- One quality ---- */

/* Repeats the last frame if that meets the request. Under a ceiling any frame would, so only one
 * whose source has not changed does; and not even that while bytes of a known total are left to
 * improve it with. */
static bool try_repeat(decision *d, const trc_source *source) {
    const trc_picture *picture = &source->picture, *last = &d->coder->reference;
    const terrace_settings *settings = d->tools->settings;
    bool new_markers = d->job->header.stream.nodata_count > 0;
    if (!can_predict(d, source) || new_markers ||
        !trc_bounds_hold(&source->bounds, &picture->plane, last->plane.samples) ||
        memcmp(picture->plane.holes, last->plane.holes, trc_plane_pixels(&last->plane)) != 0 ||
        !trc_picture_fills_match(picture, last))
        return false;
    /* After a raw packet, markers are valid samples. */
    for (int i = 0; i < source->avoided.count; i++) {
        trc_extent marker = {source->avoided.values[i], source->avoided.values[i]};
        if (trc_frame_kernels_best()->count_in(&last->plane, marker))
            return false;
    }
    trc_errors errors = trc_source_errors(d->tools, source, last->plane.samples);
    bool spends_all = settings->bpp > 0 && settings->frame_count > 0;
    if (has_ceiling(d) && errors.squared > 0 &&
        (spends_all || errors.squared != d->coder->history.squared_error))
        return false;
    trc_packet packet = d->job->header;
    packet.coding = TRC_CODING_REPEAT;
    return offer(d, NULL, &packet, errors);
}

/* Tries every reference when it is time to, and otherwise the one that won then. */
static terrace_status run_passes(decision *d, trc_source *source, bool may_predict) {
    trc_inter_state state = d->coder->history.inter;
    bool in_time = may_predict && can_predict(d, source);
    bool in_view = may_predict && d->job->header.view > 0 && !d->job->header.dropped;
    bool all = in_time && d->job->key_header
                   ? trc_tries_optional_key(d->tools, &state, &d->coder->reference.plane,
                                            &source->picture.plane)
               : in_time ? trc_tries_all(d->tools, &state)
                         : in_view;
    trc_reference from = may_predict && !d->job->header.dropped ? state.winner : TRC_FROM_NOTHING;
    if (!all)
        return run_pass(d, source, state, &from);
    bool tried_intra = false;
    for (trc_reference next = in_time ? TRC_FROM_LAST_FRAME : TRC_FROM_OTHER_VIEW;
         next <= TRC_FROM_NOTHING; next++) {
        if (next == TRC_FROM_OTHER_VIEW ? !in_view : next == TRC_FROM_NOTHING && tried_intra)
            continue;
        /* Tuned views gain by sharing their errors, and a pass over them is long. */
        if (next == TRC_FROM_NOTHING && source->synthesis && in_view && d->best->found)
            continue;
        from = next;
        TRC_TRY(run_pass(d, source, state, &from));
        tried_intra |= from == TRC_FROM_NOTHING;
    }
    return TERRACE_OK;
}

/* A candidate brings only its samples and its region map. The rest of its picture is the source's.
 */
static void complete_best(decision *d, trc_picture *source) {
    trc_picture *best = &d->best->picture;
    if (d->best->found && d->best->packet.coding != TRC_CODING_REPEAT && !best->plane.holes) {
        trc_picture candidate = *best;
        *best = *source;
        *source =
            (trc_picture){.plane.samples = candidate.plane.samples ? source->plane.samples : NULL};
        best->plane.samples =
            candidate.plane.samples ? candidate.plane.samples : best->plane.samples;
        best->cracks = candidate.cracks;
        best->has_cracks = candidate.has_cracks;
    }
    trc_pool_give_picture(&d->tools->pool, source);
}

static terrace_status try_quality(decision *d, trc_quality quality, bool may_predict) {
    trc_source source = {d->job->image, d->job->markers, .picture = d->coder->imported};
    d->coder->imported = (trc_picture){0};
    d->smallest = SIZE_MAX;
    if (!source.picture.plane.samples)
        TRC_TRY(import(d->tools, source.image, &source.markers, &source.picture, d->error));
    TRC_TRY(trc_map_source(d->tools, &source, quality, d->job->usual_error));
    TRC_TRY(trc_model_source(d->tools, &source));
    if (!try_repeat(d, &source))
        TRC_TRY(run_passes(d, &source, may_predict));
    trc_release_source(d->tools, &source);
    complete_best(d, &source.picture);
    return TERRACE_OK;
}

/* ---- The frame ---- */

static bool repeats(const decision *d) {
    return d->best->found && d->best->packet.coding == TRC_CODING_REPEAT;
}

/* Floats hold more bits than a surface does. A ceiling between the two is filled by the tightest
 * error bound that fits, found by halving the range of its exponent. */
static terrace_status fill_ceiling(decision *d) {
    const trc_score *best = &d->best->score;
    size_t target = d->job->budget.target;
    double loose = log2(best->errors.worst), tight = loose - TRC_MANTISSA_BITS;
    for (int i = 0; i < FILLING_PASSES && best->errors.squared > 0 &&
                    best->bytes < TRC_FULL_ENOUGH * (double)target;
         i++) {
        double exponent = (loose + tight) / 2;
        TRC_TRY(try_quality(d, (trc_quality){exp2(exponent), INFINITY, INFINITY}, false));
        *(d->smallest <= target ? &loose : &tight) = exponent;
    }
    return TERRACE_OK;
}

static terrace_status try_qualities(decision *d) {
    /* The parts of the squared error to aim at. Rounding floats to their map, and avoiding markers,
     * add a little that only measuring tells. */
    static const double AIMS[] = {0.998, 0.95, 0.7};
    const trc_quality *asked = &d->job->quality;
    bool floats = trc_is_mapped(d->tools->info->format.type),
         mean_error = isfinite(asked->squared_error);
    for (size_t i = 0; i < (mean_error ? sizeof AIMS / sizeof *AIMS : 1) && !d->best->found; i++) {
        trc_quality aim = *asked;
        aim.squared_error *= floats || i > 0 ? AIMS[i] : 1;
        TRC_TRY(try_quality(d, aim, true));
    }
    bool settled = !floats || (trc_forces_jpeg2000(d->tools->settings) && !has_ceiling(d));
    bool too_large = !d->best->found || d->best->charge > raw_bytes(&d->tools->info->format);
    if (asked->absolute == 0 || repeats(d) ||
        (settled && (has_ceiling(d) || !too_large ||
                     (d->best->found && trc_forces_jpeg2000(d->tools->settings)))))
        return TERRACE_OK;
    if (floats && mean_error && trc_quality_is_bounded(asked))
        TRC_TRY(try_quality(d, (trc_quality){asked->absolute, asked->relative, INFINITY}, true));
    TRC_TRY(try_quality(d, TRC_LOSSLESS, true));
    return has_ceiling(d) && d->best->found ? fill_ceiling(d) : TERRACE_OK;
}

/* What no tool can shrink is stored. */
static terrace_status try_raw(decision *d) {
    const terrace_format *format = &d->tools->info->format;
    trc_packet packet = d->job->key_header ? *d->job->key_header : d->job->header;
    packet.coding = TRC_CODING_RAW;
    packet.sections[TRC_SECTION_EXACT].size = raw_bytes(format);
    size_t charge = trc_rate_charge(d->job->rate, &packet);
    if (charge > d->job->budget.max ||
        !beats_best(d, NULL, &packet, (trc_score){.bytes = (double)charge}))
        return TERRACE_OK;
    trc_picture picture;
    terrace_status status = import(d->tools, d->job->image, NULL, &picture, NULL);
    trc_buffer *raw = &d->tools->sections[TRC_SECTION_EXACT];
    trc_buffer_clear(raw);
    if (status || !trc_buffer_reserve(raw, raw_bytes(format)))
        return TERRACE_ERROR_MEMORY;
    trc_picture_export(&picture, format, raw->data, trc_row_bytes(format),
                       d->tools->settings->threads);
    packet.sections[TRC_SECTION_EXACT].data = raw->data;
    if (offer(d, NULL, &packet, (trc_errors){0})) {
        d->best->picture = picture;
        d->best->history = (trc_history){.inter = d->coder->history.inter};
    }
    return TERRACE_OK;
}

terrace_status trc_decide_mode(trc_frame_coder *coder, trc_frame_job *job, terrace_error *error) {
    decision d = {coder, coder->tools, &coder->best, job, error, SIZE_MAX};
    coder->best.found = false;
    trc_pool_give_picture(&coder->tools->pool, &coder->best.picture);
    job->budget = (trc_byte_budget){.target = SIZE_MAX, .max = SIZE_MAX};
    if (has_ceiling(&d))
        set_budget(&d, 0);
    if (job->header.dropped && !job->header.key) {
        job->header.coding = TRC_CODING_REPEAT;
        offer(&d, NULL, &job->header, (trc_errors){0});
    } else {
        TRC_TRY(try_qualities(&d));
    }
    if (!repeats(&d) && can_store_raw(&d))
        TRC_TRY(try_raw(&d));
    return coder->best.found && coder->best.bytes.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

const trc_picture *trc_best_picture(const trc_frame_coder *coder) {
    if (!coder->best.found)
        return NULL;
    return coder->best.packet.coding == TRC_CODING_REPEAT ? &coder->reference
                                                          : &coder->best.picture;
}

void trc_commit_frame(trc_frame_coder *coder, bool key_was_due) {
    trc_choice *best = &coder->best;
    coder->history = best->history;
    if (!best->packet.dropped)
        coder->history.squared_error = best->score.errors.squared;
    if (best->packet.coding == TRC_CODING_REPEAT)
        return;
    trc_inter_advance(&coder->history.inter, &best->packet, key_was_due);
    coder->reference = best->picture;
}
