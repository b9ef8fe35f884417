/* A quantiser index as a series of yes-or-no questions. Coding, counting bits and training all ask
 * them through trc_index_walk. */
#ifndef TRC_INDEX_H
#define TRC_INDEX_H

#include <stdlib.h>

#include "common/entropy/coder.h"
#include "common/network/network.h"
#include "common/pyramid/field.h"

/* What is expected of one value, in units of TRC_NETWORK_ONE. Most are natural log-odds. */
enum {
    TRC_NONZERO,
    TRC_NEGATIVE,
    TRC_ABOVE_ONE,
    TRC_LONGER,      /* that size - 1 has more than one binary digit */
    TRC_LONGER_FALL, /* how much less likely each further digit is than the last */
    TRC_UPPER_HALF,  /* that the digit after the leading one is set */
    TRC_INDEX_QUESTIONS,
    TRC_STRETCH = TRC_INDEX_QUESTIONS, /* steps added to the size of a nonzero index */
    TRC_GUESS,                         /* the prediction, in the window's scale */
    TRC_EXPECTATIONS
};

typedef struct {
    int32_t of[TRC_EXPECTATIONS];
} trc_expectation;

/* Answers, or takes the answer to, a question asked after `digits` digits at the given odds. */
typedef int trc_asker(void *context, int question, int digits, int32_t log_odds, int answer);
/* The same for digits at even odds. */
typedef uint32_t trc_digit_asker(void *context, uint32_t value, int count);

static inline __attribute__((always_inline)) int32_t trc_index_walk(const trc_expectation *expected,
                                                                    int32_t index, trc_asker *ask,
                                                                    trc_digit_asker *ask_digits,
                                                                    void *context) {
    enum { MOST_DIGITS = 26 };
    const int32_t *odds = expected->of;
    if (!ask(context, TRC_NONZERO, 0, odds[TRC_NONZERO], index != 0))
        return 0;
    int sign = ask(context, TRC_NEGATIVE, 0, odds[TRC_NEGATIVE], index < 0) ? -1 : 1;
    uint32_t excess = (uint32_t)abs(index) - 1;
    if (!ask(context, TRC_ABOVE_ONE, 0, odds[TRC_ABOVE_ONE], excess != 0))
        return sign;
    int digits = 0;
    int32_t longer = odds[TRC_LONGER];
    while (digits < MOST_DIGITS && ask(context, TRC_LONGER, digits, longer, excess >> digits > 1)) {
        digits++;
        longer -= odds[TRC_LONGER_FALL];
    }
    uint32_t read = 1;
    if (digits--) {
        read = 2 + (uint32_t)ask(context, TRC_UPPER_HALF, 0, odds[TRC_UPPER_HALF],
                                 (int)(excess >> digits & 1));
        read = read << digits | ask_digits(context, excess, digits);
    }
    return sign * (int32_t)(read + 1);
}

/* What a frame has taught so far: log-odds to add to the expected ones. All zeros is nothing. */
typedef struct {
    int32_t corrections[TRC_INDEX_QUESTIONS]; /* with TRC_LESSON_BITS more fractional bits */
} trc_lesson;

enum { TRC_LESSON_BITS = 8 };

static inline void trc_lesson_apply(const trc_lesson *lesson, trc_expectation *expected) {
    for (int question = 0; question < TRC_INDEX_QUESTIONS; question++)
        expected->of[question] += lesson->corrections[question] >> TRC_LESSON_BITS;
}

/* Codes an index, and moves each question's odds by its surprise times 2^-slowness. */
int32_t trc_code_index(trc_coder *coder, int32_t index, const trc_expectation *expected,
                       trc_lesson *lesson, int slowness);

static inline int32_t trc_legal_stretch(int32_t stretch) {
    return (int32_t)trc_clamp(stretch, -TRC_NETWORK_ONE / 2, TRC_NETWORK_ONE);
}

/* The value that an index stands for, kept to what two values can differ by. */
static inline int64_t trc_dequantise(int32_t index, int32_t step, const trc_expectation *expected) {
    int64_t size = (int64_t)abs(index) * step +
                   ((int64_t)expected->of[TRC_STRETCH] * step >> TRC_NETWORK_BITS);
    size = trc_clamp(size, 0, 8 * (int64_t)TRC_VALUE_LIMIT);
    return index > 0 ? size : index < 0 ? -size : 0;
}

#endif
