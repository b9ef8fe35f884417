/* The loops over a whole frame that analysis and measurement need. None has a branch, so that the
 * compiler vectorises them. */
#include "encoder/kernels.h"

#define SAFE_BOUND (1 - 1e-6) /* so that a bound holds even if checked in single precision */

static trc_errors measure(const trc_plane *source, const int32_t *decoded) {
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
    return (trc_errors){.squared = squared, .worst = worst};
}

static size_t count_valid(const trc_plane *plane) {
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
    return pixels - holes;
}

static size_t count_in(const trc_plane *plane, trc_extent range) {
    uint32_t count = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        count += (plane->holes[i] ^ 1U) & (plane->samples[i] >= range.min) &
                 (plane->samples[i] <= range.max);
    return count;
}

static trc_extent extent_in(const trc_plane *plane, trc_extent range) {
    int32_t min = INT32_MAX, max = INT32_MIN;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        int32_t sample = plane->samples[i];
        int32_t left_out = -(plane->holes[i] | (sample > range.max) | (sample < range.min));
        int32_t as_min = (sample & ~left_out) | (INT32_MAX & left_out);
        int32_t as_max = (sample & ~left_out) | (INT32_MIN & left_out);
        min = as_min < min ? as_min : min;
        max = as_max > max ? as_max : max;
    }
    return (trc_extent){min, max};
}

enum {
    DIGIT_RUN = 32 /* pixels that are counted at once if they have the same digit, as most do */
};

static inline void count_run(const trc_histogram *job, size_t at, size_t length, size_t *counts) {
    uint32_t digits[DIGIT_RUN], some = 0, all = TRC_DIGITS | (TRC_DIGITS - 1);
    for (size_t i = 0; i < length; i++) {
        int32_t sample = job->plane->samples[at + i];
        uint32_t magnitude = (uint32_t)(job->biased  ? sample ^ INT32_MIN
                                        : sample < 0 ? ~sample
                                                     : sample);
        uint32_t digit = (magnitude >> job->shift) - job->base;
        digit |= 0 - (job->plane->holes[at + i] | (uint32_t)(magnitude >= job->limit));
        digits[i] = digit < TRC_DIGITS ? digit : TRC_DIGITS;
        some |= digits[i];
        all &= digits[i];
    }
    if (some == all)
        counts[all] += length;
    else
        for (size_t i = 0; i < length; i++)
            counts[digits[i]]++;
}

static void count_digits(void *argument, int first, int end) {
    trc_histogram *job = argument;
    size_t counts[TRC_DIGITS + 1] = {0}, width = (size_t)job->plane->width, at = first * width;
    for (; at + DIGIT_RUN < end * width; at += DIGIT_RUN)
        count_run(job, at, DIGIT_RUN, counts);
    count_run(job, at, end * width - at, counts);
    for (int digit = 0; digit <= TRC_DIGITS; digit++)
        job->counts[digit] += counts[digit];
}

static uint64_t sum_widths(const trc_bounds *bounds, const trc_plane *source) {
    uint64_t widths = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++)
        widths += ((uint32_t)bounds->max[i] - (uint32_t)bounds->min[i]) & (source->holes[i] - 1U);
    return widths;
}

static void find_intervals(trc_plane source, double origin, trc_quality quality,
                           int32_t *restrict min, int32_t *restrict max) {
    for (size_t i = 0, pixels = trc_plane_pixels(&source); i < pixels; i++) {
        int32_t sample = source.samples[i];
        double bound = trc_quality_bound(&quality, origin + sample);
        int32_t reach = (int32_t)(bound < source.highest ? bound : source.highest);
        int32_t low = sample - reach, high = sample + reach;
        high = high > source.lowest ? high : source.lowest; /* a hole's sample is under the range */
        min[i] = low > source.lowest ? low : source.lowest;
        max[i] = high < source.highest ? high : source.highest;
    }
}

typedef struct {
    trc_float_map map;
    double spacing, lowest, highest;
    trc_quality quality;
} converter;

/* The sample whose cell holds the value, which may lie outside the map's range. */
static inline double cell_of(const converter *to, double value) {
    if (to->map.linear)
        return floor(value / to->spacing) - (double)to->map.origin;
    return trc_float_rank(trc_float_pattern((float)value)) >> to->map.dropped_bits;
}

static inline int32_t nearest_sample(const converter *to, double cell) {
    cell = cell > to->lowest ? cell : to->lowest;
    return (int32_t)(cell < to->highest ? cell : to->highest);
}

static inline double bound_of(const converter *to, double value) {
    return SAFE_BOUND * trc_quality_bound(&to->quality, value);
}

static inline bool meets_bound(const converter *to, int32_t sample, double value) {
    return fabs(trc_float_map_value(&to->map, to->spacing, sample) - value) <= bound_of(to, value);
}

/* The farthest sample in this direction, 1 or -1, that is within the bound. */
static inline int32_t reach(const converter *to, int32_t sample, double value, int direction) {
    int32_t end = nearest_sample(to, cell_of(to, value + direction * bound_of(to, value)));
    int32_t inner = end != sample ? end - direction : sample;
    inner = meets_bound(to, inner, value) ? inner : sample;
    return meets_bound(to, end, value) ? end : inner;
}

/* Inlined for each kind of map, with and without intervals. */
__attribute__((always_inline)) static inline void
convert_as(converter to, bool linear, size_t pixels, int32_t *restrict samples,
           uint8_t *restrict holes, bool bounded, int32_t *restrict min, int32_t *restrict max) {
    to.map.linear = linear;
    for (size_t i = 0; i < pixels; i++) {
        double value = trc_pattern_float(trc_float_rank(samples[i])), cell = cell_of(&to, value);
        int32_t sample = nearest_sample(&to, cell);
        int32_t fits = (meets_bound(&to, sample, value) & (sample == cell)) ? 1 : 0;
        int32_t valid = -(fits & (holes[i] ^ 1));
        holes[i] = (uint8_t)(valid + 1);
        samples[i] = sample & valid;
        if (bounded) {
            min[i] = reach(&to, sample, value, -1);
            max[i] = reach(&to, sample, value, 1);
        }
    }
}

static void map_floats(trc_picture *picture, const trc_quality *quality, int32_t *min,
                       int32_t *max) {
    const trc_plane *plane = &picture->plane;
    converter to = {picture->map, trc_float_map_spacing(&picture->map), plane->lowest,
                    plane->highest, *quality};
    size_t pixels = trc_plane_pixels(plane);
    if (!to.map.linear)
        convert_as(to, false, pixels, plane->samples, plane->holes, true, min, max);
    else if (trc_quality_is_bounded(quality))
        convert_as(to, true, pixels, plane->samples, plane->holes, true, min, max);
    else
        convert_as(to, true, pixels, plane->samples, plane->holes, false, min, max);
}

const trc_frame_kernels TRC_KERNEL(trc_frame_kernels) = {measure,        count_valid,  count_in,
                                                         extent_in,      count_digits, sum_widths,
                                                         find_intervals, map_floats};
