// What the neural method's files share (docs/format/exact.md, "The neural method").
#ifndef PLAIN_EXACT_NEURAL_H
#define PLAIN_EXACT_NEURAL_H

#include "tests/plain/exact/wavefront.h"

enum { BINS = 16, MAX_LAYERS = 4, MAX_INPUTS = 96, MAX_WIDTH = 128, MAX_BIASES = 8 };
enum { REFERENCE_TERMS = 8, PALETTE_SIZE = 512, REPLAY_SIZE = 8192, BATCH = 128 };

typedef struct {
    int layers;
    int widths[5];
    const int16_t *weights;
    bool int8;
} trc_perceptron;

// A column of the specification's table of the three sizes.
typedef struct {
    const trc_perceptron *trained;
    integer flat, second_taps, ranks, errors, ages, palette_radius, equal_pairs, bias_count,
        context_bits, rate;
    regression_shape regression;
} neural_shape;

typedef struct {
    integer inputs, outputs;
    integer *w, *old, *precise, *magnitude; // each [i][o]
} perceptron_layer;

typedef struct {
    integer layer_count;
    bool int8;
    perceptron_layer layers[MAX_LAYERS];
} perceptron;

// Each layer's inputs, and then the last one's outputs.
typedef struct {
    integer of[MAX_LAYERS + 1][MAX_WIDTH];
} activations;

typedef struct {
    int16_t inputs[MAX_INPUTS];
    bool was_read[BINS], bit_value[BINS];
} example;

// A lane's part in one pass.
typedef struct {
    lane *lane;
    bool pending, exception, is_second, switched;
    integer second;
    bool flipped;
    integer context[MAX_BIASES], logit[BINS];
    example example;
} lane_pass;

typedef struct {
    integer probability, count;
} rare_model;

typedef struct {
    rare_model single[8][4], group[2][2], member[2][2];
    integer recent;
} flat_models;

typedef struct {
    int16_t value, count;
} bias;

typedef struct {
    example replay[REPLAY_SIZE];
    integer count, random, batches;
    activations forward[BATCH], delta[BATCH];
} trainer;

typedef struct {
    exact_part *part;
    neural_size size;
    const neural_shape *shape;
    regression *fit, *local_fit;
    integer coded_steps;
    integer *reference; // NULL if there is none
    flat_models flat;
    integer *palette;
    perceptron perceptron;
    bias *biases;
    integer gain[5][MAX_BIASES + 1];
    number_model escapes[3][2][2];
    model on_grid[32];
    trainer trainer;
} neural;

// activity.c. The lane must be valid.
integer activity_at(const neural *m, const lane *l);

// reference.c
integer *rank_prediction(const exact_part *part);
integer reference_rank_at(const neural *m, const lane *l, integer k);
integer reference_term(const neural *m, const lane *l, integer k);

// flat.c. The lanes' initial estimates must have been found.
void start_flat_models(flat_models *models);
void decode_flat_lanes(neural *m, const lane lanes[LANES], bool flat[LANES], bool exception[LANES]);

// palette.c
void start_palette(neural *m);
void fade_palette(neural *m);
void mark_in_palette(neural *m, const lane *l);
integer palette_entry(const neural *m, const lane_pass *a, integer d);

// The entry at the n-th of d = 1, 2, 3, 4, -1...
integer nearby_entry(const neural *m, const lane_pass *a, integer n);

// features.c
void find_second_predictor(const neural *m, lane_pass *a);
integer flip(const lane_pass *a, integer v);
integer centred_term(const lane_pass *a, integer k);
bool pair_equal(const lane *l, integer n);

// Given the second predictor, finds all that the bins need.
void find_lane_features(const neural *m, lane_pass *a);

// keys.c
void find_bias_contexts(const neural *m, lane_pass *a);

// perceptron.c
perceptron load_perceptron(const trc_perceptron *trained);

// Returns the logits, which are part of `values`.
const integer *run_perceptron(const perceptron *p, const int16_t *inputs, activations *values);
integer probability_of(integer v);

// biases.c
void start_biases(neural *m);
integer bin_probability(const neural *m, const lane_pass *a, integer q);
bool read_bin_with(neural *m, lane_pass *a, integer q, integer p);

// bins.c. Gives each pending lane its rank, or marks it as switched.
void read_bins(neural *m, lane_pass passes[LANES]);

// training.c
void train_online(neural *m, const lane_pass passes[LANES]);

#endif
