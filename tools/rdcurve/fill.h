/* Depth as the anchors get it: scaled to their range and with its holes filled smoothly. Their
 * decoders are handed the scale and the hole mask for nothing. */
#ifndef RDCURVE_FILL_H
#define RDCURVE_FILL_H

#include "tools/io/holes.h"
#include "tools/io/image.h"

#include <math.h>

/* An anchor codes (sample - min) / step, in `bits` bits. */
typedef struct {
    double min, max, step;
    int bits;
} sample_scale;

#define EMPTY_SCALE ((sample_scale){INFINITY, -INFINITY, 1, 8})

/* Widens min and max to the frame's valid samples. */
void scale_add_frame(sample_scale *scale, const terrace_stream_info *info, const io_image *depth);

/* Makes an image of floats, which the caller frees. */
bool fill_frame(const terrace_stream_info *info, const io_image *depth, sample_scale scale,
                io_image *filled);

/* Writes one pixel of `decoded` from what an anchor's decoder made of it. */
static inline void restore_sample(const terrace_stream_info *info, const io_image *depth,
                                  sample_scale scale, size_t pixel, double coded,
                                  io_image *decoded) {
    double sample = image_sample(depth, pixel);
    if (!is_hole(info, sample)) {
        double value = fmin(scale.min + coded * scale.step, scale.max);
        sample = depth->type == TERRACE_F32 ? value : round(value);
    }
    image_set_sample(decoded, pixel, sample);
}

#endif
