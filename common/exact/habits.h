/* Asking one question: the perceptron's log-odds, corrected by what a few contexts have seen. */
#ifndef TRC_EXACT_HABITS_H
#define TRC_EXACT_HABITS_H

#include "common/entropy/coder.h"
#include "common/exact/lanes.h"
#include "common/exact/learner.h"
#include "common/exact/numbers.h"

enum {
    TRC_HABIT_KINDS = 8,   /* contexts of a pixel, at most */
    TRC_HASTY = 0,         /* in place of a number of kinds: the tiny model's two */
    TRC_HABIT_BITS = 3,    /* kept below the log-odds' own */
    TRC_FEW_ROW_BITS = 12, /* of a context's hash in the smaller models */
    TRC_MANY_ROW_BITS = 14,
    TRC_FEW_ROWS = 2 << TRC_FEW_ROW_BITS,
    TRC_FEW_HABITS = TRC_FEW_ROWS * (TRC_QUESTIONS + 1),
    TRC_MANY_HABITS = TRC_HABIT_KINDS * TRC_QUESTIONS << TRC_MANY_ROW_BITS,
    TRC_PACES = 256,
    TRC_EVIDENCE_BITS = 7, /* dropped to pick a pace */
    TRC_SETTLED = (TRC_PACES - 1) << TRC_EVIDENCE_BITS,
    TRC_GAIN_SETS = 5,
    TRC_LEAST_GAIN = 2048 /* a habit that is not heeded never learns to stop moving */
};

/* What a context has seen of a question, beyond what was expected. The upper half is an offset to
 * the log-odds. The lower is evidence, the summed variance of its answers: the more, the slower it
 * moves. */
typedef uint32_t trc_habit;

typedef struct {
    uint16_t paces[TRC_PACES];
    /* Many habits overlap, so the large model learns how far to heed each, in 65536ths. The last
     * entry sharpens or softens the perceptron. */
    int32_t gains[TRC_GAIN_SETS][TRC_HABIT_KINDS + 1];
} trc_mixer;

/* The questions about the pixels of a step. */
typedef struct {
    trc_learner learner;
    trc_habit *habits;                         /* the other models' */
    uint16_t rows[TRC_HABIT_KINDS][TRC_LANES]; /* of each lane's habits */
    trc_outcome outcomes[TRC_LANES];
    trc_mixer mixer;
    int16_t leanings[TRC_QUESTIONS][2][1 << TRC_FEW_ROW_BITS]; /* the tiny model's habits */
} trc_inquiry;

TRC_INLINE int32_t trc_habit_offset(trc_habit habit) {
    return (int32_t)habit >> 16;
}

/* What an answer adds to a habit. */
TRC_INLINE uint32_t trc_lesson(trc_habit habit, int32_t pace, int32_t miss, uint32_t probability) {
    uint32_t variance = probability * (TRC_PROBABILITY_ONE - probability) >> 24;
    uint32_t unsettled = (uint32_t)(((int32_t)(habit & 0xffff) - TRC_SETTLED) >> 31);
    return ((uint32_t)(miss * pace + 32768) & 0xffff0000) | (variance & unsettled);
}

static inline void trc_mixer_start(trc_mixer *mixer) {
    enum { SETTLED_PACE = 40, PRIOR_EVIDENCE = 5 };
    for (int n = 0; n < TRC_PACES; n++)
        mixer->paces[n] = (uint16_t)(4096 / (PRIOR_EVIDENCE + n) + SETTLED_PACE);
    for (int set = 0; set < TRC_GAIN_SETS; set++)
        for (int kind = 0; kind <= TRC_HABIT_KINDS; kind++)
            mixer->gains[set][kind] = kind < TRC_HABIT_KINDS ? 1 << 14 : 0;
}

TRC_INLINE int32_t trc_nudged_gain(int32_t gain, int32_t miss, int32_t input) {
    enum { SLOWNESS = 12 };
    return trc_within(gain + (((miss >> 4) * input + (1 << (SLOWNESS - 1))) >> SLOWNESS), 1 << 18);
}

/* Where a habit lies in its table. A row is in one cache line, so that a pixel's later questions do
 * not wait for memory. The small model keeps the first question's habits apart, where they stay in
 * the nearest cache. */
TRC_INLINE size_t trc_habit_place(const trc_inquiry *inquiry, size_t lane, size_t question,
                                  size_t kind, const int kinds) {
    bool many = kinds == TRC_HABIT_KINDS;
    size_t row =
        (kind << (many ? TRC_MANY_ROW_BITS : TRC_FEW_ROW_BITS)) + inquiry->rows[kind][lane];
    return many || question ? row * TRC_QUESTIONS + question
                            : row + (size_t)TRC_FEW_ROWS * TRC_QUESTIONS;
}

/* The tiny model's two habits are bare offsets, which move at set paces. */
TRC_INLINE uint32_t trc_hasty_odds(const trc_inquiry *inquiry, size_t lane, size_t question) {
    int32_t offset = inquiry->leanings[question][0][inquiry->rows[0][lane]] +
                     inquiry->leanings[question][1][inquiry->rows[1][lane]];
    return trc_learner_probability(&inquiry->learner, inquiry->learner.log_odds[question][lane] +
                                                          (offset >> TRC_HABIT_BITS));
}

TRC_INLINE int trc_ask_hastily(trc_inquiry *inquiry, trc_interval *interval, size_t lane,
                               size_t question, unsigned answer, uint32_t probability) {
    enum { SLOWNESS = 9 };
    int yes = trc_code_surprise(interval, answer, probability);
    int32_t lesson =
        ((yes << TRC_PROBABILITY_BITS) - (int32_t)probability + (1 << (SLOWNESS - 1))) >> SLOWNESS;
    for (int kind = 0; kind < 2; kind++) {
        int16_t *leaning = &inquiry->leanings[question][kind][inquiry->rows[kind][lane]];
        *leaning = (int16_t)(*leaning + lesson);
    }
    if (interval->writing) /* for the trainer */
        inquiry->outcomes[lane] |= (1 + (uint32_t)yes * TRC_YES) << question;
    return yes;
}

/* Codes one answer, and learns from it. */
TRC_INLINE int trc_ask(trc_inquiry *inquiry, trc_interval *interval, size_t lane, size_t question,
                       unsigned answer, const int kinds) {
    if (kinds == TRC_HASTY)
        return trc_ask_hastily(inquiry, interval, lane, question, answer,
                               trc_hasty_odds(inquiry, lane, question));
    const bool mixes = kinds == TRC_HABIT_KINDS;
    int32_t *gains = inquiry->mixer.gains[trc_least((int)question, TRC_GAIN_SETS - 1)];
    int32_t expected = inquiry->learner.log_odds[question][lane];
    int32_t offset = mixes ? expected * (gains[TRC_HABIT_KINDS] >> 8) >> (8 - TRC_HABIT_BITS) : 0;
    trc_habit *habits[TRC_HABIT_KINDS];
    TRC_UNROLLED
    for (int kind = 0; kind < kinds; kind++) {
        habits[kind] = inquiry->habits + trc_habit_place(inquiry, lane, question, kind, kinds);
        int32_t seen = trc_habit_offset(*habits[kind]);
        offset += mixes ? seen * (gains[kind] >> 8) >> 8 : seen;
    }
    int32_t log_odds = expected + (offset >> TRC_HABIT_BITS);
    uint32_t probability = trc_learner_probability(
        &inquiry->learner, mixes ? trc_within(log_odds, TRC_SUREST) : log_odds);
    int yes = trc_code_surprise(interval, answer, probability);
    int32_t miss = (yes << TRC_PROBABILITY_BITS) - (int32_t)probability;
    TRC_UNROLLED
    for (int kind = 0; kind < kinds; kind++) {
        trc_habit habit = *habits[kind];
        if (mixes)
            gains[kind] = trc_most(trc_nudged_gain(gains[kind], miss, trc_habit_offset(habit)),
                                   TRC_LEAST_GAIN);
        int32_t pace = inquiry->mixer.paces[(habit & 0xffff) >> TRC_EVIDENCE_BITS];
        *habits[kind] = habit + trc_lesson(habit, pace, miss, probability);
    }
    if (mixes)
        gains[TRC_HABIT_KINDS] = trc_nudged_gain(gains[TRC_HABIT_KINDS], miss, expected);
    inquiry->outcomes[lane] |= (1 + (uint32_t)yes * TRC_YES) << question;
    return yes;
}

/* Puts a question to some lanes in turn. Returns those that said yes, which when writing are those
 * in `answers`. */
TRC_INLINE unsigned trc_ask_each(trc_inquiry *inquiry, trc_interval *interval, unsigned lanes,
                                 unsigned answers, size_t question, const int kinds) {
    unsigned yes = 0;
    TRC_EACH_OF(i, lanes)
        yes |= (unsigned)trc_ask(inquiry, interval, i, question, answers >> i & 1, kinds) << i;
    return yes;
}

/* As trc_ask_each for the tiny model's first question, which is the only one for most lanes. The
 * odds are all fixed first, so that no lane waits for another. */
TRC_INLINE unsigned trc_ask_all(trc_inquiry *inquiry, trc_interval *interval, unsigned lanes,
                                unsigned answers) {
    uint32_t probabilities[TRC_LANES];
#pragma GCC unroll 4
    for (size_t i = 0; i < TRC_LANES; i++) {
        uint32_t probability = trc_hasty_odds(inquiry, i, 0);
        __asm__("" : "+r"(probability)); /* as a vector this loop is slower */
        probabilities[i] = probability;
    }
    unsigned yes = 0;
    TRC_EACH_OF(i, lanes)
        yes |=
            (unsigned)trc_ask_hastily(inquiry, interval, i, 0, answers >> i & 1, probabilities[i])
            << i;
    return yes;
}

#endif
