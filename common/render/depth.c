/* A view's depth: what its values mean, and its rows at the colour's size. */
#include "common/render/layer.h"

#include <float.h>
#include <stdlib.h>

/* At an edge, a depth sample that lies one sample away is as unlikely as one whose colour differs
 * by this much, summed over three channels of 8 bits. */
#define DISTANCE_COST 48

trc_depth_map trc_depth_map_for(const terrace_view *view) {
    const terrace_camera *camera = &view->info.camera;
    depth_law law = camera_depth_law(&view->info);
    double ray[3] = {0, 0, camera_mirror(camera)};
    if (camera_measures_world_z(camera) && !camera_is_equirectangular(&view->info)) {
        /* The camera's z is (Z - the camera's Z) / (the ray's Z). */
        matrix3 rays = camera_rays(camera);
        double camera_z = camera_pose(camera).position[2];
        memcpy(ray, rays.m + 6, sizeof ray);
        law.c -= camera_z * law.a;
        law.d -= camera_z * law.b;
    }
    return (trc_depth_map){view,         (float)law.a, (float)law.b,
                           (float)law.c, (float)law.d, {ray[0], ray[1], ray[2]}};
}

/* The two depth samples around a pixel along one axis, and the second one's weight. */
typedef struct {
    int at[2];
    float fraction;
} neighbours;

static inline neighbours neighbours_of(int pixel, float samples_per_pixel, int samples) {
    float position = ((float)pixel + 0.5F) * samples_per_pixel - 0.5F;
    position = trc_minf(trc_maxf(position, 0), (float)(samples - 1));
    int first = (int)position;
    return (neighbours){{first, first + (first + 1 < samples)}, position - (float)first};
}

static void color_at(const terrace_picture *color, int x, int y, int channels[3]) {
    bool wide = trc_picture_bits(color) > 8, rgb = color->layout == TERRACE_LAYOUT_RGB;
    for (int i = 0; i < 3; i++) {
        int plane = i < trc_plane_count(color->layout) ? i : 0;
        int index = rgb ? 3 * x + i : plane ? x >> trc_chroma_shift_x(color->layout) : x;
        channels[i] = (int)trc_picture_sample(trc_picture_row(color, plane, y), index, wide) >>
                      (trc_picture_bits(color) - 8);
    }
}

/* The pixel under a depth sample's centre, or the first of two that share it. */
static int pixel_of(int64_t sample, int64_t samples, int64_t pixels) {
    return (int)(((2 * sample + 1) * pixels - 1) / (2 * samples));
}

/* At an edge nothing is interpolated: the pixel takes the sample that is most like it. */
static float choose_side(const terrace_view *view, int x, int y, neighbours across, neighbours down,
                         const float *const rows[2]) {
    const terrace_picture *color = &view->color;
    const terrace_format *format = &view->info.format;
    int own[3], other[3];
    float best = 0, best_cost = FLT_MAX;
    color_at(color, x, y, own);
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++) {
            color_at(color, pixel_of(across.at[i], format->width, color->width),
                     pixel_of(down.at[j], format->height, color->height), other);
            float dx = (float)i - across.fraction, dy = (float)j - down.fraction;
            float cost = DISTANCE_COST * (dx * dx + dy * dy);
            for (int channel = 0; channel < 3; channel++)
                cost += (float)abs(own[channel] - other[channel]);
            if (cost < best_cost) {
                best_cost = cost;
                best = rows[j][across.at[i]];
            }
        }
    return best;
}

static const float *depth_row(trc_layer *layer, int v, trc_simd simd) {
    if (layer->depth_row_numbers[v % 2] != v)
        trc_view_kernels_for(simd)->inverse_depth_row(&layer->depth, v, TRC_FARTHEST,
                                                      layer->depth_rows[v % 2]);
    layer->depth_row_numbers[v % 2] = v;
    return layer->depth_rows[v % 2];
}

void trc_resize_depth_row(trc_layer *layer, int y, trc_simd simd, float *row) {
    const terrace_view *view = layer->depth.view;
    int width = view->info.format.width, height = view->info.format.height;
    neighbours down = neighbours_of(y, (float)height / (float)view->color.height, height);
    const float *const rows[2] = {depth_row(layer, down.at[0], simd),
                                  depth_row(layer, down.at[1], simd)};
    float step = (float)width / (float)view->color.width;
    for (int x = 0; x < view->color.width; x++) {
        neighbours across = neighbours_of(x, step, width);
        float a = rows[0][across.at[0]], b = rows[0][across.at[1]];
        float c = rows[1][across.at[0]], d = rows[1][across.at[1]];
        float min = trc_minf(trc_minf(a, b), trc_minf(c, d));
        float max = trc_maxf(trc_maxf(a, b), trc_maxf(c, d));
        if (max - min > layer->gap || (min == 0 && max > 0)) {
            row[x] = choose_side(view, x, y, across, down, rows);
            continue;
        }
        float upper = a + across.fraction * (b - a), lower = c + across.fraction * (d - c);
        row[x] = trc_maxf(upper + down.fraction * (lower - upper), min);
    }
}
