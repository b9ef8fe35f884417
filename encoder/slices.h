/* Encodes hole masks and exact sections, slice by slice. */
#ifndef TRC_ENCODER_SLICES_H
#define TRC_ENCODER_SLICES_H

#include "common/contours/hole_mask.h"
#include "common/slices.h"
#include "encoder/exact/exact.h"

/* All zeros but for the threads is ready for use. Each slot's objects are made when first needed.
 */
typedef struct {
    int threads;
    trc_hole_coder *holes[TRC_SLICE_SLOTS];
    trc_exact_encoder *exact[TRC_SLICE_SLOTS];
    /* Apart, so that a mask and an exact section may be coded side by side. */
    trc_buffer mask_parts[TRC_MAX_SLICES], exact_parts[TRC_MAX_SLICES];
} trc_sliced_encoder;

void trc_sliced_encoder_free(trc_sliced_encoder *encoder);

/* The exact coder for planes of this size as one slice, or NULL when memory runs out. */
trc_exact_encoder *trc_whole_exact_encoder(trc_sliced_encoder *encoder, const trc_plane *plane);

/* Picks the way to code one slice's mask. */
typedef trc_hole_mode trc_hole_mode_chooser(const trc_plane *slice);

/* Replaces `out`, and works in the plane `scratch`. `prediction` may be NULL. */
terrace_status trc_encode_sliced_holes(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_plane *prediction,
                                       trc_hole_mode_chooser *choose, trc_buffer *out,
                                       int32_t *scratch);

/* As trc_exact_encode, but replaces `out`, and returns TERRACE_ERROR_LIMIT past the byte limit. */
terrace_status trc_encode_sliced_exact(trc_sliced_encoder *encoder, int slices,
                                       const trc_plane *plane, const trc_exact_request *request,
                                       trc_buffer *out, int32_t *reconstruction);

#endif
