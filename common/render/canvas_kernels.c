/* Blends the warped views on the canvas, softens its edges and hands it out. */
#include "common/render/layer.h"

#include <float.h>
#include <math.h>

/* What is left of a view's weight where another shows something nearer. It is not zero, so that a
 * reliable background can outweigh a guessed foreground. */
#define HIDDEN_WEIGHT 0.15F

/* A guessed depth is often wrong, and a pixel beside an edge would leave a ghost of the outline. */
#define UNRELIABLE_WEIGHT 0.17F

static void weigh_layer(const trc_layer *layer, const float *warped, const float *nearest,
                        int width, float *restrict totals, float *restrict heaviest,
                        float *restrict merged) {
    float *restrict weights = layer->weights;
    float share = layer->share, gap = layer->gap;
    for (int x = 0; x < width; x++) {
        float own = warped[x], before = merged[x];
        float weight = trc_is_reliable(own) ? share : share * UNRELIABLE_WEIGHT;
        weight *= nearest[x] - own > gap ? HIDDEN_WEIGHT : 1;
        weight = own > 0 ? weight : 0;
        weights[x] = weight;
        totals[x] += weight;
        merged[x] = weight > heaviest[x] ? own : before;
        heaviest[x] = trc_maxf(weight, heaviest[x]);
    }
}

static void weigh_row(const trc_canvas *canvas, const trc_layer *layers, int count, int y,
                      const trc_render_scratch *scratch) {
    int width = canvas->width;
    float *nearest = scratch->rows[0], *totals = scratch->rows[1], *heaviest = scratch->rows[2];
    float *merged = canvas->inverse_depth + (size_t)y * width;
    for (int x = 0; x < width; x++)
        nearest[x] = totals[x] = heaviest[x] = merged[x] = 0;
    for (const trc_layer *layer = layers; layer < layers + count; layer++) {
        const float *warped = layer->warped + y * layer->warped_stride;
        for (int x = 0; x < width; x++)
            nearest[x] = trc_maxf(warped[x], nearest[x]);
    }
    for (const trc_layer *layer = layers; layer < layers + count; layer++)
        weigh_layer(layer, layer->warped + y * layer->warped_stride, nearest, width, totals,
                    heaviest, merged);
    for (const trc_layer *layer = layers; layer < layers + count; layer++)
        for (int x = 0; x < width; x++)
            layer->weights[x] /= trc_maxf(totals[x], FLT_MIN);
}

static inline uint16_t round_sample(float value, float max) {
    return (uint16_t)(int)(trc_minf(trc_maxf(value, 0), max) + 0.5F);
}

static void store_row(const trc_canvas *canvas, int y, const float *sums) {
    size_t width = (size_t)canvas->width, start = y * width;
    uint16_t *restrict first = canvas->channels[0] + start;
    uint16_t *restrict second = canvas->channels[1] + start;
    uint16_t *restrict third = canvas->channels[2] + start;
    float max = (float)canvas->max_value;
    for (size_t x = 0; x < width; x++) {
        first[x] = round_sample(sums[4 * x], max);
        third[x] = round_sample(sums[4 * x + 1], max);
        second[x] = round_sample(sums[4 * x + 2], max);
    }
}

/* The depth test cuts objects out along whole pixels; a camera would have blurred their edges. */
static void soften_edges(const trc_canvas *canvas, float gap, const trc_render_scratch *scratch) {
    int width = canvas->width;
    uint8_t *restrict edges = (uint8_t *)scratch->integers[0];
    for (int y = 1; y < canvas->height - 1 && width > 2; y++) {
        size_t start = (size_t)y * width;
        const float *row = canvas->inverse_depth + start;
        for (int x = 1; x < width - 1; x++) {
            float across = trc_maxf(fabsf(row[x] - row[x - 1]), fabsf(row[x] - row[x + 1]));
            float down = trc_maxf(fabsf(row[x] - row[x - width]), fabsf(row[x] - row[x + width]));
            edges[x] = trc_maxf(across, down) > gap;
        }
        const uint8_t *end = edges + width - 1;
        for (const uint8_t *edge = edges + 1; (edge = memchr(edge, 1, end - edge)); edge++)
            for (int channel = 0; channel < 3; channel++) {
                uint16_t *at = canvas->channels[channel] + start + (edge - edges);
                *at = (uint16_t)((4 * *at + at[-1] + at[1] + at[-width] + at[width] + 4) / 8);
            }
    }
}

static inline void put_sample(void *row, size_t index, bool wide, int value) {
    if (wide)
        ((trc_loose_u16 *)row)[index] = (uint16_t)value;
    else
        ((uint8_t *)row)[index] = (uint8_t)value;
}

/* Inlined for each sample size. A subsampled plane takes the mean of the pixels that it covers. */
__attribute__((always_inline)) static inline void
export_plane(const trc_canvas *canvas, const terrace_picture *picture, int plane, bool wide) {
    size_t width = (size_t)canvas->width;
    int down = plane ? trc_chroma_shift_y(picture->layout) : 0;
    for (int y = 0; y < canvas->height; y += 1 + down) {
        void *restrict out = trc_picture_row(picture, plane, y);
        const uint16_t *row = canvas->channels[plane] + y * width;
        if (picture->layout == TERRACE_LAYOUT_RGB) {
            const uint16_t *green = canvas->channels[1] + y * width;
            const uint16_t *blue = canvas->channels[2] + y * width;
            for (size_t x = 0; x < width; x++) {
                put_sample(out, 3 * x, wide, row[x]);
                put_sample(out, 3 * x + 1, wide, green[x]);
                put_sample(out, 3 * x + 2, wide, blue[x]);
            }
        } else if (plane && trc_chroma_shift_x(picture->layout)) {
            const uint16_t *next = down && y + 1 < canvas->height ? row + width : row;
            for (size_t x = 0; x < width / 2; x++)
                put_sample(out, x, wide,
                           (row[2 * x] + row[2 * x + 1] + next[2 * x] + next[2 * x + 1] + 2) >> 2);
            if (width % 2)
                put_sample(out, width / 2, wide, (row[width - 1] + next[width - 1] + 1) >> 1);
        } else {
            for (size_t x = 0; x < width; x++)
                put_sample(out, x, wide, row[x]);
        }
    }
}

static void export_picture(const trc_canvas *canvas, const terrace_picture *picture) {
    for (int plane = 0; plane < trc_plane_count(picture->layout); plane++) {
        if (trc_picture_bits(picture) > 8)
            export_plane(canvas, picture, plane, true);
        else
            export_plane(canvas, picture, plane, false);
    }
}

const trc_canvas_kernels TRC_KERNEL(trc_canvas_kernels) = {weigh_row, store_row, soften_edges,
                                                           export_picture};
