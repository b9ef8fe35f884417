/* Writes a frame's samples with the pyramid, choosing each index by rate and distortion. */
#ifndef TRC_ENCODER_SAMPLES_PYRAMID_H
#define TRC_ENCODER_SAMPLES_PYRAMID_H

#include "common/pyramid/pyramid.h"
#include "encoder/samples/job.h"

/* The squared error that a bit is worth, in squared steps. The networks are trained for it. */
#define TRC_PYRAMID_LAMBDA 0.13F

typedef struct trc_pyramid_encoder trc_pyramid_encoder;

/* Returns NULL for lack of memory. */
trc_pyramid_encoder *trc_pyramid_encoder_create(const trc_model *model, trc_simd simd, int width,
                                                int height);
void trc_pyramid_encoder_destroy(trc_pyramid_encoder *encoder);

/* Does the work that no step affects. Returns false for lack of memory. */
bool trc_pyramid_encoder_prepare(trc_pyramid_encoder *encoder, const trc_samples_job *job);

/* Replaces `out` with a samples section. The step is in stored units, and need not be one that a
 * header can name: lambda makes up the difference. The other two are the header's fields. */
void trc_pyramid_encoder_pass(trc_pyramid_encoder *encoder, double step, int finest, int skip_grade,
                              trc_buffer *out);

/* Whether so many pixels lie beside a hole that holes are better bridged. */
bool trc_is_sparse(const trc_plane *source);

/* For training and tests: the encoder's decisions, to be observed or replaced. */
trc_pyramid_chooser *trc_pyramid_encoder_chooser(trc_pyramid_encoder *encoder);

/* The index with the minimum of squared error plus lambda times bits, for an error in steps. */
int32_t trc_best_index(float error, float lambda, const trc_index_model *model);

#endif
