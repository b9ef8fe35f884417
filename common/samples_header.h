/* What both tools of the samples section share: the header, the steps and the side information. */
#ifndef TRC_SAMPLES_HEADER_H
#define TRC_SAMPLES_HEADER_H

#include "common/bitstream/bits.h"
#include "common/entropy/coder.h"
#include "common/plane.h"

/* A value is a sample in fixed point, shifted up until the plane's highest fills this many bits.
 * That leaves room for sums in 32 bits. Steps are in the unit of values. */
enum { TRC_VALUE_BITS = 25, TRC_VALUE_LIMIT = 1 << TRC_VALUE_BITS };
enum { TRC_STEP_CODES = 512 /* sixteen to an octave */ };

typedef struct {
    bool wavelet; /* or else the pyramid, to which the last three fields belong */
    int step_code;
    int finest;     /* splitting this level and finer ones reads nothing: they are only predicted */
    int skip_grade; /* nodes of level 1 up to this grade may be skipped */
    bool bridged;   /* holes connect their neighbours */
} trc_samples_header;

/* What the decoder knows of a frame before its samples, besides its holes and range. */
typedef struct {
    const uint8_t *cracks;           /* the region map */
    const trc_plane *prediction;     /* NULL for an intra frame */
    const uint8_t *predicted_cracks; /* may be NULL */
    /* With a prediction: a scratch plane for the tool's own form of it. A caller that has no more
     * use for the prediction's samples may give those. */
    int32_t *reference;
} trc_side_info;

void trc_code_samples_header(trc_coder *coder, trc_samples_header *header);

static inline int trc_value_shift(const trc_plane *plane) {
    return TRC_VALUE_BITS - trc_bit_length((uint32_t)plane->highest | 1);
}

/* The quantiser's step for one pixel. */
static inline int64_t trc_step_of(int step_code) {
    return (int64_t)(16 + step_code % 16) << step_code / 16;
}

int trc_step_code_near(double step);

#endif
