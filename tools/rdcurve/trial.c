/* One point of a curve. */
#include "tools/rdcurve/trial.h"

#include "tools/rdcurve/baseline.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { MIN_LEVELS = 3, MAX_LEVELS = 7 }; /* of the baseline's wavelet, to try */

typedef struct {
    const trial_plan *plan;
    const test_clip *clip;
    renderer *viewer; /* if views are scored */
    io_image decoded, view;
    baseline_frame prepared;
    coding_cost cost;
    error_sums errors;
} trial;

static bool add_frame(trial *run, int index, coding_cost cost) {
    char line[160];
    run->cost.bytes += cost.bytes;
    run->cost.encode_seconds += cost.encode_seconds;
    run->cost.decode_seconds += cost.decode_seconds;
    snprintf(line, sizeof line, "%s: frame %d of %d, %.0f bytes", run->plan->codec, index + 1,
             run->clip->count, run->cost.bytes);
    if (!cli_is_quiet() && isatty(STDERR_FILENO))
        cli_status(line);
    const io_image *view = clip_score(run->clip, run->viewer, index, &run->decoded, &run->errors);
    return (view || !run->viewer) && !interrupted() &&
           (index > 0 || !run->plan->keep_view || image_copy(&run->view, view));
}

/* ---- Terrace ---- */

static terrace_frame library_frame(const clip_frame *frame) {
    return (terrace_frame){.image = {frame->depth.data, image_stride(&frame->depth),
                                     frame->color.data, image_stride(&frame->color)},
                           .tags = frame->tags};
}

static terrace_status code_frame(trial *run, terrace_encoder *encoder, terrace_decoder *decoder,
                                 int index, coding_cost *cost, terrace_error *error) {
    terrace_packet packet = {0};
    terrace_packet_info info;
    terrace_frame frame = library_frame(&run->clip->frames[index]);
    double start = processor_seconds();
    terrace_status status = terrace_encode(encoder, &frame, &packet, error);
    double middle = processor_seconds();
    if (!status)
        status = terrace_decode(decoder, packet.data, packet.size, &info, error);
    if (!status)
        status = terrace_decoder_frame(decoder, run->decoded.data, image_stride(&run->decoded));
    *cost = (coding_cost){(double)packet.size, middle - start, processor_seconds() - middle};
    return status;
}

static trial_result code_with_terrace(trial *run) {
    const terrace_settings *settings = &run->plan->settings;
    const char *codec = run->plan->codec;
    terrace_encoder *encoder = NULL;
    terrace_decoder *decoder = NULL;
    terrace_error error = {""};
    terrace_status status = terrace_encoder_create(&run->clip->info, settings, &encoder, &error);
    if (!status)
        status = terrace_decoder_create(&settings->limits, &decoder, &error);
    for (int i = 0; !status && run->clip->count > 1 && i < run->clip->count; i++) {
        terrace_frame frame = library_frame(&run->clip->frames[i]);
        status = terrace_encoder_preview(encoder, &frame, &error);
    }
    bool ok = !status;
    for (int i = 0; ok && i < run->clip->count; i++) {
        coding_cost cost;
        status = code_frame(run, encoder, decoder, i, &cost, &error);
        ok = !status && add_frame(run, i, cost);
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    if (status == TERRACE_ERROR_RATE) {
        cli_note("%s has no point at %g bpp: %s", codec, settings->bpp, error.message);
        return TRIAL_NO_POINT;
    }
    if (status == TERRACE_ERROR_ARGUMENT)
        cli_usage("%s: %s", codec, error.message);
    else if (status)
        cli_fail("%s: %s: %s", run->clip->name, codec, error.message);
    return ok ? TRIAL_POINT : TRIAL_FAILED;
}

/* ---- The baseline ---- */

/* Picks the number of wavelet levels on the first frame. The trials' sizes differ a little, so they
 * are ranked by error times bytes, which assumes 3 dB for each doubling. */
static bool choose_levels(trial *run, double bytes, int *best) {
    double best_cost = INFINITY;
    for (int levels = MIN_LEVELS; levels <= MAX_LEVELS; levels++) {
        coding_cost cost;
        error_sums errors = {0};
        if (!baseline_code(run->clip, &run->prepared, bytes, levels, &run->decoded, &cost))
            return false;
        if (!clip_score(run->clip, run->viewer, 0, &run->decoded, &errors) && run->viewer)
            return false;
        double error = run->viewer ? errors.view_error : errors.depth_error;
        if (error * cost.bytes < best_cost) {
            best_cost = error * cost.bytes;
            *best = levels;
        }
    }
    return true;
}

static trial_result code_with_baseline(trial *run) {
    const test_clip *clip = run->clip;
    double bytes = run->plan->baseline_bytes / clip->count;
    int levels = MIN_LEVELS;
    bool ok = true;
    for (int i = 0; ok && i < clip->count; i++) {
        coding_cost cost;
        ok = baseline_prepare(clip, &clip->frames[i].depth, &run->prepared) &&
             (i > 0 || choose_levels(run, bytes, &levels)) &&
             baseline_code(clip, &run->prepared, bytes, levels, &run->decoded, &cost) &&
             add_frame(run, i, cost);
    }
    return ok ? TRIAL_POINT : TRIAL_FAILED;
}

/* ---- The point ---- */

static double decibels(double peak, double squared_error, double count) {
    return squared_error > 0 ? 10 * log10(peak * peak * count / squared_error) : INFINITY;
}

static rd_point point_of(const trial *run) {
    const test_clip *clip = run->clip;
    const error_sums *errors = &run->errors;
    rd_point point = {.bytes = run->cost.bytes,
                      .bpp = 8 * run->cost.bytes / clip_pixels(clip),
                      .depth_psnr = decibels(clip->peak, errors->depth_error, errors->valid_pixels),
                      .worst_error = errors->worst_error,
                      .encode_ms = 1000 * run->cost.encode_seconds / clip->count,
                      .decode_ms = 1000 * run->cost.decode_seconds / clip->count,
                      .view = run->view};
    point.psnr = run->viewer ? decibels(UINT8_MAX, errors->view_error, errors->view_samples)
                             : point.depth_psnr;
    return point;
}

trial_result run_trial(const trial_plan *plan, rd_point *point) {
    const test_clip *clip = plan->clip;
    trial run = {.plan = plan, .clip = clip};
    trial_result result = TRIAL_FAILED;
    if (!interrupted() && image_copy(&run.decoded, &clip->frames[0].depth) &&
        (!clip->has_views || (run.viewer = clip_viewer(clip))))
        result = plan->baseline_bytes > 0 ? code_with_baseline(&run) : code_with_terrace(&run);
    if (result == TRIAL_POINT)
        *point = point_of(&run);
    else
        image_free(&run.view);
    image_free(&run.decoded);
    image_free(&run.prepared.filled);
    renderer_destroy(run.viewer);
    return result;
}
