/* The scale of a frame's depth. */
#include "encoder/analysis/peak.h"

#include "common/slices.h"
#include "encoder/kernels.h"

enum {
    SKY_GAP = 9,             /* empty powers of two between the scene and its sky */
    SKY_EXPONENT = 127 + 15, /* a sky is at least 32,768, as the largest half-precision float is */
    SCENE_SHARE = 1000,      /* a scene under a sky has at least one in this many pixels */
};
#define PERCENTILE 0.99
#define OUTLIER_FACTOR 64

static void count_digits(trc_histogram *job, int threads) {
    trc_run_rows(job->plane->width, job->plane->height, threads,
                 trc_frame_kernels_best()->count_digits, job);
}

/* The magnitude from which a float plane's values stand for "very far" and not for a distance: they
 * are large, and a thousand times the rest. Above all floats if none do. */
static uint32_t sky_threshold(const trc_plane *plane, int threads) {
    trc_histogram exponents = {plane, .limit = UINT32_MAX, .shift = TRC_MANTISSA_BITS};
    count_digits(&exponents, threads);
    const atomic_size_t *counts = exponents.counts;
    size_t pixels = trc_plane_pixels(plane), below = 0;
    for (int exponent = 1, last = 0; exponent < TRC_DIGITS; exponent++) {
        if (!counts[exponent])
            continue;
        if (exponent >= SKY_EXPONENT && exponent - last > SKY_GAP && below > pixels / SCENE_SHARE)
            return (uint32_t)exponent << TRC_MANTISSA_BITS;
        below += counts[exponent];
        last = exponent;
    }
    return UINT32_MAX;
}

/* The magnitude at this fraction of those under `sky`, found a digit at a time. */
static uint32_t select_magnitude(const trc_plane *plane, terrace_sample_type type, uint32_t sky,
                                 double fraction, int threads) {
    int bits = 8 * (int)trc_sample_bytes(type);
    size_t rank = 0;
    uint32_t found = 0;
    for (int shift = bits - TRC_DIGIT_BITS; shift >= 0; shift -= TRC_DIGIT_BITS) {
        trc_histogram next = {plane, .limit = sky, .base = found << TRC_DIGIT_BITS,
                              .biased = type == TERRACE_U32, .shift = shift};
        count_digits(&next, threads);
        size_t total = trc_plane_pixels(plane) - next.counts[TRC_DIGITS];
        if (!total)
            return 0;
        if (shift == bits - TRC_DIGIT_BITS)
            rank = (size_t)(fraction * (double)(total - 1));
        uint32_t digit = 0;
        while (rank >= next.counts[digit])
            rank -= next.counts[digit++];
        found = next.base | digit;
    }
    return found;
}

double trc_find_peak(const trc_plane *plane, terrace_sample_type type, int threads) {
    if (type == TERRACE_U8)
        return UINT8_MAX;
    bool floats = type == TERRACE_F32;
    uint32_t sky = floats ? sky_threshold(plane, threads) : UINT32_MAX;

    uint32_t peak = select_magnitude(plane, type, sky, PERCENTILE, threads);
    if (!peak)
        peak = select_magnitude(plane, type, sky, 1, threads);
    return floats ? (double)trc_pattern_float((int32_t)peak) : peak;
}

trc_value_range trc_ordinary_range(const trc_plane *plane, terrace_sample_type type) {
    double limit = OUTLIER_FACTOR * trc_find_peak(plane, type, 1);
    trc_extent ranks = trc_frame_kernels_best()->extent_in(
        plane, (trc_extent){trc_rank_of_value(type, -limit), trc_rank_of_value(type, limit)});
    if (ranks.min > ranks.max)
        return (trc_value_range){0, 0};
    return (trc_value_range){trc_value_of_rank(type, ranks.min),
                             trc_value_of_rank(type, ranks.max)};
}
