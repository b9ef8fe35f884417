/* Draws the regions, tinted and outlined, over the colour or the shaded depth. */
#include "tools/terrace/segment_report.h"

#include <math.h>

enum { SLOPE_REACH = 2 }; /* pixels on each side; more smooths out noise, but also thin objects */
static const float TINT_SHARE = 0.45F, OUTLINE_BRIGHTNESS = 0.2F;

/* Hues a golden angle apart, so that close labels differ, in three strengths. */
static void tint_of(int label, float tint[3]) {
    float hue = 6 * fmodf((float)label * 0.618034F, 1), strength = 0.8F - 0.2F * (float)(label % 3);
    for (int channel = 0; channel < 3; channel++) {
        float away = fabsf(fmodf(hue + 4 * (float)channel, 6) - 3);
        tint[channel] = 1 - strength * fminf(fmaxf(2 - away, 0), 1);
    }
}

/* The relative change in z for each pixel along a row or column, within the pixel's region. */
static float slope(const segmented_frame *segmented, size_t pixel, ptrdiff_t step, int place,
                   int size) {
    const uint16_t *label = (const uint16_t *)segmented->labels.data + pixel;
    const float *z = (const float *)segmented->distance.data + pixel;
    int back = 0, on = 0;
    while (back < SLOPE_REACH && back < place && label[-(back + 1) * step] == *label)
        back++;
    while (on < SLOPE_REACH && place + on + 1 < size && label[(on + 1) * step] == *label)
        on++;
    float change = (z[on * step] - z[-back * step]) / (*z * (float)(back + on));
    return isfinite(change) ? change : 0;
}

/* From 0 to 1, lit from above the camera's left. */
static float shade(const segmented_frame *segmented, int x, int y) {
    const terrace_camera *camera = &segmented->info.camera;
    int width = segmented->labels.width, height = segmented->labels.height;
    size_t pixel = (size_t)y * width + x;
    double right = slope(segmented, pixel, 1, x, width) * camera->fx;
    double down = slope(segmented, pixel, width, y, height) * camera->fy;
    double facing = (0.8 - 0.36 * right - 0.48 * down) / sqrt(1 + right * right + down * down);
    return (float)(0.6 + 0.4 * facing);
}

static void draw_pixel(const segmented_frame *segmented, int x, int y, uint8_t rgb[3]) {
    int width = segmented->labels.width;
    size_t pixel = (size_t)y * width + x;
    const uint16_t *label = (const uint16_t *)segmented->labels.data + pixel;
    bool hole = isnan(((const float *)segmented->distance.data)[pixel]);
    bool outline = *label && ((x > 0 && label[-1] && label[-1] != *label) ||
                              (y > 0 && label[-width] && label[-width] != *label));
    float tint[3] = {1, 1, 1};
    if (*label)
        tint_of(*label, tint);
    bool colored = segmented->frame->has_color;
    float light = colored || hole ? 0 : shade(segmented, x, y);
    for (int channel = 0; channel < 3; channel++) {
        float value = 255 * light * tint[channel];
        if (colored && !hole) {
            float own = ((const uint8_t *)segmented->frame->color.data)[3 * pixel + channel];
            value = *label ? own + TINT_SHARE * (255 * tint[channel] - own) : own;
        }
        rgb[channel] = (uint8_t)(outline ? OUTLINE_BRIGHTNESS * value : value);
    }
}

bool draw_regions(const segmented_frame *segmented, io_image *picture) {
    if (!image_allocate(picture, segmented->labels.width, segmented->labels.height, 3, TERRACE_U8))
        return false;
    uint8_t *rgb = picture->data;
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++, rgb += 3)
            draw_pixel(segmented, x, y, rgb);
    return true;
}
