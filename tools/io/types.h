/* The types of an image's samples: the library's, and two that only files have. */
#ifndef IO_TYPES_H
#define IO_TYPES_H

#include "common/terrace.h"

#include <float.h>
#include <math.h>

/* A reader may give these. A source narrows them, so that they never reach the library. */
#define SAMPLE_F64 (TERRACE_U32 + 1)
#define SAMPLE_I64 (TERRACE_U32 + 2)

typedef struct {
    char kind; /* 'u', 'i' or 'f' */
    int size;  /* bytes */
} stored_type;

typedef struct {
    stored_type stored;
    double min, max;
    const char *name;  /* in messages */
    const char *dtype; /* NumPy's name */
} sample_traits;

static inline const sample_traits *traits_of(terrace_sample_type type) {
    static const sample_traits traits[] = {
        [TERRACE_U8] = {{'u', 1}, 0, UINT8_MAX, "8-bit", "uint8"},
        [TERRACE_U16] = {{'u', 2}, 0, UINT16_MAX, "16-bit", "uint16"},
        [TERRACE_F32] = {{'f', 4}, -FLT_MAX, FLT_MAX, "float", "float32"},
        [TERRACE_I16] = {{'i', 2}, INT16_MIN, INT16_MAX, "int16", "int16"},
        [TERRACE_I32] = {{'i', 4}, INT32_MIN, INT32_MAX, "int32", "int32"},
        [TERRACE_U32] = {{'u', 4}, 0, UINT32_MAX, "uint32", "uint32"},
        [SAMPLE_F64] = {{'f', 8}, -DBL_MAX, DBL_MAX, "float64", "float64"},
        [SAMPLE_I64] = {{'i', 8}, -0x1p53, 0x1p53, "int64", "int64"}}; /* as doubles hold them */
    return &traits[type];
}

static inline size_t sample_size(terrace_sample_type type) {
    return (size_t)traits_of(type)->stored.size;
}

static inline const char *sample_type_name(terrace_sample_type type) {
    return traits_of(type)->name;
}

static inline bool sample_is_float(terrace_sample_type type) {
    return traits_of(type)->stored.kind == 'f';
}

/* Wide integers are those that pictures and video do not hold: signed, or of over 16 bits. */
static inline bool sample_is_wide(terrace_sample_type type) {
    return !sample_is_float(type) && type != TERRACE_U8 && type != TERRACE_U16;
}

/* Whether the type has exactly this finite value. */
static inline bool sample_fits(terrace_sample_type type, double value) {
    return value >= traits_of(type)->min && value <= traits_of(type)->max &&
           (type == TERRACE_F32 ? (float)value == value
                                : type == SAMPLE_F64 || (double)(int64_t)value == value);
}

/* For signed and unsigned integers of `size` bytes alike. */
static inline void store_integer(void *data, size_t index, size_t size, int64_t value) {
    if (size == 1)
        ((uint8_t *)data)[index] = (uint8_t)value;
    else if (size == 2)
        ((uint16_t *)data)[index] = (uint16_t)value;
    else if (size == 4)
        ((uint32_t *)data)[index] = (uint32_t)value;
    else
        ((int64_t *)data)[index] = value;
}

static inline bool is_stored_as(terrace_sample_type type, stored_type stored) {
    return traits_of(type)->stored.kind == stored.kind && sample_size(type) == (size_t)stored.size;
}

#endif
