/* Builds the scales on which two depth maps are aligned. */
#include "encoder/motion/mipmaps.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_PIXELS = 100000, /* the first level has at most these */
    MIN_SIDE = 20
};

trc_mipmaps *trc_mipmaps_create(int width, int height) {
    trc_mipmaps *maps = calloc(1, sizeof *maps);
    if (!maps)
        return NULL;
    *maps = (trc_mipmaps){.width = width, .height = height};
    int scale = 1;
    while ((int64_t)(width / scale) * (height / scale) > MAX_PIXELS)
        scale *= 2;
    for (; maps->level_count < TRC_MAX_MIP_LEVELS && width / scale >= MIN_SIDE &&
           height / scale >= MIN_SIDE;
         scale *= 2) {
        trc_mip_level *l = &maps->levels[maps->level_count++];
        *l = (trc_mip_level){width / scale, height / scale, scale, NULL, NULL};
        size_t pixels = (size_t)l->width * (size_t)l->height;
        l->reference = calloc(2 * pixels, sizeof(float));
        if (!l->reference) {
            trc_mipmaps_destroy(maps);
            return NULL;
        }
        l->source = l->reference + pixels;
    }
    return maps;
}

void trc_mipmaps_destroy(trc_mipmaps *maps) {
    for (int i = 0; maps && i < maps->level_count; i++)
        free(maps->levels[i].reference);
    free(maps);
}

static void halve(const float *fine, int fine_width, const trc_mip_level *l, float *out) {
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

double trc_mipmaps_load(trc_mipmaps *maps, const trc_plane *reference, const trc_plane *source,
                        double noise, bool fast) {
    if (!maps->level_count)
        return 0;
    trc_mip_level *l = maps->levels;
    trc_mipmap_kernels_for(trc_simd_best())->downscale(reference, l, l->reference);
    trc_mipmap_kernels_for(trc_simd_best())->downscale(source, l, l->source);
    for (; l + 1 < maps->levels + maps->level_count; l++) {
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
    maps->noise = noise;
    maps->fast = fast;
    maps->mean = valid >= TRC_MIN_PAIRS ? sum / valid : 0;
    return maps->mean;
}
