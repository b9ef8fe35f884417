/* The odds of a pixel in a mask that has more speckle than outline, as lidar's has. Counts in
 * several contexts are mixed, all learned from the frame itself. */
#ifndef TRC_SPECKLE_H
#define TRC_SPECKLE_H

#include "common/entropy/coder.h"

enum { TRC_SPECKLE_ROWS = 6, TRC_SPECKLE_MIDDLE = 16 };

/* The pixels around one, a bit each, leftmost lowest. Its own column is bit TRC_SPECKLE_MIDDLE. */
typedef struct {
    uint32_t rows[TRC_SPECKLE_ROWS]; /* its own row, as far as is known, then those above */
    uint32_t predicted[3];           /* below, level and above */
} trc_surroundings;

/* The `count` pixels of a row that begin `from` columns to the right. */
static inline uint32_t trc_span(uint32_t row, int from, int count) {
    return row >> (TRC_SPECKLE_MIDDLE + from) & ((UINT32_C(1) << count) - 1);
}

enum { TRC_SPECKLE_CONTEXTS = 4, TRC_SPECKLE_SLOTS = 1 << 14, TRC_SPECKLE_MIXERS = 16 };

typedef struct {
    uint16_t counts[TRC_SPECKLE_CONTEXTS][TRC_SPECKLE_SLOTS];
    int32_t weights[TRC_SPECKLE_MIXERS][TRC_SPECKLE_CONTEXTS + 1];
    int16_t log_odds[1 << 12];
    uint8_t ones[1 << 11];
} trc_speckle;

void trc_speckle_reset(trc_speckle *speckle);
int trc_code_speckle(trc_speckle *speckle, trc_coder *coder, const trc_surroundings *around,
                     int hole);

#endif
