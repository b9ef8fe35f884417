/* The box filter from a plane to the first mipmap level. */
#include <math.h>

#include "encoder/motion/mipmaps.h"

enum { STRIP = 512 }; /* columns that are summed together; a multiple of any first level's scale */

/* Averages the valid pixels of `count` blocks side by side. */
static void downscale_strip(const trc_plane *plane, size_t at, int scale, int count, float *out) {
    int32_t sums[STRIP] = {0};
    uint8_t holes[STRIP] = {0};
    for (int y = 0; y < scale; y++, at += (size_t)plane->width)
        for (int x = 0; x < count * scale; x++) {
            sums[x] += plane->samples[at + x];
            holes[x] += plane->holes[at + x];
        }
    for (int block = 0, x = 0; block < count; block++) {
        int64_t sum = 0;
        int valid = scale * scale;
        for (int end = x + scale; x < end; x++) {
            sum += sums[x];
            valid -= holes[x];
        }
        out[block] = valid ? (float)sum / (float)valid : NAN;
    }
}

static void downscale(const trc_plane *plane, const trc_mip_level *l, float *out) {
    int max = STRIP / l->scale;
    for (int y = 0; y < l->height; y++, out += l->width)
        for (int x = 0; x < l->width; x += max)
            downscale_strip(plane,
                            ((size_t)y * (size_t)plane->width + (size_t)x) * (size_t)l->scale,
                            l->scale, l->width - x < max ? l->width - x : max, out + x);
}

const trc_mipmap_kernels TRC_KERNEL(trc_mipmap_kernels) = {downscale};
