/* The table of presets. */
#include "encoder/presets.h"

/* The exact coder's method and training level, for stepped, dense and quiet frames. */
#define EXACT(a, i, b, j, c, k)                                                                    \
    {                                                                                              \
        {                                                                                          \
            {TRC_EXACT_##a, i, false}, {TRC_EXACT_##b, j, false}, {                                \
                TRC_EXACT_##c, k, false                                                            \
            }                                                                                      \
        }                                                                                          \
    }
#define SEARCH(skip, beam, thresholds, passes, tolerance, variants, depth)                         \
    { skip, beam, thresholds, passes, tolerance, variants, TRC_SEARCH_##depth }
#define TOOLS(holes, segments, modes, motion)                                                      \
    TRC_MASK_##holes, TRC_##segments##_SEGMENTS, TRC_##modes, TRC_MOTION_##motion

// clang-format off
static const trc_preset PRESETS[TRC_MAX_EFFORT] = {
/*         stepped   dense     quiet              skip beam thr passes tol var  depth   residual    holes     segments modes      motion  intra  slice  labels */
    {EXACT(FAST, 0,  FAST, 0,  FAST, 0),  SEARCH(TRC_WAVELET, 0, 0, 1, 0.06, 0, FAST), 3, TOOLS(FAST,    NO,    ONE_MODE,   LIVE),     0, 150000,  0},
    {EXACT(FAST, 1,  FAST, 1,  FAST, 1),  SEARCH(6,  0, 0, 1, 0.03,  0, FAST),     4, TOOLS(FAST,     NO,    ONE_MODE,   CAMERA),   8, 150000,  0},
    {EXACT(FAST, 1,  FAST, 1,  SMALL, 0), SEARCH(5,  2, 1, 1, 0.03,  0, CAREFUL),  4, TOOLS(BY_TIME,  NO,    ONE_MODE,   CAMERA),   8, 1000000, 0},
    {EXACT(SMALL, 0, SMALL, 0, SMALL, 0), SEARCH(4,  3, 1, 2, 0.02,  0, THOROUGH), 5, TOOLS(BY_TIME,  COLOR, ONE_MODE,   BLOCKS),   8, 1000000, 3},
    {EXACT(SMALL, 0, SMALL, 2, SMALL, 2), SEARCH(3,  3, 2, 3, 0.008, 0, THOROUGH), 5, TOOLS(BY_TIME,  COLOR, LIKELY_MODES, BOUNDED), 8, 1000000, 2.5},
    {EXACT(SMALL, 4, SMALL, 4, LARGE, 0), SEARCH(2,  5, 3, 4, 0.005, 0, THOROUGH), 6, TOOLS(BY_TIME,  COLOR, LIKELY_MODES, BOUNDED), 8, 1000000, 2},
    {EXACT(LARGE, 2, LARGE, 2, LARGE, 2), SEARCH(1,  8, 4, 4, 0.004, 0, THOROUGH), 6, TOOLS(SMALLEST, COLOR, MAIN_MODES, LOSSLESS), 8, 4000000, 1.6},
    {EXACT(LARGE, 5, LARGE, 5, LARGE, 5), SEARCH(1, 12, 5, 3, 0.003, 1, THOROUGH), 7, TOOLS(SMALLEST, ANY,   MAIN_MODES, LOSSLESS), 1, 4000000, 1.35},
    {EXACT(LARGE, 7, LARGE, 7, LARGE, 5), SEARCH(1, 16, 6, 4, 0.002, 4, THOROUGH), 7, TOOLS(SMALLEST, ANY,   ALL_MODES,  LOSSLESS), 1, 4000000, 1.2},
};
// clang-format on

const trc_preset *trc_preset_for(int effort) {
    return &PRESETS[effort - 1];
}

const trc_preset *trc_preset_variant(const trc_preset *preset, trc_preset_purpose purpose) {
    static const int EFFORTS[][2] = {[TRC_FOR_ESTIMATES] = {1, 1},
                                     [TRC_FOR_FIRST_PASS] = {1, 3},
                                     [TRC_FOR_LONG_SHOT] = {4, 4},
                                     [TRC_FOR_VIEWS] = {7, TRC_MAX_EFFORT},
                                     [TRC_FOR_PYRAMID] = {2, TRC_MAX_EFFORT}};
    return trc_preset_for(
        (int)trc_clamp(preset - PRESETS + 1, EFFORTS[purpose][0], EFFORTS[purpose][1]));
}

int trc_preview_effort(int effort) {
    return (int)trc_clamp(effort, 1, 5);
}
