/* Hands a label map to the labels tool or to the exact coder. */
#include "encoder/merge/section.h"

#include "common/labels.h"
#include "encoder/exact/residual.h"

static int greatest_common_divisor(int a, int b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* The coarsest evenly spaced levels that hold all of the map's. */
static trc_levels_in_use even_levels(const trc_map_writer *writer) {
    const trc_label_map *map = writer->map;
    int first = (int)map->levels[0], span = (int)map->levels[map->level_count - 1] - first;
    int step = span ? span : 1;
    for (int label = 1; label < map->level_count; label++)
        step = greatest_common_divisor((int)map->levels[label] - first, step);
    return (trc_levels_in_use){(uint32_t)(writer->frame->lowest + first), (uint32_t)step,
                               span / step + 1};
}

trc_coding trc_map_coding(const trc_map_writer *writer) {
    trc_exact_request lossless = {.prediction = writer->request->prediction};
    trc_levels_in_use levels = even_levels(writer);
    bool fits = levels.base <= UINT16_MAX && levels.count <= TRC_MAX_LEVELS_IN_USE;
    return fits && !(lossless.prediction && trc_residual_pays(writer->frame, &lossless))
               ? TRC_CODING_LABELS
               : TRC_CODING_EXACT;
}

/* The labels tool codes holes too. Each run of them repeats the row above, which is nearly free. */
static void renumber(const trc_map_writer *writer, int step, int16_t *labels) {
    const trc_label_map *map = writer->map;
    ptrdiff_t width = writer->frame->width;
    for (ptrdiff_t y = 0; y < writer->frame->height; y++, labels += width) {
        const int16_t *row = trc_label_row(map, y);
        for (ptrdiff_t x = 0, end; x < width; x = end) {
            end = trc_run_end(row, x, width, row[x]);
            if (row[x] < 0 && y > 0) {
                memcpy(labels + x, labels + x - width, (size_t)(end - x) * sizeof *labels);
                continue;
            }
            int label = row[x] >= 0 ? row[x] : trc_max(row[x ? x - 1 : end], 0);
            int16_t number = (int16_t)((int)(map->levels[label] - map->levels[0]) / step);
            for (; x < end; x++)
                labels[x] = number;
        }
    }
}

static bool write_labels(const trc_map_writer *writer, size_t byte_limit, trc_buffer *out,
                         int32_t *reconstruction) {
    int16_t *labels = (int16_t *)(void *)writer->memory->plane.data;
    trc_label_picture picture = {even_levels(writer), labels, writer->frame->width, NULL};
    renumber(writer, (int)picture.levels.step, labels);
    trc_plane decoded = *writer->frame;
    decoded.samples = reconstruction;
    size_t start = out->size;
    trc_coder coder = trc_coder_writer(out);
    out->failed |= !trc_code_labels(&coder, &picture, writer->request->prediction, &decoded,
                                    &writer->memory->labels);
    trc_coder_finish(&coder);
    if (!out->failed && (!byte_limit || out->size - start <= byte_limit))
        return true;
    out->size = start;
    return false;
}

static bool write_exact(const trc_map_writer *writer, size_t byte_limit, trc_buffer *out,
                        int32_t *reconstruction) {
    const trc_label_map *map = writer->map;
    trc_plane plane = *writer->frame;
    plane.samples = (int32_t *)(void *)writer->memory->plane.data;
    for (ptrdiff_t y = 0, i = 0; y < plane.height; y++) {
        const int16_t *row = trc_label_row(map, y);
        for (ptrdiff_t x = 0; x < plane.width; x++, i++)
            plane.samples[i] = row[x] < 0 ? 0 : plane.lowest + (int32_t)map->levels[row[x]];
    }
    trc_exact_request request = {.preset = writer->request->preset,
                                 .reconstructs = true,
                                 .prediction = writer->request->prediction,
                                 .byte_limit = byte_limit};
    return trc_exact_encode(writer->exact, &plane, &request, out, reconstruction);
}

bool trc_write_map(const trc_map_writer *writer, trc_coding coding, size_t byte_limit,
                   trc_buffer *out, int32_t *reconstruction) {
    bool as_labels = coding == TRC_CODING_LABELS;
    size_t pixel_size = as_labels ? sizeof(int16_t) : sizeof(int32_t);
    out->failed |=
        !trc_buffer_reserve(&writer->memory->plane, trc_plane_pixels(writer->frame) * pixel_size);
    return !out->failed &&
           (as_labels ? write_labels : write_exact)(writer, byte_limit, out, reconstruction);
}
