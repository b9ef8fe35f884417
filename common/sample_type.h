/* The sample types, and the ranks by which a plane holds their values. */
#ifndef TRC_SAMPLE_TYPE_H
#define TRC_SAMPLE_TYPE_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "common/terrace.h"

/* Whether the coding tools see the type through a value map. They take the other two as they are.
 */
static inline bool trc_is_mapped(terrace_sample_type type) {
    return type >= TERRACE_F32;
}

static inline size_t trc_sample_bytes(terrace_sample_type type) {
    return type == TERRACE_U8 ? 1 : type == TERRACE_U16 || type == TERRACE_I16 ? 2 : 4;
}

static inline double trc_type_min(terrace_sample_type type) {
    return (const double[]){0, 0, -FLT_MAX, INT16_MIN, INT32_MIN, 0}[type];
}

static inline double trc_type_max(terrace_sample_type type) {
    return (const double[]){UINT8_MAX, UINT16_MAX, FLT_MAX, INT16_MAX, INT32_MAX, UINT32_MAX}[type];
}

/* The value that stands for znear in inverse depth. */
static inline double trc_full_scale(const terrace_format *format) {
    return format->max_value             ? format->max_value
           : format->type == TERRACE_F32 ? 1
                                         : trc_type_max(format->type);
}

static inline int32_t trc_float_pattern(float value) {
    int32_t pattern;
    memcpy(&pattern, &value, sizeof pattern);
    return pattern;
}

static inline float trc_pattern_float(int32_t pattern) {
    float value;
    memcpy(&value, &pattern, sizeof value);
    return value;
}

/* Turns a bit pattern into a rank that orders as the floats do, with -0 just below 0, and back. */
static inline int32_t trc_float_rank(int32_t pattern) {
    return pattern < 0 ? pattern ^ INT32_MAX : pattern;
}

/* Ranks are signed, and order as their values do. An integer is its own, but a uint32_t less 2^31.
 */
static inline double trc_value_of_rank(terrace_sample_type type, int32_t rank) {
    if (type == TERRACE_F32)
        return trc_pattern_float(trc_float_rank(rank));
    return type == TERRACE_U32 ? rank + 0x1p31 : rank;
}

/* The value is first brought into the type. */
static inline int32_t trc_rank_of_value(terrace_sample_type type, double value) {
    value = fmin(fmax(value, trc_type_min(type)), trc_type_max(type));
    if (type == TERRACE_F32)
        return trc_float_rank(trc_float_pattern((float)value));
    return (int32_t)(floor(value) - (type == TERRACE_U32 ? 0x1p31 : 0));
}

/* The caller's rows need not be aligned, so wide samples go through memcpy. */
static inline int32_t trc_load_rank(terrace_sample_type type, const uint8_t *row, size_t x) {
    if (type == TERRACE_U8)
        return row[x];
    if (trc_sample_bytes(type) == 2) {
        uint16_t value;
        memcpy(&value, row + x * sizeof value, sizeof value);
        return type == TERRACE_I16 ? (int16_t)value : value;
    }
    int32_t word;
    memcpy(&word, row + x * sizeof word, sizeof word);
    return type == TERRACE_F32   ? trc_float_rank(word)
           : type == TERRACE_U32 ? word ^ INT32_MIN
                                 : word;
}

static inline double trc_load_value(terrace_sample_type type, const uint8_t *row, size_t x) {
    return trc_value_of_rank(type, trc_load_rank(type, row, x));
}

#endif
