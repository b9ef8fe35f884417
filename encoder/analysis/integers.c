/* Value maps for signed and 32-bit integer depth. */
#include "encoder/analysis/integers.h"

#include "encoder/analysis/peak.h"
#include "encoder/kernels.h"

/* The origin moves in strides of a quarter of the map's range, so that like frames get the same. */
#define USABLE_SHARE 0.75

trc_float_map trc_choose_integer_map(const trc_plane *plane, terrace_sample_type type,
                                     trc_quality *quality, double usual_error) {
    trc_value_range range = trc_ordinary_range(plane, type);
    trc_float_map map = {.linear = true, .step = 1};
    while (ldexp(range.high - range.low, -map.exponent) >= USABLE_SHARE * (1 << TRC_SURFACE_BITS))
        map.exponent++;
    bool mean_error = isfinite(quality->squared_error);
    if (map.exponent > 0 &&
        (trc_quality_is_bounded(quality) || (mean_error && ldexp(1, map.exponent) > usual_error))) {
        if (mean_error)
            trc_bound_mean_error(quality, trc_frame_kernels_best()->count_valid(plane));
        map.wide = true;
        map.exponent = 0;
    }
    double stride = (trc_float_map_highest(&map) + 1.0) / 4;
    map.origin = (int64_t)(floor(ldexp(range.low, -map.exponent) / stride) * stride);
    return map;
}

static int64_t cell_of(terrace_sample_type type, const trc_float_map *map, int32_t rank) {
    return (((int64_t)rank + (type == TERRACE_U32 ? INT64_C(1) << 31 : 0)) >> map->exponent) -
           map->origin;
}

trc_markers trc_apply_integer_map(trc_picture *picture, const terrace_format *format,
                                  const trc_float_map *map, const trc_markers *markers) {
    trc_plane *plane = &picture->plane;
    trc_picture_set_map(picture, format, map);
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        int64_t cell = cell_of(format->type, map, plane->samples[i]);
        plane->holes[i] |= cell < plane->lowest || cell > plane->highest;
        plane->samples[i] = plane->holes[i] ? 0 : (int32_t)cell;
    }
    trc_markers all = *markers, avoided = {0};
    if (format->holes == TERRACE_HOLES_ZERO)
        all.values[all.count++] = trc_rank_of_value(format->type, 0);
    for (int i = 0; i < all.count; i++) {
        int64_t cell = cell_of(format->type, map, all.values[i]);
        if (cell >= plane->lowest && cell <= plane->highest &&
            trc_integer_map_rank(format->type, map, (int32_t)cell) == all.values[i])
            avoided.values[avoided.count++] = (int32_t)cell;
    }
    trc_avoid_markers(&avoided, plane);
    return avoided;
}
