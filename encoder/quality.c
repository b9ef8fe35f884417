/* Measures reconstructions. */
#include "encoder/quality.h"

#include <stdlib.h>

#include "common/dsp/cpu.h"

static bool allows(const trc_bounds *bounds, const trc_plane *source, size_t at, int64_t value) {
    if (bounds->least)
        return value >= bounds->least[at] && value <= bounds->most[at];
    return llabs(value - source->samples[at]) <= bounds->max_error;
}

bool trc_bounds_hold(const trc_bounds *bounds, const trc_plane *source, const int32_t *decoded) {
    size_t pixels = trc_plane_pixels(source);
    if (trc_bounds_are_exact(bounds))
        return memcmp(source->samples, decoded, pixels * sizeof *decoded) == 0;
    if (!trc_bounds_are_set(bounds))
        return true;
    for (size_t i = 0; i < pixels; i++)
        if (!source->holes[i] && !allows(bounds, source, i, decoded[i]))
            return false;
    return true;
}

static void sum_widths(const trc_bounds *bounds, const trc_plane *source, uint64_t *sum) {
    uint64_t widths = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++)
        widths +=
            ((uint32_t)bounds->most[i] - (uint32_t)bounds->least[i]) & (source->holes[i] - 1U);
    *sum = widths;
}

TRC_WIDEN(sum_widths, (const trc_bounds *bounds, const trc_plane *source, uint64_t *sum),
          (bounds, source, sum))

double trc_mean_bound(const trc_bounds *bounds, const trc_plane *source) {
    if (!bounds->least)
        return bounds->max_error;
    uint64_t widths;
    TRC_WIDEST(trc_simd_best(), sum_widths)(bounds, source, &widths);
    return (double)widths / 2 / fmax((double)trc_count_valid(source), 1);
}

static void find_intervals(trc_plane source, trc_quality quality, int32_t *restrict least,
                           int32_t *restrict most) {
    for (size_t i = 0, pixels = trc_plane_pixels(&source); i < pixels; i++) {
        int32_t sample = source.samples[i];
        double bound = trc_quality_bound(&quality, sample);
        int32_t reach = (int32_t)(bound < source.highest ? bound : source.highest);
        int32_t low = sample - reach, high = sample + reach;
        high = high > source.lowest ? high : source.lowest; /* a hole's sample is under the range */
        least[i] = low > source.lowest ? low : source.lowest;
        most[i] = high < source.highest ? high : source.highest;
    }
}

TRC_WIDEN(find_intervals, (trc_plane source, trc_quality quality, int32_t *least, int32_t *most),
          (source, quality, least, most))

void trc_integer_intervals(const trc_plane *source, const trc_quality *quality, int32_t *least,
                           int32_t *most) {
    TRC_WIDEST(trc_simd_best(), find_intervals)(*source, *quality, least, most);
}

static void measure(const trc_plane *source, const int32_t *decoded, trc_errors *errors) {
    size_t width = (size_t)source->width;
    double squared = 0;
    uint32_t worst = 0;
    for (int y = 0; y < source->height; y++, decoded += width) {
        const int32_t *row = source->samples + (size_t)y * width;
        uint64_t sum = 0; /* wraps only for a wide float plane, which is measured as floats */
        for (size_t x = 0; x < width; x++) {
            uint32_t error = (uint32_t)decoded[x] - (uint32_t)row[x];
            error = decoded[x] < row[x] ? 0 - error : error;
            worst = error > worst ? error : worst;
            sum += (uint64_t)error * error;
        }
        squared += (double)sum;
    }
    *errors = (trc_errors){squared, worst};
}

TRC_WIDEN(measure, (const trc_plane *source, const int32_t *decoded, trc_errors *errors),
          (source, decoded, errors))

trc_errors trc_measure_plane(const trc_plane *source, const int32_t *decoded) {
    trc_errors errors;
    TRC_WIDEST(trc_simd_best(), measure)(source, decoded, &errors);
    return errors;
}

double trc_weighted_error(const trc_plane *source, const int32_t *decoded, const float *weights) {
    double sum = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++) {
        double error = (double)decoded[i] - source->samples[i];
        sum += weights[i] * error * error;
    }
    return sum;
}

trc_errors trc_measure_floats(const trc_picture *source, const int32_t *decoded,
                              const terrace_image *image) {
    const trc_plane *plane = &source->plane;
    double spacing = trc_float_map_spacing(&source->map);
    trc_errors errors = {0, 0};
    for (size_t y = 0, at = 0; y < (size_t)plane->height; y++) {
        const uint8_t *row = (const uint8_t *)image->depth + y * image->depth_stride;
        for (size_t x = 0; x < (size_t)plane->width; x++, at++) {
            if (plane->holes[at])
                continue;
            float original;
            memcpy(&original, row + x * sizeof original, sizeof original);
            double error =
                fabs((double)trc_float_map_value(&source->map, spacing, decoded[at]) - original);
            errors.squared += error * error;
            errors.worst = error > errors.worst ? error : errors.worst;
        }
    }
    return errors;
}

int64_t trc_count_valid(const trc_plane *plane) {
    enum { RUN = 240 }; /* whole vectors, whose sum fits a byte */
    size_t pixels = trc_plane_pixels(plane), holes = 0, at = 0;
    for (; at + RUN <= pixels; at += RUN) {
        uint8_t sum = 0;
        for (size_t i = at; i < at + RUN; i++)
            sum += plane->holes[i];
        holes += sum;
    }
    for (; at < pixels; at++)
        holes += plane->holes[at];
    return (int64_t)(pixels - holes);
}
