// What the fast and neural methods share (docs/format/exact.md, "The wavefront").
#ifndef PLAIN_EXACT_WAVEFRONT_H
#define PLAIN_EXACT_WAVEFRONT_H

#include "tests/plain/exact/parts.h"

enum { LANES = 16, FIRST_STEP = -4, TAPS = 44, MAX_TERMS = 40, EXAMPLES = 128 };
enum { W, N, NE, NW };

typedef struct {
    integer dx, dy;
} displacement;

extern const displacement tap_places[TAPS];

// What a visited pixel keeps.
typedef struct {
    integer rank, age, error, mean_error, score;
} kept;

typedef struct {
    integer x, y;
    bool valid;
    kept at[TAPS];

    // The initial estimate
    integer slope_x, slope_y, initial, near_error, near_score, spread, log_spread, shift, threshold;

    // The centre. `regressor` is the specification's x[j].
    integer term[TAPS], regressor[MAX_TERMS];
    integer fitted, centre, correction, fraction;

    integer rank;
} lane;

typedef struct {
    exact_part *part;
    integer top_row, t;
    lane lanes[LANES];
    kept *rows; // the lanes' rows and those that their taps reach
} wavefront;

// wavefront.c
wavefront *new_wavefront(exact_part *part);

// Sets each lane's place and taps, and nothing else of it. False once the plane is done.
bool next_step(wavefront *front);
void keep_lane(wavefront *front, const lane *l, kept values);
void finish_step(wavefront *front);

// initial.c
void find_initial(lane *l);
integer to_term(const lane *l, integer d);
integer extrapolated_tap(const lane *l, integer k, integer origin);

// regression.c
typedef struct {
    integer terms, memory, sweeps;
} regression_shape;

typedef struct {
    regression_shape shape;
    integer weight[MAX_TERMS], moment[MAX_TERMS][MAX_TERMS + 1];
    integer examples[EXAMPLES][MAX_TERMS + 1], count;
} regression;

regression *new_regression(regression_shape shape);
integer regression_sum(const regression *r, const lane *l);
void update_regression(regression *r, const lane lanes[LANES]);

// centre.c
void find_terms(lane *l);
integer thresholded(const lane *l, integer term);

// The terms must have been found.
void find_centre(lane *l, const regression *r);

#endif
