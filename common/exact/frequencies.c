/* Counts are sent as rounded square roots, which makes each about as precise as its bits repay. */
#include "common/exact/frequencies.h"

#include <math.h>
#include <string.h>

#include "common/entropy/integers.h"

enum { MAX_ROOT = 255 };

/* Returns how many tokens there are up to the last that occurs. */
static uint32_t quantise(const uint32_t *counts, uint32_t *roots) {
    uint32_t max = 0, used = 0;
    for (int token = 0; token < TRC_TOKENS; token++)
        max = counts[token] > max ? counts[token] : max;
    float scale = fminf(0.25F, (float)(MAX_ROOT * MAX_ROOT) / (float)(max + 1));
    for (uint32_t token = 0; token < TRC_TOKENS; token++) {
        if (counts[token]) {
            roots[token] = (uint32_t)fmaxf(1, sqrtf((float)counts[token] * scale) + 0.5F);
            used = token + 1;
        }
    }
    return used;
}

/* Only the first `used` roots may be other than 0. */
static void normalise(const uint32_t *roots, uint32_t used, uint32_t slots,
                      trc_slot_range *ranges) {
    uint32_t total = 0, given = 0, likeliest = 0;
    for (uint32_t token = 0; token < used; token++) {
        total += roots[token] * roots[token];
        likeliest = roots[token] > roots[likeliest] ? token : likeliest;
    }
    memset(ranges, 0, TRC_TOKENS * sizeof *ranges);
    for (uint32_t token = 0; token < used; token++) {
        uint32_t size = roots[token] ? roots[token] * roots[token] * slots / total : 0;
        ranges[token] = size + (roots[token] && !size);
        given += ranges[token];
    }
    /* There are enough slots that the likeliest has more than the others gained by rounding up. */
    ranges[likeliest] += slots - given;
    for (uint32_t token = 0, start = 0; start < slots; token++) {
        ranges[token] = ranges[token] << 16 | start;
        start += ranges[token] >> 16;
    }
}

void trc_code_frequencies(trc_coder *coder, const trc_alphabet *alphabet, const uint32_t *counts,
                          trc_slot_range *ranges) {
    trc_integer_model lengths[2] = {0}, models[10] = {0};
    uint32_t used = 0;
    for (size_t context = 0; context < alphabet->contexts; context++) {
        uint32_t roots[TRC_TOKENS] = {0};
        trc_integer_model *length = &lengths[used != 0], *model = &models[9];
        used = counts && context ? quantise(counts + context * TRC_TOKENS, roots) : 0;
        used = context ? trc_code_integer(coder, used, length) : 0;
        used = used < alphabet->tokens ? used : alphabet->tokens;
        for (uint32_t token = 0; token < used; token++) {
            roots[token] = trc_code_integer(coder, roots[token], model) & MAX_ROOT;
            model = &models[31 - __builtin_clz(roots[token] + 1)];
        }
        normalise(roots, used, alphabet->slots, ranges + context * TRC_TOKENS);
    }
}
