/* A whole frame inside the codec, and its way from and to the caller's rows. */
#include "common/picture.h"

#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/dsp/cpu.h"
#include "common/error.h"
#include "common/format.h"
#include "common/slices.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw packets hold rows as they are");

bool trc_picture_prepare(trc_picture *picture, const terrace_format *format) {
    if (picture->plane.samples)
        return true;
    trc_plane *plane = &picture->plane;
    *plane = (trc_plane){.width = format->width, .height = format->height};
    size_t pixels = trc_plane_pixels(plane);
    bool floats = format->type == TERRACE_F32;
    plane->samples = calloc(pixels, sizeof *plane->samples);
    plane->holes = calloc(pixels, 1);
    picture->cracks = calloc(pixels, 1);
    picture->fills = floats ? malloc(pixels * sizeof *picture->fills) : NULL;
    if (plane->samples && plane->holes && picture->cracks && (picture->fills || !floats))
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

void trc_picture_set_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map) {
    picture->map = *map;
    if (format->type == TERRACE_F32) {
        picture->plane.lowest = trc_float_map_lowest(map);
        picture->plane.highest = trc_float_map_highest(map);
    } else {
        picture->plane.lowest = format->holes == TERRACE_HOLES_ZERO;
        picture->plane.highest = trc_max_value(format);
    }
}

/* ---- The caller's rows ---- */

/* A frame's way in or out. One of the two pointers to the caller's rows is set. */
typedef struct {
    const trc_picture *picture;
    const terrace_format *format;
    const uint8_t *from;
    uint8_t *to;
    size_t stride;
} transfer;

/* The caller's rows need not be aligned, so wide samples move through memcpy. */
static void import_integer_row(const uint8_t *restrict row, const terrace_format *format,
                               int32_t *restrict samples, uint8_t *restrict holes) {
    size_t width = (size_t)format->width;
    bool zero_is_hole = format->holes == TERRACE_HOLES_ZERO;
    if (format->type == TERRACE_U8) {
        for (size_t x = 0; x < width; x++) {
            samples[x] = row[x];
            holes[x] = zero_is_hole & (row[x] == 0);
        }
        return;
    }
    for (size_t x = 0; x < width; x++) {
        uint16_t value;
        memcpy(&value, row + x * sizeof value, sizeof value);
        samples[x] = value;
        holes[x] = zero_is_hole & (value == 0);
    }
}

static int32_t rank_at(const uint8_t *row, size_t x) {
    int32_t pattern;
    memcpy(&pattern, row + x * sizeof pattern, sizeof pattern);
    return trc_float_rank(pattern);
}

static void import_float_row(const uint8_t *restrict row, const terrace_format *format,
                             int32_t *restrict samples, uint8_t *restrict holes) {
    int32_t least = format->holes == TERRACE_HOLES_ZERO;
    for (size_t x = 0, width = (size_t)format->width; x < width; x++) {
        int32_t rank = rank_at(row, x), magnitude = rank < 0 ? ~rank : rank;
        int32_t hole = (magnitude < least) | (magnitude > TRC_LARGEST_FLOAT);
        holes[x] = (uint8_t)hole;
        samples[x] = rank & (hole - 1);
    }
}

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

static void import_rows(const transfer *job, size_t first, size_t end) {
    const trc_plane *plane = &job->picture->plane;
    for (size_t y = first; y < end; y++) {
        const uint8_t *row = job->from + y * job->stride;
        size_t at = y * (size_t)plane->width;
        if (job->format->type == TERRACE_F32)
            import_float_row(row, job->format, plane->samples + at, plane->holes + at);
        else
            import_integer_row(row, job->format, plane->samples + at, plane->holes + at);
    }
}

static void export_integer_row(const int32_t *restrict samples, const terrace_format *format,
                               uint8_t *restrict row) {
    size_t width = (size_t)format->width;
    if (format->type == TERRACE_U8) {
        for (size_t x = 0; x < width; x++)
            row[x] = (uint8_t)samples[x];
        return;
    }
    for (size_t x = 0; x < width; x++) {
        uint16_t value = (uint16_t)samples[x];
        memcpy(row + x * sizeof value, &value, sizeof value);
    }
}

static void export_float_row(const trc_picture *picture, size_t at, uint8_t *restrict row) {
    const int32_t *samples = picture->plane.samples + at;
    const uint8_t *holes = picture->plane.holes + at;
    const trc_float_map map = picture->map;
    double spacing = trc_float_map_spacing(&map);
    /* With one fill the samples stand in for the array, since they are 0 at holes. */
    const int32_t *fills = picture->has_one_fill ? samples : picture->fills + at;
    int32_t one_fill = picture->has_one_fill ? picture->fill : 0;
    for (size_t x = 0, width = (size_t)picture->plane.width; x < width; x++) {
        int32_t fill = trc_float_rank(fills[x] | one_fill), hole = -(int32_t)holes[x];
        int32_t value = trc_float_pattern(trc_float_map_value(&map, spacing, samples[x]));
        int32_t pattern = (fill & hole) | (value & ~hole);
        memcpy(row + x * sizeof pattern, &pattern, sizeof pattern);
    }
}

static void export_rows(const transfer *job, size_t first, size_t end) {
    for (size_t y = first; y < end; y++) {
        uint8_t *row = job->to + y * job->stride;
        size_t at = y * (size_t)job->format->width;
        if (job->format->type == TERRACE_F32)
            export_float_row(job->picture, at, row);
        else
            export_integer_row(job->picture->plane.samples + at, job->format, row);
    }
}

static void move_rows(void *argument, int first, int end) {
    const transfer *job = argument;
    if (job->from)
        import_rows(job, (size_t)first, (size_t)end);
    else
        export_rows(job, (size_t)first, (size_t)end);
}

TRC_WIDEN(move_rows, (void *job, int first, int end), (job, first, end))

static void move_frame(transfer job, int threads) {
    trc_run_rows(job.format->width, job.format->height, threads,
                 TRC_WIDEST(trc_simd_best(), move_rows), &job);
}

terrace_status trc_picture_import(trc_picture *picture, const terrace_format *format,
                                  const void *depth, size_t stride, int threads,
                                  terrace_error *error) {
    trc_picture_set_map(picture, format, &(trc_float_map){0});
    picture->has_cracks = false;
    move_frame((transfer){picture, format, .from = depth, .stride = stride}, threads);
    if (format->type == TERRACE_F32)
        trc_picture_take_fills(picture, depth, stride);
    return format->max_value ? check_range(&picture->plane, error) : TERRACE_OK;
}

void trc_picture_export(const trc_picture *picture, const terrace_format *format, void *depth,
                        size_t stride, int threads) {
    move_frame((transfer){picture, format, .to = depth, .stride = stride}, threads);
}

/* ---- Fills ---- */

static bool fills_all_are(const trc_plane *plane, const uint8_t *rows, size_t stride,
                          int32_t fill) {
    size_t width = (size_t)plane->width;
    int32_t differs = 0;
    for (size_t y = 0; y < (size_t)plane->height && !differs; y++)
        for (size_t x = 0; x < width; x++)
            differs |= (rank_at(rows + y * stride, x) ^ fill) & -plane->holes[y * width + x];
    return !differs;
}

void trc_picture_take_fills(trc_picture *picture, const void *depth, size_t stride) {
    const trc_plane *plane = &picture->plane;
    const uint8_t *rows = depth, *hole = memchr(plane->holes, 1, trc_plane_pixels(plane));
    size_t width = (size_t)plane->width, first = hole ? (size_t)(hole - plane->holes) : 0;
    picture->fill = hole ? rank_at(rows + first / width * stride, first % width) : 0;
    picture->has_one_fill = !hole || fills_all_are(plane, rows, stride, picture->fill);
    for (size_t y = 0; y < (size_t)plane->height && !picture->has_one_fill; y++) {
        int32_t *restrict fills = picture->fills + y * width;
        for (size_t x = 0; x < width; x++)
            fills[x] = rank_at(rows + y * stride, x) & -plane->holes[y * width + x];
    }
}

bool trc_picture_fills_match(const trc_picture *a, const trc_picture *b) {
    if (a->has_one_fill || b->has_one_fill)
        return a->has_one_fill == b->has_one_fill && a->fill == b->fill;
    return !memcmp(a->fills, b->fills, trc_plane_pixels(&a->plane) * sizeof *a->fills);
}

trc_plane trc_picture_fill_plane(trc_picture *picture) {
    uint8_t *mask = picture->cracks;
    picture->has_cracks = picture->has_one_fill = false;
    const trc_plane *plane = &picture->plane;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        mask[i] = !plane->holes[i];
    return (trc_plane){plane->width, plane->height, picture->fills, mask, INT32_MIN, INT32_MAX};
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
