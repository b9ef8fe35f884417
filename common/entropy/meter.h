/* Measures where in a frame a reader's bits go. After it has read the syntax of a place, a tool
 * charges that place with all the bits since the last charge. Without a meter that is one test. */
#ifndef TRC_ENTROPY_METER_H
#define TRC_ENTROPY_METER_H

#include "common/entropy/coder.h"

/* For one message. The arrays are a slice's, and their rows are packed. */
struct trc_meter {
    float *bits;   /* each pixel's, so far */
    uint8_t *grid; /* as TERRACE_LAYER_GRID */
    int width, height;
    int top;        /* the row that a charge's y counts from */
    double charged; /* the reader's position at the last charge, in bits */
};

/* Shares bits evenly among the pixels of a rectangle, which is first cut or moved into the frame.
 */
void trc_meter_add(const trc_meter *meter, int x, int y, int width, int height, double bits);

/* Returns the bits that a metered reader has read since the last call. */
double trc_meter_take(const trc_coder *coder);

/* Notes a nonzero index in the cell of level k that holds this pixel. */
void trc_meter_refine(const trc_meter *meter, int x, int y, int k);

static inline bool trc_is_metered(const trc_coder *coder) {
    return __builtin_expect(coder->meter != NULL, 0);
}

static inline void trc_charge(const trc_coder *coder, int x, int y, int width, int height) {
    if (trc_is_metered(coder))
        trc_meter_add(coder->meter, x, y, width, height, trc_meter_take(coder));
}

/* Charges a run of `count` cells of 2^k pixels a side, from cell (x, y) on. If the last one has a
 * nonzero index, the bits found and coded that, and so it takes them all. */
static inline void trc_charge_cells(const trc_coder *coder, int k, int x, int y, int count,
                                    bool significant) {
    if (!trc_is_metered(coder))
        return;
    int skipped = significant ? count - 1 : 0;
    trc_charge(coder, (x + skipped) << k, y << k, (count - skipped) << k, 1 << k);
    if (significant)
        trc_meter_refine(coder->meter, (x + skipped) << k, y << k, k);
}

#endif
