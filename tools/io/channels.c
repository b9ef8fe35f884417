/* From the channels that a file stores to colour of the depth's size. */
#include "tools/io/channels.h"

#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Admits padded and cropped sensor sizes, such as 1296x968 for 640x480, but not 5:4 for 4:3. */
static const double ASPECT_TOLERANCE = 0.02;

enum { RUN = 256 }; /* pixels converted at a time */

bool channels_to_rgb(io_image *image, io_image *scratch) {
    if (image->channels == 3 && image->type == TERRACE_U8 && image_max_value(image) == 255)
        return true;
    if (!image_allocate(scratch, image->width, image->height, 3, TERRACE_U8))
        return false;
    uint32_t white = sample_is_wide(image->type) ? UINT16_MAX : image_max_value(image);
    float scale = sample_is_float(image->type) ? 255 : 255.0f / (float)white;
    size_t channels = (size_t)image->channels, step = channels >= 3;
    float values[4 * RUN];
    uint8_t bytes[4 * RUN] = {0}, *rgb = scratch->data;
    for (size_t first = 0, pixels = image_pixels(image); first < pixels; first += RUN) {
        size_t count = (pixels - first < RUN ? pixels - first : RUN) * channels;
        image_get_floats(image, first * channels, count, values);
        for (size_t i = 0; i < count; i++)
            bytes[i] = (uint8_t)nearest_byte(values[i] * scale);
        for (size_t i = 0; i < count; i += channels)
            for (size_t c = 0; c < 3; c++)
                *rgb++ = bytes[i + c * step];
    }
    image_swap(image, scratch);
    return true;
}

typedef struct {
    int32_t first, count;
} footprint;

/* The source pixels under target pixel i: at least one, the nearest. */
static footprint footprint_of(int64_t i, int64_t target, int64_t source) {
    if (target > source)
        return (footprint){(int32_t)((2 * i + 1) * source / (2 * target)), 1};
    int64_t first = (2 * i * source + target) / (2 * target);
    return (footprint){(int32_t)first,
                       (int32_t)((2 * (i + 1) * source + target) / (2 * target) - first)};
}

/* `sums` is room for a row of the image. */
static void resample_row(const io_image *image, footprint rows, const footprint *columns, int width,
                         uint32_t *restrict sums, uint8_t *restrict to) {
    size_t stride = image_stride(image);
    const uint8_t *from = (const uint8_t *)image->data + rows.first * stride;
    memset(sums, 0, stride * sizeof *sums);
    for (int row = 0; row < rows.count; row++, from += stride)
        for (size_t i = 0; i < stride; i++)
            sums[i] += from[i];
    for (int x = 0; x < width; x++) {
        int64_t totals[3] = {0}, count = (int64_t)rows.count * columns[x].count;
        for (size_t i = 0; i < (size_t)columns[x].count; i++)
            for (size_t c = 0; c < 3; c++)
                totals[c] += sums[3 * (columns[x].first + i) + c];
        double share = 1 / (double)count;
        for (int c = 0; c < 3; c++) /* the quarter keeps a tie from rounding down */
            *to++ = (uint8_t)(((double)totals[c] + 0.25) * share + 0.5);
    }
}

bool resample_rgb(io_image *image, int width, int height, io_image *scratch) {
    if (image->width == width && image->height == height)
        return true;
    footprint *columns = calloc(width, sizeof *columns);
    uint32_t *sums = calloc(image_stride(image), sizeof *sums);
    if (!columns || !sums)
        cli_out_of_memory();
    bool done = columns && sums && image_allocate(scratch, width, height, 3, TERRACE_U8);
    for (int x = 0; done && x < width; x++)
        columns[x] = footprint_of(x, width, image->width);
    for (int y = 0; done && y < height; y++)
        resample_row(image, footprint_of(y, height, image->height), columns, width, sums,
                     (uint8_t *)scratch->data + y * image_stride(scratch));
    if (done)
        image_swap(image, scratch);
    free(columns);
    free(sums);
    return done;
}

bool same_aspect(int width, int height, int other_width, int other_height) {
    double ratio = (double)width * other_height / ((double)height * other_width);
    return fabs(log(ratio)) <= ASPECT_TOLERANCE;
}
