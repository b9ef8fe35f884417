/* What an encoder's settings may be, and what follows from them. */
#ifndef TRC_SETTINGS_H
#define TRC_SETTINGS_H

#include "common/terrace.h"

enum {
    TRC_JPEG2000_SPACING = 4, /* the finest grid under a residual that was asked for */
    TRC_AUTO_KEYINT = 32      /* the longest interval when the settings name none */
};

terrace_status trc_check_views(const terrace_stream_info *infos, int count, terrace_error *error);
terrace_status trc_check_settings(const terrace_settings *settings, const terrace_stream_info *info,
                                  terrace_error *error);

static inline bool trc_has_ceiling(const terrace_settings *settings) {
    return settings->bpp > 0 || settings->bitrate > 0;
}

static inline bool trc_limits_mean_error(const terrace_settings *settings) {
    return settings->psnr > 0 || settings->rms_error > 0;
}

/* Whether it asks for a mean error or a rate, and not for each sample to be exact or within a
 * bound. */
static inline bool trc_is_lossy(const terrace_settings *settings) {
    return trc_limits_mean_error(settings) || trc_has_ceiling(settings);
}

static inline bool trc_is_lossless(const terrace_settings *settings) {
    return settings->max_error == 0 && !trc_is_lossy(settings);
}

/* Whether every frame takes the whole pipeline: regions, a sample grid and a JPEG2000 residual. */
static inline bool trc_forces_jpeg2000(const terrace_settings *settings) {
    return settings->profile == TERRACE_PROFILE_PAPER ||
           settings->residual == TERRACE_RESIDUAL_JPEG2000;
}

static inline bool trc_tunes_for_synthesis(const terrace_settings *settings) {
    return settings->tune == TERRACE_TUNE_SYNTHESIS &&
           (trc_is_lossy(settings) || trc_forces_jpeg2000(settings));
}

/* Whether frames that take the surface tools are segmented first. */
bool trc_wants_segments(const terrace_settings *settings, bool has_color);

#endif
