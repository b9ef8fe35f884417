// The steps that decode a frame (docs/format.md, "Decoding a frame").
#ifndef PLAIN_FRAME_H
#define PLAIN_FRAME_H

#include "tests/plain/header.h"
#include "tests/plain/motion.h"

typedef struct {
    plane *values;       // NULL if there is no frame
    plane *fills;        // its samples are ranks
    region_map *regions; // may be NULL
    value_map map;
} decoded_frame;

// Decodes a packet that is no repeat, or refuses. Only a predicted one reads `reference`.
decoded_frame decode_frame(const header *h, const stream_fields *stream,
                           const decoded_frame *reference, camera_motion *camera);

decoded_frame copy_frame(const decoded_frame *from);

// The pattern of pixel i in raster order.
uint32_t output_pixel(const decoded_frame *frame, pixel_type type, integer i);

#endif
