/* Writes a frame's samples with the wavelet, choosing each index by rate and distortion. */
#ifndef TRC_ENCODER_SAMPLES_WAVELET_H
#define TRC_ENCODER_SAMPLES_WAVELET_H

#include "common/dsp/cpu.h"
#include "encoder/samples/job.h"

typedef struct trc_wavelet_encoder trc_wavelet_encoder;

/* Returns NULL for lack of memory. */
trc_wavelet_encoder *trc_wavelet_encoder_create(trc_simd simd, int width, int height);
void trc_wavelet_encoder_destroy(trc_wavelet_encoder *encoder);

/* Does the work that no step affects. It allocates nothing, so it always returns true. */
bool trc_wavelet_encoder_prepare(trc_wavelet_encoder *encoder, const trc_samples_job *job);

/* Replaces `out` with a samples section. The step is as trc_pyramid_encoder_pass takes it. */
void trc_wavelet_encoder_pass(trc_wavelet_encoder *encoder, double step, trc_buffer *out);

#endif
