/* Codes a plane losslessly or within an error bound, for trc_exact_decode. */
#ifndef TRC_ENCODER_EXACT_EXACT_H
#define TRC_ENCODER_EXACT_EXACT_H

#include "common/exact/exact.h"

/* For planes of this width and at most this height. */
typedef struct trc_exact_encoder trc_exact_encoder;

typedef enum {
    TRC_FRAME_STEPPED, /* a depth camera's own disparities, on which the tiny perceptron does well
                        */
    TRC_FRAME_DENSE,   /* any other frame in which many pixels differ from their neighbours */
    TRC_FRAME_QUIET,   /* mostly flat, and so quick enough for a stronger method */
    TRC_FRAME_KINDS
} trc_frame_kind;

/* The method and training level to use on each kind of frame. */
typedef struct {
    trc_exact_mode modes[TRC_FRAME_KINDS];
} trc_exact_preset;

typedef struct {
    const trc_exact_preset *preset;
    uint32_t max_error; /* 0 is lossless; ignored when `min` is given */
    /* Or, for each pixel, the interval that its reconstruction must lie in. It holds the sample. */
    const int32_t *min, *max;
    const trc_plane *prediction; /* as the decoder will have it, or NULL */
    bool force_residual;         /* code a residual without estimating whether that pays */
    bool no_residual;            /* the prediction is only context */
    size_t byte_limit;           /* give up on needing more bytes than this; 0 is no limit */
    bool reconstructs;           /* leave the decoder's samples in the caller's plane */
    bool joint; /* write a joint part, losslessly and without the prediction; give up on noise */
    trc_task *spare_thread; /* as for trc_exact_use_thread */
} trc_exact_request;

/* Whether a lossless request is best met by a joint part. That is so where the preset asks for
 * speed above all, the samples fit 16 bits and the prediction would be of no use. */
bool trc_suits_joint_part(const trc_plane *frame, const trc_exact_request *request);

trc_exact_encoder *trc_exact_encoder_create(const trc_model *model, int width, int height);
void trc_exact_encoder_destroy(trc_exact_encoder *encoder);

/* Appends to `out`. The ranks are built in `reconstruction`, which must not be the frame's samples.
 * Returns false, with `out` at its old size and the reconstruction undefined, past the byte limit
 * or when memory ran out; the latter sets out->failed. */
bool trc_exact_encode(trc_exact_encoder *encoder, const trc_plane *frame,
                      const trc_exact_request *request, trc_buffer *out, int32_t *reconstruction);

#endif
