/* The share of each bound that is set aside for rounding doubles to floats. */
#include "tools/terrace/encode_rounding.h"

#include "tools/runtime/message.h"

#include <inttypes.h>

/* A frame that needs more than is set aside costs a key frame. These trade that against bytes. */
static const double HEADROOM = 1.5, MIN_SHARE = 1.0 / 1024;

static bool has_mean_bound(const terrace_settings *settings) {
    return settings->psnr > 0 || settings->rms_error > 0;
}

static bool has_bound(const terrace_settings *settings) {
    return settings->max_error > 0 || has_mean_bound(settings);
}

/* Largest errors add up, and so at worst do RMS errors. Where holes may change, the mean is over
 * pixels that are not known yet, so the largest error stands in for it. */
static double needed_share(const rounding_budget *budget, int view, rounding_error rounding) {
    const terrace_settings *settings = &budget->requested;
    if (!rounding.inexact || budget->unlimited)
        return 0;
    if (!has_bound(settings))
        return INFINITY;
    double share = 0;
    if (settings->max_error > 0)
        share = (settings->relative_error ? rounding.relative : rounding.max) / settings->max_error;
    if (has_mean_bound(settings) && rounding.max > 0)
        share = fmax(share, (settings->hole_error > 0 ? rounding.max : rounding.rms) /
                                budget->rms_error[view]);
    return share;
}

bool rounding_fits(const rounding_budget *budget, int view, const source_frame *frame) {
    return needed_share(budget, view, frame->rounding) <= budget->share;
}

/* An exact frame leaves a PSNR's peak unknown, and an inexact one then starts a new part. */
static double allowed_rms_error(const terrace_settings *settings, terrace_stream_info info,
                                const source_frame *first) {
    const io_image *depth = &first->depth;
    double peak = settings->peak;
    if (settings->psnr == 0)
        return settings->rms_error;
    if (peak == 0 && first->rounding.inexact &&
        ((!settings->only_named_nodata &&
          terrace_find_nodata(&info, depth->data, image_stride(depth))) ||
         terrace_stream_peak(&info, depth->data, image_stride(depth), &peak)))
        return 0;
    return peak * pow(10, -settings->psnr / 20);
}

static bool refuse(const terrace_settings *settings, const source_frame *frame) {
    const rounding_error *rounding = &frame->rounding;
    if (!has_bound(settings))
        return cli_fail("%s: frame %" PRId64 " has 64-bit samples that float32 does not hold "
                        "exactly, so it cannot be lossless; give --round-to-float32, or a bound "
                        "such as --max-error",
                        frame->path, frame->number);
    return cli_fail("%s: frame %" PRId64 ": float32 cannot meet this bound, since rounding the "
                    "64-bit samples moves them by up to %.3g (%.3g%%), or %.3g RMS; loosen it, or "
                    "give --round-to-float32 in its place",
                    frame->path, frame->number, rounding->max, 100 * rounding->relative,
                    rounding->rms);
}

/* With nothing left of the bounds, the floats are coded exactly. */
static void tighten(terrace_settings *settings, double share) {
    double rest = 1 - share;
    /* A relative bound is of the float, which may be larger than its double. */
    settings->max_error *= rest / (settings->relative_error ? 1 + share * settings->max_error : 1);
    settings->relative_error &= rest > 0;
    settings->rms_error *= rest;
    settings->psnr = settings->psnr > 0 && rest > 0 ? settings->psnr - 20 * log10(rest) : 0;
}

bool rounding_reserve(rounding_budget *budget, const frame_set *first,
                      const terrace_stream_info *infos, int views, bool may_round,
                      terrace_settings *settings) {
    *budget =
        (rounding_budget){*settings, .unlimited = settings->bpp > 0 || settings->bitrate > 0 ||
                                                  (may_round && !has_bound(settings))};
    for (int view = 0; view < views; view++) {
        const source_frame *frame = first->views[view];
        budget->rms_error[view] = allowed_rms_error(settings, infos[view], frame);
        double share = needed_share(budget, view, frame->rounding);
        if (share > 1)
            return refuse(settings, frame);
        if (share > 0)
            budget->share = fmax(budget->share, fmin(fmax(HEADROOM * share, MIN_SHARE), 1));
    }
    if (budget->share > 0)
        tighten(settings, budget->share);
    return true;
}
