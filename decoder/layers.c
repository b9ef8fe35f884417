/* Keeps a packet's layers while it is decoded, and copies them out. */
#include "decoder/layers.h"

#include <stdlib.h>

#include "common/format.h"

/* ---- Keeping ---- */

void trc_layers_free(trc_layers *layers) {
    trc_buffer_free(&layers->prediction);
    trc_buffer_free(&layers->prediction_holes);
    trc_buffer_free(&layers->surface);
    trc_buffer_free(&layers->bits);
    trc_buffer_free(&layers->grid);
}

static bool make_room(trc_buffer *buffer, size_t size) {
    trc_buffer_clear(buffer);
    return trc_buffer_reserve(buffer, size);
}

terrace_status trc_layers_start(trc_layers *layers, const terrace_format *format) {
    layers->kept = layers->has_prediction = layers->has_surface = false;
    if (!layers->wanted)
        return TERRACE_OK;
    size_t pixels = (size_t)format->width * (size_t)format->height;
    if (!make_room(&layers->prediction, pixels * sizeof(int32_t)) ||
        !make_room(&layers->prediction_holes, pixels) ||
        !make_room(&layers->surface, pixels * sizeof(int32_t)) ||
        !make_room(&layers->bits, pixels * sizeof(float)) || !make_room(&layers->grid, pixels))
        return TERRACE_ERROR_MEMORY;
    memset(layers->bits.data, 0, pixels * sizeof(float));
    memset(layers->grid.data, 0, pixels);
    layers->meter = (trc_meter){(float *)layers->bits.data, layers->grid.data, format->width,
                                .height = format->height};
    layers->kept = true;
    return TERRACE_OK;
}

void trc_layers_keep_prediction(trc_layers *layers, const trc_plane *prediction) {
    if (!layers->kept)
        return;
    size_t pixels = trc_plane_pixels(prediction);
    memcpy(layers->prediction.data, prediction->samples, pixels * sizeof(int32_t));
    memcpy(layers->prediction_holes.data, prediction->holes, pixels);
    layers->has_prediction = true;
}

void trc_layers_keep_surface(trc_layers *layers, const trc_plane *frame) {
    if (!layers->kept)
        return;
    trc_plane surface = *frame;
    surface.samples =
        memcpy(layers->surface.data, frame->samples, trc_plane_pixels(frame) * sizeof(int32_t));
    trc_widen_surface(&surface);
    layers->has_surface = true;
}

/* ---- Regions ---- */

/* A pixel's parent never comes after it, so a region's root is its first pixel. */
static uint32_t find_root(uint32_t *parents, uint32_t at) {
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* The array holds a union-find forest first, which the labels replace in raster order. */
static void label_regions(const trc_picture *frame, uint32_t *labels) {
    const uint8_t *holes = frame->plane.holes;
    uint32_t width = (uint32_t)frame->plane.width, at = 0, count = 0;
    for (int y = 0; y < frame->plane.height; y++)
        for (uint32_t x = 0; x < width; x++, at++) {
            labels[at] = at;
            if (holes[at])
                continue;
            if (x && !holes[at - 1] && !(frame->cracks[at] & TRC_CRACK_LEFT))
                labels[at] = labels[at - 1];
            if (y && !holes[at - width] && !(frame->cracks[at] & TRC_CRACK_UP))
                unite(labels, at, at - width);
        }
    for (uint32_t i = 0; i < at; i++)
        labels[i] = holes[i] ? 0 : labels[i] == i ? ++count : labels[labels[i]];
}

/* ---- Copying out ---- */

typedef struct {
    const terrace_format *format;
    uint8_t *data;
    size_t stride;
} destination;

/* `from` is NULL for a layer that the frame lacks. */
static terrace_status copy_rows(destination to, const void *from, size_t element_size) {
    size_t row = (size_t)to.format->width * element_size;
    if (!from)
        return TERRACE_ERROR_MISSING_REFERENCE;
    if (!to.data || to.stride < row)
        return TERRACE_ERROR_ARGUMENT;
    for (size_t y = 0; y < (size_t)to.format->height; y++)
        memcpy(to.data + y * to.stride, (const uint8_t *)from + y * row, row);
    return TERRACE_OK;
}

static terrace_status export_regions(destination to, const trc_picture *frame) {
    if (!frame->cracks)
        return TERRACE_ERROR_MISSING_REFERENCE;
    uint32_t *labels = malloc(trc_plane_pixels(&frame->plane) * sizeof *labels);
    if (!labels)
        return TERRACE_ERROR_MEMORY;
    label_regions(frame, labels);
    terrace_status status = copy_rows(to, labels, sizeof *labels);
    free(labels);
    return status;
}

static terrace_status export_samples(destination to, const trc_picture *picture, bool present) {
    if (!present)
        return TERRACE_ERROR_MISSING_REFERENCE;
    if (trc_check_depth_rows(to.format, to.data, to.stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    trc_picture_export(picture, to.format, to.data, to.stride, 1);
    return TERRACE_OK;
}

terrace_status trc_layers_export(const trc_layers *layers, const trc_picture *frame,
                                 const terrace_format *format, terrace_layer layer, void *data,
                                 size_t stride) {
    _Static_assert(TERRACE_BOUNDARY_LEFT == (int)TRC_CRACK_LEFT &&
                       TERRACE_BOUNDARY_UP == (int)TRC_CRACK_UP,
                   "a region map is copied out as it is");
    destination to = {format, data, stride};
    trc_picture picture = *frame;
    if (layer > TERRACE_LAYER_REGIONS && !layers->kept)
        return TERRACE_ERROR_ARGUMENT;
    switch (layer) {
    case TERRACE_LAYER_HOLES:
        return copy_rows(to, frame->plane.holes, 1);
    case TERRACE_LAYER_BOUNDARIES:
        return copy_rows(to, frame->cracks, 1);
    case TERRACE_LAYER_REGIONS:
        return export_regions(to, frame);
    case TERRACE_LAYER_PREDICTION:
        picture.plane.samples = (int32_t *)layers->prediction.data;
        picture.plane.holes = layers->prediction_holes.data;
        picture.mixed_fills = false;
        picture.fill = 0;
        return export_samples(to, &picture, layers->has_prediction);
    case TERRACE_LAYER_PREDICTION_HOLES:
        return copy_rows(to, layers->has_prediction ? layers->prediction_holes.data : NULL, 1);
    case TERRACE_LAYER_SURFACE:
        picture.plane.samples = (int32_t *)layers->surface.data;
        return export_samples(to, &picture, layers->has_surface);
    case TERRACE_LAYER_GRID:
        return copy_rows(to, layers->has_surface ? layers->grid.data : NULL, 1);
    case TERRACE_LAYER_BITS:
        return copy_rows(to, layers->bits.data, sizeof(float));
    }
    return TERRACE_ERROR_ARGUMENT;
}
