/* Fits ramps to regions by weighted least squares, and rounds them for their bits. */
#ifndef TRC_SYNTHESIS_RAMPS_H
#define TRC_SYNTHESIS_RAMPS_H

#include "encoder/synthesis/regions.h"

/* Weighted sums over pixels, of their coordinates and target levels. */
typedef struct {
    double weight, x, y, xx, xy, yy, t, xt, yt;
} trc_ramp_sums;

static inline trc_ramp trc_flat_ramp(int level) {
    return (trc_ramp){(2 * (int64_t)level + 1) << (TRC_RAMP_BITS - 1), {0, 0}};
}

static inline bool trc_is_flat(const trc_ramp *ramp) {
    return !(ramp->slopes[0] | ramp->slopes[1]);
}

trc_ramp_sums trc_sums_of_run(const trc_region_map *map, int x, int y, int count);
trc_ramp_sums trc_add_sums(trc_ramp_sums a, const trc_ramp_sums *b);

/* The weighted squared error, but for a constant. */
double trc_ramp_error(const trc_ramp_sums *sums, const trc_ramp *ramp);

/* About what a ramp costs more than a level. */
float trc_ramp_bits(const trc_ramp *ramp);

/* The ramp of least error + lambda * bits, which may be flat. */
trc_ramp trc_fit_ramp(const trc_ramp_sums *sums, double lambda);

/* Adds to one slope, about the centre of the pixels. */
trc_ramp trc_tilt_ramp(const trc_ramp_sums *sums, trc_ramp ramp, int axis, int32_t change);

#endif
