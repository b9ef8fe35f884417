/* Codes a frame under a rate ceiling. */
#include "encoder/ceiling.h"

#include "common/error.h"
#include "common/steps.h"
#include "encoder/settings.h"

/* After a miss, the samples' bytes grow by this factor, and by this share of the other bytes. */
#define GROWTH 1.5
#define MIN_GROWTH 0.1
/* What the floor needs is taken to fall by this factor with each frame, so that lower sizes get a
 * try as the scene changes. */
#define NEED_DECAY 0.97
/* With so many bits for each valid sample, large errors are the noise of the source. */
#define AMPLE_BITS 0.5
#define PRINTED_MARGIN 1.1 /* so that asking for the printed rate works */

static terrace_status refuse(const trc_stream *stream, double bytes, const char *cause,
                             terrace_error *error) {
    const terrace_format *format = &stream->tools.info->format;
    bool per_second = stream->settings.bitrate > 0;
    double bits = 8 * PRINTED_MARGIN * bytes;
    double rate = per_second ? bits * stream->rate.fps / 1000
                             : bits / format->width / format->height / stream->scene.count;
    double digit = pow(10, ceil(log10(rate)) - 3);
    return trc_fail(
        error, TERRACE_ERROR_RATE,
        "%s %.0f bytes, more than the ceiling leaves; the floor for frames like this is %g %s",
        cause, bytes, ceil(rate / digit) * digit, per_second ? "kbps" : "bpp");
}

static terrace_status drop(trc_stream *stream, trc_frame_plan *plan, trc_frame_outcome *outcome,
                           terrace_error *error) {
    *plan = (trc_frame_plan){.key = stream->rate.since_key == 0, .dropped = true};
    TRC_TRY(trc_code_views(stream, plan, outcome, error));
    double charge = (double)trc_rate_dropped_charge(&stream->rate, &stream->views[0].job.header);
    if (outcome->found && charge <= stream->rate.share)
        return TERRACE_OK;
    return refuse(stream, fmax(charge, (double)outcome->floor), "even a dropped frame takes",
                  error);
}

static bool meets_floor(const trc_stream *stream) {
    /* Depth that is tuned for synthesis is only as good as the views need. */
    for (int i = 0; i < stream->scene.count && !trc_tunes_for_synthesis(&stream->settings); i++) {
        const trc_view *view = &stream->views[i];
        const trc_choice *best = &view->coder.best;
        bool starved =
            8 * (double)best->history.sample_bytes < AMPLE_BITS * (double)view->job.valid_pixels;
        if (starved && best->packet.coding != TRC_CODING_REPEAT && best->score.errors.squared > 0 &&
            !trc_meets_quality_floor(&best->picture, &view->given.format, view->job.image,
                                     view->frame_peak))
            return false;
    }
    return true;
}

terrace_status trc_code_under_ceiling(trc_stream *stream, trc_frame_plan *plan, double *needed,
                                      trc_frame_outcome *outcome, terrace_error *error) {
    bool may_drop = stream->settings.bitrate > 0;
    trc_byte_budget budget = trc_frame_budget(stream, plan, 0);
    *needed = may_drop ? NEED_DECAY * *needed : 0;
    plan->min_target = (size_t)*needed;
    /* Borrowing only once the last debt is paid spaces the frames evenly. */
    bool may_borrow = !may_drop || !budget.in_debt;
    if (plan->min_target > (may_borrow ? budget.max : budget.target))
        return drop(stream, plan, outcome, error);
    for (;;) {
        TRC_TRY(trc_code_views(stream, plan, outcome, error));
        bool usable = outcome->found && meets_floor(stream);
        double size = fmax((double)outcome->charge, (double)outcome->budget.target);
        if (usable && plan->past_ceiling)
            return refuse(stream, fmin(size, (double)outcome->charge / TRC_FULL_ENOUGH),
                          "a usable frame takes", error);
        if (usable && (may_borrow || outcome->charge <= outcome->budget.target))
            return TERRACE_OK;
        double floor = fmin((double)outcome->floor, size);
        *needed = floor + GROWTH * (size - floor) + MIN_GROWTH * floor + 1;
        plan->min_target = (size_t)*needed;
        if (may_borrow && size < (double)outcome->budget.max)
            continue;
        if (may_drop)
            return drop(stream, plan, outcome, error);
        plan->past_ceiling = true;
    }
}
