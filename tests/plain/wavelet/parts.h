// What the wavelet's files share, in the order of docs/format/wavelet.md.
#ifndef PLAIN_WAVELET_PARTS_H
#define PLAIN_WAVELET_PARTS_H

#include "tests/plain/arithmetic.h"
#include "tests/plain/plane.h"

// Rows are lifted along x, and columns along y. Strays are named likewise.
typedef enum { ROW, COLUMN } direction;

typedef struct {
    bool hole;
    bool linked[2]; // by direction, to the point before it
    integer value;
} point;

typedef struct {
    integer size[3], sign[3];
} detail_cell;

typedef struct {
    integer width, height;
    point *points;
    detail_cell *cells; // half as many each way, rounded up
} lattice;

enum { MAX_LATTICES = 17, CLASSES = 14, MAX_GUESSES = 9 };

typedef struct {
    model unary[8];
} size_model;

typedef struct {
    model nonzero;
    size_model size;
} change_model;

typedef struct {
    message *message;
    integer step, shift, top;
    bool predicted;
    lattice lattices[MAX_LATTICES], ref[MAX_LATTICES];

    model leaning[3], opening[3][CLASSES], any[3][2][CLASSES];
    model nonzero[3][CLASSES][2], signs[3][3][3];
    size_model sizes[CLASSES];

    model stray_leaning[2][2], later[MAX_GUESSES - 1][2];
    change_model changes[3][2][2];
    integer last_value;
    bool last_changed, last_leaned;
} quick;

// numbers.c
integer limit(integer v);
integer quick_step(const quick *q, integer k, integer norm);
bool quick_flag(quick *q, model *state);
integer quick_size(quick *q, size_model *m);

// lattices.c
// Fills `lattices`, with all values 0, and returns `top`.
integer build_lattices(lattice *lattices, const plane *frame, const region_map *regions);
// The point must lie in the lattice.
point *point_at(const lattice *l, integer x, integer y);
// In the lattice, and no hole.
bool is_valid_point(const lattice *l, integer x, integer y);
// Whether (x, y) is linked to the point to its left, or above it.
bool is_linked(const lattice *l, direction along, integer x, integer y);
bool is_stray(const lattice *l, direction kind, integer x, integer y);
void limit_points(lattice *l);

// lifting.c
void lift(lattice *l, direction along);
void unlift(lattice *l, direction along);

// reference.c
void make_wavelet_reference(quick *q, const plane *frame, const region_map *regions,
                            const plane *prediction);
integer limited_reference(const quick *q, integer k, integer x, integer y);

// tiles.c
void decode_tiles(quick *q, integer k);

// strays.c
void decode_top_point(quick *q);
void decode_strays(quick *q, integer k, direction kind);

#endif
