/* The conversion of ranks to samples. */
#include "common/exact/levels.h"

static void look_up(const trc_levels *levels, trc_plane *plane) {
    const trc_levels copy = *levels; /* the compiler knows that no store below changes this */
    const uint8_t *holes = plane->holes;
    int32_t *samples = plane->samples;
    for (size_t i = 0, count = trc_plane_pixels(plane); i < count; i++)
        samples[i] = trc_level_value(&copy, (uint32_t)samples[i]) & (holes[i] - 1);
}

const trc_levels_kernels TRC_KERNEL(trc_levels_kernels) = {look_up};
