/* Prepares the rows of a source view: their inverse depth and their texture. */
#include "common/render/layer.h"

#include "common/sample_type.h"

static void load_values(const terrace_view *view, int y, float *restrict row) {
    const terrace_stream_info *info = &view->info;
    const uint8_t *samples = (const uint8_t *)view->depth + (size_t)y * view->depth_stride;
    int width = info->format.width;
    if (info->format.type == TERRACE_F32)
        memcpy(row, samples, width * sizeof *row);
    else if (info->format.type == TERRACE_U16)
        for (int x = 0; x < width; x++)
            row[x] = ((const trc_loose_u16 *)samples)[x];
    else if (info->format.type == TERRACE_U8)
        for (int x = 0; x < width; x++)
            row[x] = samples[x];
    else
        for (int x = 0; x < width; x++)
            row[x] = (float)trc_load_value(info->format.type, samples, (size_t)x);
    for (int i = 0; i < info->nodata_count; i++) {
        float marker = (float)info->nodata[i];
        for (int x = 0; x < width; x++)
            row[x] = row[x] == marker ? NAN : row[x];
    }
}

static void inverse_depth_row(const trc_depth_map *depth, int y, float min, float *restrict row) {
    const terrace_format *format = &depth->view->info.format;
    float a = depth->a, b = depth->b, c = depth->c, d = depth->d;
    float slope = (float)depth->ray[0], start = (float)(depth->ray[1] * y + depth->ray[2]);
    float hole = format->holes == TERRACE_HOLES_ZERO ? 0 : NAN;
    load_values(depth->view, y, row);
    for (int x = 0, width = format->width; x < width; x++) {
        float value = row[x];
        float inverse = (start + slope * (float)x) * (a * value + b) / (c * value + d);
        bool valid = (value != hole) & (fabsf(inverse) <= FLT_MAX);
        inverse = trc_maxf(inverse, min);
        row[x] = valid ? inverse : 0;
    }
}

/* Most unknown depth lies in the shadow of something nearer, so a run takes its farther end. */
static void guess_holes(float *row, int width) {
    int holes = 0;
    for (int x = 0; x < width; x++) {
        holes += !(row[x] > 0);
        row[x] = trc_with_reliability(row[x], row[x] > 0);
    }
    for (int x = 0; holes; x++) {
        if (row[x] > 0)
            continue;
        int end = x + 1;
        while (end < width && !(row[end] > 0))
            end++;
        float guess = trc_minf(x ? row[x - 1] : FLT_MAX, end < width ? row[end] : FLT_MAX);
        guess = trc_with_reliability(guess < FLT_MAX ? guess : TRC_FARTHEST, false);
        for (holes -= end - x; x < end; x++)
            row[x] = guess;
    }
    row[-1] = row[0];
    row[width] = row[width - 1];
}

/* The pixels along an edge mix both sides' colours. They go with the foreground, where the mixture
 * still looks right, and those along the new edge become unreliable. */
static void widen_foreground(const trc_layer *layer, int y, const trc_render_scratch *scratch) {
    int width = layer->lens.width;
    float gap = layer->gap;
    const float *above = layer->source_rows[(y ? y - 1 : y) % TRC_SOURCE_ROWS];
    const float *here = layer->source_rows[y % TRC_SOURCE_ROWS];
    const float *below =
        layer->source_rows[(y + 1 < layer->lens.height ? y + 1 : y) % TRC_SOURCE_ROWS];
    float *restrict row = scratch->rows[0], *restrict out = scratch->widened;
    for (int x = 0; x < width; x++) {
        float nearest = trc_maxf(trc_maxf(here[x - 1], here[x + 1]), trc_maxf(above[x], below[x]));
        row[x] = nearest - here[x] > gap ? nearest : here[x];
    }
    row[-1] = row[0];
    row[width] = row[width - 1];
    for (int x = 0; x < width; x++) {
        float step = trc_maxf(fabsf(row[x] - row[x - 1]), fabsf(row[x] - row[x + 1]));
        out[x] = trc_with_reliability(row[x], step > gap ? 0 : trc_is_reliable(here[x]));
    }
}

/* Inlined for each sample size. Subsampled chroma is repeated, so that averaging gives it back. */
__attribute__((always_inline)) static inline void
load_texels(const terrace_picture *color, int y, bool wide, trc_texel *restrict texels) {
    size_t width = (size_t)color->width;
    const void *first = trc_picture_row(color, 0, y);
    if (color->layout == TERRACE_LAYOUT_RGB) {
        for (size_t x = 0; x < width; x++)
            texels[x] = (trc_texel){trc_picture_sample(first, 3 * x, wide) |
                                        trc_picture_sample(first, 3 * x + 1, wide) << 16,
                                    trc_picture_sample(first, 3 * x + 2, wide)};
        return;
    }
    bool gray = color->layout == TERRACE_LAYOUT_YUV400;
    const void *u = gray ? first : trc_picture_row(color, 1, y);
    const void *v = gray ? first : trc_picture_row(color, 2, y);
    if (!trc_chroma_shift_x(color->layout)) {
        for (size_t x = 0; x < width; x++)
            texels[x] = (trc_texel){trc_picture_sample(first, x, wide) |
                                        trc_picture_sample(u, x, wide) << 16,
                                    trc_picture_sample(v, x, wide)};
        return;
    }
    for (size_t x = 0; x < width / 2; x++) {
        uint32_t blue = trc_picture_sample(u, x, wide) << 16, red = trc_picture_sample(v, x, wide);
        texels[2 * x] = (trc_texel){trc_picture_sample(first, 2 * x, wide) | blue, red};
        texels[2 * x + 1] = (trc_texel){trc_picture_sample(first, 2 * x + 1, wide) | blue, red};
    }
    size_t last = width - 1; /* which has no partner if the width is odd */
    texels[last] = (trc_texel){trc_picture_sample(first, last, wide) |
                                   trc_picture_sample(u, last / 2, wide) << 16,
                               trc_picture_sample(v, last / 2, wide)};
}

static void load_texture_row(const trc_layer *layer, int y) {
    const terrace_picture *color = &layer->depth.view->color;
    int width = color->width;
    ptrdiff_t stride = layer->texture_stride;
    trc_texel *row = layer->texture + y * stride;
    if (trc_picture_bits(color) > 8)
        load_texels(color, y, true, row);
    else
        load_texels(color, y, false, row);
    for (int i = 1; i <= TRC_TEXTURE_MARGIN; i++) {
        row[-i] = row[layer->lens.wraps ? width - i : 0];
        row[width - 1 + i] = row[layer->lens.wraps ? i - 1 : width - 1];
    }
    row -= TRC_TEXTURE_MARGIN;
    for (int i = 1; stride && i <= TRC_TEXTURE_MARGIN; i++) {
        if (y == 0)
            memcpy(row - i * stride, row, stride * sizeof *row);
        if (y == color->height - 1)
            memcpy(row + i * stride, row, stride * sizeof *row);
    }
}

const trc_view_kernels TRC_KERNEL(trc_view_kernels) = {inverse_depth_row, guess_holes,
                                                       widen_foreground, load_texture_row};
