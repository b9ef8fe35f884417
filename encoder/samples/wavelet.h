/* Writes a frame's samples with the wavelet, choosing each index by rate and distortion. */
#ifndef TRC_ENCODER_WAVELET_H
#define TRC_ENCODER_WAVELET_H

#include "common/wavelet/wavelet.h"

typedef struct trc_wavelet_encoder trc_wavelet_encoder;

trc_wavelet_encoder *trc_wavelet_encoder_create(int width, int height);
void trc_wavelet_encoder_destroy(trc_wavelet_encoder *encoder);

/* `prediction` is NULL or a working copy, whose samples are transformed in place. The passes work
 * in the plane `targets`. Returns false for lack of memory. */
bool trc_wavelet_encoder_prepare(trc_wavelet_encoder *encoder, const trc_plane *source,
                                 const uint8_t *cracks, trc_plane *prediction, int32_t *targets);

/* Replaces `out` with a samples part, and fills `decoded`. The step is in stored units. */
void trc_wavelet_encoder_pass(trc_wavelet_encoder *encoder, double step, const trc_plane *decoded,
                              trc_buffer *out);

#endif
