/* An image in memory, and reading or writing a file that holds one. */
#include "tools/io/image.h"

#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>

bool image_allocate(io_image *image, int width, int height, int channels,
                    terrace_sample_type type) {
    *image =
        (io_image){width, height, channels, type, .data = image->data, .capacity = image->capacity};
    size_t size;
    if (__builtin_mul_overflow(image_stride(image), (size_t)height, &size))
        return cli_out_of_memory();
    if (size <= image->capacity)
        return true;
    free(image->data);
    image->data = malloc(size);
    image->capacity = image->data ? size : 0;
    return image->data || cli_out_of_memory();
}

bool image_copy(io_image *to, const io_image *from) {
    if (!image_allocate(to, from->width, from->height, from->channels, from->type))
        return false;
    to->max_value = from->max_value;
    to->yuv = from->yuv;
    memcpy(to->data, from->data, image_bytes(from));
    return true;
}

void image_free(io_image *image) {
    free(image->data);
    *image = (io_image){0};
}

void image_get_floats(const io_image *image, size_t first, size_t count, float *restrict values) {
    const void *from = (const char *)image->data + first * sample_size(image->type);
    if (image->type == TERRACE_F32)
        memcpy(values, from, count * sizeof *values);
    else if (image->type == TERRACE_U16)
        for (size_t i = 0; i < count; i++)
            values[i] = ((const uint16_t *)from)[i];
    else if (image->type == TERRACE_U8)
        for (size_t i = 0; i < count; i++)
            values[i] = ((const uint8_t *)from)[i];
    else
        for (size_t i = 0; i < count; i++)
            values[i] = (float)image_sample(image, first + i);
}

void image_row_as_doubles(const io_image *depth, int y, double *restrict values) {
    size_t width = (size_t)depth->width, first = (size_t)y * width;
    if (depth->type == TERRACE_U16)
        for (size_t x = 0; x < width; x++)
            values[x] = ((const uint16_t *)depth->data)[first + x];
    else if (depth->type == TERRACE_F32)
        for (size_t x = 0; x < width; x++)
            values[x] = ((const float *)depth->data)[first + x];
    else
        for (size_t x = 0; x < width; x++)
            values[x] = image_sample(depth, first + x);
}

void image_set_sample(io_image *image, size_t index, double value) {
    size_t size = sample_size(image->type);
    if (image->type == TERRACE_F32)
        ((float *)image->data)[index] = (float)value;
    else if (image->type == SAMPLE_F64)
        ((double *)image->data)[index] = value;
    else
        store_integer(image->data, index, size, (int64_t)value);
}

void image_set_floats(io_image *image, size_t first, size_t count, const float *restrict values) {
    void *to = (char *)image->data + first * sample_size(image->type);
    if (image->type == TERRACE_F32)
        memcpy(to, values, count * sizeof *values);
    else if (image->type == TERRACE_U16)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)to)[i] = (uint16_t)values[i];
    else if (image->type == TERRACE_U8)
        for (size_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = (uint8_t)values[i];
    else
        for (size_t i = 0; i < count; i++)
            image_set_sample(image, first + i, values[i]);
}

bool image_convert(const char *name, const io_image *from, terrace_sample_type type,
                   const char *advice, io_image *to) {
    if (!image_allocate(to, from->width, from->height, from->channels, type))
        return false;
    size_t channels = (size_t)from->channels, width = (size_t)from->width;
    for (size_t i = 0, count = image_pixels(from) * channels; i < count; i++) {
        double value = image_sample(from, i);
        if (!sample_fits(type, value))
            return cli_fail("%s: the sample %.16g at x=%zu, y=%zu does not fit %s; %s", name, value,
                            i / channels % width, i / channels / width, traits_of(type)->dtype,
                            advice);
        image_set_sample(to, i, value);
    }
    return true;
}

static bool read_first_frame(const char *path, frame_role role, io_image *image) {
    read_options options = {.role = role};
    frame_reader reader;
    if (!output_protect(path) || !reader_open(&reader, path, &options))
        return false;
    bool done = reader_read(&reader, image, false) == READ_FRAME;
    reader_close(&reader);
    return done;
}

bool image_read_depth(const char *path, io_image *image) {
    return read_first_frame(path, ROLE_DEPTH, image);
}

bool image_read_color(const char *path, io_image *image) {
    return read_first_frame(path, ROLE_COLOR, image);
}

bool image_write(const char *path, const io_image *image, bool force) {
    frame_sink *sink = sink_open(&(sink_options){.path = path, .force = force});
    return sink && sink_close(sink, sink_write(sink, image, 0, NULL));
}
