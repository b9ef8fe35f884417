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
#define PRINTED_MARGIN 1.1 /* so that asking for the printed rate works */

static terrace_status refuse(const trc_frame_coder *coder, const trc_frame_job *job, double bytes,
                             const char *cause, terrace_error *error) {
    const terrace_format *format = &coder->tools.info->format;
    bool per_second = coder->tools.settings->bitrate > 0;
    double bits = 8 * PRINTED_MARGIN * bytes;
    double rate = per_second ? bits * job->rate->fps / 1000 : bits / format->width / format->height;
    double digit = pow(10, ceil(log10(rate)) - 3);
    return trc_fail(
        error, TERRACE_ERROR_RATE,
        "%s %.0f bytes, more than the ceiling leaves; the floor for frames like this is %g %s",
        cause, bytes, ceil(rate / digit) * digit, per_second ? "kbps" : "bpp");
}

/* The first frame has nothing to repeat, so it becomes all holes. */
static terrace_status drop(trc_frame_coder *coder, trc_frame_job *job, terrace_error *error) {
    const terrace_format *format = &coder->tools.info->format;
    job->header.dropped = true;
    job->header.key = !coder->reference.plane.samples;
    job->quality = TRC_LOSSLESS;
    job->min_target = 0;
    if (job->header.key) {
        TRC_TRY(trc_import_frame(coder, job->image, &job->markers, error));
        trc_picture *picture = &coder->imported;
        memset(picture->plane.samples, 0, trc_plane_pixels(&picture->plane) * sizeof(int32_t));
        memset(picture->plane.holes, 1, trc_plane_pixels(&picture->plane));
        picture->mixed_fills = false;
        picture->fill = format->type == TERRACE_F32 && format->holes == TERRACE_HOLES_NONE
                            ? trc_float_rank(trc_float_pattern(NAN))
                            : 0;
        job->markers.count = 0;
    } else {
        job->header.stream.nodata_count = 0;
        job->header.peak = 0;
    }
    double charge = (double)trc_rate_dropped_charge(job->rate, &job->header);
    if (charge <= job->rate->share)
        TRC_TRY(trc_decide_mode(coder, job, error));
    if (charge <= job->rate->share && coder->best.found)
        return TERRACE_OK;
    return refuse(coder, job, fmax(charge, (double)job->floor), "even a dropped frame takes",
                  error);
}

static bool is_usable(const trc_frame_coder *coder, const trc_frame_job *job, double peak) {
    const trc_choice *best = &coder->best;
    /* Depth that is tuned for synthesis is only as good as the views need. */
    return best->found &&
           (trc_tunes_for_synthesis(coder->tools.settings) ||
            best->packet.coding == TRC_CODING_REPEAT || best->score.errors.squared == 0 ||
            trc_meets_quality_floor(&best->picture, &coder->tools.info->format, job->image, peak));
}

terrace_status trc_decide_under_ceiling(trc_frame_coder *coder, trc_frame_job *job, double peak,
                                        double *needed, terrace_error *error) {
    bool may_drop = coder->tools.settings->bitrate > 0;
    trc_byte_budget budget = trc_rate_byte_budget(job->rate, &job->header, 0);
    *needed = may_drop ? NEED_DECAY * *needed : 0;
    job->min_target = (size_t)*needed;
    /* Borrowing only once the last debt is paid spaces the frames evenly. */
    bool may_borrow = !may_drop || !budget.in_debt;
    if (job->min_target > (may_borrow ? budget.max : budget.target))
        return drop(coder, job, error);
    for (;;) {
        TRC_TRY(trc_decide_mode(coder, job, error));
        double size = fmax((double)(coder->best.found ? coder->best.charge : job->floor),
                           (double)job->budget.target);
        if (is_usable(coder, job, peak) && job->past_ceiling)
            return refuse(coder, job, fmin(size, (double)coder->best.charge / TRC_FULL_ENOUGH),
                          "a usable frame takes", error);
        if (is_usable(coder, job, peak) && (may_borrow || coder->best.charge <= job->budget.target))
            return TERRACE_OK;
        double floor = fmin((double)job->floor, size);
        *needed = floor + GROWTH * (size - floor) + MIN_GROWTH * floor + 1;
        job->min_target = (size_t)*needed;
        if (may_borrow && size < (double)job->budget.max)
            continue;
        if (may_drop)
            return drop(coder, job, error);
        job->past_ceiling = true;
    }
}
