/* How the integer samples of a plane stand for floats, or for signed or 32-bit integers. Larger
 * samples never mean smaller values. */
#ifndef TRC_FLOAT_MAP_H
#define TRC_FLOAT_MAP_H

#include "common/sample_type.h"
#include "common/samples.h"

enum {
    TRC_MANTISSA_BITS = 23,
    TRC_LARGEST_FLOAT = 0x7F7FFFFF, /* as a bit pattern */
    TRC_STEP_BITS = 12,             /* of a linear map's step */
    TRC_STEP_EXPONENT_LIMIT = 255,
    TRC_ORIGIN_BITS = 38, /* keeps a linear map's products exact in a double */
    TRC_WIDE_BITS = 30    /* of a wide linear map's samples; a narrow one has TRC_SURFACE_BITS */
};

/* All zeros keeps every bit. */
typedef struct {
    bool linear;
    /* Logarithmic: a sample is the float's rank among all floats, less this many low bits. */
    int dropped_bits;
    /* Linear: the float is (origin + sample + 1/2) * step * 2^exponent, which is never zero. An
     * integer has a step of 1, and is that rounded down. */
    bool wide;
    int step, exponent;
    int64_t origin;
} trc_float_map;

static inline bool trc_float_maps_match(const trc_float_map *a, const trc_float_map *b) {
    return a->linear == b->linear && a->dropped_bits == b->dropped_bits && a->wide == b->wide &&
           a->step == b->step && a->exponent == b->exponent && a->origin == b->origin;
}

static inline int32_t trc_float_map_highest(const trc_float_map *map) {
    if (map->linear)
        return (1 << (map->wide ? TRC_WIDE_BITS : TRC_SURFACE_BITS)) - 1;
    return TRC_LARGEST_FLOAT >> map->dropped_bits;
}

static inline int32_t trc_float_map_lowest(const trc_float_map *map) {
    return map->linear ? 0 : -1 - trc_float_map_highest(map);
}

/* The distance between a linear map's floats. */
static inline double trc_float_map_spacing(const trc_float_map *map) {
    return ldexp(map->step, map->exponent);
}

/* `spacing` is trc_float_map_spacing(map). The product is exact, so the one rounding is to float.
 */
static inline float trc_float_map_value(const trc_float_map *map, double spacing, int32_t sample) {
    if (map->linear) {
        double value = ((double)map->origin + sample + 0.5) * spacing;
        return value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : (float)value;
    }
    int32_t cell = 1 << map->dropped_bits;
    return trc_pattern_float(trc_float_rank(sample * cell + cell / 2));
}

/* The same for an integer type, whose map has passed trc_picture_set_map. */
static inline int32_t trc_integer_map_rank(terrace_sample_type type, const trc_float_map *map,
                                           int32_t sample) {
    if (!map->linear)
        return sample;
    uint32_t value =
        ((uint32_t)(map->origin + sample) << map->exponent) + (1U << map->exponent >> 1);
    return (int32_t)(type == TERRACE_U32 ? value ^ 1U << 31 : value);
}

static inline double trc_sample_value(terrace_sample_type type, const trc_float_map *map,
                                      double spacing, int32_t sample) {
    if (type == TERRACE_F32)
        return trc_float_map_value(map, spacing, sample);
    return trc_value_of_rank(type, trc_integer_map_rank(type, map, sample));
}

#endif
