/* Whole pictures from one layout to another. */
#include "tools/io/yuv.h"

#include <math.h>

bool color_allocate(io_image *picture, int width, int height, yuv_layout layout) {
    if (!image_allocate(picture, width, height, 3, layout.bits > 8 ? TERRACE_U16 : TERRACE_U8))
        return false;
    picture->yuv = layout;
    return true;
}

bool same_layout(yuv_layout a, yuv_layout b) {
    return a.bits == b.bits && (!a.bits || (a.luma_only && b.luma_only) ||
                                (a.luma_only == b.luma_only && a.across == b.across &&
                                 a.down == b.down && a.full_range == b.full_range));
}

size_t yuv_plane_start(const io_image *planes, int plane) {
    size_t chroma = chroma_extent(planes->width, planes->yuv.across) *
                    chroma_extent(planes->height, planes->yuv.down);
    return plane ? image_pixels(planes) + (plane - 1) * chroma : 0;
}

size_t color_samples(const io_image *picture) {
    if (!picture->yuv.bits)
        return 3 * image_pixels(picture);
    return yuv_plane_start(picture, picture->yuv.luma_only ? 1 : 3);
}

static void gray_to_rgb(const io_image *planes, io_image *picture) {
    float scale = UINT8_MAX / (float)((1 << planes->yuv.bits) - 1);
    uint8_t *rgb = picture->data;
    for (size_t i = 0; i < image_pixels(planes); i++, rgb += 3)
        rgb[0] = rgb[1] = rgb[2] = (uint8_t)nearest_byte(scale * (float)image_sample(planes, i));
}

/* A new sample is the old one times gain, plus offset. */
typedef struct {
    float gain, offset;
} sample_map;

/* Bit depths differ by a shift. The range changes only between layouts that both state one. */
static sample_map map_between(yuv_layout from, yuv_layout to, int plane) {
    float to_unit = (float)(1 << (to.bits - 8)), shift = ldexpf(1, to.bits - from.bits);
    if (from.full_range == to.full_range || from.luma_only || to.luma_only)
        return (sample_map){shift, 0};
    float span = (plane ? STUDIO_CHROMA_SPAN : STUDIO_LUMA_SPAN) / 255.0F;
    float gain = to.full_range ? 1 / span : span;
    float old_zero = plane ? NEUTRAL_CHROMA : from.full_range ? 0 : STUDIO_BLACK;
    float new_zero = plane ? NEUTRAL_CHROMA : to.full_range ? 0 : STUDIO_BLACK;
    return (sample_map){shift * gain, to_unit * (new_zero - gain * old_zero)};
}

/* One plane, addressed by the picture's pixels. */
typedef struct {
    size_t start, stride;
    int across, down;
} plane_grid;

static plane_grid grid_of(const io_image *planes, int plane) {
    int across = plane ? planes->yuv.across : 0;
    return (plane_grid){yuv_plane_start(planes, plane), chroma_extent(planes->width, across),
                        across, plane ? planes->yuv.down : 0};
}

static size_t grid_index(plane_grid grid, int x, int y) {
    return grid.start + (size_t)(y >> grid.down) * grid.stride + (size_t)(x >> grid.across);
}

/* Each new sample is the mean of the old ones under its pixels. */
static void resample_plane(const io_image *from, io_image *to, int plane) {
    plane_grid old = grid_of(from, plane), new = grid_of(to, plane);
    sample_map map = map_between(from->yuv, to->yuv, plane);
    int max = (1 << to->yuv.bits) - 1;
    for (int y = 0; y < to->height; y += 1 + new.down)
        for (int x = 0; x < to->width; x += 1 + new.across) {
            int right = x + (new.across &&x + 1 < to->width);
            int below = y + (new.down &&y + 1 < to->height), value = max / 2 + 1;
            if (!plane || !from->yuv.luma_only) {
                double sum = image_sample(from, grid_index(old, x, y)) +
                             image_sample(from, grid_index(old, right, y)) +
                             image_sample(from, grid_index(old, x, below)) +
                             image_sample(from, grid_index(old, right, below));
                value = (int)(sum / 4 * map.gain + map.offset + 0.5);
            }
            value = value < 0 ? 0 : value > max ? max : value;
            if (to->type == TERRACE_U8)
                ((uint8_t *)to->data)[grid_index(new, x, y)] = (uint8_t)value;
            else
                ((uint16_t *)to->data)[grid_index(new, x, y)] = (uint16_t)value;
        }
}

const io_image *color_in_layout(const io_image *picture, yuv_layout layout, io_image *converted) {
    if (same_layout(picture->yuv, layout))
        return picture;
    if (!color_allocate(converted, picture->width, picture->height, layout))
        return NULL;
    if (!layout.bits && picture->yuv.luma_only) {
        gray_to_rgb(picture, converted);
    } else if (!layout.bits) {
        yuv_to_rgb(picture->yuv, picture, converted);
    } else if (!picture->yuv.bits) {
        rgb_to_luma(layout, picture, converted);
        if (!layout.luma_only)
            rgb_to_chroma(layout, picture, converted);
    } else {
        for (int plane = 0; plane < (layout.luma_only ? 1 : 3); plane++)
            resample_plane(picture, converted, plane);
    }
    return converted;
}
