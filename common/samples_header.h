/* What the samples part starts with: its tool, and the quantiser's step. */
#ifndef TRC_SAMPLES_HEADER_H
#define TRC_SAMPLES_HEADER_H

#include "common/entropy/coder.h"
#include "common/plane.h"

/* Steps are in values: samples shifted up until the highest fills this many bits, which leaves
 * 32-bit sums room. */
enum { TRC_VALUE_BITS = 25, TRC_VALUE_LIMIT = 1 << TRC_VALUE_BITS };
enum { TRC_STEP_CODES = 512 /* sixteen to an octave */ };

typedef struct {
    bool quick; /* the wavelet, not the pyramid */
    int step_code;

    /* For the pyramid alone. */
    int finest;     /* the last level that is coded; finer ones are only predicted */
    int skip_grade; /* level 1 nodes up to this grade skip the network unless they are flagged */
    bool bridged;
} trc_samples_header;

void trc_code_samples_header(trc_coder *coder, trc_samples_header *header);

static inline int trc_value_shift(const trc_plane *plane) {
    return TRC_VALUE_BITS - 32 + __builtin_clz((unsigned)plane->highest | 1);
}

/* The step for one pixel. */
static inline int64_t trc_step_of(int step_code) {
    return (int64_t)(16 + step_code % 16) << step_code / 16;
}

/* The code whose step is nearest. */
int trc_step_code_near(double step);

#endif
