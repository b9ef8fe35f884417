/* Turns float depth into integer samples. */
#include "encoder/analysis/floats.h"

#include "encoder/analysis/peak.h"
#include "encoder/kernels.h"

/* Samples within a bound on either side. More leave the exact coder more freedom. */
#define STEPS_IN_BOUND 4.5
#define STEPS_IN_RMS 16 /* rounding then adds 0.03% to the squared error */
#define STEPS_IN_RMS_BOUNDED 256

/* The spacing is rounded down to `bits` significant bits. */
static trc_float_map linear_map(trc_value_range range, double spacing, int bits, bool may_widen) {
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

/* `coarser` scales the map's spacing. */
static trc_float_map choose_map(const trc_plane *plane, trc_quality *quality, double usual_error,
                                double coarser) {
    bool bounded = trc_quality_is_bounded(quality);
    if (!isfinite(quality->squared_error) && isfinite(quality->relative))
        return logarithmic_map(coarser * quality->relative);
    trc_value_range range = trc_ordinary_range(plane, TERRACE_F32);
    if (!bounded || isfinite(quality->squared_error)) {
        /* Rounded down to a power of two, this still leaves a quarter of the samples spare. */
        double finest = ldexp(range.high - range.low, 2 - TRC_SURFACE_BITS) * 2 / 3;
        if (usual_error == 0 || finest <= fmin(usual_error, quality->absolute)) {
            double spacing = usual_error / (bounded ? STEPS_IN_RMS_BOUNDED : STEPS_IN_RMS);
            return linear_map(range, coarser * fmax(finest, spacing), 1, false);
        }
        trc_bound_mean_error(quality, trc_frame_kernels_best()->count_valid(plane));
    }
    return linear_map(range, coarser * quality->absolute / STEPS_IN_BOUND, TRC_STEP_BITS, true);
}

static bool has_sample_for(const trc_float_map *map, int32_t rank) {
    double spacing = trc_float_map_spacing(map), value = trc_value_of_rank(TERRACE_F32, rank);
    double cell =
        map->linear ? floor(value / spacing) - (double)map->origin : rank >> map->dropped_bits;
    return cell >= trc_float_map_lowest(map) && cell <= trc_float_map_highest(map) &&
           trc_float_map_value(map, spacing, (int32_t)cell) == value;
}

trc_float_map trc_choose_float_map(const trc_plane *plane, trc_quality *quality, double usual_error,
                                   const trc_markers *markers) {
    trc_float_map map = choose_map(plane, quality, usual_error, 1);
    /* A marker at the centre of a cell is off the centre of one that is twice as wide. */
    for (int i = 0; i < markers->count; i++) {
        if (!has_sample_for(&map, markers->values[i]))
            continue;
        trc_float_map coarser = choose_map(plane, quality, usual_error, 2);
        if (!has_sample_for(&coarser, markers->values[i]))
            return coarser;
    }
    return map;
}

void trc_apply_float_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map, const trc_quality *quality, int32_t *min,
                         int32_t *max) {
    trc_picture_set_map(picture, format, map);
    trc_frame_kernels_best()->map_floats(picture, quality, min, max);
}
