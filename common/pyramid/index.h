/* The binarisation of a quantiser index. Coding, counting bits and training all run it. */
#ifndef TRC_PYRAMID_INDEX_H
#define TRC_PYRAMID_INDEX_H

#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "common/network/network.h"

/* The probability model of one coefficient, in units of TRC_NETWORK_ONE. The first six parameters
 * are natural log-odds. */
enum {
    TRC_NONZERO,
    TRC_NEGATIVE,
    TRC_ABOVE_ONE,
    TRC_LONGER,      /* that the magnitude less 1 has more than one binary digit */
    TRC_LONGER_FALL, /* how much less likely each further digit is than the last */
    TRC_UPPER_HALF,  /* that the digit after the leading one is set */
    TRC_INDEX_LOG_ODDS,
    TRC_OFFSET = TRC_INDEX_LOG_ODDS, /* reconstruction offset of a nonzero magnitude, in steps */
    TRC_PREDICTION,                  /* of the coefficient, in the scale of the network's inputs */
    TRC_INDEX_PARAMETERS
};

typedef struct {
    int32_t of[TRC_INDEX_PARAMETERS];
} trc_index_model;

/* Codes or counts one bin, and returns it. `digits` is how many TRC_LONGER bins came before it. */
typedef int trc_bin_function(void *state, int parameter, int digits, int32_t log_odds, int bin);
/* The same for the low `count` bits of a value, as bypass bins. */
typedef uint32_t trc_bypass_function(void *state, uint32_t value, int count);

static inline __attribute__((always_inline)) int32_t
trc_binarise_index(const trc_index_model *model, int32_t index, trc_bin_function *code,
                   trc_bypass_function *bypass, void *state) {
    enum { MAX_DIGITS = 26 };
    const int32_t *of = model->of;
    if (!code(state, TRC_NONZERO, 0, of[TRC_NONZERO], index != 0))
        return 0;
    int sign = code(state, TRC_NEGATIVE, 0, of[TRC_NEGATIVE], index < 0) ? -1 : 1;
    uint32_t excess = (uint32_t)abs(index) - 1;
    if (!code(state, TRC_ABOVE_ONE, 0, of[TRC_ABOVE_ONE], excess != 0))
        return sign;
    int digits = 0;
    int32_t longer = of[TRC_LONGER];
    while (digits < MAX_DIGITS && code(state, TRC_LONGER, digits, longer, excess >> digits > 1)) {
        digits++;
        longer -= of[TRC_LONGER_FALL];
    }
    uint32_t read = 1;
    if (digits--) {
        read = 2 + (uint32_t)code(state, TRC_UPPER_HALF, 0, of[TRC_UPPER_HALF],
                                  (int)(excess >> digits & 1));
        read = read << digits | bypass(state, excess, digits);
    }
    return sign * (int32_t)(read + 1);
}

static inline int32_t trc_clamp_offset(int32_t offset) {
    return trc_clamp32(offset, -TRC_NETWORK_ONE / 2, TRC_NETWORK_ONE);
}

#endif
