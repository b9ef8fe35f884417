/* Context mixing for masks with more speckle than outline, such as those of lidar. A logistic mixer
 * combines the probabilities of four contexts, and all of it adapts within the frame. */
#ifndef TRC_CONTOURS_MIXER_H
#define TRC_CONTOURS_MIXER_H

#include "common/entropy/coder.h"

enum { TRC_MIXER_ROWS = 6, TRC_MIXER_CENTRE = 16 };

/* The pixels around one, a bit each, leftmost lowest. Its own column is bit TRC_MIXER_CENTRE. */
typedef struct {
    uint32_t rows[TRC_MIXER_ROWS]; /* its own row, as far as is known, then those above */
    uint32_t predicted[3];         /* the rows below, at and above it */
} trc_neighbourhood;

/* The `count` pixels of a row that begin `from` columns to the right. */
static inline uint32_t trc_row_bits(uint32_t row, int from, int count) {
    return row >> (TRC_MIXER_CENTRE + from) & ((UINT32_C(1) << count) - 1);
}

enum { TRC_MIXER_CONTEXTS = 4, TRC_MIXER_SLOTS = 1 << 14, TRC_MIXER_WEIGHT_SETS = 16 };

typedef struct {
    uint16_t states[TRC_MIXER_CONTEXTS][TRC_MIXER_SLOTS];
    int32_t weights[TRC_MIXER_WEIGHT_SETS][TRC_MIXER_CONTEXTS + 1];
    int16_t log_odds[1 << 12];
    uint8_t popcount[1 << 11];
} trc_mixer;

void trc_mixer_reset(trc_mixer *mixer);
int trc_code_mixed(trc_mixer *mixer, trc_coder *coder, const trc_neighbourhood *around, int hole);

#endif
