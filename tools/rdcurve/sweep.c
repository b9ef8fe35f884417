/* Chooses each codec's points, and measures them side by side. */
#include "tools/rdcurve/sweep.h"

#include "tools/rdcurve/trial.h"
#include "tools/rdcurve/video.h"
#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

#include <math.h>

#define RATE_STEP 1.6          /* the ratio between the sizes that JPEG2000 tries by itself */
#define FIRST_BPP 0.005        /* where it starts, with no other sizes to go by */
enum { QUANTIZER_RUNGS = 10 }; /* steps over a video codec's range of quantisers */

typedef struct {
    const rd_options *options;
    const score_rule *rule;
    rd_curve *curves;
    int terrace_count; /* of the curves, which start with terrace's */
    worker_pool *workers;
    int worker_count;
    rd_point latest; /* that came back, without its view */
} rd_sweep;

typedef struct {
    trial_plan plan;
    rd_curve *curve;
    trial_result result;
    rd_point point;
} point_job;

static void measure_point(void *context, int worker, void *argument) {
    (void)context, (void)worker;
    point_job *job = argument;
    job->result = run_trial(&job->plan, &job->point);
}

static void free_job(void *job) {
    image_free(&((point_job *)job)->point.view);
}

static bool has_point(const rd_curve *curve, const rd_point *point) {
    for (int i = 0; i < curve->count; i++)
        if (curve->points[i].bytes == point->bytes && curve->points[i].psnr == point->psnr)
            return true;
    return false;
}

/* Adds the oldest trial's point to its curve, unless that has it already. */
static bool take_point(rd_sweep *run) {
    point_job *job = workers_take(run->workers);
    rd_point point = job->point;
    job->point.view = (io_image){0};
    run->latest = job->point;
    if (job->result == TRIAL_POINT && !has_point(job->curve, &point))
        return curve_add_point(job->curve, point);
    image_free(&point.view);
    return job->result != TRIAL_FAILED;
}

static bool take_all_points(rd_sweep *run) {
    while (!workers_are_empty(run->workers))
        if (!take_point(run))
            return false;
    return true;
}

/* Waits for trials that were started in advance and are not needed. */
static void drop_points(const rd_sweep *run) {
    while (!workers_are_empty(run->workers))
        free_job(workers_take(run->workers));
}

static bool add_trial(const rd_sweep *run, rd_curve *curve, trial_plan plan) {
    point_job *job = workers_new_job(run->workers);
    if (!job)
        return false;
    plan.options = run->options;
    plan.rule = run->rule;
    *job = (point_job){.plan = plan, .curve = curve};
    workers_add(run->workers, false, 0);
    return true;
}

static double bytes_at(const rd_sweep *run, double bpp) {
    return bpp * clip_pixels(run->rule->clip) / 8;
}

static bool has_color_for_each_rate(const rd_sweep *run) {
    return run->rule->clip->color_codings > 1;
}

/* A point at each of the user's PSNRs or rates. */
static bool add_targets(const rd_sweep *run, codec_id codec, rd_curve *curve) {
    const number_list *psnrs = &run->options->psnrs, *rates = &run->options->rates;
    for (int i = 0; i < psnrs->count + rates->count; i++)
        if (!add_trial(run, curve,
                       (trial_plan){.codec = codec,
                                    .psnr = psnrs->values[i],
                                    .bpp = rates->values[i],
                                    .bytes = bytes_at(run, rates->values[i]),
                                    .color_coding = has_color_for_each_rate(run) ? i : 0}))
            return false;
    return true;
}

/* What an anchor's curve is to cover. */
typedef struct {
    double min_psnr, max_psnr;
    double min_bytes, max_bytes; /* of the depth */
} coverage;

/* The qualities of terrace's inexact points, and whatever else the user asked for. */
static coverage find_coverage(const rd_sweep *run) {
    const rd_options *options = run->options;
    coverage goal = {INFINITY, 0, INFINITY, 0};
    for (const rd_curve *curve = run->curves; curve < run->curves + run->terrace_count; curve++) {
        for (int i = 0; i < curve->count; i++) {
            if (isfinite(curve->points[i].psnr)) {
                goal.min_psnr = fmin(goal.min_psnr, curve->points[i].psnr);
                goal.max_psnr = fmax(goal.max_psnr, curve->points[i].psnr);
            }
        }
    }
    bool takes_psnrs = options->quality == QUALITY_DEPTH || !run->terrace_count;
    for (int i = 0; takes_psnrs && i < options->psnrs.count; i++) {
        goal.min_psnr = fmin(goal.min_psnr, options->psnrs.values[i]);
        goal.max_psnr = fmax(goal.max_psnr, options->psnrs.values[i]);
    }
    for (int i = 0; i < options->rates.count; i++) {
        goal.min_bytes = fmin(goal.min_bytes, bytes_at(run, options->rates.values[i]));
        goal.max_bytes = fmax(goal.max_bytes, bytes_at(run, options->rates.values[i]));
    }
    return goal;
}

/* Adds larger sizes, from `bytes` up, until the curve reaches the goal. Idle workers code the next
 * sizes in advance. */
static bool extend_jpeg2000(rd_sweep *run, double bytes, double goal, rd_curve *curve) {
    const test_clip *clip = run->rule->clip;
    double raw_bytes = clip_pixels(clip) * (double)sample_size(clip->infos->format.type);
    double tried = bytes;
    for (int ahead = 0; curve->count < MAX_POINTS && bytes < raw_bytes; ahead--) {
        const rd_point *last = curve->count ? &curve->points[curve->count - 1] : NULL;
        /* Far under its budget, JPEG2000 has run out of bit planes. */
        if (last && (last->psnr >= goal || point_depth_bytes(last) < bytes / RATE_STEP))
            break;
        for (; ahead < run->worker_count; ahead++)
            if (!add_trial(run, curve,
                           (trial_plan){.codec = CODEC_JPEG2000, .bytes = tried *= RATE_STEP}))
                return false;
        bytes *= RATE_STEP;
        if (!take_point(run))
            return false;
    }
    drop_points(run);
    return true;
}

/* Takes the sizes of terrace's first curve, and then larger ones, so that the curves overlap on
 * both axes. */
static bool sweep_jpeg2000(rd_sweep *run, rd_curve *curve) {
    const rd_curve *first = run->curves;
    coverage goal = find_coverage(run);
    double bytes = goal.max_bytes > 0 ? goal.max_bytes : bytes_at(run, FIRST_BPP);
    bool matched = run->terrace_count && first->count;
    bool ok = matched || !run->options->rates.count || add_targets(run, CODEC_JPEG2000, curve);
    for (int i = 0; ok && matched && i < first->count; i++) {
        bytes = point_depth_bytes(&first->points[i]);
        ok = add_trial(run, curve, (trial_plan){.codec = CODEC_JPEG2000, .bytes = bytes});
    }
    return ok && take_all_points(run) && extend_jpeg2000(run, bytes, goal.max_psnr, curve);
}

/* Whether a point is at or past the fine or the coarse end of the goal. */
static bool reaches_end(const rd_point *point, coverage goal, bool fine) {
    double bytes = point_depth_bytes(point);
    return fine ? point->psnr >= goal.max_psnr && bytes >= goal.max_bytes
                : point->psnr <= goal.min_psnr && bytes <= goal.min_bytes;
}

/* Walks the quantiser from the middle of its range towards both ends, side by side, until the curve
 * covers the goal. */
static bool sweep_video(rd_sweep *run, codec_id codec, rd_curve *curve) {
    coverage goal = find_coverage(run);
    int max = video_max_quantizer(codec == CODEC_HEVC ? VIDEO_HEVC : VIDEO_AV1);
    int rungs[2] = {QUANTIZER_RUNGS / 2 + 1, QUANTIZER_RUNGS / 2}; /* coarser and finer */
    bool walks[2] = {true, true};
    while (walks[0] || walks[1]) {
        for (int fine = 0; fine < 2; fine++) {
            /* AV1's quantiser 0 is another, lossless mode. */
            int quantizer = rungs[fine] ? max * rungs[fine] / QUANTIZER_RUNGS : 1;
            if (walks[fine] &&
                !add_trial(run, curve, (trial_plan){.codec = codec, .quantizer = quantizer}))
                return false;
        }
        for (int fine = 0; fine < 2; fine++) {
            if (!walks[fine])
                continue;
            if (!take_point(run))
                return false;
            rungs[fine] += fine ? -1 : 1;
            walks[fine] = rungs[fine] >= 0 && rungs[fine] <= QUANTIZER_RUNGS &&
                          !reaches_end(&run->latest, goal, fine);
        }
    }
    return true;
}

/* With a coding of the colour for each rate, an anchor has points at those rates alone. */
static bool sweep_codec(rd_sweep *run, codec_id codec, rd_curve *curve) {
    run->terrace_count += codec_is_terrace(codec);
    if (codec_is_terrace(codec) || has_color_for_each_rate(run))
        return add_targets(run, codec, curve);
    return take_all_points(run) &&
           (codec == CODEC_JPEG2000 ? sweep_jpeg2000(run, curve) : sweep_video(run, codec, curve));
}

bool sweep(const rd_options *options, const score_rule *rule, rd_curve *curves) {
    size_t pixels = image_pixels(&rule->clip->views->frames->depth) * rule->clip->view_count;
    rd_sweep run = {options, rule, curves,
                    .worker_count = workers_for_frames(options->settings.threads, pixels)};
    run.workers = workers_start(
        (worker_plan){run.worker_count, sizeof(point_job), measure_point, free_job, NULL});
    bool ok = run.workers || cli_fail("cannot start a thread");
    for (codec_id codec = 0; ok && codec < CODEC_COUNT; codec++)
        if (options_have_codec(options, codec))
            ok = sweep_codec(&run, codec, curves++);
    ok = ok && take_all_points(&run);
    workers_stop(run.workers);
    cli_status("");
    return ok;
}
