/* The residual part of a packet: what the surfaces leave, as JPEG2000 packet data. The codestream's
 * headers are not stored but rebuilt from a few checked fields, so OpenJPEG never parses a
 * stranger's. */
#ifndef TRC_JPEG2000_H
#define TRC_JPEG2000_H

#include "common/bitstream/bits.h"
#include "common/plane.h"
#include "common/terrace.h"

enum {
    TRC_RESIDUAL_MIN_PRECISION = 8,
    TRC_RESIDUAL_MAX_PRECISION = 23, /* OpenJPEG is silently wrong from 25 bits */
    TRC_RESIDUAL_BLOCK_BITS = 6,     /* code-blocks are 64x64 */
    TRC_RESIDUAL_STEP_BITS = 3,      /* fractional bits of the step */
    TRC_RESIDUAL_MAX_STEP = 1 << 25,
    TRC_RESIDUAL_MAX_LAYOUT_BYTES = 8
};

typedef struct {
    int precision; /* bits of the image's signed samples */
    int levels;    /* of the reversible 5/3 wavelet; 2^levels is at most the shorter side */
    int step;      /* what one unit of the image adds to a sample */
} trc_residual_layout;

/* The fields that start the part. */
void trc_code_residual_layout(trc_bits *bits, trc_residual_layout *layout);

/* Keeps an opj_codec_t from starting the threads that OPJ_NUM_THREADS asks for. */
bool trc_jpeg2000_use_one_thread(void *codec);

/* Decodes the part and adds it to the plane's valid samples, within their range. */
terrace_status trc_add_residual(trc_plane *plane, const uint8_t *data, size_t size);

#endif
