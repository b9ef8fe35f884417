/* What each effort buys. No other code looks at the effort. */
#ifndef TRC_PRESETS_H
#define TRC_PRESETS_H

#include "encoder/exact/exact.h"

enum { TRC_MAX_EFFORT = 9 };

typedef struct {
    trc_exact_preset exact;
    int beam;
} trc_preset;

const trc_preset *trc_preset_for(int effort);

#endif
