/* The writer's decisions in the wavelet. Errors are in steps, and a cost is a squared error plus
 * lambda times the bits. */
#include "encoder/samples/wavelet.h"

#include <math.h>
#include <string.h>

#include "common/wavelet/wavelet.h"
#include "encoder/samples/kernels.h"

static const float LAMBDA = 0.1F;
static const float CODED_TILE_BITS = 4; /* spent on the cells of a coded tile that stay zero */
static const float DEAD_ZONE = 0.6F;    /* a cell is coded only if some error reaches this */
/* An isolated sample's index is rounded with this offset. An index of 1 must repay its flag and
 * about this many more bits. */
static const float ROUNDING = 0.4F, MAGNITUDE_BITS = 2;

struct trc_wavelet_encoder {
    trc_wavelet_chooser chooser; /* first, so that its functions can find the rest */
    trc_wavelet wavelet;
    const trc_samples_kernels *kernels;
    trc_plane decoded;
    trc_column_costs costs[2]; /* of intra and of inter tiles */
    float lambda;
    float per_step[TRC_SUBBANDS];
    float columns[]; /* the memory of the costs */
};

static inline float bits_for(const trc_bit_model *model, bool bit) {
    uint32_t one = trc_bit_model_probability(model);
    return TRC_PROBABILITY_BITS - (float)trc_log2(bit ? one : TRC_PROBABILITY_ONE - one) / 256;
}

/* How many more bits a 1 takes than a 0. */
static inline float extra_bits(const trc_bit_model *model) {
    return bits_for(model, true) - bits_for(model, false);
}

/* The sign is included. */
static float bits_of_magnitude(const trc_magnitude_model *model, int32_t magnitude) {
    int length = trc_bit_length((uint32_t)magnitude - 1);
    float bits = (float)trc_max(length, 1);
    for (int i = 0; i <= length && i < TRC_LENGTH_CONTEXTS; i++)
        bits += bits_for(&model->longer[i], i < length);
    return bits;
}

static void start_row(trc_wavelet_chooser *chooser, const trc_tile_row *row) {
    trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    const int32_t *reference = encoder->wavelet.reference;
    for (int d = 0; d < TRC_SUBBANDS; d++)
        encoder->per_step[d] = 1 / (float)row->steps[d];
    encoder->kernels->measure_tiles(row, chooser->targets, NULL, encoder->costs[0]);
    if (reference)
        encoder->kernels->measure_tiles(row, chooser->targets, reference, encoder->costs[1]);
}

static inline float tile_cost(const float *columns, int x) {
    return (columns[x] + columns[x + 1]) + (columns[x + 2] + columns[x + 3]);
}

static bool is_inter(trc_wavelet_chooser *chooser, int x, const trc_bit_model *model) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float costs[2];
    for (int i = 0; i < 2; i++)
        costs[i] =
            trc_minf(tile_cost(encoder->costs[i].skipped, x),
                     tile_cost(encoder->costs[i].coded, x) + encoder->lambda * CODED_TILE_BITS);
    return costs[0] - costs[1] > encoder->lambda * extra_bits(model);
}

static bool is_coded(trc_wavelet_chooser *chooser, int x, bool inter, const trc_bit_model *model) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float gain =
        tile_cost(encoder->costs[inter].skipped, x) - tile_cost(encoder->costs[inter].coded, x);
    return gain > 0 && gain > encoder->lambda * (extra_bits(model) + CODED_TILE_BITS);
}

static void quantise(trc_wavelet_chooser *chooser, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_SUBBANDS]) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    const float *per_step = encoder->per_step;
    float errors[TRC_SUBBANDS], max_error = 0, lambda = encoder->lambda, gain = 0;
    for (int d = 0; d < TRC_SUBBANDS; d++) {
        ptrdiff_t at = cell->at + row->offsets[d];
        errors[d] = cell->present[d] ? (float)(chooser->targets[at] - plane[at]) * per_step[d] : 0;
        max_error = fabsf(errors[d]) > max_error ? fabsf(errors[d]) : max_error;
    }
    if (max_error < DEAD_ZONE)
        return;
    bool any = false;
    for (int d = 0; d < TRC_SUBBANDS; d++) {
        if (!cell->present[d])
            continue;
        const trc_bit_model *nonzero = &cell->nonzero[d][any];
        bool has_flag = any || d != TRC_HH;
        float magnitude = trc_minf(fabsf(errors[d]), TRC_MAX_INDEX);
        float min_cost = !any && magnitude >= DEAD_ZONE
                             ? INFINITY
                             : magnitude * magnitude + lambda * has_flag * bits_for(nonzero, false);
        for (int32_t nearest = (int32_t)(magnitude + 0.5F), index = nearest;
             index > 0 && index >= nearest - 1; index--) {
            float rest = magnitude - (float)index;
            float cost = rest * rest + lambda * (has_flag * bits_for(nonzero, true) +
                                                 bits_of_magnitude(cell->magnitudes[d], index));
            if (cost < min_cost) {
                min_cost = cost;
                indices[d] = errors[d] < 0 ? -index : index;
            }
        }
        any |= indices[d] != 0;
        gain += magnitude * magnitude - min_cost;
    }
    if (gain < lambda * extra_bits(cell->any))
        memset(indices, 0, TRC_SUBBANDS * sizeof *indices);
}

static int32_t quantise_isolated(trc_wavelet_chooser *chooser, int32_t error, int32_t step,
                                 const trc_bit_model *nonzero) {
    const trc_wavelet_encoder *encoder = (trc_wavelet_encoder *)chooser;
    float magnitude = trc_minf(fabsf((float)error / (float)step), TRC_MAX_INDEX);
    int32_t index = (int32_t)(magnitude + ROUNDING);
    if (index == 1 && 2 * magnitude - 1 < encoder->lambda * (extra_bits(nonzero) + MAGNITUDE_BITS))
        return 0;
    return error < 0 ? -index : index;
}

trc_wavelet_encoder *trc_wavelet_encoder_create(trc_simd simd, int width, int height) {
    size_t room = (size_t)width + TRC_TILE;
    trc_wavelet_encoder *encoder = calloc(1, sizeof *encoder + 4 * room * sizeof(float));
    if (!encoder || !trc_wavelet_init(&encoder->wavelet, simd, width, height)) {
        trc_wavelet_encoder_destroy(encoder);
        return NULL;
    }
    encoder->kernels = trc_samples_kernels_for(simd);
    encoder->chooser =
        (trc_wavelet_chooser){NULL, start_row, is_inter, is_coded, quantise, quantise_isolated};
    float *columns = encoder->columns;
    for (int inter = 0; inter < 2; inter++, columns += 2 * room)
        encoder->costs[inter] = (trc_column_costs){columns, columns + room};
    return encoder;
}

void trc_wavelet_encoder_destroy(trc_wavelet_encoder *encoder) {
    if (encoder)
        trc_wavelet_free(&encoder->wavelet);
    free(encoder);
}

bool trc_wavelet_encoder_prepare(trc_wavelet_encoder *encoder, const trc_samples_job *job) {
    encoder->chooser.targets = job->scratch;
    encoder->decoded = *job->source;
    encoder->decoded.samples = job->decoded;
    trc_wavelet_prepare(&encoder->wavelet, job->source, &job->side);
    trc_wavelet_transform(&encoder->wavelet, job->source, job->source->samples, NULL, job->scratch);
    return true;
}

void trc_wavelet_encoder_pass(trc_wavelet_encoder *encoder, double step, trc_buffer *out) {
    double wanted = ldexp(step, trc_value_shift(&encoder->decoded));
    trc_samples_header header = {.wavelet = true, .step_code = trc_step_code_near(wanted)};
    encoder->lambda = LAMBDA * (float)pow(wanted / (double)trc_step_of(header.step_code), 2);
    trc_buffer_clear(out);
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &header);
    trc_code_wavelet(&encoder->wavelet, &coder, &header, &encoder->chooser, &encoder->decoded);
    trc_coder_finish(&coder);
}
