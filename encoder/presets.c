/* The table of presets. */
#include "encoder/presets.h"

#define FAST(n)                                                                                    \
    { TRC_MODEL_FAST, n, false }
#define SMALL(n)                                                                                   \
    { TRC_MODEL_SMALL, n, false }
#define LARGE(n)                                                                                   \
    { TRC_MODEL_LARGE, n, false }

static const trc_preset PRESETS[TRC_MAX_EFFORT] = {
    {{{FAST(0), FAST(0), FAST(0)}}, 0},    {{{FAST(1), FAST(1), FAST(1)}}, 0},
    {{{FAST(1), FAST(1), SMALL(0)}}, 2},   {{{SMALL(0), SMALL(0), SMALL(0)}}, 3},
    {{{SMALL(0), SMALL(2), SMALL(2)}}, 3}, {{{SMALL(4), SMALL(4), LARGE(0)}}, 5},
    {{{LARGE(2), LARGE(2), LARGE(2)}}, 8}, {{{LARGE(5), LARGE(5), LARGE(5)}}, 12},
    {{{LARGE(7), LARGE(7), LARGE(5)}}, 16}};

const trc_preset *trc_preset_for(int effort) {
    return &PRESETS[effort - 1];
}
