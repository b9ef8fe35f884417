/* k-means on colour, geometry or both: centres are fitted to a sample of the valid pixels, and
 * then every pixel takes the nearest. */
#include "encoder/segment/kmeans.h"

#include "common/slices.h"
#include "encoder/segment/components.h"
#include "encoder/segment/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = TRC_BLOCK_POINTS,
    MIN_SAMPLES = 8192,      /* more place the centres better, and cost time in every round */
    SAMPLES_PER_CLUSTER = 4, /* when there are thousands of clusters */
    MAX_ROUNDS = 40,
    MAX_COMPARISONS = 1 << 30 /* of a sample with a centre: cuts the rounds when k is huge */
};
static const double CONVERGED = 1e-3; /* a round that lowers the error by less is the last */
static const double MIN_LIGHTNESS_DEVIATION = 1; /* keeps a flat picture's noise from ruling */
static const float SMOOTH_STEP = 0.05F; /* deviations of z: a larger step parts two surfaces */

typedef struct {
    double sum[TRC_FEATURES];
    int count;
} cluster_sums;

struct trc_kmeans {
    const trc_kmeans_kernels *kernels;
    float linear[256];
    trc_point_block *samples;
    int sample_count;
    trc_centre *centres;
    cluster_sums *sums;
    int centre_count;
    trc_label_state *states;
    float color_weight, geometry_weight;
    bool z_alone; /* x and y are left at 0 */
};

void trc_srgb_table(float linear[256]) {
    for (int code = 0; code < 256; code++) {
        double value = code / 255.0;
        linear[code] =
            (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
}

trc_kmeans *trc_kmeans_create(int clusters, trc_simd simd) {
    trc_kmeans *kmeans = calloc(1, sizeof *kmeans);
    if (!kmeans)
        return NULL;
    kmeans->kernels = trc_kmeans_kernels_for(simd);
    trc_srgb_table(kmeans->linear);
    int max_samples = MIN_SAMPLES + SAMPLES_PER_CLUSTER * clusters;
    kmeans->samples = calloc(max_samples / BLOCK + 1, sizeof *kmeans->samples);
    kmeans->centres = calloc(clusters, sizeof *kmeans->centres);
    kmeans->sums = calloc(clusters, sizeof *kmeans->sums);
    kmeans->states = calloc(clusters + 1, sizeof *kmeans->states);
    if (kmeans->samples && kmeans->centres && kmeans->sums && kmeans->states)
        return kmeans;
    trc_kmeans_destroy(kmeans);
    return NULL;
}

void trc_kmeans_destroy(trc_kmeans *kmeans) {
    if (!kmeans)
        return;
    free(kmeans->samples);
    free(kmeans->centres);
    free(kmeans->sums);
    free(kmeans->states);
    free(kmeans);
}

/* Puts `count` pixels from (x, y) on into the block from `slot` on: linear colour, and position
 * times the geometry's weight. */
static void load_points(const trc_kmeans *kmeans, const trc_cloud *cloud,
                        const terrace_image *image, int x, int y, int count, int slot,
                        trc_point_block *restrict block) {
    const float *z = cloud->z + (size_t)y * cloud->width + x;
    float ray_x = (float)trc_cloud_ray_x(cloud, x, y), ray_y = (float)trc_cloud_ray_y(cloud, y);
    float ray_step = (float)(1 / cloud->info.camera.fx), weight = kmeans->geometry_weight;
    float lateral_weight = kmeans->z_alone ? 0 : weight;
    for (int i = 0; i < count; i++) {
        block->feature[TRC_FEATURE_X][slot + i] =
            lateral_weight * z[i] * (ray_x + (float)i * ray_step);
        block->feature[TRC_FEATURE_Y][slot + i] = lateral_weight * z[i] * ray_y;
        block->feature[TRC_FEATURE_Z][slot + i] = weight * z[i];
    }
    if (!image->color)
        return;
    const uint8_t *color = image->color + y * image->color_stride + (size_t)x * 3;
    for (int i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            block->feature[channel][slot + i] = kmeans->linear[*color++];
}

static int sample_blocks(const trc_kmeans *kmeans) {
    return (kmeans->sample_count + BLOCK - 1) / BLOCK;
}

static float sample_feature(const trc_kmeans *kmeans, int sample, int feature) {
    return kmeans->samples[sample / BLOCK].feature[feature][sample % BLOCK];
}

/* One pixel at random from each of equal runs of the valid pixels, in CIELab and xyz. */
static void draw_samples(trc_kmeans *kmeans, const trc_cloud *cloud, const terrace_image *image,
                         int clusters, uint64_t *random) {
    size_t wanted = MIN_SAMPLES + (size_t)SAMPLES_PER_CLUSTER * clusters;
    size_t count = cloud->valid < wanted ? cloud->valid : wanted, pixel = 0, passed = 0;
    kmeans->sample_count = (int)count;
    kmeans->geometry_weight = 1;
    memset(kmeans->samples, 0, sample_blocks(kmeans) * sizeof *kmeans->samples);
    for (size_t i = 0; i < count; i++) {
        uint64_t first = (uint64_t)i * cloud->valid / count;
        uint64_t run = (uint64_t)(i + 1) * cloud->valid / count - first;
        size_t rank = first + (size_t)(trc_random_unit(random) * (double)run);
        while (passed <= rank)
            passed += !isnan(cloud->z[pixel++]);
        load_points(kmeans, cloud, image, (int)((pixel - 1) % cloud->width),
                    (int)((pixel - 1) / cloud->width), 1, (int)(i % BLOCK),
                    &kmeans->samples[i / BLOCK]);
    }
    for (int block = 0; image->color && block < sample_blocks(kmeans); block++)
        kmeans->kernels->to_lab(&kmeans->samples[block], 1);
}

static double deviation(const trc_kmeans *kmeans, int feature) {
    double origin = sample_feature(kmeans, 0, feature), sum = 0, squares = 0;
    for (int i = 0; i < kmeans->sample_count; i++) {
        double value = sample_feature(kmeans, i, feature) - origin;
        sum += value;
        squares += value * value;
    }
    double mean = sum / kmeans->sample_count;
    return sqrt(fmax(0, squares / kmeans->sample_count - mean * mean));
}

/* Colour over the deviation of L, and position over that of z times lambda. Only their ratio
 * matters, so both are divided by 1 + lambda to stay in range. A flat scene has no geometry to go
 * by. Returns the deviation of z. */
static double normalise_samples(trc_kmeans *kmeans, double lambda) {
    double lightness = fmax(deviation(kmeans, TRC_FEATURE_L), MIN_LIGHTNESS_DEVIATION);
    double depth = deviation(kmeans, TRC_FEATURE_Z);
    double geometry_share = depth > 1e-9 ? lambda / (1 + lambda) : 0;
    kmeans->color_weight = (float)((1 - geometry_share) / lightness);
    kmeans->geometry_weight = geometry_share > 0 ? (float)(geometry_share / depth) : 0;
    for (int block = 0; block < sample_blocks(kmeans); block++)
        for (int feature = 0; feature < TRC_FEATURES; feature++)
            for (int i = 0; i < BLOCK; i++)
                kmeans->samples[block].feature[feature][i] *=
                    feature < TRC_FEATURE_X ? kmeans->color_weight : kmeans->geometry_weight;
    return depth;
}

static void find_nearest(const trc_kmeans *kmeans, trc_point_block *block) {
    for (int i = 0; i < BLOCK; i++) {
        block->distance[i] = INFINITY;
        block->nearest[i] = 0;
    }
    kmeans->kernels->assign(block, kmeans->centres, 0, kmeans->centre_count);
}

static double total_error(const trc_kmeans *kmeans) {
    double total = 0;
    for (int i = 0; i < kmeans->sample_count; i++)
        total += kmeans->samples[i / BLOCK].distance[i % BLOCK];
    return total;
}

/* A sample, drawn in proportion to its squared distance from the centres; -1 if all lie on one. */
static int draw_far_sample(const trc_kmeans *kmeans, uint64_t *random) {
    double left = total_error(kmeans) * trc_random_unit(random);
    for (int i = 0; i < kmeans->sample_count; i++) {
        left -= kmeans->samples[i / BLOCK].distance[i % BLOCK];
        if (left < 0)
            return i;
    }
    return -1;
}

/* k-means++, which stops early when the distinct points run out. */
static void seed_centres(trc_kmeans *kmeans, int clusters, uint64_t *random) {
    kmeans->centre_count = 0;
    for (int block = 0; block < sample_blocks(kmeans); block++)
        find_nearest(kmeans, &kmeans->samples[block]);
    int sample = (int)(trc_random_unit(random) * kmeans->sample_count);
    while (sample >= 0 && kmeans->centre_count < clusters) {
        int index = kmeans->centre_count++;
        for (int feature = 0; feature < TRC_FEATURES; feature++)
            kmeans->centres[index].feature[feature] = sample_feature(kmeans, sample, feature);
        for (int block = 0; block < sample_blocks(kmeans); block++)
            kmeans->kernels->assign(&kmeans->samples[block], kmeans->centres, index, index + 1);
        sample = draw_far_sample(kmeans, random);
    }
}

static void move_centres(trc_kmeans *kmeans) {
    memset(kmeans->sums, 0, kmeans->centre_count * sizeof *kmeans->sums);
    for (int i = 0; i < kmeans->sample_count; i++) {
        cluster_sums *sums = &kmeans->sums[kmeans->samples[i / BLOCK].nearest[i % BLOCK]];
        sums->count++;
        for (int feature = 0; feature < TRC_FEATURES; feature++)
            sums->sum[feature] += sample_feature(kmeans, i, feature);
    }
    for (int index = 0; index < kmeans->centre_count; index++) {
        const cluster_sums *sums = &kmeans->sums[index];
        for (int feature = 0; sums->count && feature < TRC_FEATURES; feature++)
            kmeans->centres[index].feature[feature] = (float)(sums->sum[feature] / sums->count);
    }
}

/* Lloyd's iteration. */
static void iterate_centres(trc_kmeans *kmeans) {
    int64_t comparisons = (int64_t)kmeans->sample_count * kmeans->centre_count;
    double error = total_error(kmeans);
    for (int round = 0; round < MAX_ROUNDS && round * comparisons < MAX_COMPARISONS; round++) {
        move_centres(kmeans);
        for (int block = 0; block < sample_blocks(kmeans); block++)
            find_nearest(kmeans, &kmeans->samples[block]);
        double before = error;
        error = total_error(kmeans);
        if (error >= before * (1 - CONVERGED))
            break;
    }
}

typedef struct {
    const trc_kmeans *kmeans;
    const trc_cloud *cloud;
    const terrace_image *image;
    uint16_t *labels;
} labelling;

static void label_rows(void *argument, int first, int end) {
    const labelling *job = argument;
    const trc_kmeans *kmeans = job->kmeans;
    const trc_cloud *cloud = job->cloud;
    const terrace_image *image = job->image;
    uint16_t *labels = job->labels;
    trc_point_block block = {0};
    for (int y = first; y < end; y++) {
        for (int x = 0; x < cloud->width; x += BLOCK) {
            int count = cloud->width - x < BLOCK ? cloud->width - x : BLOCK;
            if (count < BLOCK)
                memset(&block, 0, sizeof block);
            load_points(kmeans, cloud, image, x, y, count, 0, &block);
            if (image->color)
                kmeans->kernels->to_lab(&block, kmeans->color_weight);
            find_nearest(kmeans, &block);
            size_t start = (size_t)y * cloud->width + x;
            for (int i = 0; i < count; i++)
                labels[start + i] = (block.nearest[i] + 1) * !isnan(cloud->z[start + i]);
        }
    }
}

int trc_kmeans_segment(trc_kmeans *kmeans, const terrace_segment_settings *settings,
                       trc_cloud *cloud, const terrace_image *image, uint16_t *labels) {
    terrace_image used = *image;
    kmeans->z_alone = settings->method == TERRACE_METHOD_Z;
    if (settings->method == TERRACE_METHOD_DEPTH || kmeans->z_alone)
        used.color = NULL;
    double lambda = used.color ? settings->lambda : 1;
    if (settings->method == TERRACE_METHOD_COLOR)
        lambda = 0;

    uint64_t random = settings->seed;
    draw_samples(kmeans, cloud, &used, settings->clusters, &random);
    double depth_deviation = normalise_samples(kmeans, lambda);
    seed_centres(kmeans, settings->clusters, &random);
    iterate_centres(kmeans);
    trc_run_rows(cloud->width, cloud->height, cloud->threads, label_rows,
                 &(labelling){kmeans, cloud, &used, labels});

    float smooth_step = lambda > 0 ? SMOOTH_STEP * (float)depth_deviation : INFINITY;
    if (settings->min_region > 1)
        trc_absorb_components(cloud, labels, kmeans->states, kmeans->centre_count,
                              settings->min_region, smooth_step);
    return trc_close_label_gaps(labels, trc_cloud_pixels(cloud), kmeans->states,
                                kmeans->centre_count);
}
