/* Colour to and from YUV planes. Rows go in runs, a channel to an array, so that the arithmetic is
 * vectorised. */
#include "tools/io/yuv.h"

#include <endian.h>
#include <string.h>

typedef struct {
    float red, green, blue;
} luma_weights;

static const luma_weights WEIGHTS[] = {[MATRIX_BT601] = {0.299f, 1 - 0.299f - 0.114f, 0.114f},
                                       [MATRIX_BT709] = {0.2126f, 0.7152f, 0.0722f},
                                       [MATRIX_BT2020] = {0.2627f, 0.678f, 0.0593f}};

enum { RUN = 256 };

/* An 8-bit value is black + luma * Y, or NEUTRAL_CHROMA + chroma * U, for Y from 0 to 255. */
typedef struct {
    float black, luma, chroma;
} yuv_range;

static yuv_range range_of(yuv_layout layout) {
    return layout.full_range
               ? (yuv_range){0, 1, 1}
               : (yuv_range){STUDIO_BLACK, STUDIO_LUMA_SPAN / 255.0f, STUDIO_CHROMA_SPAN / 255.0f};
}

static size_t run_length(size_t first, size_t end) {
    return end - first < RUN ? end - first : RUN;
}

/* Where row y of the U plane starts, or with `plane` 1 that of the V plane. */
static size_t chroma_row(yuv_layout layout, const io_image *planes, size_t plane, size_t y) {
    return image_pixels(planes) + (plane * chroma_extent(planes->height, layout.down) + y) *
                                      chroma_extent(planes->width, layout.across);
}

/* ---- To RGB ---- */

static void load_chroma(yuv_layout layout, const io_image *planes, size_t plane, size_t x, size_t y,
                        size_t count, float *restrict values) {
    float halved[RUN / 2];
    size_t first = chroma_row(layout, planes, plane, y >> layout.down) + (x >> layout.across);
    size_t stored = chroma_extent((int)count, layout.across);
    image_get_floats(planes, first, stored, layout.across ? halved : values);
    for (size_t i = 0; layout.across && i < stored; i++)
        values[2 * i] = values[2 * i + 1] = halved[i];
}

void yuv_to_rgb(yuv_layout layout, const io_image *planes, io_image *picture) {
    luma_weights weights = WEIGHTS[layout.matrix];
    yuv_range range = range_of(layout);
    float to_8_bits = 1.0f / (float)(1 << (layout.bits - 8)), luma_gain = 1 / range.luma;
    float blue_gain = 2 * (1 - weights.blue) / range.chroma,
          red_gain = 2 * (1 - weights.red) / range.chroma;
    size_t width = (size_t)picture->width;
    uint8_t *rgb = picture->data;
    float ys[RUN], us[RUN] = {0}, vs[RUN] = {0};
    for (size_t y = 0; y < (size_t)picture->height; y++)
        for (size_t x = 0; x < width; x += RUN) {
            int32_t texels[RUN];
            size_t count = run_length(x, width);
            image_get_floats(planes, y * width + x, count, ys);
            load_chroma(layout, planes, 0, x, y, count, us);
            load_chroma(layout, planes, 1, x, y, count, vs);
            for (size_t i = 0; i < count; i++) {
                float luma = (ys[i] * to_8_bits - range.black) * luma_gain;
                float blue = (us[i] * to_8_bits - NEUTRAL_CHROMA) * blue_gain;
                float red = (vs[i] * to_8_bits - NEUTRAL_CHROMA) * red_gain;
                float green = (weights.red * red + weights.blue * blue) * (-1 / weights.green);
                texels[i] = nearest_byte(luma + red) | nearest_byte(luma + green) << 8 |
                            nearest_byte(luma + blue) << 16;
            }
            for (size_t i = 0; i < count; i++, rgb += 3)
                memcpy(rgb, &(uint32_t){htole32((uint32_t)texels[i])}, 3);
        }
}

/* ---- From RGB ---- */

static float luma_of(luma_weights weights, float red, float green, float blue) {
    return weights.red * red + weights.green * green + weights.blue * blue;
}

/* R, G and B in the low three bytes. */
static void load_texels(const io_image *picture, size_t first, size_t count,
                        int32_t *restrict texels) {
    const uint8_t *rgb = (const uint8_t *)picture->data + 3 * first;
    for (size_t i = 0; i + 1 < count; i++, rgb += 3) {
        uint32_t texel;
        memcpy(&texel, rgb, sizeof texel);
        texels[i] = (int32_t)le32toh(texel);
    }
    texels[count - 1] = rgb[0] | rgb[1] << 8 | rgb[2] << 16;
}

static int channel_of(int32_t texel, int channel) {
    return texel >> 8 * channel & UINT8_MAX;
}

void rgb_to_luma(yuv_layout layout, const io_image *picture, io_image *planes) {
    luma_weights weights = WEIGHTS[layout.matrix];
    yuv_range range = range_of(layout);
    float scale = (float)(1 << (layout.bits - 8));
    for (size_t first = 0, pixels = image_pixels(picture); first < pixels; first += RUN) {
        int32_t texels[RUN];
        float ys[RUN];
        size_t count = run_length(first, pixels);
        load_texels(picture, first, count, texels);
        for (size_t i = 0; i < count; i++) {
            float luma = luma_of(weights, channel_of(texels[i], 0), channel_of(texels[i], 1),
                                 channel_of(texels[i], 2));
            ys[i] = (range.black + range.luma * luma) * scale + 0.5f;
        }
        image_set_floats(planes, first, count, ys);
    }
}

/* Sums four pixels for each chroma sample of a run, the same ones twice where it covers fewer. */
static void sum_blocks(yuv_layout layout, const io_image *picture, size_t x, size_t y, size_t count,
                       float sums[3][RUN]) {
    int32_t upper[RUN + 1] = {0}, lower[RUN + 1] = {0};
    size_t below = y + (layout.down && y + 1 < (size_t)picture->height);
    load_texels(picture, y * picture->width + x, count, upper);
    load_texels(picture, below * picture->width + x, count, lower);
    upper[count] = upper[count - 1];
    lower[count] = lower[count - 1];
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < chroma_extent((int)count, layout.across); i++)
            sums[c][i] = layout.across
                             ? channel_of(upper[2 * i], c) + channel_of(upper[2 * i + 1], c) +
                                   channel_of(lower[2 * i], c) + channel_of(lower[2 * i + 1], c)
                             : 2 * (channel_of(upper[i], c) + channel_of(lower[i], c));
}

void rgb_to_chroma(yuv_layout layout, const io_image *picture, io_image *planes) {
    luma_weights weights = WEIGHTS[layout.matrix];
    float scale = (float)(1 << (layout.bits - 8)), max = (float)((1 << layout.bits) - 1);
    float gain = range_of(layout).chroma / 8;
    size_t width = (size_t)picture->width;
    for (size_t y = 0; y < (size_t)picture->height; y += 1 + (size_t)layout.down)
        for (size_t x = 0; x < width; x += RUN) {
            float sums[3][RUN], us[RUN], vs[RUN];
            size_t count = run_length(x, width), stored = chroma_extent((int)count, layout.across);
            sum_blocks(layout, picture, x, y, count, sums);
            for (size_t i = 0; i < stored; i++) {
                float luma = luma_of(weights, sums[0][i], sums[1][i], sums[2][i]);
                float u =
                    (NEUTRAL_CHROMA + (sums[2][i] - luma) * (gain / (1 - weights.blue))) * scale +
                    0.5f;
                float v =
                    (NEUTRAL_CHROMA + (sums[0][i] - luma) * (gain / (1 - weights.red))) * scale +
                    0.5f;
                us[i] = u < max ? u : max;
                vs[i] = v < max ? v : max;
            }
            size_t row = y >> layout.down, column = x >> layout.across;
            image_set_floats(planes, chroma_row(layout, planes, 0, row) + column, stored, us);
            image_set_floats(planes, chroma_row(layout, planes, 1, row) + column, stored, vs);
        }
}
