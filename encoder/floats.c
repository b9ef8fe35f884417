/* Turns float depth into integer samples. */
#include "encoder/floats.h"

#include "common/dsp/cpu.h"
#include "encoder/peak.h"

/* Samples within a bound on either side. More leave the exact coder more freedom. */
#define STEPS_IN_BOUND 4.5
#define STEPS_IN_RMS 16 /* rounding then adds 0.03% to the squared error */
#define STEPS_IN_RMS_BOUNDED 256
#define OUTLIER_FACTOR 64     /* values this far beyond the peak do not stretch the map */
#define UNIFORM_BOUND 1.7     /* errors spread evenly within sqrt(3) have an RMS of 1 */
#define SAFE_BOUND (1 - 1e-6) /* so that a bound holds even if checked in single precision */

typedef struct {
    double low, high;
} value_range;

static double value_of(int32_t rank) {
    return trc_pattern_float(trc_float_rank(rank));
}

/* Ranks order as their floats do, and -0 ranks -1. */
static void find_range(const trc_plane *plane, int32_t limit, value_range *range) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        int32_t rank = plane->samples[i];
        int32_t left_out = -(plane->holes[i] | (rank > limit) | (rank < -1 - limit));
        int32_t as_low = (rank & ~left_out) | (INT32_MAX & left_out);
        int32_t as_high = (rank & ~left_out) | (INT32_MIN & left_out);
        low = as_low < low ? as_low : low;
        high = as_high > high ? as_high : high;
    }
    *range = low <= high ? (value_range){value_of(low), value_of(high)} : (value_range){0, 0};
}

TRC_WIDEN(find_range, (const trc_plane *plane, int32_t limit, value_range *range),
          (plane, limit, range))

static value_range ordinary_range(const trc_plane *plane) {
    float limit = (float)fmin(OUTLIER_FACTOR * trc_find_peak(plane, TERRACE_F32, 1), FLT_MAX);
    value_range range;
    TRC_WIDEST(trc_simd_best(), find_range)(plane, trc_float_pattern(limit), &range);
    return range;
}

/* The spacing is rounded down to `bits` significant bits. */
static trc_float_map linear_map(value_range range, double spacing, int bits, bool may_widen) {
    /* No finer than the origin's field reaches, nor so fine that a sample would round to zero. */
    double largest = fmax(fabs(range.low), fabs(range.high));
    spacing = fmin(fmax(spacing, fmax(ldexp(largest, 4 - TRC_ORIGIN_BITS), 0x1p-148)), 0x1p127);
    trc_float_map map = {.linear = true};
    map.step = (int)ldexp(frexp(spacing, &map.exponent), bits);
    map.exponent -= bits;
    spacing = trc_float_map_spacing(&map);
    map.wide = may_widen && (range.high - range.low) / spacing > 0.75 * (1 << TRC_SURFACE_BITS);
    /* The origin moves in large strides, and stays at zero when it can. */
    double stride = (trc_float_map_highest(&map) + 1.0) / 4;
    if (range.low < 0 || range.high / spacing >= 4 * stride)
        map.origin = (int64_t)(floor(range.low / spacing / stride) * stride);
    return map;
}

static trc_float_map logarithmic_map(double relative) {
    /* A float's last bit is worth at most 2^-23 of it. */
    double cell = ldexp(fmin(relative, 1) / STEPS_IN_BOUND, TRC_MANTISSA_BITS);
    return (trc_float_map){.dropped_bits = cell >= 1 ? ilogb(cell) : 0};
}

trc_float_map trc_choose_float_map(const trc_picture *picture, trc_quality *quality,
                                   double usual_error, int64_t valid_pixels) {
    if (quality->absolute == 0)
        return (trc_float_map){0};
    bool bounded = trc_quality_is_bounded(quality);
    if (!isfinite(quality->squared_error) && isfinite(quality->relative))
        return logarithmic_map(quality->relative);
    value_range range = ordinary_range(&picture->plane);
    if (!bounded || isfinite(quality->squared_error)) {
        /* Rounded down to a power of two, this still leaves a quarter of the samples spare. */
        double finest = ldexp(range.high - range.low, 2 - TRC_SURFACE_BITS) * 2 / 3;
        if (usual_error == 0 || finest <= fmin(usual_error, quality->absolute)) {
            double spacing = usual_error / (bounded ? STEPS_IN_RMS_BOUNDED : STEPS_IN_RMS);
            return linear_map(range, fmax(finest, spacing), 1, false);
        }
        double rms = sqrt(quality->squared_error / (double)(valid_pixels ? valid_pixels : 1));
        quality->absolute = fmin(quality->absolute, UNIFORM_BOUND * rms);
        quality->squared_error = INFINITY;
    }
    return linear_map(range, quality->absolute / STEPS_IN_BOUND, TRC_STEP_BITS, true);
}

/* What follows has no branches, so that it is vectorised. */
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

static inline bool is_within(const converter *to, int32_t sample, double value) {
    return fabs(trc_float_map_value(&to->map, to->spacing, sample) - value) <= bound_of(to, value);
}

/* The farthest sample in this direction, 1 or -1, that is within the bound. */
static inline int32_t reach(const converter *to, int32_t sample, double value, int direction) {
    int32_t end = nearest_sample(to, cell_of(to, value + direction * bound_of(to, value)));
    int32_t inner = end != sample ? end - direction : sample;
    inner = is_within(to, inner, value) ? inner : sample;
    return is_within(to, end, value) ? end : inner;
}

/* Inlined for each kind of map, with and without intervals. */
__attribute__((always_inline)) static inline void
convert_as(converter to, bool linear, size_t pixels, int32_t *restrict samples,
           uint8_t *restrict holes, bool bounded, int32_t *restrict least, int32_t *restrict most) {
    to.map.linear = linear;
    for (size_t i = 0; i < pixels; i++) {
        double value = value_of(samples[i]), cell = cell_of(&to, value);
        int32_t sample = nearest_sample(&to, cell);
        int32_t fits = (is_within(&to, sample, value) & (sample == cell)) ? 1 : 0;
        int32_t valid = -(fits & (holes[i] ^ 1));
        holes[i] = (uint8_t)(valid + 1);
        samples[i] = sample & valid;
        if (bounded) {
            least[i] = reach(&to, sample, value, -1);
            most[i] = reach(&to, sample, value, 1);
        }
    }
}

static void convert(const converter *to, trc_picture *picture, int32_t *least, int32_t *most) {
    size_t pixels = trc_plane_pixels(&picture->plane);
    int32_t *samples = picture->plane.samples;
    uint8_t *holes = picture->plane.holes;
    if (!to->map.linear)
        convert_as(*to, false, pixels, samples, holes, true, least, most);
    else if (trc_quality_is_bounded(&to->quality))
        convert_as(*to, true, pixels, samples, holes, true, least, most);
    else
        convert_as(*to, true, pixels, samples, holes, false, least, most);
}

TRC_WIDEN(convert, (const converter *to, trc_picture *picture, int32_t *least, int32_t *most),
          (to, picture, least, most))

void trc_apply_float_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map, const trc_quality *quality, int32_t *least,
                         int32_t *most) {
    trc_picture_set_map(picture, format, map);
    converter to = {*map, trc_float_map_spacing(map), picture->plane.lowest, picture->plane.highest,
                    *quality};
    TRC_WIDEST(trc_simd_best(), convert)(&to, picture, least, most);
}
