/* Counts a frame's details by their energy, in a pyramid that knows of no boundaries. */
#include <string.h>

#include "common/dsp/minmax.h"
#include "common/samples_header.h"
#include "encoder/surface/details.h"

#define INLINE static inline __attribute__((always_inline))

/* Of the finest cells, one row in so many is counted. It is odd, since depth often comes in blocks
 * of an even size. */
enum { ROW_INTERVAL = 3, BATCH = 256 };

/* Means in the unit of values, and -1 where there is no valid pixel. Only pixels have `holes`. */
typedef struct {
    const int32_t *values;
    const uint8_t *holes;
    int shift;
    ptrdiff_t width, height;
} level;

INLINE int32_t child_of(level fine, ptrdiff_t y, ptrdiff_t x, int q) {
    ptrdiff_t at = (2 * y + q / 2) * fine.width + 2 * x + q % 2;
    return fine.holes ? fine.values[at] << fine.shift | -fine.holes[at] : fine.values[at];
}

INLINE void average_row(level fine, ptrdiff_t y, int32_t *restrict means) {
    for (ptrdiff_t x = 0; x < fine.width / 2; x++) {
        int32_t sum = 0, count = 0;
        for (int q = 0; q < 4; q++) {
            int32_t child = child_of(fine, y, x, q);
            sum += trc_max(child, 0);
            count += child >= 0;
        }
        means[x] = (int32_t)((float)sum / (float)trc_max(count, 1)) | -!count;
    }
}

/* The monotonised central limiter, which takes no slope from across an edge. */
INLINE int32_t slope_at(const int32_t *mean, ptrdiff_t step) {
    int32_t before = (*mean - mean[-step]) & ~(mean[-step] >> 31);
    int32_t after = (mean[step] - *mean) & ~(mean[step] >> 31);
    return trc_clamp32((before + after) >> 1, 2 * trc_min(trc_max(before, after), 0),
                       2 * trc_max(trc_min(before, after), 0));
}

INLINE int32_t energy_bin(level fine, const int32_t *means, ptrdiff_t y, ptrdiff_t x, float mass) {
    int32_t across = slope_at(means + x, 1), down = slope_at(means + x, fine.width / 2), bits;
    float energy = 0;
    for (int q = 0; q < 4; q++) {
        int32_t child = child_of(fine, y, x, q);
        int32_t rise = ((q % 2 * 2 - 1) * across + (q / 2 * 2 - 1) * down) >> 2;
        float error = (float)((child - means[x] - rise) & ~(child >> 31));
        energy += error * error;
    }
    energy *= mass;
    memcpy(&bits, &energy, sizeof bits);
    return trc_clamp32((bits >> 22) - 2 * 127, 0, TRC_ENERGY_BINS - 1);
}

INLINE void count_row(level fine, const int32_t *means, ptrdiff_t y, float mass,
                      uint32_t *restrict counts) {
    for (ptrdiff_t first = 1, end = fine.width / 2 - 1; first < end; first += BATCH) {
        int32_t bins[BATCH];
        ptrdiff_t count = end - first < BATCH ? end - first : BATCH;
        for (ptrdiff_t i = 0; i < count; i++)
            bins[i] = energy_bin(fine, means, y, first + i, mass);
        for (ptrdiff_t i = 0; i < count; i++)
            counts[bins[i]]++;
    }
}

/* The cells on the frame's border are taken to be like the others. */
INLINE void count_level(level fine, int k, int32_t *means, float *histogram) {
    ptrdiff_t width = fine.width / 2, height = fine.height / 2, rows = 0;
    for (ptrdiff_t y = 0; y < height; y++)
        average_row(fine, y, means + y * width);
    uint32_t counts[TRC_ENERGY_BINS] = {0};
    for (ptrdiff_t y = 1; y < height - 1; y += k == 1 ? ROW_INTERVAL : 1, rows++)
        count_row(fine, means + y * width, y, (float)(1 << 2 * (k - 1)), counts);
    float scale = (float)(height * width) / (float)(rows * (width - 2));
    for (int bin = 0; bin < TRC_ENERGY_BINS; bin++)
        histogram[bin] = scale * (float)counts[bin];
}

static void count(const trc_plane *source, int32_t *scratch, trc_detail_histogram *histogram) {
    enum { MIN_SIDE = 6 }; /* gives a cell with a neighbour on each side */
    level fine = {source->samples, source->holes, trc_value_shift(source), source->width,
                  source->height};
    memset(histogram, 0, sizeof *histogram);
    for (int k = 1; k <= TRC_DETAIL_LEVELS && fine.width >= MIN_SIDE && fine.height >= MIN_SIDE;
         k++) {
        if (fine.holes) /* a copy of the loops for each case */
            count_level(fine, 1, scratch, histogram->counts[0]);
        else
            count_level(fine, k, scratch, histogram->counts[k - 1]);
        fine = (level){scratch, NULL, 0, fine.width / 2, fine.height / 2};
        scratch += fine.width * fine.height;
    }
}

const trc_detail_kernels TRC_KERNEL(trc_detail_kernels) = {count};
