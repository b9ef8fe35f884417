/* Encodes hole masks and exact parts, slice by slice. */
#ifndef TRC_SLICED_ENCODER_H
#define TRC_SLICED_ENCODER_H

#include "common/contours/hole_mask.h"
#include "common/slices.h"
#include "encoder/exact/exact.h"

/* Each slot's objects are made when first needed. */
typedef struct {
    int slices, threads; /* a call takes either these slices or 1 */
    int surface_slices;  /* likewise one or the other */
    trc_hole_coder *holes[TRC_SLICE_SLOTS];
    trc_exact_encoder *exact[TRC_SLICE_SLOTS];
    int32_t *scratch;
    trc_buffer parts[TRC_MAX_SLICES];
} trc_sliced_encoder;

void trc_sliced_encoder_init(trc_sliced_encoder *encoder, const terrace_format *format,
                             const terrace_settings *settings);
void trc_sliced_encoder_free(trc_sliced_encoder *encoder);

/* The exact coder for planes of this size as one slice, or NULL when memory runs out. */
trc_exact_encoder *trc_whole_exact_encoder(trc_sliced_encoder *encoder, const trc_plane *plane);

/* Replaces `out`. `prediction` may be NULL. */
terrace_status trc_encode_sliced_holes(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_plane *prediction,
                                       int effort, trc_buffer *out);

/* As trc_exact_encode, but replaces `out`, and returns TERRACE_ERROR_LIMIT past the byte limit. */
terrace_status trc_encode_sliced_exact(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_exact_request *request,
                                       trc_buffer *out, int32_t *reconstruction);

#endif
