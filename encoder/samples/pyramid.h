/* Writes a frame's samples at a given step, choosing each index by rate and distortion. */
#ifndef TRC_QUANTISER_H
#define TRC_QUANTISER_H

#include "common/pyramid/pyramid.h"

/* The squared error that a bit is worth, in squared steps. The networks are trained for it. */
#define TRC_BIT_PRICE 0.13F

typedef struct {
    trc_chooser chooser; /* first, so that the walk's calls find the rest */
    trc_pyramid pyramid;
    trc_field targets;
    trc_field weights; /* of each node's pixels, if the frame has any */
    bool weighted;
    const trc_plane *source;
    trc_plane decoded;
    int64_t step;
    float price; /* of a bit, in squared steps */
} trc_pyramid_encoder;

/* These return false for lack of memory; trc_pyramid_encoder_free is then still due. */
bool trc_pyramid_encoder_init(trc_pyramid_encoder *quantiser, const trc_model *model, int width,
                              int height);
/* weights may be NULL. The passes write the plane `decoded`. The source must last until its last
 * pass. */
bool trc_pyramid_encoder_prepare(trc_pyramid_encoder *quantiser, const trc_plane *source,
                                 const trc_layout *layout, const float *weights, int32_t *decoded);
void trc_pyramid_encoder_free(trc_pyramid_encoder *quantiser);

/* Replaces `out` with a samples part, and `decoded` with its frame. The step is in stored units,
 * and need not be one that a header can name: the price of a bit makes up the difference. */
void trc_pyramid_encoder_pass(trc_pyramid_encoder *quantiser, double step, int finest,
                              int skip_grade, trc_buffer *out);

/* Whether so many pixels lie beside a hole that holes are better bridged. */
bool trc_is_sparse(const trc_plane *source);

/* The index with the least squared error plus price times bits, for an error in steps. */
int32_t trc_best_index(float error, float price, const trc_expectation *expected);

#endif
