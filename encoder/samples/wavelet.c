/* The writer's decisions in the wavelet. Errors are in steps, and a cost is a squared error plus
 * the price of the bits. */
#include "encoder/samples/wavelet.h"

#include <math.h>
#include <string.h>

#include "common/samples_header.h"

#define BIT_PRICE 0.1F
#define INDEX_COST                                                                                 \
    0.5F                 /* about what coding a small detail costs, with the error that it leaves  \
                          */
#define GROWTH_COST 0.1F /* and how that grows with its size */
#define OPENING_BITS 4   /* for the cells of an open tile that stay zero */

/* For each column of cells in a row of tiles: its cost as it is, and with its large details coded.
 */
typedef struct {
    float *shut, *open;
} column_costs;

struct trc_wavelet_encoder {
    trc_wavelet_chooser chooser; /* first, so that the walk's calls find the rest */
    trc_wavelet quick;
    float *columns;
    column_costs costs[2]; /* the second when leaning on the reference */
    float price;
    float per_step[TRC_CELL_DETAILS];
};

static inline float smaller(float a, float b) {
    return a < b ? a : b;
}

static inline float bits_for(const trc_bit_model *model, bool bit) {
    uint32_t one = trc_bit_model_probability(model);
    return TRC_PROBABILITY_BITS - (float)trc_log2(bit ? one : TRC_PROBABILITY_ONE - one) / 256;
}

/* How many more a 1 takes than a 0. */
static inline float bits_over(const trc_bit_model *model) {
    return bits_for(model, true) - bits_for(model, false);
}

/* With its sign. */
static float bits_of_size(const trc_size_model *model, int32_t size) {
    int length = trc_bit_length((uint32_t)size - 1);
    float bits = (float)(length > 1 ? length : 1);
    for (int i = 0; i <= length && i < TRC_COUNTED_LENGTHS; i++)
        bits += bits_for(&model->longer[i], i < length);
    return bits;
}

static inline void add_costs(const int32_t *targets, const int32_t *reference, const uint8_t *walls,
                             ptrdiff_t count, float per_step, float *restrict shut,
                             float *restrict open) {
    enum { FAR = 16 }; /* steps: a larger error would drown the others in a float */
    for (ptrdiff_t x = 0; x < count; x++) {
        int32_t error = (targets[x] - (reference ? reference[x] : 0)) &
                        (int8_t)(walls[x] & TRC_NO_DETAIL ? 0 : -1);
        float size = fabsf((float)error) * per_step, near = smaller(size, FAR);
        shut[x] += near * near;
        open[x] += smaller(near * near, INDEX_COST + GROWTH_COST * near);
    }
}

static void measure_row(trc_wavelet_encoder *encoder, const trc_tile_row *row) {
    const trc_lattice *lattice = row->lattice;
    for (int leans = 0; leans <= encoder->quick.predicted; leans++) {
        column_costs costs = encoder->costs[leans];
        memset(costs.shut, 0, (size_t)(lattice->evens + TRC_TILE) * sizeof(float));
        memset(costs.open, 0, (size_t)(lattice->evens + TRC_TILE) * sizeof(float));
        for (ptrdiff_t y = 2 * row->y; y < 2 * (row->y + row->height); y += 2)
            for (int d = 0; d < TRC_CELL_DETAILS && y + (d != TRC_BESIDE) < lattice->height; d++) {
                ptrdiff_t at = y * lattice->pitch + row->offsets[d];
                add_costs(encoder->chooser.targets + at,
                          leans ? encoder->quick.reference + at : NULL,
                          trc_walls_of_row(lattice, y) + row->wall_offsets[d],
                          d == TRC_BELOW ? lattice->evens : lattice->odds, encoder->per_step[d],
                          costs.shut, costs.open);
            }
    }
}

TRC_WIDEN(measure_row, (trc_wavelet_encoder * encoder, const trc_tile_row *row), (encoder, row))

static void start_row(trc_wavelet_chooser *chooser, const trc_tile_row *row) {
    trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    for (int d = 0; d < TRC_CELL_DETAILS; d++)
        encoder->per_step[d] = 1 / (float)row->steps[d];
    TRC_WIDEST(encoder->quick.lattices.simd, measure_row)(encoder, row);
}

static inline float tile_cost(const float *columns, int x) {
    return (columns[x] + columns[x + 1]) + (columns[x + 2] + columns[x + 3]);
}

static bool leans(trc_wavelet_chooser *chooser, int x, const trc_bit_model *model) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float costs[2];
    for (int i = 0; i < 2; i++)
        costs[i] = smaller(tile_cost(encoder->costs[i].shut, x),
                           tile_cost(encoder->costs[i].open, x) + encoder->price * OPENING_BITS);
    return costs[0] - costs[1] > encoder->price * bits_over(model);
}

static bool opens(trc_wavelet_chooser *chooser, int x, bool leaning, const trc_bit_model *model) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float gain =
        tile_cost(encoder->costs[leaning].shut, x) - tile_cost(encoder->costs[leaning].open, x);
    return gain > 0 && gain > encoder->price * (bits_over(model) + OPENING_BITS);
}

static void quantise(trc_wavelet_chooser *chooser, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_CELL_DETAILS]) {
    static const float WORTH_AN_INDEX = 0.6F; /* for a cell's first, unless the cell stays shut */
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float errors[TRC_CELL_DETAILS], largest = 0, price = encoder->price, gain = 0;
    for (int d = 0; d < TRC_CELL_DETAILS; d++) {
        ptrdiff_t at = cell->at + row->offsets[d];
        errors[d] = cell->present[d]
                        ? (float)(encoder->chooser.targets[at] - plane[at]) * encoder->per_step[d]
                        : 0;
        largest = fabsf(errors[d]) > largest ? fabsf(errors[d]) : largest;
    }
    if (largest < WORTH_AN_INDEX)
        return;
    bool any = false;
    for (int d = 0; d < TRC_CELL_DETAILS; d++) {
        if (!cell->present[d])
            continue;
        const trc_bit_model *nonzero = &cell->nonzero[d][any];
        bool asked = any || d != TRC_BETWEEN;
        float size = smaller(fabsf(errors[d]), TRC_LARGEST_SIZE);
        float least = !any && size >= WORTH_AN_INDEX
                          ? INFINITY
                          : size * size + price * asked * bits_for(nonzero, false);
        for (int32_t nearest = (int32_t)(size + 0.5F), index = nearest;
             index > 0 && index >= nearest - 1; index--) {
            float left = size - (float)index;
            float cost = left * left + price * (asked * bits_for(nonzero, true) +
                                                bits_of_size(cell->sizes[d], index));
            if (cost < least) {
                least = cost;
                indices[d] = errors[d] < 0 ? -index : index;
            }
        }
        any |= indices[d] != 0;
        gain += size * size - least;
    }
    if (gain < price * bits_over(cell->any))
        memset(indices, 0, TRC_CELL_DETAILS * sizeof *indices);
}

static int32_t quantise_stray(trc_wavelet_chooser *chooser, int32_t error, int32_t step,
                              const trc_bit_model *nonzero) {
    static const float ROUNDING = 0.4F, SIZE_BITS = 2;
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float size = smaller(fabsf((float)error / (float)step), TRC_LARGEST_SIZE);
    int32_t index = (int32_t)(size + ROUNDING);
    if (index == 1 && 2 * size - 1 < encoder->price * (bits_over(nonzero) + SIZE_BITS))
        return 0;
    return error < 0 ? -index : index;
}

trc_wavelet_encoder *trc_wavelet_encoder_create(int width, int height) {
    trc_wavelet_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    size_t room = (size_t)width + TRC_TILE;
    float *columns = encoder->columns = calloc(4 * room, sizeof(float));
    if (!trc_wavelet_init(&encoder->quick, width, height) || !columns) {
        trc_wavelet_encoder_destroy(encoder);
        return NULL;
    }
    encoder->chooser =
        (trc_wavelet_chooser){NULL, start_row, leans, opens, quantise, quantise_stray};
    encoder->costs[0] = (column_costs){columns, columns + room};
    encoder->costs[1] = (column_costs){columns + 2 * room, columns + 3 * room};
    return encoder;
}

void trc_wavelet_encoder_destroy(trc_wavelet_encoder *encoder) {
    if (!encoder)
        return;
    trc_wavelet_free(&encoder->quick);
    free(encoder->columns);
    free(encoder);
}

bool trc_wavelet_encoder_prepare(trc_wavelet_encoder *encoder, const trc_plane *source,
                                 const uint8_t *cracks, trc_plane *prediction,
                                 int32_t *restrict targets) {
    encoder->chooser.targets = targets;

    if (!trc_wavelet_prepare(&encoder->quick, source, cracks, prediction))
        return false;
    int shift = trc_wavelet_shift(source);
    const int32_t *samples = source->samples;
    for (size_t i = 0, pixels = trc_plane_pixels(source); i < pixels; i++)
        targets[i] = samples[i] << shift;
    trc_lift_forward(&encoder->quick.lattices, targets);
    return true;
}

void trc_wavelet_encoder_pass(trc_wavelet_encoder *encoder, double step, const trc_plane *decoded,
                              trc_buffer *out) {
    double wanted = ldexp(step, trc_value_shift(decoded));
    int code = trc_step_code_near(wanted);
    encoder->price = BIT_PRICE * (float)pow(wanted / (double)trc_step_of(code), 2);
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &(trc_samples_header){.quick = true, .step_code = code});
    trc_code_wavelet(&encoder->quick, &coder, code, &encoder->chooser, decoded);
    trc_coder_finish(&coder);
}
