/* How noisy a depth image is. The noise is taken to depend on the depth alone, and is the largest
 * of three things: the scatter of small blocks about their planes, the step between the values in
 * use, and a share of the distance between neighbouring pixels. */
#include "encoder/segment/range_image.h"

#include "encoder/segment/fit.h"

#include <string.h>

enum {
    /* A level is 1/4096 of an octave of inverse depth, and a bin 1/16. */
    LOWEST_OCTAVE = -5,
    LEVEL_SHIFT = 11,
    BIN_LEVELS = 256,
    BINS = TRC_NOISE_LEVELS / BIN_LEVELS,
    BLOCK_SIDE = 8, /* larger blocks see more of the correlated noise, but also of the clutter */
    MIN_BLOCKS = 8,
    MAX_BLOCKS = 2048,
    GAPS_COMPARED = 9 /* with fewer values in use than this, their gaps are edges, not steps */
};
/* Of the step between values. Rounding leaves a deviation of 0.29, but it is correlated. */
static const double STEP_NOISE = 0.35;
/* Of the distance between pixels. Less cuts clean curved surfaces into ever smaller facets. */
static const double PITCH_NOISE = 0.15;
/* Of the depth. More scatter means that most blocks hold an edge. */
static const double MAX_SCATTER = 0.03;

static const int32_t LOWEST_BITS = (127 + LOWEST_OCTAVE) << 23;

static int level_of(float inverse_depth) {
    int32_t bits;
    memcpy(&bits, &inverse_depth, sizeof bits);
    return trc_clamp32(((bits & INT32_MAX) - LOWEST_BITS) / (1 << LEVEL_SHIFT), 0,
                       TRC_NOISE_LEVELS - 1);
}

static float inverse_depth_of(int level) {
    int32_t bits = LOWEST_BITS + (level << LEVEL_SHIFT);
    float inverse_depth;
    memcpy(&inverse_depth, &bits, sizeof inverse_depth);
    return inverse_depth;
}

/* Hoare's selection; reorders the values. */
static float median(float *values, int count) {
    int low = 0, high = count - 1, middle = count / 2;
    while (low < high) {
        float pivot = values[middle];
        int i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i > j)
                break;
            float kept = values[i];
            values[i++] = values[j];
            values[j--] = kept;
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return values[middle];
}

/* Scatter = scale * inverse depth^power. Triangulation gives power 0, and a fixed error in z
 * gives 2. */
typedef struct {
    double scale, power;
} scatter_law;

typedef struct {
    float log_inverse_depth[MAX_BLOCKS], log_scatter[MAX_BLOCKS];
    int count;
} block_list;

static void measure_block(const trc_range_image *range, int left, int top, block_list *blocks) {
    trc_moments moments = {0};
    for (int y = 0; y < BLOCK_SIDE; y++)
        for (int x = 0; x < BLOCK_SIDE; x++) {
            float inverse_depth = range->inverse_depth[(size_t)(top + y) * range->width + left + x];
            if (!isnan(inverse_depth))
                trc_moments_add(&moments, x, y, inverse_depth, 1);
        }
    if (moments.count < BLOCK_SIDE * BLOCK_SIDE / 2)
        return;
    trc_fit fit = trc_fit_plane(&moments);
    double inverse_depth = moments.w / moments.weight;
    double scatter = fmax(sqrt(trc_fit_error(&moments, &fit)), inverse_depth * 1e-6);
    blocks->log_inverse_depth[blocks->count] = (float)log(inverse_depth);
    blocks->log_scatter[blocks->count++] = (float)log(scatter);
}

/* The median of log(scatter / inverse depth^power) over the blocks between two log inverse depths.
 */
static float typical_scatter(const block_list *blocks, float power, float from, float to) {
    float values[MAX_BLOCKS];
    int count = 0;
    for (int i = 0; i < blocks->count; i++)
        if (blocks->log_inverse_depth[i] >= from && blocks->log_inverse_depth[i] <= to)
            values[count++] = blocks->log_scatter[i] - power * blocks->log_inverse_depth[i];
    return count ? median(values, count) : -INFINITY;
}

static scatter_law measure_scatter(const trc_range_image *range) {
    int columns = range->width / BLOCK_SIDE, total = columns * (range->height / BLOCK_SIDE);
    int tried = total < MAX_BLOCKS ? total : MAX_BLOCKS;
    block_list blocks = {.count = 0};
    for (int i = 0; i < tried; i++) {
        int block = (int)((int64_t)i * total / tried);
        measure_block(range, block % columns * BLOCK_SIDE, block / columns * BLOCK_SIDE, &blocks);
    }
    if (blocks.count < MIN_BLOCKS)
        return (scatter_law){0, 0};

    /* The power that leaves the nearer and the farther half of the blocks most alike. */
    float sorted[MAX_BLOCKS], best_power = 0, min_gap = INFINITY;
    memcpy(sorted, blocks.log_inverse_depth, sizeof sorted);
    float middle = median(sorted, blocks.count);
    for (int halves = 0; halves <= 4; halves++) {
        float power = (float)halves / 2;
        float gap = fabsf(typical_scatter(&blocks, power, -INFINITY, middle) -
                          typical_scatter(&blocks, power, middle, INFINITY));
        if (gap < min_gap) {
            min_gap = gap;
            best_power = power;
        }
    }
    return (scatter_law){expf(typical_scatter(&blocks, best_power, -INFINITY, INFINITY)),
                         best_power};
}

/* For each bin, the usual step between the values in use, as a share of the inverse depth. */
static void measure_steps(const trc_range_image *range, float steps[BINS]) {
    size_t pixels = trc_cloud_pixels(range->cloud);
    memset(range->levels, 0, TRC_NOISE_LEVELS);
    for (size_t i = 0; i < pixels; i++)
        range->levels[level_of(range->inverse_depth[i])] = 1;

    float gaps[GAPS_COMPARED], step = 0;
    int gap_count = 0, previous = -1, bin = 0;
    for (int level = 0; level < TRC_NOISE_LEVELS - 1; level++) { /* holes fall in the last */
        if (!range->levels[level])
            continue;
        if (previous >= 0)
            gaps[gap_count++ % GAPS_COMPARED] =
                1 - inverse_depth_of(previous) / inverse_depth_of(level);
        previous = level;
        if (gap_count < GAPS_COMPARED || bin > level / BIN_LEVELS)
            continue;
        float recent[GAPS_COMPARED];
        memcpy(recent, gaps, sizeof recent);
        step = median(recent, GAPS_COMPARED);
        while (bin <= level / BIN_LEVELS)
            steps[bin++] = step;
    }
    while (bin < BINS)
        steps[bin++] = step;
}

void trc_estimate_noise(trc_range_image *range) {
    const terrace_stream_info *info = &range->cloud->info;
    scatter_law law = measure_scatter(range);
    float steps[BINS], noise[BINS];
    measure_steps(range, steps);
    double pitch = 1 / sqrt(fabs(info->camera.fx * info->camera.fy));
    for (int bin = 0; bin < BINS; bin++) {
        double inverse_depth = inverse_depth_of(bin * BIN_LEVELS + BIN_LEVELS / 2);
        double step = steps[bin] * inverse_depth;
        if (info->format.type != TERRACE_F32)
            step = fmax(step, trc_range_image_unit(range, inverse_depth));
        double min = fmax(STEP_NOISE * step, PITCH_NOISE * pitch * inverse_depth);
        noise[bin] = (float)fmax(
            min, fmin(law.scale * pow(inverse_depth, law.power), MAX_SCATTER * inverse_depth));
    }
    size_t pixels = trc_cloud_pixels(range->cloud);
    for (size_t i = 0; i < pixels; i++)
        range->noise[i] = noise[level_of(range->inverse_depth[i]) / BIN_LEVELS];
}
