/* A whole frame inside the codec, and its way from and to the caller's rows. */
#include "common/picture.h"

#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/error.h"
#include "common/format.h"
#include "common/rows.h"
#include "common/slices.h"

bool trc_picture_prepare(trc_picture *picture, const terrace_format *format) {
    if (picture->plane.samples)
        return true;
    trc_plane *plane = &picture->plane;
    *plane = (trc_plane){.width = format->width, .height = format->height};
    size_t pixels = trc_plane_pixels(plane);
    plane->samples = calloc(pixels, sizeof *plane->samples);
    plane->holes = calloc(pixels, 1);
    picture->cracks = calloc(pixels, 1);
    picture->fills = malloc(pixels * sizeof *picture->fills);
    if (plane->samples && plane->holes && picture->cracks && picture->fills)
        return true;
    trc_picture_free(picture);
    return false;
}

void trc_picture_free(trc_picture *picture) {
    free(picture->plane.samples);
    free(picture->plane.holes);
    free(picture->cracks);
    free(picture->fills);
    *picture = (trc_picture){0};
}

bool trc_picture_set_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map) {
    terrace_sample_type type = format->type;
    int64_t lowest = trc_float_map_lowest(map), highest = trc_float_map_highest(map);
    if (!trc_is_mapped(type)) {
        lowest = format->holes == TERRACE_HOLES_ZERO;
        highest = trc_max_value(format);
    } else if (type != TERRACE_F32 && !map->linear) {
        lowest = trc_rank_of_value(type, -INFINITY);
        highest = map->dropped_bits ? lowest - 1 : trc_rank_of_value(type, INFINITY);
    } else if (type != TERRACE_F32) {
        if (map->step != 1 || map->exponent < 0 || map->exponent >= 8 * (int)trc_sample_bytes(type))
            return false;
        /* Just the samples whose values the type can hold. */
        lowest =
            trc_clamp(((int64_t)trc_type_min(type) >> map->exponent) - map->origin, 0, highest + 1);
        highest =
            trc_clamp(((int64_t)trc_type_max(type) >> map->exponent) - map->origin, -1, highest);
    }
    picture->map = *map;
    picture->plane.lowest = (int32_t)lowest;
    picture->plane.highest = (int32_t)highest;
    return lowest <= highest;
}

/* ---- The caller's rows ---- */

static terrace_status check_range(const trc_plane *plane, terrace_error *error) {
    size_t width = (size_t)plane->width;
    for (int y = 0; y < plane->height; y++) {
        const int32_t *row = plane->samples + (size_t)y * width;
        int above = 0;
        for (size_t x = 0; x < width; x++)
            above |= row[x] > plane->highest;
        for (size_t x = 0; above; x++)
            if (row[x] > plane->highest)
                return trc_fail(error, TERRACE_ERROR_RANGE,
                                "the sample at (%zu, %d) is %d, above the declared maximum of %d",
                                x, y, row[x], plane->highest);
    }
    return TERRACE_OK;
}

static const trc_row_kernels *kernels(void) {
    return trc_row_kernels_for(trc_simd_best());
}

terrace_status trc_picture_import(trc_picture *picture, const terrace_format *format,
                                  const trc_markers *markers, const terrace_image *image,
                                  int threads, terrace_error *error) {
    trc_picture_set_map(picture, format, &(trc_float_map){0});
    picture->has_cracks = picture->mixed_fills = false;
    picture->fill = 0;
    trc_transfer rows = {picture, format, .from = image->depth, .stride = image->depth_stride};
    trc_run_rows(format->width, format->height, threads, kernels()->import_rows, &rows);
    if (markers)
        trc_mask_markers(markers, &picture->plane);
    if (trc_is_mapped(format->type) || (markers && markers->count))
        trc_picture_take_fills(picture, format, image);
    return format->max_value ? check_range(&picture->plane, error) : TERRACE_OK;
}

void trc_picture_export(const trc_picture *picture, const terrace_format *format, void *depth,
                        size_t stride, int threads) {
    trc_transfer rows = {picture, format, .to = depth, .stride = stride};
    trc_run_rows(format->width, format->height, threads, kernels()->export_rows, &rows);
}

/* ---- Fills ---- */

void trc_picture_take_fills(trc_picture *picture, const terrace_format *format,
                            const terrace_image *image) {
    kernels()->take_fills(picture, &(trc_transfer){picture, format, .from = image->depth,
                                                   .stride = image->depth_stride});
}

bool trc_picture_fills_match(const trc_picture *a, const trc_picture *b) {
    if (!a->mixed_fills || !b->mixed_fills)
        return a->mixed_fills == b->mixed_fills && a->fill == b->fill;
    return !memcmp(a->fills, b->fills, trc_plane_pixels(&a->plane) * sizeof *a->fills);
}

trc_plane trc_picture_fill_plane(const trc_picture *picture, const terrace_format *format,
                                 uint8_t *mask) {
    const trc_plane *plane = &picture->plane;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        mask[i] = !plane->holes[i];
    trc_plane fills = {plane->width, plane->height, picture->fills, mask, INT32_MIN, INT32_MAX};
    if (format->type != TERRACE_F32) {
        fills.lowest = trc_rank_of_value(format->type, -INFINITY);
        fills.highest = trc_rank_of_value(format->type, INFINITY);
    }
    return fills;
}

/* ---- The surface tools' view ---- */

static int64_t span_of(const trc_plane *plane) {
    return (int64_t)plane->highest - plane->lowest;
}

int trc_surface_shift(const trc_plane *plane) {
    int excess = trc_bit_length((uint64_t)span_of(plane)) - TRC_SURFACE_BITS;
    return excess > 0 ? excess : 0;
}

trc_plane trc_surface_view(const trc_plane *plane) {
    trc_plane view = *plane;
    if (!trc_suits_surfaces(plane)) {
        view.lowest = 0;
        view.highest = (int32_t)(span_of(plane) >> trc_surface_shift(plane));
    }
    return view;
}

void trc_widen_surface(trc_plane *plane) {
    if (trc_suits_surfaces(plane))
        return;
    int shift = trc_surface_shift(plane);
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        if (!plane->holes[i])
            plane->samples[i] = (int32_t)(plane->lowest + ((int64_t)plane->samples[i] << shift));
}
