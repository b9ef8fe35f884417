/* The binarisation of a pixel's error. An offset here counts ranks from the start of the centre's
 * bucket, after the flip. Each kind of bin is coded for all lanes before the next kind. */
#include "common/exact/bias.h"

enum {
    BIN_ZERO,   /* the rank is in the centre's bucket */
    BIN_SECOND, /* it is nearer the second predictor */
    BIN_SIGN,   /* its bucket is on the negative side */
    BIN_REPEAT, /* it equals the neighbour that shares its bucket */
    BIN_UNARY,  /* the distance in buckets, in unary, with separate bins for each sign */
    UNARY_BINS = (TRC_BINS - BIN_UNARY) / 2
};

/* What a writer codes. A reader has zeros here. */
typedef struct {
    int32_t offsets[TRC_LANES];
    unsigned zero, nearer_second;
} pass_values;

static bool start(trc_bin_coder *bins, trc_neural_size size) {
    enum { PRIOR_COUNT = 5, MIN_RATE = 40, FIRST_GAIN = 1 << 14 };
    memset(bins->escapes, 0, sizeof bins->escapes);
    memset(bins->on_grid, 0, sizeof bins->on_grid);
    if (size == TRC_TINY) {
        memset(bins->tiny_biases, 0, sizeof bins->tiny_biases);
        return true;
    }
    size_t rows = (size_t)TRC_SHAPES[size].biases << TRC_SHAPES[size].context_bits;
    size_t bytes = rows * (TRC_BINS + (size == TRC_SMALL)) * sizeof(trc_bias);
    if (!trc_buffer_reserve(&bins->bias_memory, TRC_CACHE_LINE + bytes))
        return false;
    bins->biases = memset(trc_next_cache_line(bins->bias_memory.data), 0, bytes);
    for (int count = 0; count < TRC_BIAS_RATES; count++)
        bins->rates[count] = (uint16_t)(4096 / (PRIOR_COUNT + count) + MIN_RATE);
    for (int set = 0; set < TRC_GAIN_SETS; set++)
        for (int n = 0; n <= TRC_MAX_BIASES; n++)
            bins->gains[set][n] = n < TRC_MAX_BIASES ? FIRST_GAIN : 0;
    return true;
}

TRC_INLINE int32_t offset_of(const trc_exact_features *f, size_t i, int32_t rank) {
    int32_t error = trc_negate_if(trc_sub(rank, f->predictor.centre[i]), f->flip[i]);
    return trc_add(error, 1 << f->predictor.shift[i] >> 1);
}

/* The reverse, which also marks the rank in the palette. */
TRC_INLINE void set_rank(const trc_bin_job *job, size_t i, uint32_t offset) {
    const trc_exact_features *f = job->features;
    int32_t error = trc_sub((int32_t)offset, 1 << f->predictor.shift[i] >> 1);
    int32_t rank = trc_add(f->predictor.centre[i], trc_negate_if(error, f->flip[i]));
    TRC_HERE(job->pass.step, rank, i) = rank;
    if (TRC_SHAPES[job->size].palette_radius)
        trc_palette_mark(job->pass.palettes, job->pass.t - TRC_SKEW * (int)i, rank);
}

TRC_INLINE void find_values(const trc_exact_features *f, const trc_step *step,
                            pass_values *values) {
    int16_t zero[TRC_LANES], nearer[TRC_LANES];
    TRC_EACH_LANE(i) {
        int32_t shift = f->predictor.shift[i], offset = offset_of(f, i, TRC_HERE(step, rank, i));
        int32_t second = trc_negate_if(f->second[i], f->flip[i]);
        values->offsets[i] = offset;
        nearer[i] = offset > (second >> 1) + (1 << shift >> 1) ? -1 : 0;
        zero[i] = offset >> shift ? 0 : -1;
    }
    values->zero = trc_mask_of(zero);
    values->nearer_second = trc_mask_of(nearer);
}

/* Codes one bin for each of some lanes. Returns the mask of 1s, which a writer has in `ones`. */
TRC_INLINE unsigned code_each(trc_bin_job *job, unsigned lanes, size_t bin, unsigned ones) {
    unsigned coded = 0;
    TRC_EACH_OF(i, lanes)
        coded |= (unsigned)trc_code_biased(job, i, bin, ones >> i & 1) << i;
    return coded;
}

/* For most lanes this is the only bin. The tiny size finds every probability before it updates any
 * bias, so that no lane waits for another. */
TRC_INLINE unsigned code_zero_bins(trc_bin_job *job, unsigned lanes, unsigned ones) {
    if (job->size != TRC_TINY)
        return code_each(job, lanes, BIN_ZERO, ones);
    uint32_t probabilities[TRC_LANES], coded = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < TRC_LANES; i++) {
        uint32_t probability = trc_tiny_probability(job, i, BIN_ZERO);
        __asm__("" : "+r"(probability)); /* This loop is slower if it is vectorised. */
        probabilities[i] = probability;
    }
    TRC_EACH_OF(i, lanes)
        coded |= (unsigned)trc_code_tiny_bin(job, i, BIN_ZERO, ones >> i & 1, probabilities[i])
                 << i;
    return coded;
}

/* Codes the sign and distance of a bucket other than the centre's. Returns its first offset. */
TRC_INLINE uint32_t code_bucket(trc_bin_job *job, size_t i, const pass_values *values) {
    int32_t shift = job->features->predictor.shift[i];
    int32_t bucket = job->interval.writing ? values->offsets[i] >> shift : 0;
    int negative = trc_code_biased(job, i, BIN_SIGN, bucket < 0);
    uint32_t distance = (uint32_t)trc_negate_if(bucket, -negative), coded = 1;
    size_t unary = BIN_UNARY + (size_t)negative * UNARY_BINS;
    while (coded <= UNARY_BINS && trc_code_biased(job, i, unary + coded - 1, distance > coded))
        coded++;
    if (coded > UNARY_BINS) {
        int second = job->pass.is_second ? 2 : job->features->second[i] != 0;
        trc_interval_store(&job->interval);
        coded += trc_code_integer(job->interval.coder, distance - coded,
                                  &job->bins->escapes[second][shift > 0][negative]);
        trc_charge_lane(job, i);
        trc_interval_load(&job->interval);
    }
    return (uint32_t)trc_negate_if((int32_t)coded, -negative) << shift;
}

/* Codes a position in a bucket, which is known not to be `repeat`. It may lie on the neighbours'
 * grid, ending in as many zero bits as they do, as floats subtracted from larger ones all do. */
TRC_INLINE uint32_t code_position(trc_bin_job *job, size_t i, uint32_t position, uint32_t first,
                                  uint32_t repeat, int zeros) {
    enum { MIN_LAST = 15, MEMORY = 500 };
    trc_coder *coder = job->interval.coder;
    uint32_t last = (UINT32_C(1) << job->features->predictor.shift[i]) - 1;
    uint32_t mask = (UINT32_C(1) << zeros) - 1;
    uint32_t phase = ((uint32_t)offset_of(job->features, i, 0) - first) & mask;
    if (mask && last >= MIN_LAST &&
        trc_code_adaptive(coder, (position & mask) == phase, job->bins->on_grid + zeros, MEMORY))
        return trc_code_uniform(coder, position >> zeros, last >> zeros) << zeros | phase;
    position = trc_code_uniform(coder, position - (position > repeat), last - (repeat <= last));
    return position + (position >= repeat);
}

/* Codes each lane's position in its bucket of several ranks, which begins at offset firsts[lane].
 */
TRC_INLINE void code_positions(trc_bin_job *job, unsigned lanes, const uint32_t *firsts,
                               const pass_values *values) {
    const trc_exact_features *f = job->features;
    const trc_step *step = job->pass.step;
    uint32_t repeats[TRC_LANES], grids[TRC_LANES];
    int16_t inside[TRC_LANES], equal[TRC_LANES];
    TRC_EACH_LANE(i) {
        int32_t shift = f->predictor.shift[i];
        uint32_t west = (uint32_t)offset_of(f, i, TRC_TAP(step, rank, i, TRC_W)) - firsts[i];
        uint32_t north = (uint32_t)offset_of(f, i, TRC_TAP(step, rank, i, TRC_N)) - firsts[i];
        uint32_t bits = UINT32_C(1) << shift;
        TRC_UNROLLED
        for (int tap = 0; tap < 6; tap++)
            bits |= (uint32_t)TRC_TAP(step, rank, i, tap);
        grids[i] = bits;
        repeats[i] = west >> shift ? north : west;
        inside[i] = repeats[i] >> shift ? 0 : -1;
        equal[i] = (uint32_t)values->offsets[i] - firsts[i] == repeats[i] ? -1 : 0;
    }
    unsigned repeated = code_each(job, lanes & trc_mask_of(inside), BIN_REPEAT, trc_mask_of(equal));
    trc_interval_store(&job->interval);
    TRC_EACH_OF(i, repeated)
        set_rank(job, i, firsts[i] + repeats[i]);
    TRC_EACH_OF(i, lanes & ~repeated) {
        uint32_t position = code_position(job, i, (uint32_t)values->offsets[i] - firsts[i],
                                          firsts[i], repeats[i], __builtin_ctz(grids[i]));
        trc_charge_lane(job, i);
        set_rank(job, i, firsts[i] + position);
    }
    trc_interval_load(&job->interval);
}

TRC_INLINE unsigned code_pass(trc_bin_job job) {
    const trc_exact_features *f = job.features;
    trc_step *step = job.pass.step;
    unsigned pending = job.pass.pending;
    if (job.size == TRC_LARGE) /* These arrive while the perceptron runs. */
        TRC_EACH_OF(i, pending)
            for (size_t n = 0; n < TRC_MAX_BIASES; n++)
                __builtin_prefetch(trc_bias_at(&job, i, BIN_ZERO, n));
    TRC_KERNEL(trc_learner_kernels).run(&job.bins->learner, &f->inputs, pending);
    int16_t is_wide[TRC_LANES], is_west[TRC_LANES], has_second[TRC_LANES];
    pass_values values = {0};
    if (job.interval.writing)
        find_values(f, step, &values);
    TRC_EACH_LANE(i) {
        is_wide[i] = f->shift[i] ? -1 : 0;
        is_west[i] = f->predictor.centre[i] == TRC_TAP(step, rank, i, TRC_W) ? -1 : 0;
        has_second[i] = f->second[i] ? -1 : 0;
        job.bins->outcomes[i] = 0;
    }
    /* An exception is known not to have its neighbours' rank. */
    unsigned wide = trc_mask_of(is_wide);
    unsigned excluded = job.pass.exceptions & trc_mask_of(is_west) & ~wide;
    trc_interval_load(&job.interval);
    unsigned zero = code_zero_bins(&job, pending & ~excluded, values.zero);
    TRC_EACH_LANE(i) {
        int32_t done = trc_flag_of(zero, i);
        TRC_HERE(step, rank, i) =
            (f->predictor.centre[i] & done) | (TRC_HERE(step, rank, i) & ~done);
    }
    unsigned nonzero = pending & ~zero;
    unsigned switched = code_each(&job, job.pass.is_second ? 0 : nonzero & trc_mask_of(has_second),
                                  BIN_SECOND, values.nearer_second);
    uint32_t firsts[TRC_LANES] = {0};
    TRC_EACH_OF(i, nonzero & ~switched) {
        firsts[i] = code_bucket(&job, i, &values);
        if (!(wide >> i & 1))
            set_rank(&job, i, firsts[i]);
    }
    wide &= pending & ~switched;
    if (wide)
        code_positions(&job, wide, firsts, &values);
    trc_interval_store(&job.interval);
    return switched;
}

/* The tiny size is fast enough to gain from a copy for each direction. */
static unsigned code_tiny(trc_bin_coder *bins, const trc_exact_features *f,
                          const trc_exact_pass *pass, trc_coder *coder) {
    if (trc_is_metered(coder))
        return code_pass((trc_bin_job){bins, f, *pass, {coder, false, 0, 0}, TRC_TINY, true});
    return trc_coder_writes(coder)
               ? code_pass((trc_bin_job){bins, f, *pass, {coder, true, 0, 0}, TRC_TINY, false})
               : code_pass((trc_bin_job){bins, f, *pass, {coder, false, 0, 0}, TRC_TINY, false});
}

static unsigned code_small(trc_bin_coder *bins, const trc_exact_features *f,
                           const trc_exact_pass *pass, trc_coder *coder) {
    return code_pass((trc_bin_job){
        bins, f, *pass, {coder, trc_coder_writes(coder), 0, 0}, TRC_SMALL, trc_is_metered(coder)});
}

static unsigned code_large(trc_bin_coder *bins, const trc_exact_features *f,
                           const trc_exact_pass *pass, trc_coder *coder) {
    return code_pass((trc_bin_job){
        bins, f, *pass, {coder, trc_coder_writes(coder), 0, 0}, TRC_LARGE, trc_is_metered(coder)});
}

const trc_exact_bin_kernels TRC_KERNEL(trc_exact_bin_kernels) = {
    start, {code_tiny, code_small, code_large}};
