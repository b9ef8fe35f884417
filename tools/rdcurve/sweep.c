/* Runs terrace and the baseline over their targets, with the points side by side. */
#include "tools/rdcurve/sweep.h"

#include "tools/rdcurve/trial.h"
#include "tools/runtime/message.h"

#include <math.h>

#define RATE_STEP 1.6 /* the ratio between the sizes that the baseline tries by itself */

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

bool sweep_start(rd_sweep *sweep, int threads) {
    sweep->worker_count = workers_for_frames(threads, image_pixels(&sweep->clip->frames[0].depth));
    sweep->workers = workers_start(
        (worker_plan){sweep->worker_count, sizeof(point_job), measure_point, free_job, NULL});
    return sweep->workers || cli_fail("cannot start a thread");
}

static bool has_point(const rd_curve *curve, const rd_point *point) {
    for (int i = 0; i < curve->count; i++)
        if (curve->points[i].bytes == point->bytes && curve->points[i].psnr == point->psnr)
            return true;
    return false;
}

/* Adds the oldest trial's point to its curve, unless that has it already. */
static bool take_point(const rd_sweep *sweep) {
    point_job *job = workers_take(sweep->workers);
    if (job->result != TRIAL_POINT || has_point(job->curve, &job->point)) {
        free_job(job);
        return job->result != TRIAL_FAILED;
    }
    rd_point point = job->point;
    job->point.view = (io_image){0};
    return curve_add_point(job->curve, point);
}

static bool add_trial(const rd_sweep *sweep, rd_curve *curve, trial_plan plan) {
    point_job *job = workers_new_job(sweep->workers);
    if (!job)
        return false;
    plan.clip = sweep->clip;
    plan.codec = curve->name;
    plan.keep_view = sweep->keep_views;
    *job = (point_job){.plan = plan, .curve = curve};
    workers_add(sweep->workers, false, 0);
    return true;
}

bool sweep_finish(const rd_sweep *sweep) {
    while (!workers_are_empty(sweep->workers))
        if (!take_point(sweep))
            return false;
    return true;
}

bool sweep_terrace(const rd_sweep *sweep, terrace_settings settings, rd_curve *curve) {
    settings.frame_count = sweep->clip->count;
    settings.threads = 1; /* so that the thread's own time is the codec's */
    for (int i = 0; i < sweep->psnrs.count + sweep->rates.count; i++) {
        settings.psnr = sweep->psnrs.values[i];
        settings.bpp = sweep->rates.values[i];
        if (!add_trial(sweep, curve, (trial_plan){.settings = settings}))
            return false;
    }
    return true;
}

static double best_inexact_psnr(const rd_curve *curves, int count) {
    double best = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < curves[i].count; j++)
            if (isfinite(curves[i].points[j].psnr))
                best = fmax(best, curves[i].points[j].psnr);
    return best;
}

/* Adds larger sizes, from `bytes` up, until the curve reaches the goal. Idle workers code the next
 * sizes in advance. */
static bool extend_baseline(const rd_sweep *sweep, double bytes, double goal, rd_curve *curve) {
    double raw_bytes = (double)image_bytes(&sweep->clip->frames[0].depth) * sweep->clip->count;
    double tried = bytes;
    for (int ahead = 0; curve->count < MAX_POINTS && bytes < raw_bytes; ahead--) {
        const rd_point *last = curve->count ? &curve->points[curve->count - 1] : NULL;
        /* Far under its budget, JPEG2000 has run out of bit planes. */
        if (last && (last->psnr >= goal || last->bytes < bytes / RATE_STEP))
            break;
        for (; ahead < sweep->worker_count; ahead++)
            if (!add_trial(sweep, curve, (trial_plan){.baseline_bytes = tried *= RATE_STEP}))
                return false;
        bytes *= RATE_STEP;
        if (!take_point(sweep))
            return false;
    }
    return true;
}

bool sweep_baseline(const rd_sweep *sweep, const rd_curve *others, int other_count,
                    rd_curve *curve) {
    bool matched = other_count > 0 && others->count > 0;
    double goal = best_inexact_psnr(others, other_count), pixels = clip_pixels(sweep->clip);
    double bytes = 0.005 * pixels / 8;
    for (int i = 0; i < (matched ? others->count : sweep->rates.count); i++) {
        bytes = matched ? others->points[i].bytes : sweep->rates.values[i] * pixels / 8;
        if (!add_trial(sweep, curve, (trial_plan){.baseline_bytes = bytes}))
            return false;
    }
    for (int i = 0; i < sweep->psnrs.count; i++)
        goal = fmax(goal, sweep->psnrs.values[i]);
    return sweep_finish(sweep) && extend_baseline(sweep, bytes, goal, curve);
}
