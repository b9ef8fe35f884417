/* The loops that move samples between the caller's rows and a picture. */
#include "common/rows.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw packets hold rows as they are");

static inline void import_row(terrace_sample_type type, const terrace_format *format,
                              const uint8_t *restrict row, int32_t *restrict samples,
                              uint8_t *restrict holes) {
    int32_t smallest = format->holes == TERRACE_HOLES_ZERO;
    for (size_t x = 0, width = (size_t)format->width; x < width; x++) {
        int32_t value = trc_load_rank(type, row, x), magnitude = value < 0 ? ~value : value;
        int32_t hole = (magnitude < smallest) | (magnitude > TRC_LARGEST_FLOAT);
        if (type != TERRACE_F32)
            hole = smallest & (value == (type == TERRACE_U32 ? INT32_MIN : 0));
        holes[x] = (uint8_t)hole;
        samples[x] = trc_is_mapped(type) ? value & (hole - 1) : value;
    }
}

static void import_rows(void *transfer, int first, int end) {
    const trc_transfer *job = transfer;
    const trc_plane *plane = &job->picture->plane;
    for (size_t y = (size_t)first; y < (size_t)end; y++) {
        const uint8_t *row = job->from + y * job->stride;
        size_t at = y * (size_t)plane->width;
        if (job->format->type == TERRACE_U8)
            import_row(TERRACE_U8, job->format, row, plane->samples + at, plane->holes + at);
        else if (job->format->type == TERRACE_U16)
            import_row(TERRACE_U16, job->format, row, plane->samples + at, plane->holes + at);
        else if (job->format->type == TERRACE_F32)
            import_row(TERRACE_F32, job->format, row, plane->samples + at, plane->holes + at);
        else
            import_row(job->format->type, job->format, row, plane->samples + at, plane->holes + at);
    }
}

static inline void export_row(terrace_sample_type type, bool filled, const trc_picture *picture,
                              size_t at, uint8_t *restrict row) {
    const int32_t *samples = picture->plane.samples + at;
    const uint8_t *holes = picture->plane.holes + at;
    const trc_float_map map = picture->map;
    double spacing = type == TERRACE_F32 ? trc_float_map_spacing(&map) : 0;
    /* With one fill the samples stand in for the array, since they are 0 at holes. */
    const int32_t *fills = picture->mixed_fills ? picture->fills + at : samples;
    int32_t one_fill = picture->mixed_fills ? 0 : picture->fill;
    for (size_t x = 0, width = (size_t)picture->plane.width; x < width; x++) {
        int32_t value = samples[x], fill = fills[x] | one_fill, hole = -(int32_t)holes[x];
        if (type == TERRACE_F32) {
            value = trc_float_pattern(trc_float_map_value(&map, spacing, value));
            fill = trc_float_rank(fill);
        } else if (trc_is_mapped(type)) {
            int32_t flip = type == TERRACE_U32 ? INT32_MIN : 0;
            value = trc_integer_map_rank(type, &map, value) ^ flip;
            fill ^= flip;
        }
        value = filled ? (fill & hole) | (value & ~hole) : value;
        if (type == TERRACE_U8)
            row[x] = (uint8_t)value;
        else if (trc_sample_bytes(type) == 2)
            memcpy(row + 2 * x, &(uint16_t){(uint16_t)value}, 2);
        else
            memcpy(row + 4 * x, &value, 4);
    }
}

static void export_rows(void *transfer, int first, int end) {
    const trc_transfer *job = transfer;
    const trc_picture *picture = job->picture;
    bool filled = picture->mixed_fills || picture->fill;
    for (size_t y = (size_t)first; y < (size_t)end; y++) {
        uint8_t *row = job->to + y * job->stride;
        size_t at = y * (size_t)job->format->width;
        if (job->format->type == TERRACE_U8)
            export_row(TERRACE_U8, filled, picture, at, row);
        else if (job->format->type == TERRACE_U16)
            export_row(TERRACE_U16, filled, picture, at, row);
        else if (job->format->type == TERRACE_F32)
            export_row(TERRACE_F32, true, picture, at, row);
        else
            export_row(job->format->type, true, picture, at, row);
    }
}

static void take_fills(trc_picture *picture, const trc_transfer *rows) {
    const trc_plane *plane = &picture->plane;
    terrace_sample_type type = rows->format->type;
    const uint8_t *hole = memchr(plane->holes, 1, trc_plane_pixels(plane));
    size_t width = (size_t)plane->width, first = hole ? (size_t)(hole - plane->holes) : 0;
    int32_t fill =
        hole ? trc_load_rank(type, rows->from + first / width * rows->stride, first % width) : 0;
    int32_t differs = 0;
    for (size_t y = first / width; hole && y < (size_t)plane->height && !differs; y++)
        for (size_t x = 0; x < width; x++)
            differs |= (trc_load_rank(type, rows->from + y * rows->stride, x) ^ fill) &
                       -plane->holes[y * width + x];
    picture->mixed_fills = differs;
    picture->fill = fill;
    for (size_t y = 0; y < (size_t)plane->height && differs; y++) {
        int32_t *restrict fills = picture->fills + y * width;
        const uint8_t *row = rows->from + y * rows->stride, *holes = plane->holes + y * width;
        for (size_t x = 0; x < width; x++)
            fills[x] = trc_load_rank(type, row, x) & -holes[x];
    }
}

static void mask_value(trc_plane *plane, int32_t value) {
    int32_t *restrict samples = plane->samples;
    uint8_t *restrict holes = plane->holes;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        holes[i] |= samples[i] == value;
        samples[i] = samples[i] == value ? 0 : samples[i];
    }
}

static void replace_value(trc_plane *plane, int32_t value, int32_t replacement) {
    int32_t *restrict samples = plane->samples;
    const uint8_t *holes = plane->holes;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        samples[i] = ((samples[i] == value) & !holes[i]) ? replacement : samples[i];
}

const trc_row_kernels TRC_KERNEL(trc_row_kernels) = {import_rows, export_rows, take_fills,
                                                     mask_value, replace_value};
