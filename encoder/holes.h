/* Codes what is exact at every quality: the hole mask and, for floats, what fills the holes. */
#ifndef TRC_HOLES_H
#define TRC_HOLES_H

#include "common/picture.h"
#include "encoder/slices.h"

typedef struct {
    const terrace_settings *settings;
    trc_sliced_encoder *sliced;
    trc_buffer mask, rival, fills;
} trc_hole_encoder;

/* Sets the packet's sections for the two, which last until the next call, and its float fields. */
terrace_status trc_encode_holes(trc_hole_encoder *encoder, trc_picture *source,
                                const trc_picture *prediction, trc_packet *packet);
void trc_hole_encoder_free(trc_hole_encoder *encoder);

#endif
