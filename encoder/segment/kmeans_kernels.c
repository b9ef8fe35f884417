/* The inner loops of k-means. They have no sums across points, so every SIMD level gives the same
 * bits. */
#include "encoder/segment/kmeans.h"

#include <math.h>
#include <string.h>

/* A third of the exponent is within 4% of the root; one step of Halley's method leaves 0.003%. */
static inline float cube_root(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (int32_t)((float)bits * (1.0F / 3)) + 0x2a5119f2;
    float root;
    memcpy(&root, &bits, sizeof root);
    float cube = root * root * root;
    return root * (cube + 2 * value) / (2 * cube + value);
}

/* CIELab's curve: a cube root, continued below the knee by its tangent. */
static inline float lab_curve(float value) {
    const float knee = 216.0F / 24389, slope = 841.0F / 108;
    float below = 0.5F * (value - knee - fabsf(value - knee));
    return cube_root(value - below) + slope * below;
}

static void to_lab(trc_point_block *block, float weight) {
    for (int i = 0; i < TRC_BLOCK_POINTS; i++) {
        float r = block->feature[0][i], g = block->feature[1][i], b = block->feature[2][i];
        float x = lab_curve(0.433953F * r + 0.376219F * g + 0.189828F * b);
        float y = lab_curve(0.212671F * r + 0.715160F * g + 0.072169F * b);
        float z = lab_curve(0.017758F * r + 0.109477F * g + 0.872765F * b);
        block->feature[TRC_FEATURE_L][i] = weight * (116 * y - 16);
        block->feature[TRC_FEATURE_A][i] = weight * 500 * (x - y);
        block->feature[TRC_FEATURE_B][i] = weight * 200 * (y - z);
    }
}

static inline float gap(const trc_point_block *block, int point, const trc_centre *centre,
                        int feature) {
    float difference = block->feature[feature][point] - centre->feature[feature];
    return difference * difference;
}

static void assign(trc_point_block *block, const trc_centre *centres, int first, int end) {
    for (int32_t index = first; index < end; index++) {
        const trc_centre c = centres[index];
        for (int i = 0; i < TRC_BLOCK_POINTS; i++) {
            float distance = (gap(block, i, &c, 0) + gap(block, i, &c, 1) + gap(block, i, &c, 2)) +
                             (gap(block, i, &c, 3) + gap(block, i, &c, 4) + gap(block, i, &c, 5));
            float best = block->distance[i];
            int32_t nearer = -(int32_t)(distance < best);
            block->nearest[i] = (index & nearer) | (block->nearest[i] & ~nearer);
            block->distance[i] = distance < best ? distance : best;
        }
    }
}

const trc_kmeans_kernels TRC_KERNEL(trc_kmeans_kernels) = {to_lab, assign};
