// What the pyramid's files share, in the order of docs/format/samples.md.
#ifndef PLAIN_PYRAMID_PARTS_H
#define PLAIN_PYRAMID_PARTS_H

#include <stddef.h>

#include "tests/plain/arithmetic.h"
#include "tests/plain/plane.h"

typedef enum { LEFT, RIGHT, UP, DOWN } side;

typedef struct {
    integer x, y;
} position;

typedef struct node {
    integer mass, x, y;
    struct node *link[4];     // by side
    struct node *next;        // in its cell
    struct node *children;    // the first; the others follow by `sibling`
    struct node *first_in[4]; // the first child in each quadrant
    struct node *parent, *sibling;
    struct node *joined; // while parents are made: a node of its connected set, nearer the leader
    int quadrant;        // of its parent's cell
    bool has_link[4];    // known before the links themselves are
    bool guessed;        // while a reference is made from another view
    integer value, reference, activity, classes[3];
} node;

typedef struct {
    node *nodes; // the first; the others follow by `next`
    bool full, significant;
} cell;

typedef struct {
    integer columns, rows;
    cell *cells;
} level;

// A node with where it lies.
typedef struct {
    node *node;
    integer k;
    position cell;
} site;

typedef enum { VALUE, DIFFERENCE, REFERENCE } field;

enum { MAX_LEVELS = 17, WINDOW = 24, INNER = 8, REMEMBERED_ROOTS = 32, MAX_INPUTS = 146 };

// A fitted plane. Only window_fit sets the arrays.
typedef struct {
    field field;
    integer sx, sy, roughness;
    const node *neighbours[WINDOW];
    integer deficit[WINDOW], offset[WINDOW];
} fit;

typedef struct {
    integer share, weight;
} pair;

typedef struct {
    integer masses[4];
    pair upper, lower, vertical, diagonal;
    integer steps[4];
} split;

typedef struct {
    integer of[6];
} bias;

typedef struct {
    position centre;
    integer stored;
} past_root;

typedef struct {
    integer in[MAX_INPUTS], scale, polarity;
} network_inputs;

typedef struct {
    message *message;
    const plane *frame;
    const region_map *regions;
    bool predicted, warped, bridged;
    integer step, skip_grade, finest, shift, low, high, top;
    level levels[MAX_LEVELS];

    bias root_bias, twin_bias, detail_biases[3];
    past_root roots[REMEMBERED_ROOTS]; // a ring
    integer root_count;

    // Of the level that is being split.
    bool coded;
    integer threshold, seen[8], flagged[8];
    split full;
} pyramid;

static inline integer in_range(const pyramid *p, integer v) {
    return clamp(v, p->low, p->high);
}

static inline integer saturate(integer v) {
    return clamp(v, -shl(1, 27), shl(1, 27));
}

static inline integer log256(integer v) {
    integer n = bitlength(v) - 1;
    return 256 * n + (shr(shl(v, 8), n) & 255);
}

static inline bool has_mass(const node *n) {
    return n && n->mass > 0;
}

// sides.c
position next_to(position at, side s);
side opposite(side s);
// These take a pixel of the frame. For a crack, the next one on that side must be in it too.
bool has_crack_on(const region_map *map, position pixel, side s);
bool is_closed(const pyramid *p, position pixel, side s);

// nodes.c
// NULL outside the level.
cell *cell_at(const level *l, position at);
bool is_interior(const level *l, position at);
bool is_root(const node *n);
integer quadrant_mass(const node *n, int q);
position place_in_parent(const node *child);
integer field_of(const node *n, field f);
integer mean(const node *n, field f);
// How far a mass is from filling a cell of level k.
integer deficit_of(integer mass, integer k);

// shape.c
void build_shape(pyramid *p);

// reference.c
void make_reference(pyramid *p, const plane *prediction, const region_map *predicted_regions);

// warped.c
// Sets the pixels' references from a prediction that comes from another view.
void make_warped_reference(pyramid *p, const plane *prediction, const region_map *predicted,
                           integer *pixels);

// indices.c
integer read_index(message *m, const integer e[6], bias *adapted, integer rate_shift);
integer dequantise(integer i, integer size, integer recon_offset);
integer part(integer v, integer share);
pair pair_of(integer a, integer b);
integer step_for(const pyramid *p, integer weight);

// roots.c
void decode_roots(pyramid *p, integer k);

// planes.c
typedef fit fitter(const pyramid *p, site at, field f);
fitter cross_fit, window_fit;
integer rise_to(const fit *slope, const node *n, const node *child);
// The plane that `predict` takes, with the signal as its field.
fit choose_plane(const pyramid *p, site at, fitter *method);
fit predict(const pyramid *p, site at, fitter *method);

// splitting.c
void split_level(pyramid *p, integer k);

// details.c
split split_of(const pyramid *p, const integer masses[4]);
// Returns the mean that the children should have.
integer details(pyramid *p, site at, bool was_flagged);

// inputs.c
network_inputs make_inputs(const pyramid *p, site at, const fit *signal, const split *own,
                           bool was_flagged);

#endif
