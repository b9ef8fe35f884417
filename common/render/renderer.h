/* The renderer's object. Tests set its SIMD level. */
#ifndef TRC_RENDERER_H
#define TRC_RENDERER_H

#include "common/render/layer.h"

struct terrace_renderer {
    terrace_limits limits;
    trc_simd simd;

    trc_layer *layers;
    int layer_count, layer_capacity;
    trc_lens target;
    trc_canvas canvas;
    trc_render_scratch scratch;

    uint8_t *memory; /* every buffer of the above */
    size_t memory_size;
};

#endif
