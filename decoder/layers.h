/* What a packet was decoded from, for a caller that wants to see it: terrace_decoder_layer. */
#ifndef TRC_DECODER_LAYERS_H
#define TRC_DECODER_LAYERS_H

#include "common/entropy/meter.h"
#include "common/picture.h"

/* The layers that decoding would use up or never make. All zeros keeps none. */
typedef struct {
    bool wanted;
    bool kept; /* the rest is of the last packet */
    bool has_prediction, has_surface;
    trc_buffer prediction, prediction_holes, surface, bits, grid;
    trc_meter meter; /* over the last two */
} trc_layers;

static inline trc_meter *trc_layers_meter(trc_layers *layers) {
    return layers->kept ? &layers->meter : NULL;
}

void trc_layers_free(trc_layers *layers);

/* Forgets the last packet's layers and, if they are wanted, makes room for the next one's. */
terrace_status trc_layers_start(trc_layers *layers, const terrace_format *format);

/* These do nothing unless layers are kept. The second takes the frame's plane while that holds the
 * surface as the surface tools see it. */
void trc_layers_keep_prediction(trc_layers *layers, const trc_plane *prediction);
void trc_layers_keep_surface(trc_layers *layers, const trc_plane *frame);

/* As terrace_decoder_layer, given the frame that the last packet decoded to. */
terrace_status trc_layers_export(const trc_layers *layers, const trc_picture *frame,
                                 const terrace_format *format, terrace_layer layer, void *data,
                                 size_t stride);

#endif
