/* One pass at a frame: through prediction, holes and values, to a packet on offer. */
#include <stdlib.h>

#include "common/format.h"
#include "encoder/floats.h"
#include "encoder/frame/state.h"
#include "encoder/samples/pyramid.h"
#include "encoder/settings.h"

static trc_errors measure(const trc_frame_coder *coder, const int32_t *decoded) {
    const trc_picture *source = &coder->source;
    if (decoded == source->plane.samples && trc_float_maps_match(&source->map, &(trc_float_map){0}))
        return (trc_errors){0, 0};
    if (trc_frame_has_floats(coder))
        return trc_measure_floats(source, decoded, &coder->job->frame->image);
    return trc_measure_plane(&source->plane, decoded);
}

/* Brings the source to integers, and the quality to their units. */
static terrace_status map_source(trc_frame_coder *coder, trc_quality quality, trc_values_job *job) {
    trc_picture *source = &coder->source;
    trc_float_map map = {0};
    if (trc_frame_has_floats(coder))
        map = trc_choose_float_map(source, &quality, coder->job->usual_error,
                                   coder->job->valid_pixels);
    job->unit = map.linear ? trc_float_map_spacing(&map) : 1;
    job->squared_error = quality.squared_error / job->unit / job->unit;
    trc_bounds *bounds = &job->bounds;
    *bounds = (trc_bounds){.max_error = (uint32_t)fmin(quality.absolute, UINT32_MAX)};
    if (quality.absolute == 0)
        return TERRACE_OK;
    if (trc_frame_has_floats(coder) ? trc_quality_is_bounded(&quality)
                                    : isfinite(quality.relative)) {
        size_t pixels = trc_plane_pixels(&source->plane);
        if (!TRC_ENSURE(coder->least, calloc(pixels, sizeof(int32_t))) ||
            !TRC_ENSURE(coder->most, calloc(pixels, sizeof(int32_t))))
            return TERRACE_ERROR_MEMORY;
        *bounds = (trc_bounds){UINT32_MAX, coder->least, coder->most};
    }
    if (trc_frame_has_floats(coder)) {
        trc_apply_float_map(source, coder->format, &map, &quality, coder->least, coder->most);
        trc_picture_take_fills(source, coder->format, job->image);
        coder->source_is_fresh = false;
    } else if (bounds->least) {
        trc_integer_intervals(&source->plane, &quality, coder->least, coder->most);
    }
    return TERRACE_OK;
}

static bool can_lean_on_reference(const trc_frame_coder *coder) {
    return !coder->job->header.key &&
           trc_float_maps_match(&coder->source.map, &coder->reference.map);
}

/* Repeats the last frame if that meets the request. Under a ceiling any frame would, so only one
 * whose source has not changed does; and not even that while bytes of a known total are left to
 * improve it with. */
static terrace_status try_repeat(trc_frame_coder *coder, const trc_bounds *bounds, bool *taken) {
    const trc_picture *source = &coder->source, *last = &coder->reference;
    size_t pixels = trc_plane_pixels(&source->plane);
    *taken = false;
    if (!can_lean_on_reference(coder) ||
        !trc_bounds_hold(bounds, &source->plane, last->plane.samples) ||
        memcmp(source->plane.holes, last->plane.holes, pixels) != 0 ||
        (trc_frame_has_floats(coder) && !trc_picture_fills_match(source, last)))
        return TERRACE_OK;
    trc_errors errors = measure(coder, last->plane.samples);
    bool spends_all = coder->settings->bpp > 0 && coder->settings->frame_count > 0;
    if (coder->job->has_ceiling && errors.squared > 0 &&
        (spends_all || errors.squared != coder->past.squared_error))
        return TERRACE_OK;
    trc_packet packet = coder->job->header;
    packet.coding = TRC_CODING_REPEAT;
    return trc_frame_offer(coder, &packet, errors, taken);
}

/* About the RMS error that the frame will have, in the plane's units. */
static double expected_error(const trc_frame_coder *coder, const trc_values_job *job) {
    double pixels = fmax((double)coder->job->valid_pixels, 1);
    if (coder->job->has_ceiling && !trc_bounds_are_set(&job->bounds))
        return sqrt(coder->past.squared_error / pixels) / job->unit;
    return fmin(sqrt(job->squared_error / pixels), trc_mean_bound(&job->bounds, job->source) / 2);
}

/* What is left of `total` for the values, once the header has stated their sizes. At least 1. */
static size_t room_for_values(const trc_frame_coder *coder, trc_packet packet, size_t total) {
    size_t stated = trc_forces_jpeg2000(coder->settings) || coder->settings->grid > 1 ? total : 0;
    packet.coding = TRC_CODING_SURFACE;
    packet.sliced_surface = coder->sliced.surface_slices > 1;
    packet.sections[TRC_SECTION_REGIONS].size = total;
    packet.sections[TRC_SECTION_SAMPLES].size = packet.sections[TRC_SECTION_RESIDUAL].size = stated;
    size_t rest = trc_frame_charge(coder, packet) - total - 2 * stated;
    return total > rest ? total - rest : 1;
}

static size_t raw_bytes(const terrace_format *format) {
    return trc_row_bytes(format) * (size_t)format->height;
}

/* Sets the job's two sizes, now that the packet has everything but its values. */
static void plan_bytes(trc_frame_coder *coder, const trc_packet *packet, trc_values_job *job) {
    const trc_rate *rate = coder->job->has_ceiling ? coder->job->rate : NULL;
    job->byte_limit = raw_bytes(coder->format);
    if (rate && !coder->kept.ready)
        coder->budget = trc_rate_byte_budget(rate, packet->key, trc_frame_charge(coder, *packet));
    if (rate && !trc_bounds_are_set(&job->bounds))
        job->byte_target = room_for_values(coder, *packet, coder->budget.target);
    else if (rate || coder->kept.ready)
        job->byte_limit = rate ? coder->budget.target : coder->kept.charge;
    job->loose = job->byte_target && coder->budget.carries && coder->settings->effort == 1;
    /* As after a key frame, the last step may have served a far larger target. */
    if (job->byte_target && coder->past.bytes > 2 * job->byte_target)
        job->step_hint *= pow((double)coder->past.bytes / (double)job->byte_target, 0.8);
}

static terrace_status encode_values(trc_frame_coder *coder, const trc_values_job *job,
                                    const trc_inter_state *inter, trc_packet *packet,
                                    terrace_error *error) {
    trc_candidate *values;
    TRC_TRY(trc_encode_values(coder->values, job, &values, error));
    if (!values->ready)
        return TERRACE_OK;
    packet->coding = values->coding;
    packet->corrected = values->corrected;
    packet->sparse_residual = values->touched;
    packet->sliced_surface =
        values->coding == TRC_CODING_SURFACE && coder->sliced.surface_slices > 1;
    packet->sliced_exact = values->sliced;
    packet->sections[TRC_SECTION_REGIONS] = trc_bytes_of(&values->regions);
    packet->sections[TRC_SECTION_SAMPLES] = trc_bytes_of(&values->samples);
    packet->sections[TRC_SECTION_RESIDUAL] = trc_bytes_of(&values->residual);
    packet->sections[TRC_SECTION_EXACT] = trc_bytes_of(&values->exact);
    const int32_t *decoded = values->lossless ? job->source->samples : values->decoded;
    bool taken;
    TRC_TRY(trc_frame_offer(coder, packet, measure(coder, decoded), &taken));
    if (taken)
        trc_frame_keep_picture(coder, values, inter);
    return TERRACE_OK;
}

terrace_status trc_frame_try_pass(trc_frame_coder *coder, trc_quality quality, bool leans,
                                  terrace_error *error) {
    trc_values_job job = {.image = &coder->job->frame->image, .source = &coder->source.plane};
    TRC_TRY(trc_frame_refresh_source(coder));
    TRC_TRY(map_source(coder, quality, &job));
    bool repeated;
    TRC_TRY(try_repeat(coder, &job.bounds, &repeated));
    if (repeated)
        return TERRACE_OK;

    trc_packet packet = coder->job->header;
    trc_inter_state inter = coder->past.inter;
    inter.intra_won = !leans;
    job.step_hint = can_lean_on_reference(coder) ? coder->past.step : 0;
    if (isfinite(job.squared_error) && packet.key)
        job.fineness = trc_rate_key_fineness(coder->job->rate);
    else if (isfinite(job.squared_error))
        job.steady_step = trc_rate_steady_step(coder->job->rate, quality.squared_error,
                                               job.step_hint, coder->past.squared_error);
    if (leans && can_lean_on_reference(coder)) {
        /* The picture that is to keep the result holds the prediction until then. */
        trc_predict_job motion = {.reference = &coder->reference,
                                  .source = job.source,
                                  .tolerance = expected_error(coder, &job),
                                  .canvas = coder->kept.ready ? NULL : &coder->kept.picture};
        TRC_TRY(trc_inter_predict(&coder->inter, motion, &inter, &packet, &job.prediction));
    }
    coder->byte_price =
        coder->leaned ? 8 * TRC_PYRAMID_LAMBDA * pow(job.steady_step * job.unit, 2) : 0;
    coder->leaned = packet.predicted;
    TRC_TRY(trc_encode_holes(&coder->holes, &coder->source, job.prediction, &packet));
    plan_bytes(coder, &packet, &job);
    return encode_values(coder, &job, &inter, &packet, error);
}

terrace_status trc_frame_try_raw(trc_frame_coder *coder) {
    size_t size = raw_bytes(coder->format);
    trc_packet packet = coder->job->header;
    packet.coding = TRC_CODING_RAW;
    packet.sections[TRC_SECTION_EXACT].size = size;
    size_t worthwhile = coder->job->has_ceiling ? coder->budget.target + 1 : 0;
    if (coder->kept.ready && coder->kept.charge > worthwhile)
        worthwhile = coder->kept.charge;
    if (worthwhile && trc_frame_charge(coder, packet) >= worthwhile)
        return TERRACE_OK;
    TRC_TRY(trc_frame_refresh_source(coder));
    trc_buffer_clear(&coder->raw);
    if (!trc_buffer_reserve(&coder->raw, size))
        return TERRACE_ERROR_MEMORY;
    trc_picture_export(&coder->source, coder->format, coder->raw.data, trc_row_bytes(coder->format),
                       coder->settings->threads);
    packet.sections[TRC_SECTION_EXACT].data = coder->raw.data;
    bool taken;
    TRC_TRY(trc_frame_offer(coder, &packet, (trc_errors){0, 0}, &taken));
    if (taken)
        trc_frame_keep_picture(coder, NULL, &coder->past.inter);
    return TERRACE_OK;
}
