/* The loops of ranking that gain from vectors. */
#include "common/exact/lanes.h"
#include "encoder/exact/ranking.h"

static void find_range(const trc_plane *plane, int32_t *min, int32_t *max) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0, count = trc_plane_pixels(plane); i < count; i++) {
        int32_t hole = -plane->holes[i];
        low = trc_min(low, (plane->samples[i] & ~hole) | (INT32_MAX & hole));
        high = trc_max(high, (plane->samples[i] & ~hole) | (INT32_MIN & hole));
    }
    *min = low <= high ? low : plane->lowest;
    *max = low <= high ? high : plane->lowest;
}

static void find_offsets(const trc_plane *plane, int32_t min, int32_t *offsets) {
    for (size_t i = 0, count = trc_plane_pixels(plane); i < count; i++) {
        int32_t offset = trc_sub(plane->samples[i], min);
        offsets[i] = plane->holes[i] ? TRC_HISTOGRAM_SIZE : offset;
    }
}

const trc_ranking_kernels TRC_KERNEL(trc_ranking_kernels) = {find_range, find_offsets};
