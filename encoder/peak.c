/* The scale of a frame's depth. */
#include "encoder/peak.h"

#include <stdatomic.h>

#include "common/dsp/cpu.h"
#include "common/format.h"
#include "common/picture.h"
#include "common/slices.h"

enum {
    SKY_GAP = 9,             /* empty powers of two between the scene and its sky */
    SKY_EXPONENT = 127 + 15, /* a sky is at least 32,768, as the largest half-precision float is */
    SCENE_SHARE = 1000,      /* a scene under a sky has at least one in this many pixels */
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    RUN = 32 /* pixels that are counted at once if they have the same digit, as most do */
};
#define PERCENTILE 0.99

/* An integer sample's value, or a float's pattern without its sign. */
static uint32_t magnitude_of(int32_t sample) {
    return (uint32_t)(sample < 0 ? ~sample : sample);
}

/* Counts the valid magnitudes under `limit` whose bits from `shift` up are `base` plus a digit. */
typedef struct {
    const trc_plane *plane;
    uint32_t limit, base;
    int shift;
    atomic_size_t counts[DIGITS + 1]; /* the last is of all other pixels */
} tally;

static inline void count_run(const tally *job, size_t at, size_t length, size_t *counts) {
    uint32_t digits[RUN], some = 0, all = DIGITS | (DIGITS - 1);
    for (size_t i = 0; i < length; i++) {
        uint32_t magnitude = magnitude_of(job->plane->samples[at + i]);
        uint32_t digit = (magnitude >> job->shift) - job->base;
        digit |= 0 - (job->plane->holes[at + i] | (uint32_t)(magnitude >= job->limit));
        digits[i] = digit < DIGITS ? digit : DIGITS;
        some |= digits[i];
        all &= digits[i];
    }
    if (some == all)
        counts[all] += length;
    else
        for (size_t i = 0; i < length; i++)
            counts[digits[i]]++;
}

static void count_rows(void *argument, int first, int end) {
    tally *job = argument;
    size_t counts[DIGITS + 1] = {0}, width = (size_t)job->plane->width, at = first * width;
    for (; at + RUN < end * width; at += RUN)
        count_run(job, at, RUN, counts);
    count_run(job, at, end * width - at, counts);
    for (int digit = 0; digit <= DIGITS; digit++)
        job->counts[digit] += counts[digit];
}

TRC_WIDEN(count_rows, (void *job, int first, int end), (job, first, end))

static void count_digits(tally *job, int threads) {
    trc_run_rows(job->plane->width, job->plane->height, threads,
                 TRC_WIDEST(trc_simd_best(), count_rows), job);
}

/* The magnitude from which a float plane's values stand for "very far" and not for a distance: they
 * are large, and a thousand times the rest. Above all floats if none do. */
static uint32_t sky_threshold(const trc_plane *plane, int threads) {
    tally exponents = {plane, .limit = UINT32_MAX, .shift = TRC_MANTISSA_BITS};
    count_digits(&exponents, threads);
    const atomic_size_t *counts = exponents.counts;
    size_t pixels = trc_plane_pixels(plane), below = 0;
    for (int exponent = 1, last = 0; exponent < DIGITS; exponent++) {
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
static uint32_t select_magnitude(const trc_plane *plane, int bits, uint32_t sky, double fraction,
                                 int threads) {
    size_t rank = 0;
    uint32_t found = 0;
    for (int shift = bits - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        tally next = {plane, .limit = sky, .base = found << DIGIT_BITS, .shift = shift};
        count_digits(&next, threads);
        size_t total = trc_plane_pixels(plane) - next.counts[DIGITS];
        if (!total)
            return 0;
        if (shift == bits - DIGIT_BITS)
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
    int bits = floats ? 32 : 16;
    uint32_t peak = select_magnitude(plane, bits, sky, PERCENTILE, threads);
    if (!peak)
        peak = select_magnitude(plane, bits, sky, 1, threads);
    return floats ? (double)trc_pattern_float((int32_t)peak) : peak;
}

terrace_status terrace_default_peak(const terrace_format *format, const void *depth,
                                    size_t depth_stride, double *peak) {
    if (!format || !peak ||
        trc_check_stream_info(&(terrace_stream_info){.format = *format}, NULL) ||
        trc_check_depth_rows(format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    trc_picture picture = {0};
    if (!trc_picture_prepare(&picture, format))
        return TERRACE_ERROR_MEMORY;
    terrace_status status =
        trc_picture_import(&picture, format, NULL,
                           &(terrace_image){.depth = depth, .depth_stride = depth_stride}, 1, NULL);
    *peak = trc_find_peak(&picture.plane, format->type, 1);
    trc_picture_free(&picture);
    return status;
}
