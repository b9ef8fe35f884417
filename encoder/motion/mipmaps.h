/* The reference and the source, box-filtered to a series of scales. Filtering turns edges into
 * ramps, whose gradients guide an alignment as those of surfaces do. */
#ifndef TRC_MOTION_MIPMAPS_H
#define TRC_MOTION_MIPMAPS_H

#include "common/dsp/cpu.h"
#include "common/plane.h"

enum { TRC_MAX_MIP_LEVELS = 6, TRC_MIN_PAIRS = 40 /* with fewer points, nothing is aligned */ };

typedef struct {
    int width, height, scale;
    float *reference, *source; /* NaN where there are only holes */
} trc_mip_level;

typedef struct {
    int width, height, level_count;
    trc_mip_level levels[TRC_MAX_MIP_LEVELS];
    double noise, mean;
    bool fast;
} trc_mipmaps;

trc_mipmaps *trc_mipmaps_create(int width, int height);
void trc_mipmaps_destroy(trc_mipmaps *maps);

/* Differences under `noise` matter little to an alignment, and a `fast` one uses fewer points.
 * Returns the reference's mean sample, or 0 if it has too few to align. */
double trc_mipmaps_load(trc_mipmaps *maps, const trc_plane *reference, const trc_plane *source,
                        double noise, bool fast);

typedef struct {
    /* Averages the valid pixels of each block of the plane into one of the level's size. */
    void (*downscale)(const trc_plane *plane, const trc_mip_level *l, float *out);
} trc_mipmap_kernels;
TRC_DECLARE_KERNELS(trc_mipmap_kernels)

#endif
