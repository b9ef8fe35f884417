/* The binarisation of a pixel's error. Each kind of bin is coded for all lanes before the next
 * kind. */
#include "common/exact/bias.h"

enum {
    BIN_ZERO,   /* the rank is in the centre's bucket */
    BIN_SECOND, /* it is nearer the second predictor */
    BIN_SIGN,   /* its bucket is on the negative side */
    BIN_REPEAT, /* it equals the neighbour that shares its bucket */
    BIN_UNARY,  /* the distance in buckets, in unary, with separate bins for each sign */
    UNARY_BINS = (TRC_BINS - BIN_UNARY) / 2
};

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
    if (job->size == TRC_TINY && job->interval.writing)
        return;
    const trc_exact_features *f = job->features;
    int32_t error = trc_sub((int32_t)offset, 1 << f->predictor.shift[i] >> 1);
    int32_t rank = trc_add(f->predictor.centre[i], trc_negate_if(error, f->flip[i]));
    TRC_HERE(job->pass.step, rank, i) = rank;
    if (TRC_SHAPES[job->size].palette_radius)
        trc_palette_mark(job->pass.palettes, job->pass.t - TRC_SKEW * (int)i, rank);
}

TRC_INLINE void find_neighbour_offsets(const trc_exact_features *f, const trc_step *step,
                                       trc_pass_values *values) {
    TRC_EACH_LANE(i) {
        uint32_t bits = UINT32_C(1) << f->predictor.shift[i];
        TRC_UNROLLED
        for (int tap = 0; tap < 6; tap++)
            bits |= (uint32_t)TRC_TAP(step, rank, i, tap);
        values->grids[i] = bits;
        values->west[i] = (uint32_t)offset_of(f, i, TRC_TAP(step, rank, i, TRC_W));
        values->north[i] = (uint32_t)offset_of(f, i, TRC_TAP(step, rank, i, TRC_N));
        values->origin[i] = (uint32_t)offset_of(f, i, 0);
    }
}

TRC_INLINE void find_values(const trc_exact_features *f, const trc_exact_pass *pass, bool writing,
                            trc_pass_values *values) {
    const trc_step *step = pass->step;
    int16_t is_wide[TRC_LANES], is_west[TRC_LANES], has_second[TRC_LANES];
    TRC_EACH_LANE(i) {
        values->shift[i] = f->shift[i];
        is_wide[i] = f->shift[i] ? -1 : 0;
        is_west[i] = f->predictor.centre[i] == TRC_TAP(step, rank, i, TRC_W) ? -1 : 0;
        has_second[i] = f->second[i] ? -1 : 0;
    }
    values->pending = pass->pending;
    values->is_second = pass->is_second;
    values->wide = trc_mask_of(is_wide);
    values->has_second = pass->is_second ? 0 : trc_mask_of(has_second);
    /* An exception is known not to have its neighbours' rank. */
    values->excluded = pass->exceptions & trc_mask_of(is_west) & ~values->wide;
    values->zero = values->nearer_second = 0;
    if (values->wide & pass->pending)
        find_neighbour_offsets(f, step, values);
    if (!writing)
        return;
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

/* A reader has no offsets, and codes none. */
TRC_INLINE int32_t offset_to_code(const trc_bin_job *job, size_t i) {
    return job->interval.writing ? job->values->offsets[i] : 0;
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
TRC_INLINE uint32_t code_bucket(trc_bin_job *job, size_t i) {
    int32_t shift = job->values->shift[i], bucket = offset_to_code(job, i) >> shift;
    int negative = trc_code_biased(job, i, BIN_SIGN, bucket < 0);
    uint32_t distance = (uint32_t)trc_negate_if(bucket, -negative), coded = 1;
    size_t unary = BIN_UNARY + (size_t)negative * UNARY_BINS;
    while (coded <= UNARY_BINS && trc_code_biased(job, i, unary + coded - 1, distance > coded))
        coded++;
    if (coded > UNARY_BINS) {
        int second = job->values->is_second ? 2 : (int)(job->values->has_second >> i & 1);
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
    uint32_t last = (UINT32_C(1) << job->values->shift[i]) - 1;
    uint32_t mask = (UINT32_C(1) << zeros) - 1;
    uint32_t phase = (job->values->origin[i] - first) & mask;
    if (mask && last >= MIN_LAST &&
        trc_code_adaptive(coder, (position & mask) == phase, job->bins->on_grid + zeros, MEMORY))
        return trc_code_uniform(coder, position >> zeros, last >> zeros) << zeros | phase;
    position = trc_code_uniform(coder, position - (position > repeat), last - (repeat <= last));
    return position + (position >= repeat);
}

/* Codes each lane's position in its bucket of several ranks, which begins at offset firsts[lane].
 */
TRC_INLINE void code_positions(trc_bin_job *job, unsigned lanes, const uint32_t *firsts) {
    const trc_pass_values *values = job->values;
    uint32_t repeats[TRC_LANES];
    int16_t inside[TRC_LANES], equal[TRC_LANES];
    TRC_EACH_LANE(i) {
        int32_t shift = values->shift[i];
        uint32_t west = values->west[i] - firsts[i], north = values->north[i] - firsts[i];
        repeats[i] = west >> shift ? north : west;
        inside[i] = repeats[i] >> shift ? 0 : -1;
        equal[i] = (uint32_t)offset_to_code(job, i) - firsts[i] == repeats[i] ? -1 : 0;
    }
    unsigned repeated = code_each(job, lanes & trc_mask_of(inside), BIN_REPEAT, trc_mask_of(equal));
    trc_interval_store(&job->interval);
    TRC_EACH_OF(i, repeated)
        set_rank(job, i, firsts[i] + repeats[i]);
    TRC_EACH_OF(i, lanes & ~repeated) {
        uint32_t position = code_position(job, i, (uint32_t)offset_to_code(job, i) - firsts[i],
                                          firsts[i], repeats[i], __builtin_ctz(values->grids[i]));
        trc_charge_lane(job, i);
        set_rank(job, i, firsts[i] + position);
    }
    trc_interval_load(&job->interval);
}

/* Returns the lanes that switch to their second predictors. */
TRC_INLINE unsigned code_bins(trc_bin_job job) {
    const trc_pass_values *values = job.values;
    memset(job.bins->outcomes, 0, sizeof job.bins->outcomes);
    trc_interval_load(&job.interval);
    unsigned zero = code_zero_bins(&job, values->pending & ~values->excluded, values->zero);
    if (!job.interval.writing)
        TRC_EACH_LANE(i) {
            int32_t done = trc_flag_of(zero, i), rank = TRC_HERE(job.pass.step, rank, i);
            TRC_HERE(job.pass.step, rank, i) =
                (job.features->predictor.centre[i] & done) | (rank & ~done);
        }
    unsigned nonzero = values->pending & ~zero, wide = values->wide;
    unsigned switched =
        code_each(&job, nonzero & values->has_second, BIN_SECOND, values->nearer_second);
    uint32_t firsts[TRC_LANES] = {0};
    TRC_EACH_OF(i, nonzero & ~switched) {
        firsts[i] = code_bucket(&job, i);
        if (!(wide >> i & 1))
            set_rank(&job, i, firsts[i]);
    }
    wide &= values->pending & ~switched;
    if (wide)
        code_positions(&job, wide, firsts);
    trc_interval_store(&job.interval);
    return switched;
}

/* code_zero_bins looks up the first bin of every lane, and not only of those that are run. */
TRC_INLINE void find_logits(trc_bin_coder *bins, const int16_t (*inputs)[TRC_LANES], unsigned lanes,
                            int16_t logits[TRC_BINS][TRC_LANES]) {
    memset(logits[BIN_ZERO], 0, sizeof logits[BIN_ZERO]);
    TRC_KERNEL(trc_learner_kernels).run(&bins->learner, inputs, lanes, logits);
}

TRC_INLINE unsigned code_pass(trc_bin_coder *bins, const trc_exact_features *f,
                              const trc_exact_pass *pass, trc_interval interval,
                              const trc_neural_size size, bool metered) {
    trc_pass_values values;
    _Alignas(TRC_CACHE_LINE) int16_t logits[TRC_BINS][TRC_LANES];
    trc_bin_job job = {bins,        &values, (const int16_t(*)[TRC_LANES])logits,
                       f->contexts, f,       *pass,
                       interval,    size,    metered};
    if (size == TRC_LARGE) /* These arrive while the perceptron runs. */
        TRC_EACH_OF(i, pass->pending)
            for (size_t n = 0; n < TRC_MAX_BIASES; n++)
                __builtin_prefetch(trc_bias_at(&job, i, BIN_ZERO, n));
    find_logits(bins, f->inputs.values, pass->pending, logits);
    find_values(f, pass, interval.writing, &values);
    return code_bins(job);
}

/* The tiny size is fast enough to gain from a copy for each direction. */
static unsigned code_tiny(trc_bin_coder *bins, const trc_exact_features *f,
                          const trc_exact_pass *pass, trc_coder *coder) {
    if (trc_is_metered(coder))
        return code_pass(bins, f, pass, (trc_interval){coder, false, 0, 0}, TRC_TINY, true);
    return trc_coder_writes(coder)
               ? code_pass(bins, f, pass, (trc_interval){coder, true, 0, 0}, TRC_TINY, false)
               : code_pass(bins, f, pass, (trc_interval){coder, false, 0, 0}, TRC_TINY, false);
}

static unsigned code_small(trc_bin_coder *bins, const trc_exact_features *f,
                           const trc_exact_pass *pass, trc_coder *coder) {
    return code_pass(bins, f, pass, (trc_interval){coder, trc_coder_writes(coder), 0, 0}, TRC_SMALL,
                     trc_is_metered(coder));
}

static unsigned code_large(trc_bin_coder *bins, const trc_exact_features *f,
                           const trc_exact_pass *pass, trc_coder *coder) {
    return code_pass(bins, f, pass, (trc_interval){coder, trc_coder_writes(coder), 0, 0}, TRC_LARGE,
                     trc_is_metered(coder));
}

static unsigned prepare(const trc_exact_features *f, const trc_exact_pass *pass,
                        trc_prepared_pass *prepared) {
    const trc_pass_values *values = &prepared->values;
    memcpy(prepared->inputs, f->inputs.values, sizeof prepared->inputs);
    memcpy(prepared->contexts, f->contexts, sizeof prepared->contexts);
    find_values(f, pass, true, &prepared->values);
    return values->pending & ~values->zero & values->has_second & values->nearer_second;
}

static void write_prepared(trc_bin_coder *bins, const trc_prepared_pass *prepared,
                           trc_coder *coder) {
    _Alignas(TRC_CACHE_LINE) int16_t logits[TRC_BINS][TRC_LANES];
    find_logits(bins, prepared->inputs, prepared->values.pending, logits);
    code_bins((trc_bin_job){bins, &prepared->values, (const int16_t(*)[TRC_LANES])logits,
                            prepared->contexts, .interval = {coder, true, 0, 0}, TRC_TINY, false});
}

const trc_exact_bin_kernels TRC_KERNEL(trc_exact_bin_kernels) = {
    start, {code_tiny, code_small, code_large}, prepare, write_prepared};
