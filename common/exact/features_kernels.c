/* Finds a pass's second predictors, bias contexts and perceptron inputs. The formulas are those of
 * "Features" in docs/format/exact.md. */
#include "common/exact/features.h"

/* This palette entry in the low byte, and the next in the high. */
TRC_INLINE uint16_t entry_pair(const uint8_t *entry) {
    uint16_t pair;
    memcpy(&pair, entry, sizeof pair);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? pair : __builtin_bswap16(pair);
}

TRC_INLINE void load_palettes(trc_exact_features *f, const trc_exact_pass *pass,
                              const trc_neural_size size) {
    int32_t indices[TRC_LANES];
    TRC_EACH_LANE(i)
        indices[i] = trc_palette_index(trc_clamp32(pass->t - TRC_SKEW * i, 0, pass->width),
                                       f->predictor.centre[i]);
    TRC_UNROLLED
    for (int i = 0; i < TRC_LANES; i++) {
        const uint8_t *entry = pass->palettes + indices[i];
        TRC_UNROLLED
        for (ptrdiff_t pair = 0; pair < TRC_SHAPES[size].palette_radius / 2; pair++) {
            f->palette[0][pair][i] = entry_pair(entry + 1 + 2 * pair);
            f->palette[1][pair][i] = entry_pair(entry - 2 - 2 * pair);
        }
        if (size == TRC_LARGE)
            f->centre_entry[i] = *entry;
    }
}

/* The second predictor is the nearest tap that is too far from the centre to be noise. */
TRC_INLINE void find_second_predictors(trc_exact_features *f, const trc_step *step,
                                       const int taps) {
    const trc_step_estimate *p = &f->predictor;
    TRC_EACH_LANE(i) {
        int32_t noise = 2 + 5 * (p->spread[i] >> 6), second = 0;
        TRC_UNROLLED
        for (int tap = taps - 1; tap >= 0; tap--) {
            int32_t offset = trc_extrapolate(step, p, i, tap, p->centre[i]);
            second = trc_abs(offset) > noise ? offset : second;
        }
        f->second[i] = second;
        f->first_centre[i] = p->centre[i];
    }
}

TRC_INLINE void flip_and_narrow(trc_exact_features *f) {
    const trc_step_estimate *p = &f->predictor;
    TRC_EACH_LANE(i) {
        f->flip[i] = (f->second[i] ? f->second[i] : p->fraction[i]) >> 31;
        f->flip16[i] = (int16_t)f->flip[i];
        f->centre[i] = (int16_t)p->centre[i];
        f->shift[i] = (int16_t)p->shift[i];
        f->correction[i] = (int16_t)p->correction[i];
        f->fraction[i] = (int16_t)trc_clamp_abs(p->fraction[i], 1024);
    }
}

/* Flags whether the taps of pair n are equal. Resampled depth repeats whole rows and columns. */
TRC_INLINE int16_t pair_equal(const trc_step *step, int i, int n) {
    static const uint8_t PAIRS[8][2] = {{0, 3}, {4, 7}, {1, 3}, {1, 5},
                                        {5, 9}, {0, 4}, {1, 2}, {12, 15}};
    return TRC_TAP(step, rank16, i, PAIRS[n][0]) == TRC_TAP(step, rank16, i, PAIRS[n][1]) ? -1 : 0;
}

/* A tap's term, relative to the centre and flipped. */
TRC_INLINE int16_t centred_term(const trc_exact_features *f, int i, int tap) {
    return trc_negate_if16((int16_t)(f->predictor.terms[tap][i] - f->correction[i]), f->flip16[i]);
}

/* The palette's entry n + 1 ranks from the centre: upwards on side 0, unless flipped. Entries stand
 * for single ranks, so wider buckets have none. */
TRC_INLINE int16_t palette_entry(const trc_exact_features *f, int i, int side, int n) {
    uint16_t same = f->palette[side][n / 2][i], other = f->palette[!side][n / 2][i];
    int16_t unflipped = (int16_t)((n ^ side) & 1 ? same >> 8 : same & 255);
    int16_t flipped = (int16_t)((n ^ side) & 1 ? other & 255 : other >> 8);
    int16_t entry = (int16_t)((flipped & f->flip16[i]) | (unflipped & ~f->flip16[i]));
    /* These are masks because gcc turns conditions here into branches, and stops vectorising. */
    return (int16_t)(entry & (int16_t)(f->shift[i] - 1) >> 15);
}

TRC_INLINE uint16_t mix(uint16_t hash, int16_t value) {
    return (uint16_t)(hash * 0x4c47U + (uint16_t)value);
}

/* Adds the buckets of some taps to a hash. */
TRC_INLINE uint16_t mix_taps(uint16_t hash, const trc_exact_features *f, int i, const int from,
                             const int to) {
    TRC_UNROLLED
    for (int tap = from; tap < to; tap++) {
        int16_t bucket = (int16_t)(centred_term(f, i, tap) >> TRC_TERM_BITS);
        hash = mix(hash, trc_clamp_abs16(bucket, tap < 4 ? 4 : 2));
    }
    return hash;
}

/* A tap's rank less the centre, with no allowance for slope. */
TRC_INLINE int16_t raw_tap(const trc_exact_features *f, const trc_step *step, int i, int tap) {
    return trc_clamp_abs16((int16_t)(TRC_TAP(step, rank16, i, tap) - f->centre[i]), 6);
}

/* A hash of how five columns changed from one row to the next. */
TRC_INLINE uint16_t gradient_key(const trc_step *step, int i) {
    static const uint8_t PAIRS[5][2] = {{0, 3}, {4, 7}, {1, 5}, {2, 8}, {3, 9}};
    uint16_t hash = 0;
    TRC_UNROLLED
    for (int n = 0; n < 5; n++) {
        int16_t lower = TRC_TAP(step, rank16, i, PAIRS[n][0]);
        int16_t upper = TRC_TAP(step, rank16, i, PAIRS[n][1]);
        hash = mix(hash, trc_clamp_abs16((int16_t)(lower - upper), 3));
    }
    return hash;
}

/* A hash of where the reference puts the pixel: as it is, and offset to match each of three taps.
 */
TRC_INLINE uint32_t reference_key(const trc_exact_features *f, const trc_step *step, int i) {
    int32_t offset = trc_sub(f->reference[0][i], f->predictor.centre[i]);
    uint32_t hash = (uint32_t)trc_clamp_abs(offset >> f->predictor.shift[i], 3);
    TRC_UNROLLED
    for (int tap = 0; tap < 3; tap++) {
        int32_t change = trc_sub(TRC_TAP(step, rank, i, tap), f->reference[tap + 1][i]);
        hash =
            hash * 7 + (uint32_t)trc_clamp_abs(trc_add(offset, change) >> f->predictor.shift[i], 2);
    }
    return hash;
}

/* Contexts are hashes of exact local patterns, which a perceptron trained elsewhere cannot know. */
TRC_INLINE void find_contexts(trc_exact_features *f, const trc_exact_pass *pass,
                              const trc_neural_size size) {
    const trc_step_estimate *p = &f->predictor;
    const trc_step *step = pass->step;
    uint16_t has_activity = pass->has_activity ? 0xffff : 0;
    uint16_t has_reference = pass->has_reference ? 0xffff : 0;
    TRC_EACH_LANE(i) {
        uint16_t keys[TRC_MAX_BIASES], near = mix_taps(0, f, i, 0, 4), equal = 0, used = 0;
        TRC_UNROLLED
        for (int pair = 0; pair < 8; pair++)
            equal = (uint16_t)(2 * equal - pair_equal(step, i, pair));
        int16_t north = raw_tap(f, step, i, TRC_N);
        int16_t beside = (int16_t)(16 * north + raw_tap(f, step, i, TRC_W));
        int16_t zeros = (int16_t)((p->terms[TRC_W][i] == 0) + 2 * (p->terms[TRC_N][i] == 0));
        uint16_t activity =
            mix((uint16_t)f->centre[i], (int16_t)(f->activity[i] * 4 + zeros)) & has_activity;
        keys[0] = mix_taps(near, f, i, 4, 10);
        keys[1] = (uint16_t)(activity | ((equal + 256 * beside) & ~has_activity));
        if (size == TRC_LARGE) {
            TRC_UNROLLED
            for (int k = 0; k < 8; k++)
                used = (uint16_t)(2 * used + (palette_entry(f, i, k / 4, k % 4) >= 32));
            uint16_t far = mix_taps(keys[0], f, i, 10, 18);
            keys[2] = mix(gradient_key(step, i), north);
            keys[3] = mix((uint16_t)(near + activity), (int16_t)(f->fraction[i] >> 5));
            keys[4] = mix(used, beside);
            keys[5] = mix(mix(far, (int16_t)p->slope_x[i]), (int16_t)p->slope_y[i]);
            keys[6] = mix((uint16_t)(pass->t - TRC_SKEW * i), zeros);
            keys[7] = (uint16_t)(reference_key(f, step, i) & has_reference);
        }
        uint16_t common = (uint16_t)(trc_clamp_abs16(f->shift[i], 2) * 8 +
                                     (int16_t)(pass->is_second * 2) - f->flip16[i]);
        TRC_UNROLLED
        for (int n = 0; n < TRC_SHAPES[size].biases; n++)
            f->contexts[n][i] = (uint16_t)((keys[n] + common * 0xf491U) * 0x9e37U) >>
                                (16 - TRC_SHAPES[size].context_bits);
    }
}

/* The slope is steep within one bucket, less so up to four, and shallow up to 32. */
TRC_INLINE int16_t compand(int16_t term) {
    int16_t far = trc_clamp_abs16(term, 256), middle = trc_clamp_abs16(term, 32);
    return (int16_t)(6 * trc_clamp_abs16(term, 8) + 5 * middle + (far >> 1));
}

/* The input for a difference of ranks. */
TRC_INLINE int16_t distance_input(const trc_exact_features *f, int i, int32_t difference) {
    int16_t term = (int16_t)trc_to_term(difference, f->predictor.shift[i]);
    return compand(trc_negate_if16(term, f->flip16[i]));
}

/* Finds the first inputs, which are companded, and returns how many there are. */
TRC_INLINE int find_companded_inputs(trc_exact_features *f, const trc_exact_pass *pass,
                                     const trc_neural_size size) {
    const trc_step_estimate *p = &f->predictor;
    const trc_step *step = pass->step;
    int16_t(*inputs)[TRC_LANES] = f->inputs.values, is_second = (int16_t)-pass->is_second;
    TRC_EACH_LANE(i) {
        int n = 0;
        TRC_UNROLLED
        for (int tap = 0; tap < TRC_SHAPES[size].rank_taps; tap++)
            inputs[n++][i] = compand(centred_term(f, i, tap));
        TRC_UNROLLED
        for (int tap = 0; tap < TRC_SHAPES[size].error_taps; tap++)
            inputs[n++][i] = distance_input(f, i, TRC_TAP(step, error, i, tap));
        TRC_UNROLLED
        for (int tap = 0; tap < TRC_SHAPES[size].age_taps; tap++) {
            int16_t age = (int16_t)TRC_TAP(step, age, i, tap);
            inputs[n++][i] = compand((int16_t)(age + (age ? 5 : 0)));
        }
        int16_t second = distance_input(f, i, f->second[i]);
        int32_t slope = trc_min(trc_abs(p->slope_x[i]), 8) + trc_min(trc_abs(p->slope_y[i]), 8);
        inputs[n++][i] = (int16_t)(second & ~is_second);
        inputs[n++][i] = (int16_t)(second & is_second);
        inputs[n++][i] = distance_input(f, i, trc_sub(TRC_TAP(step, rank, i, TRC_W), p->centre[i]));
        inputs[n][i] = compand((int16_t)(4 * slope));
    }
    return TRC_SHAPES[size].rank_taps + TRC_SHAPES[size].error_taps + TRC_SHAPES[size].age_taps + 4;
}

TRC_INLINE void find_inputs(trc_exact_features *f, const trc_exact_pass *pass,
                            const trc_neural_size size) {
    const trc_step_estimate *p = &f->predictor;
    int16_t(*inputs)[TRC_LANES] = f->inputs.values + find_companded_inputs(f, pass, size);
    TRC_EACH_LANE(i) {
        int16_t shift = f->shift[i], fraction = trc_negate_if16(f->fraction[i], f->flip16[i]);
        int n = 0;
        TRC_UNROLLED
        for (int k = 0; k < 2 * TRC_SHAPES[size].palette_radius; k++)
            inputs[n++][i] = palette_entry(f, i, k / 4 % 2, k / 8 * 4 + k % 4);
        TRC_UNROLLED
        for (int pair = 0; pair < TRC_SHAPES[size].pairs; pair++)
            inputs[n++][i] = 192 & ~pair_equal(pass->step, i, pair);
        inputs[n++][i] = trc_negate_if16(256, trc_flag_of(pass->exceptions, i));
        inputs[n++][i] = (int16_t)(4 * ((int16_t)p->log_spread[i] - 16 * shift) - 320);
        inputs[n++][i] = (int16_t)(96 * trc_clamp_abs16(shift, 2) + 16 * trc_clamp_abs16(shift, 8));
        inputs[n++][i] = (int16_t)(2 * trc_clamp_abs16(fraction, 255));
        if (size != TRC_LARGE)
            continue;
        int32_t local = trc_negate_if(f->local[i] - 32 * p->correction[i], f->flip[i]);
        inputs[n++][i] = (int16_t)(trc_clamp_abs(local, 128) + (trc_clamp_abs(local, 1024) >> 1));
        inputs[n++][i] = (int16_t)(fraction >> 1);
        inputs[n++][i] = (int16_t)trc_clamp_abs(p->score[i] >> 2, 512);
        inputs[n][i] = f->centre_entry[i] & (shift ? 0 : -1);
    }
}

TRC_INLINE void find(trc_exact_features *f, trc_exact_pass pass, const trc_neural_size size) {
    if (TRC_SHAPES[size].palette_radius)
        load_palettes(f, &pass, size);
    if (pass.is_second)
        TRC_EACH_LANE(i)
            f->second[i] = trc_sub(f->first_centre[i], f->predictor.centre[i]);
    else
        find_second_predictors(f, pass.step, TRC_SHAPES[size].second_taps);
    flip_and_narrow(f);
    find_contexts(f, &pass, size);
    find_inputs(f, &pass, size);
}

static void find_tiny(trc_exact_features *features, const trc_exact_pass *pass) {
    find(features, *pass, TRC_TINY);
}

static void find_small(trc_exact_features *features, const trc_exact_pass *pass) {
    find(features, *pass, TRC_SMALL);
}

static void find_large(trc_exact_features *features, const trc_exact_pass *pass) {
    find(features, *pass, TRC_LARGE);
}

const trc_exact_feature_kernels TRC_KERNEL(trc_exact_feature_kernels) = {
    {find_tiny, find_small, find_large}};
