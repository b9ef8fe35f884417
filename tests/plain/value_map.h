// The types of pixel, and how integers stand for their values (docs/format.md, "Value maps").
#ifndef PLAIN_VALUE_MAP_H
#define PLAIN_VALUE_MAP_H

#include "tests/plain/conventions.h"

typedef enum { TYPE_U8, TYPE_U16, TYPE_FLOAT, TYPE_I16, TYPE_I32, TYPE_U32 } pixel_type;

typedef struct {
    bool linear, wide;
    integer step, exponent, origin, dropped;
} value_map;

typedef struct {
    integer lowest, highest;
} range;

bool is_mapped(pixel_type type);
integer bytes_per_pixel(pixel_type type);
bool is_value_of(pixel_type type, double v);

// The ranks of all the type's values.
range ranks_of(pixel_type type);

// A pattern is a pixel's bits, as they are stored.
integer rank_of(pixel_type type, uint32_t pattern);
uint32_t pattern_of(pixel_type type, integer rank);

bool same_value_map(const value_map *a, const value_map *b);

// The range of a mapped type's samples. It refuses a map that does not suit the type.
range mapped_range(pixel_type type, const value_map *map);

// The pattern of the value that a sample stands for.
uint32_t sample_pattern(pixel_type type, const value_map *map, integer sample);

#endif
