// What the wavelet's files share, in the order of docs/format/wavelet.md.
#ifndef PLAIN_WAVELET_PARTS_H
#define PLAIN_WAVELET_PARTS_H

#include "tests/plain/arithmetic.h"
#include "tests/plain/plane.h"

// Rows are lifted along x, and columns along y. Isolated samples are named likewise.
typedef enum { ROW, COLUMN } direction;

typedef struct {
    bool hole;
    bool linked[2]; // by direction, to the point before it
    integer value;
} point;

typedef struct {
    integer magnitude[3], sign[3];
} detail_cell;

typedef struct {
    integer width, height;
    point *points;
    detail_cell *cells; // half as many each way, rounded up
} lattice;

enum { MAX_LATTICES = 17, CLASSES = 14, MAX_CANDIDATES = 9 };

typedef struct {
    model unary[8];
} magnitude_model;

typedef struct {
    model nonzero;
    magnitude_model magnitude;
} error_model;

typedef struct {
    message *message;
    integer step, shift, top;
    bool predicted;
    lattice lattices[MAX_LATTICES], ref[MAX_LATTICES];

    model inter_flags[3], coded_flags[3][CLASSES], any[3][2][CLASSES];
    model nonzero[3][CLASSES][2], signs[3][3][3];
    magnitude_model magnitudes[CLASSES];

    model isolated_inter_flags[2][2], later[MAX_CANDIDATES - 1][2];
    error_model errors[3][2][2];
    integer last_value;
    bool last_nonzero, last_inter;
} wavelet;

// numbers.c
integer limit(integer v);
integer wavelet_step(const wavelet *w, integer k, integer norm);
bool wavelet_flag(wavelet *w, model *state);
integer read_magnitude(wavelet *w, magnitude_model *m);

// lattices.c
// Fills `lattices`, with all values 0, and returns `top`.
integer build_lattices(lattice *lattices, const plane *frame, const region_map *regions);
// The point must lie in the lattice.
point *point_at(const lattice *l, integer x, integer y);
// In the lattice, and no hole.
bool is_valid_point(const lattice *l, integer x, integer y);
// Whether (x, y) is linked to the point to its left, or above it.
bool is_linked(const lattice *l, direction along, integer x, integer y);
bool is_isolated(const lattice *l, direction kind, integer x, integer y);
void limit_points(lattice *l);

// lifting.c
void lift(lattice *l, direction along);
void unlift(lattice *l, direction along);

// reference.c
void make_wavelet_reference(wavelet *w, const plane *frame, const region_map *regions,
                            const plane *prediction);
integer limited_reference(const wavelet *w, integer k, integer x, integer y);

// tiles.c
void decode_tiles(wavelet *w, integer k);

// isolated.c
void decode_top_point(wavelet *w);
void decode_isolated(wavelet *w, integer k, direction kind);

#endif
