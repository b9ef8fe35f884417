/* Warps each view's depth forward, fetches its colours backward, and blends the views. */
#include "tools/render/layer.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What is left of a view's weight where the other shows something nearer. It is not zero, so that
 * a trusted background can outweigh a guessed foreground. */
#define HIDDEN_WEIGHT 0.05F

struct renderer {
    int count;
    layer layers[RENDER_MOST_VIEWS];
    io_image picture;
    cubic_taps taps;
    int16_t *texels; /* a row from each view, and one of their shares */
};

renderer *renderer_create(int width, int height, int view_count) {
    renderer *self = calloc(1, sizeof *self);
    if (!self) {
        cli_out_of_memory();
        return NULL;
    }
    size_t pixels = (size_t)width * height;
    self->count = view_count;
    cubic_taps_fill(&self->taps);
    self->texels = calloc(width, (RENDER_MOST_VIEWS + 1) * sizeof(int16_t[4]));
    bool ok = self->texels;
    for (int i = 0; i < view_count; i++) {
        layer *next = &self->layers[i];
        *next = (layer){.width = width,
                        .height = height,
                        .warped = calloc(pixels, sizeof(float)),
                        .rows = calloc(width + 2, LAYER_ROWS * sizeof(float)),
                        .whole_rows = calloc(width, LAYER_ROWS * sizeof(int)),
                        .texture = calloc((size_t)(width + 2 * MARGIN) * (height + 2 * MARGIN), 4)};
        ok = ok && next->warped && next->rows && next->whole_rows && next->texture;
    }
    if ((ok || cli_out_of_memory()) && image_allocate(&self->picture, width, height, 3, TERRACE_U8))
        return self;
    renderer_destroy(self);
    return NULL;
}

void renderer_destroy(renderer *self) {
    if (!self)
        return;
    for (int i = 0; i < self->count; i++) {
        free(self->layers[i].warped);
        free(self->layers[i].rows);
        free(self->layers[i].whole_rows);
        free(self->layers[i].texture);
    }
    free(self->texels);
    image_free(&self->picture);
    free(self);
}

/* `shares` has the second's part of each channel, of 32768. */
static void mix_texels(const int16_t *first, const int16_t *second, const int16_t *shares,
                       int count, uint8_t *restrict out) {
    for (int i = 0; i < count; i++) {
        int16_t half_step = (int16_t)((int16_t)(second[i] - first[i]) * shares[i] >> 16);
        int16_t value = (int16_t)((int16_t)(first[i] + 2 * half_step + TAP_SUM / 2) >> 6);
        value = (int16_t)(value < 0 ? 0 : value);
        out[i] = (uint8_t)(value < UINT8_MAX ? value : UINT8_MAX);
    }
}

/* The nearer camera counts for more. Leaves the result's nearness in the first layer. */
static void blend_row(renderer *self, int y, float gap) {
    const layer *a = &self->layers[0], *b = &self->layers[self->count - 1];
    int width = a->width;
    int16_t *from_a = self->texels, *from_b = from_a + 4 * (size_t)width * (self->count - 1);
    layer_fetch_row(a, &self->taps, y, from_a);
    if (b != a)
        layer_fetch_row(b, &self->taps, y, from_b);

    float share = (a->parallax + 1e-20F) / (a->parallax + b->parallax + 2e-20F);
    share = smaller(larger(share, 1e-6F), 1 - 1e-6F);
    float *near_a = a->warped + (size_t)y * width;
    int16_t *restrict shares = self->texels + 4 * (size_t)width * RENDER_MOST_VIEWS;
    float *restrict nearness = layer_row(a, 1);
    const float *near_b = b->warped + (size_t)y * width;
    for (int x = 0; x < width; x++) {
        float first = near_a[x], second = near_b[x];
        float weight_a = (1 - share) * larger(from_a[4 * x + 3], TAP_SUM);
        float weight_b = share * larger(from_b[4 * x + 3], TAP_SUM);
        weight_a *= first > 0 ? (second - first > gap ? HIDDEN_WEIGHT : 1) : 0;
        weight_b *= second > 0 ? (first - second > gap ? HIDDEN_WEIGHT : 1) : 0;
        int16_t part = (int16_t)(int)(INT16_MAX * weight_b / (weight_a + weight_b + 1e-20F));
        shares[4 * x] = shares[4 * x + 1] = shares[4 * x + 2] = shares[4 * x + 3] = part;
        nearness[x] = weight_a > weight_b ? first : second;
    }
    memcpy(near_a, nearness, width * sizeof *near_a);

    uint8_t *restrict blended = (uint8_t *)layer_whole_row(a, 0);
    mix_texels(from_a, from_b, shares, 4 * width, blended);
    uint8_t *out = (uint8_t *)self->picture.data + y * image_stride(&self->picture);
    for (int x = 0; x < width - 1; x++)
        memcpy(out + 3 * x, blended + 4 * x, 4);
    memcpy(out + 3 * (width - 1), blended + 4 * (width - 1), 3);
}

/* The depth test cuts objects out along whole pixels; a camera would have blurred their edges. */
static void soften_edges(renderer *self, float gap) {
    const layer *merged = &self->layers[0];
    int width = merged->width;
    ptrdiff_t stride = 3 * (ptrdiff_t)width;
    float *restrict steps = layer_row(merged, 0);
    for (int y = 1; y < merged->height - 1; y++) {
        const float *row = merged->warped + (size_t)y * width;
        for (int x = 1; x < width - 1; x++)
            steps[x] =
                larger(larger(fabsf(row[x] - row[x - 1]), fabsf(row[x] - row[x + 1])),
                       larger(fabsf(row[x] - row[x - width]), fabsf(row[x] - row[x + width])));
        for (int x = 1; x < width - 1; x++) {
            if (!(steps[x] > gap))
                continue;
            uint8_t *pixel = (uint8_t *)self->picture.data + y * stride + 3 * x;
            for (uint8_t *at = pixel; at < pixel + 3; at++)
                *at = (uint8_t)((4 * *at + at[-3] + at[3] + at[-stride] + at[stride] + 4) / 8);
        }
    }
}

const io_image *render(renderer *self, const render_view *views, const terrace_camera *target) {
    float parallax = 1e-20F;
    for (int i = 0; i < self->count; i++) {
        layer_aim(&self->layers[i], &views[i], target);
        parallax = larger(parallax, self->layers[i].parallax);
    }
    float gap = SURFACE_GAP / parallax;
    for (int i = 0; i < self->count; i++)
        layer_load(&self->layers[i], &views[i], target != NULL, gap);
    for (int y = 0; y < self->picture.height; y++)
        blend_row(self, y, gap);
    fill_disocclusions(&self->picture, self->layers[0].warped, gap, self->layers[0].whole_rows);
    soften_edges(self, gap);
    return &self->picture;
}

bool render_can_shift(const char *path, const terrace_camera *camera) {
    return camera->meaning != TERRACE_MEANING_LINEAR ||
           cli_usage("%s: holds distance, and --shift is for disparity; render with cameras", path);
}

double picture_squared_error(const io_image *a, const io_image *b) {
    const uint8_t *first = a->data, *second = b->data;
    int64_t sum = 0;
    for (size_t i = 0, size = image_bytes(a); i < size; i++)
        sum += (first[i] - second[i]) * (first[i] - second[i]);
    return (double)sum;
}
