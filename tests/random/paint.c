/* Paints holes, cracks and values, from the plausible to the absurd. */
#include "tests/random/paint.h"
#include "common/motion/flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHAPES = 6, LABELS = 1 << MOST_SHAPES };

void *must(void *allocated) {
    if (!allocated) {
        fprintf(stderr, "out of memory\n");
        abort();
    }
    return allocated;
}

int32_t *new_values(const trc_plane *plane) {
    return must(calloc(trc_plane_pixels(plane), sizeof(int32_t)));
}

/* Each bit of a pixel's label says whether it lies in one shape: a disc, a box, a half plane or
 * thin stripes. */
static uint8_t *label_shapes(uint32_t seed, const trc_plane *plane) {
    uint8_t *labels = must(calloc(trc_plane_pixels(plane), 1));
    dice d = {seed};
    for (int shape = between(&d, 0, MOST_SHAPES); shape-- > 0;) {
        int kind = between(&d, 0, 9), left = between(&d, 0, plane->width);
        int top = between(&d, 0, plane->height), a = between(&d, -9, 9), b = between(&d, -9, 9);
        int64_t reach = between(&d, 1, 1 + (plane->width + plane->height) / 4);
        for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
            int64_t x = (int64_t)i % plane->width - left, y = (int64_t)i / plane->width - top;
            bool boxed = llabs(x) < reach && llabs(y) < reach + a;
            bool inside = kind < 4   ? x * x + y * y < reach * reach
                          : kind < 6 ? boxed
                          : kind < 9 ? a * x + b * y > 0
                                     : boxed && llabs(x < 0 ? x + y : y) % (2 + abs(b)) == 0;
            labels[i] |= (uint8_t)(inside << shape);
        }
    }
    return labels;
}

/* Copies a map from up to a pixel away, mostly from the same place. */
static void copy_nearby(choices *c, const trc_plane *plane, const uint8_t *from, uint8_t *to) {
    int64_t pixels = (int64_t)trc_plane_pixels(plane), shift = 0;
    if (one_in(c, 2)) {
        shift = from_to(c, -1, 1);
        shift += from_to(c, -1, 1) * plane->width;
    }
    for (int64_t i = 0; i < pixels; i++)
        to[i] = from[trc_clamp(i + shift, 0, pixels - 1)];
}

/* What happens to single pixels costs many bytes, so a large plane has less of it. */
static int speckle_rarity(choices *c, const trc_plane *plane, int least) {
    return any_rarity(c, least + (int)(trc_plane_pixels(plane) / 1500));
}

void paint_holes(choices *c, const canvas *on) {
    const trc_plane *plane = &on->plane;
    size_t pixels = trc_plane_pixels(plane), width = (size_t)plane->width;
    uint8_t *labels = label_shapes(roll(&c->dice), plane);
    int kind = from_to(c, 0, 15), speckle = speckle_rarity(c, plane, 2);
    size_t period = (size_t)from_to(c, 2, 7);
    for (size_t i = 0; i < pixels; i++)
        plane->holes[i] = kind == 0   ? 1
                          : kind == 1 ? (i / width + i % width / 9) % period != 0
                          : kind < 5  ? __builtin_parity(labels[i])
                                      : (labels[i] & 5) == 1;
    if (on->prediction && !one_in(c, 3))
        copy_nearby(c, plane, on->prediction->holes, plane->holes);
    for (size_t i = 0; i < pixels; i++)
        plane->holes[i] ^= one_in(c, speckle);
    free(labels);
}

void paint_cracks(choices *c, const canvas *on) {
    const trc_plane *plane = &on->plane;
    size_t pixels = trc_plane_pixels(plane), width = (size_t)plane->width;
    uint8_t *labels = label_shapes(on->shapes, plane), *cracks = on->cracks;
    int strays = speckle_rarity(c, plane, 3), gaps = any_rarity(c, 2);
    for (size_t i = 0; i < pixels; i++)
        cracks[i] = (i % width && labels[i] != labels[i - 1] ? TRC_CRACK_LEFT : 0) |
                    (i >= width && labels[i] != labels[i - width] ? TRC_CRACK_UP : 0);
    if (on->predicted_cracks && !one_in(c, 3))
        copy_nearby(c, plane, on->predicted_cracks, cracks);
    for (size_t i = 0; i < pixels; i++) {
        cracks[i] &= TRC_BOTH_CRACKS; /* without a predicted map's flags */
        if (allows(c, USE_MESH))
            cracks[i] = TRC_CRACK_LEFT | TRC_CRACK_UP;
        else if (one_in(c, gaps))
            cracks[i] = 0;
        if (one_in(c, strays))
            cracks[i] ^= (uint8_t)from_to(c, 1, 3);
        if (plane->holes[i] || i % width == 0 || plane->holes[i - 1])
            cracks[i] &= ~TRC_CRACK_LEFT;
        if (plane->holes[i] || i < width || plane->holes[i - width])
            cracks[i] &= ~TRC_CRACK_UP;
    }
    free(labels);
}

void paint_values(choices *c, const canvas *on, uint32_t top, int32_t *values) {
    const trc_plane *plane = &on->plane;
    uint8_t *labels = label_shapes(on->shapes, plane);
    struct {
        int64_t level, across, down, bend, noise; /* all but the first in 256ths */
    } faces[LABELS];
    int64_t steepest = (int64_t)any_size(c, top * UINT64_C(16) + 64);
    int64_t noisiest =
        one_in(c, 8) ? (int64_t)any_size(c, top * UINT64_C(256)) : from_to(c, 0, 999);
    for (int i = 0; i < LABELS; i++) {
        faces[i].level = (int64_t)(roll(&c->dice) * (top + UINT64_C(1)) >> 32);
        faces[i].across = any_signed(c, steepest);
        faces[i].down = any_signed(c, steepest);
        faces[i].bend = any_signed(c, steepest);
        faces[i].noise = c->study >= 0 ? 600 : one_in(c, 2) ? noisiest : 0;
        if (allows(c, USE_LOUD))
            faces[i].noise = top * INT64_C(256);
    }
    int outliers = speckle_rarity(c, plane, 8);
    for (size_t i = 0; i < trc_plane_pixels(plane); i++) {
        int64_t x = (int64_t)i % plane->width - plane->width / 2;
        int64_t y = (int64_t)i / plane->width - plane->height / 2;
        int label = labels[i];
        int64_t rise = faces[label].across * x + faces[label].down * y +
                       faces[label].bend * (x * y / 16) +
                       faces[label].noise * from_to(c, -128, 128) / 256;
        if (one_in(c, outliers))
            rise += any_signed(c, top) * 256;
        values[i] =
            plane->holes[i] ? 0 : (int32_t)trc_clamp(faces[label].level + (rise >> 8), 0, top);
    }
    free(labels);
}
