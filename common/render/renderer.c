/* Renders a view: aims each source at the target, warps it, blends all and fills what is left. */
#include "common/render/renderer.h"

#include "common/error.h"
#include "common/format.h"
#include "common/render/check.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Pixels of relative motion above which two points belong to different surfaces. */
#define SURFACE_GAP 1.0F

/* Edges that move by fewer pixels than this in the nearest view keep that view's own blur. */
#define MIN_SOFTENED_MOTION 0.0625F

/* The parallax of a view that stands where the target does, and the share of any other view beside
 * it, which is too small to change a 16-bit sample. */
#define MIN_PARALLAX 1e-20F
#define MIN_SHARE 1e-9F

enum { ALIGNMENT = 64 };

/* Keys' cubic with a = -0.75, which is sharper than Catmull-Rom: blending views blurs. */
static void fill_taps(float taps[TRC_PHASES][4][2]) {
    for (int phase = 0; phase < TRC_PHASES; phase++) {
        float t = (float)phase / TRC_PHASES, s = 1 - t;
        float weights[4] = {-0.75F * t * s * s, (1.25F * t - 2.25F) * t * t + 1,
                            (1.25F * s - 2.25F) * s * s + 1, -0.75F * s * t * t};
        for (int tap = 0; tap < 4; tap++)
            taps[phase][tap][0] = taps[phase][tap][1] = weights[tap];
    }
}

terrace_status terrace_renderer_create(const terrace_limits *limits, terrace_renderer **renderer,
                                       terrace_error *error) {
    *renderer = NULL;
    terrace_status status = limits ? trc_check_limits(limits, error) : TERRACE_OK;
    if (status)
        return status;
    terrace_renderer *self = calloc(1, sizeof *self);
    if (!self)
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory");
    if (limits)
        self->limits = *limits;
    self->simd = trc_simd_best();
    fill_taps(self->scratch.taps);
    *renderer = self;
    return TERRACE_OK;
}

void terrace_renderer_destroy(terrace_renderer *renderer) {
    if (!renderer)
        return;
    free(renderer->layers);
    free(renderer->memory);
    free(renderer);
}

/* ---- Memory ---- */

/* Hands out the parts of one block. Without a block, it only adds up their sizes. */
typedef struct {
    uint8_t *block;
    uint64_t used;
} arena;

/* Room for `count` items, of which `before` lie before the one that the result points at. */
static void *take(arena *from, uint64_t count, size_t size, size_t before) {
    uint64_t start = (from->used + before * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    from->used = start + (count - before) * size;
    return from->block ? from->block + start : NULL;
}

static float *take_row(arena *from, int width) {
    return take(from, (uint64_t)width + 2, sizeof(float), 1);
}

static void take_tables(arena *from, trc_lens *lens) {
    float *room = take_row(from, 2 * lens->width);
    if (room)
        trc_lens_fill_tables(lens, room);
}

static void place_layer(arena *from, trc_layer *layer) {
    int width = layer->lens.width, target_width = layer->target->width;
    bool whole = layer->warp.kind != TRC_WARP_RECTIFIED;
    size_t padded = (size_t)width + 2 * TRC_TEXTURE_MARGIN;
    uint64_t rows = whole ? layer->lens.height + 2 * TRC_TEXTURE_MARGIN : 1;
    layer->texture_stride = whole ? (ptrdiff_t)padded : 0;
    layer->warped_stride = whole ? target_width : 0;
    layer->texture = take(from, padded * rows, sizeof(trc_texel),
                          TRC_TEXTURE_MARGIN * (size_t)(layer->texture_stride + 1));
    layer->warped =
        take(from, (uint64_t)target_width * (whole ? layer->target->height : 1), sizeof(float), 0);
    for (int i = 0; i < TRC_SOURCE_ROWS; i++)
        layer->source_rows[i] = take_row(from, width);
    for (int i = 0; i < 2; i++)
        layer->depth_rows[i] = take_row(from, layer->depth.view->info.format.width);
    layer->weights = take_row(from, target_width);
    take_tables(from, &layer->lens);
}

/* Returns the bytes that the buffers take. */
static uint64_t place_buffers(terrace_renderer *self, void *block) {
    arena from = {block, 0};
    int widest = self->canvas.width;
    for (trc_layer *layer = self->layers; layer < self->layers + self->layer_count; layer++) {
        place_layer(&from, layer);
        widest = layer->lens.width > widest ? layer->lens.width : widest;
    }
    take_tables(&from, &self->target);
    trc_render_scratch *scratch = &self->scratch;
    for (int i = 0; i < TRC_SCRATCH_ROWS; i++)
        scratch->rows[i] = take_row(&from, widest);
    for (int i = 0; i < 4; i++)
        scratch->integers[i] = take(&from, widest, sizeof(int), 0);
    scratch->widened = take_row(&from, widest);
    scratch->landed_y = take_row(&from, widest);
    scratch->sums = take_row(&from, 4 * self->canvas.width);
    uint64_t pixels = (uint64_t)self->canvas.width * self->canvas.height;
    for (int i = 0; i < 3; i++)
        self->canvas.channels[i] = take(&from, pixels, sizeof(uint16_t), 0);
    self->canvas.inverse_depth = take(&from, pixels, sizeof(float), 0);
    return (from.used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool reserve_buffers(terrace_renderer *self) {
    uint64_t size = place_buffers(self, NULL);
    if (size > self->memory_size) {
        free(self->memory);
        self->memory = size <= PTRDIFF_MAX ? aligned_alloc(ALIGNMENT, (size_t)size) : NULL;
        self->memory_size = self->memory ? (size_t)size : 0;
    }
    return self->memory && place_buffers(self, self->memory);
}

static bool reserve_layers(terrace_renderer *self, int count) {
    if (count > self->layer_capacity) {
        free(self->layers);
        self->layers = calloc(count, sizeof *self->layers);
        self->layer_capacity = self->layers ? count : 0;
    }
    self->layer_count = count;
    return self->layers;
}

/* ---- Aiming ---- */

static trc_depth_map disparity_map(const terrace_view *view, float bias) {
    return (trc_depth_map){view, .a = 1, .b = bias, .d = 1, .ray = {0, 0, 1}};
}

/* Disparity serves as inverse depth, which has to be positive. This is what to add to it. */
static float disparity_bias(const terrace_renderer *self) {
    float min = 0;
    for (const trc_layer *layer = self->layers; layer < self->layers + self->layer_count; layer++) {
        const terrace_format *format = &layer->depth.view->info.format;
        float *row = layer->depth_rows[0];
        if (format->type == TERRACE_U8 || format->type == TERRACE_U16)
            continue;
        for (int y = 0; y < format->height; y++) {
            trc_view_kernels_for(self->simd)
                ->inverse_depth_row(&layer->depth, y, -TRC_MAX_SIDE, row);
            for (int x = 0; x < format->width; x++)
                min = trc_minf(row[x], min);
        }
    }
    return -min;
}

static void aim_by_shift(trc_layer *layer, const terrace_view *view, float bias) {
    layer->depth = disparity_map(view, bias);
    layer->lens = (trc_lens){.width = view->color.width, .height = view->color.height};
    layer->warp = trc_warp_by_shift(view->shift, view->offset - bias * view->shift);
}

static void aim_by_camera(trc_layer *layer, const terrace_view *view) {
    layer->depth = trc_depth_map_for(view);
    layer->lens = trc_lens_for(&view->info, view->color.width, view->color.height);
    layer->warp = trc_warp_between(&layer->lens, layer->target, camera_mirror(&view->info.camera));
}

static bool aim(terrace_renderer *self, const terrace_view *views, int count,
                const terrace_stream_info *target) {
    int width = self->canvas.width, height = self->canvas.height;
    if (!reserve_layers(self, count))
        return false;
    self->target =
        target ? trc_lens_for(target, width, height) : (trc_lens){.width = width, .height = height};
    for (int i = 0; i < count; i++) {
        self->layers[i] = (trc_layer){.target = &self->target, .depth_row_numbers = {-1, -1}};
        if (target)
            aim_by_camera(&self->layers[i], &views[i]);
        else
            aim_by_shift(&self->layers[i], &views[i], 0);
    }
    if (!reserve_buffers(self))
        return false;
    float bias = target ? 0 : disparity_bias(self);
    for (int i = 0; bias > 0 && i < count; i++)
        aim_by_shift(&self->layers[i], &views[i], bias);
    return true;
}

static float parallax_of(const trc_layer *layer) {
    return trc_minf(trc_maxf(layer->warp.parallax, MIN_PARALLAX), 1 / MIN_PARALLAX);
}

/* Finds the two lowest parallaxes, and gives each layer its share. The two nearest cameras share
 * the picture in inverse proportion to their distances. Further ones would blur it, and so count
 * for much less. */
static void share_out(terrace_renderer *self, float *nearest, float *second) {
    *nearest = *second = FLT_MAX;
    for (int i = 0; i < self->layer_count; i++) {
        *second = trc_minf(*second, trc_maxf(*nearest, parallax_of(&self->layers[i])));
        *nearest = trc_minf(*nearest, parallax_of(&self->layers[i]));
    }
    if (self->layer_count == 1)
        *second = *nearest;
    for (trc_layer *layer = self->layers; layer < self->layers + self->layer_count; layer++) {
        float parallax = parallax_of(layer), excess = trc_minf(*second / parallax, 1);
        layer->share = trc_maxf(*nearest / parallax * excess * excess, MIN_SHARE);
        layer->gap = SURFACE_GAP / *second;
    }
}

/* ---- Drawing ---- */

static void load_depth_row(const terrace_renderer *self, trc_layer *layer, int y) {
    const trc_view_kernels *kernels = trc_view_kernels_for(self->simd);
    const terrace_format *format = &layer->depth.view->info.format;
    float *row = layer->source_rows[y % TRC_SOURCE_ROWS];
    if (format->width == layer->lens.width && format->height == layer->lens.height)
        kernels->inverse_depth_row(&layer->depth, y, TRC_FARTHEST, row);
    else
        trc_resize_depth_row(layer, y, self->simd, row);
    kernels->guess_holes(row, layer->lens.width);
}

/* Warps the source rows from `first` up to `end` into a cleared buffer. */
static void warp_rows(const terrace_renderer *self, trc_layer *layer, int first, int end) {
    const trc_view_kernels *kernels = trc_view_kernels_for(self->simd);
    size_t rows = layer->warped_stride ? (size_t)self->canvas.height : 1;
    memset(layer->warped, 0, rows * self->canvas.width * sizeof *layer->warped);
    if (first == 0)
        load_depth_row(self, layer, 0);
    for (int y = first; y < end; y++) {
        if (y + 1 < layer->lens.height)
            load_depth_row(self, layer, y + 1);
        kernels->widen_foreground(layer, y, &self->scratch);
        kernels->load_texture_row(layer, y);
        trc_warp_kernels_for(self->simd)->warp_row(layer, y, &self->scratch);
    }
}

static void blend_layers(terrace_renderer *self) {
    const trc_canvas_kernels *kernels = trc_canvas_kernels_for(self->simd);
    trc_layer *layers = self->layers, *end = layers + self->layer_count;
    for (trc_layer *layer = layers; layer < end; layer++)
        if (layer->warp.kind != TRC_WARP_RECTIFIED)
            warp_rows(self, layer, 0, layer->lens.height);
    for (int y = 0; y < self->canvas.height; y++) {
        for (trc_layer *layer = layers; layer < end; layer++)
            if (layer->warp.kind == TRC_WARP_RECTIFIED)
                warp_rows(self, layer, y, y + 1);
        kernels->weigh_row(&self->canvas, layers, self->layer_count, y, &self->scratch);
        memset(self->scratch.sums, 0, self->canvas.width * sizeof(float[4]));
        for (trc_layer *layer = layers; layer < end; layer++)
            trc_warp_kernels_for(self->simd)->fetch_row(layer, y, &self->scratch);
        kernels->store_row(&self->canvas, y, self->scratch.sums);
    }
}

/* A picture of nothing is black, which in YUV has neutral chroma. */
static void clear_chroma(const trc_canvas *canvas) {
    for (size_t i = 0; i < (size_t)canvas->width * canvas->height; i++)
        canvas->channels[1][i] = canvas->channels[2][i] = (uint16_t)(canvas->max_value / 2 + 1);
}

terrace_status terrace_render(terrace_renderer *renderer, const terrace_view *views, int view_count,
                              const terrace_stream_info *target, const terrace_picture *picture,
                              terrace_error *error) {
    terrace_status status =
        trc_check_render(&renderer->limits, views, view_count, target, picture, error);
    if (status)
        return status;
    trc_canvas *canvas = &renderer->canvas;
    *canvas = (trc_canvas){picture->width, picture->height,
                           .max_value = (1 << trc_picture_bits(picture)) - 1};
    if (!aim(renderer, views, view_count, target))
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory");
    float nearest, second;
    share_out(renderer, &nearest, &second);
    blend_layers(renderer);

    const trc_canvas_kernels *kernels = trc_canvas_kernels_for(renderer->simd);
    float gap = SURFACE_GAP / second;
    if (trc_fill_disocclusions(canvas, gap, &renderer->scratch))
        kernels->soften_edges(canvas, trc_maxf(gap, MIN_SOFTENED_MOTION / nearest),
                              &renderer->scratch);
    else if (picture->layout != TERRACE_LAYOUT_RGB)
        clear_chroma(canvas);
    kernels->export_picture(canvas, picture);
    return TERRACE_OK;
}
