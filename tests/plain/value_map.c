// The types of pixel, and how integers stand for their values.
#include "tests/plain/value_map.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool is_mapped(pixel_type type) {
    return type >= TYPE_FLOAT;
}

integer bytes_per_pixel(pixel_type type) {
    return type == TYPE_U8 ? 1 : type == TYPE_U16 || type == TYPE_I16 ? 2 : 4;
}

// The values of an integer type.
static range values_of(pixel_type type) {
    integer count = shl(1, 8 * bytes_per_pixel(type));
    integer lowest = type == TYPE_I16 || type == TYPE_I32 ? -count / 2 : 0;
    return (range){lowest, lowest + count - 1};
}

bool is_value_of(pixel_type type, double v) {
    if (type == TYPE_FLOAT)
        return fabs(v) <= FLT_MAX;
    range values = values_of(type);
    return v >= (double)values.lowest && v <= (double)values.highest && v == floor(v);
}

range ranks_of(pixel_type type) {
    return values_of(bytes_per_pixel(type) == 4 ? TYPE_I32 : type);
}

integer rank_of(pixel_type type, uint32_t pattern) {
    if (!is_mapped(type))
        return pattern;
    if (type == TYPE_U32)
        return pattern - shl(1, 31);
    integer v = wrap(pattern, 8 * bytes_per_pixel(type));
    return type == TYPE_FLOAT && v < 0 ? v ^ 0x7FFFFFFF : v;
}

uint32_t pattern_of(pixel_type type, integer rank) {
    if (type == TYPE_FLOAT)
        return (uint32_t)rank_of(type, (uint32_t)rank);
    return (uint32_t)(type == TYPE_U32 ? rank + shl(1, 31) : rank);
}

bool same_value_map(const value_map *a, const value_map *b) {
    return a->linear == b->linear && a->wide == b->wide && a->step == b->step &&
           a->exponent == b->exponent && a->origin == b->origin && a->dropped == b->dropped;
}

range mapped_range(pixel_type type, const value_map *map) {
    integer top = shl(1, map->wide ? 30 : 20) - 1;
    if (type == TYPE_FLOAT) {
        integer highest = shr(0x7F7FFFFF, map->dropped);
        return map->linear ? (range){0, top} : (range){-1 - highest, highest};
    }
    require(map->dropped == 0, "an integer's map drops bits");
    if (!map->linear)
        return ranks_of(type);
    require(map->step == 1 && map->exponent >= 0 && map->exponent < 8 * bytes_per_pixel(type),
            "an integer's map has an impossible step");
    range values = values_of(type);
    range samples = {max(0, shr(values.lowest, map->exponent) - map->origin),
                     min(top, shr(values.highest, map->exponent) - map->origin)};
    require(samples.lowest <= samples.highest, "an integer's map has an empty range");
    return samples;
}

uint32_t sample_pattern(pixel_type type, const value_map *map, integer sample) {
    if (!map->linear)
        return pattern_of(type, shl(sample, map->dropped) + shl(1, map->dropped) / 2);
    if (type != TYPE_FLOAT)
        return (uint32_t)(shl(map->origin + sample, map->exponent) + shl(1, map->exponent) / 2);
    double exact = ldexp(((double)(map->origin + sample) + 0.5) * (double)map->step, map->exponent);
    float rounded = (float)fmax(-FLT_MAX, fmin(exact, FLT_MAX));
    uint32_t pattern;
    memcpy(&pattern, &rounded, sizeof pattern);
    return pattern;
}
