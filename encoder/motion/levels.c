/* Builds the pyramids that two depth maps are aligned on. */
#include "encoder/motion/levels.h"

#include <math.h>
#include <stdlib.h>

#include "common/dsp/cpu.h"

enum {
    FINEST_PIXELS = 100000, /* the first level has at most these */
    COARSEST_SIDE = 20,
    STRIP = 512 /* columns that are summed together; a multiple of any first level's scale */
};

trc_aligner *trc_aligner_create(int width, int height) {
    trc_aligner *aligner = calloc(1, sizeof *aligner);
    if (!aligner)
        return NULL;
    *aligner = (trc_aligner){.width = width, .height = height};
    int scale = 1;
    while ((int64_t)(width / scale) * (height / scale) > FINEST_PIXELS)
        scale *= 2;
    for (; aligner->level_count < TRC_MAX_ALIGN_LEVELS && width / scale >= COARSEST_SIDE &&
           height / scale >= COARSEST_SIDE;
         scale *= 2) {
        trc_align_level *l = &aligner->levels[aligner->level_count++];
        *l = (trc_align_level){width / scale, height / scale, scale, NULL, NULL};
        size_t pixels = (size_t)l->width * (size_t)l->height;
        l->reference = calloc(2 * pixels, sizeof(float));
        if (!l->reference) {
            trc_aligner_destroy(aligner);
            return NULL;
        }
        l->source = l->reference + pixels;
    }
    return aligner;
}

void trc_aligner_destroy(trc_aligner *aligner) {
    for (int i = 0; aligner && i < aligner->level_count; i++)
        free(aligner->levels[i].reference);
    free(aligner);
}

/* Averages the valid pixels of `count` blocks side by side. */
static void shrink_strip(const trc_plane *plane, size_t at, int scale, int count, float *out) {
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

static void shrink_plane(const trc_plane *plane, const trc_align_level *l, float *out) {
    int most = STRIP / l->scale;
    for (int y = 0; y < l->height; y++, out += l->width)
        for (int x = 0; x < l->width; x += most)
            shrink_strip(plane, ((size_t)y * (size_t)plane->width + (size_t)x) * (size_t)l->scale,
                         l->scale, l->width - x < most ? l->width - x : most, out + x);
}
TRC_WIDEN(shrink_plane, (const trc_plane *plane, const trc_align_level *l, float *out),
          (plane, l, out))

static void halve(const float *fine, int fine_width, const trc_align_level *l, float *out) {
    for (int y = 0; y < l->height; y++)
        for (int x = 0; x < l->width; x++) {
            float sum = 0, valid = 0;
            for (int i = 0; i < 4; i++) {
                float value = fine[(2 * y + i / 2) * fine_width + 2 * x + i % 2];
                sum += isnan(value) ? 0 : value;
                valid += isnan(value) ? 0 : 1;
            }
            *out++ = valid > 0 ? sum / valid : NAN;
        }
}

double trc_aligner_load(trc_aligner *aligner, const trc_plane *reference, const trc_plane *source,
                        double noise, bool hurried) {
    if (!aligner->level_count)
        return 0;
    trc_align_level *l = aligner->levels;
    TRC_WIDEST(trc_simd_best(), shrink_plane)(reference, l, l->reference);
    TRC_WIDEST(trc_simd_best(), shrink_plane)(source, l, l->source);
    for (; l + 1 < aligner->levels + aligner->level_count; l++) {
        halve(l->reference, l->width, l + 1, l[1].reference);
        halve(l->source, l->width, l + 1, l[1].source);
    }
    double sum = 0;
    int valid = 0;
    for (int i = 0; i < l->width * l->height; i++)
        if (!isnan(l->reference[i])) {
            sum += l->reference[i];
            valid++;
        }
    aligner->noise = noise;
    aligner->hurried = hurried;
    aligner->mean = valid >= TRC_LEAST_PAIRS ? sum / valid : 0;
    return aligner->mean;
}
