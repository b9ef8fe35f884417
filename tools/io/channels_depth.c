/* From the channels that a file stores to its depth. No channel that says anything is dropped
 * unless the user has chosen another. */
#include "tools/io/format.h"
#include "tools/runtime/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Checking what is dropped ---- */

/* Inlined for each sample size, so that the comparisons become single instructions. */
static inline size_t count_equal(const uint8_t *data, size_t pixels, size_t step, int channels,
                                 size_t size) {
    for (size_t i = 0; i < pixels; i++, data += step)
        for (size_t c = 1; c < (size_t)channels; c++)
            if (memcmp(data, data + c * size, size) != 0)
                return i;
    return pixels;
}

/* The first pixel whose first `channels` samples differ, or the number of pixels. */
static size_t first_difference(const io_image *image, int channels) {
    size_t pixels = image_pixels(image), size = sample_size(image->type);
    size_t step = (size_t)image->channels * size;
    return channels == 1 ? pixels
           : size == 1   ? count_equal(image->data, pixels, step, channels, 1)
           : size == 2   ? count_equal(image->data, pixels, step, channels, 2)
           : size == 4   ? count_equal(image->data, pixels, step, channels, 4)
                         : count_equal(image->data, pixels, step, channels, 8);
}

static bool is_hole(const frame_reader *reader, const io_image *image, size_t first, int channels) {
    double value = image_sample(image, first);
    for (size_t c = 1; c < (size_t)channels && value == 0; c++) /* packed depth */
        value = image_sample(image, first + c);
    for (int i = 0; i < reader->info.nodata_count; i++)
        if (value == reader->info.nodata[i])
            return true;
    return value == 0 || !isfinite(value);
}

/* Whether the last channel is constant, or is opaque everywhere but at holes. */
static bool alpha_says_nothing(const frame_reader *reader, const io_image *image) {
    size_t step = (size_t)image->channels, end = image_pixels(image) * step, i = step - 1;
    double opaque = image_sample(image, i);
    while (i < end && image_sample(image, i) == opaque)
        i += step;
    if (i >= end)
        return true;
    opaque = fmax(opaque, image_sample(image, i));
    if (opaque != UINT8_MAX && opaque != (sample_is_float(image->type) ? 1 : UINT16_MAX))
        return false;
    for (i = 0; i < end; i += step) {
        double alpha = image_sample(image, i + step - 1);
        if (alpha != opaque && (alpha != 0 || !is_hole(reader, image, i, image->channels - 1)))
            return false;
    }
    return true;
}

static bool check_alpha(frame_reader *reader, const io_image *image) {
    return !reader->has_alpha || alpha_says_nothing(reader, image) ||
           first_difference(image, image->channels) == image_pixels(image) ||
           input_fail(&reader->input,
                      "its alpha channel varies, so it holds data too%s; choose the depth with "
                      "--channel %s",
                      image->channels == 2 && image->type == TERRACE_U8
                          ? ", perhaps half of each 16-bit sample"
                          : "",
                      reader->channel_names  ? reader->channel_names
                      : image->channels == 2 ? "0 or 1"
                                             : "0 to 3");
}

static bool check_equal_channels(frame_reader *reader, const io_image *image) {
    int channels = image->channels - reader->has_alpha;
    size_t pixel = first_difference(image, channels), width = (size_t)image->width;
    if (pixel == image_pixels(image))
        return true;
    if (channels == 3 && image->type == TERRACE_U8)
        return input_fail(&reader->input,
                          "is a colour picture, not depth: its channels differ at x=%zu, y=%zu. "
                          "False colour cannot be turned back; give the one-channel file that it "
                          "was made from. Depth that is packed in R, G and B needs --packing carla "
                          "or --packing rgb24, and depth in one of them --channel 0, 1 or 2",
                          pixel % width, pixel / width);
    char numbers[24];
    snprintf(numbers, sizeof numbers, "0 to %d", image->channels - 1);
    return input_fail(
        &reader->input,
        "%sits %d channels differ at x=%zu, y=%zu; choose the depth with --channel %s",
        channels == 3 ? "may be a colour picture: " : "", image->channels, pixel % width,
        pixel / width, reader->channel_names ? reader->channel_names : numbers);
}

/* ---- Keeping one ---- */

static inline void gather(uint8_t *data, size_t pixels, size_t first, size_t step, size_t size) {
    for (size_t i = 0; i < pixels; i++)
        memmove(data + i * size, data + (first + i * step) * size, size);
}

static void keep_channel(io_image *image, size_t channel) {
    size_t pixels = image_pixels(image), step = (size_t)image->channels;
    if (image->type == TERRACE_U8)
        gather(image->data, pixels, channel, step, 1);
    else if (image->type == TERRACE_U16)
        gather(image->data, pixels, channel, step, 2);
    else
        gather(image->data, pixels, channel, step, sample_size(image->type));
    image->channels = 1;
}

int channel_number(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits < 6 && !text[digits] ? (int)strtol(text, NULL, 10) : -1;
}

static bool choose_channel(frame_reader *reader, io_image *image) {
    const char *wanted = reader->options->channels.channel;
    if (image->channels == 1)
        return true;
    int channel = wanted ? channel_number(wanted) : 0;
    if (channel < 0 || channel >= image->channels)
        return input_fail(&reader->input, "has no channel '%s'; --channel takes 0 to %d for it",
                          wanted, image->channels - 1);
    if (!wanted && !(check_equal_channels(reader, image) && check_alpha(reader, image)))
        return false;
    keep_channel(image, (size_t)channel);
    return true;
}

static bool unpack(frame_reader *reader, io_image *image, depth_packing packing) {
    if (!packing_suits(packing, image))
        return input_fail(&reader->input, "has %d %s channel%s, but this --packing is for %s",
                          image->channels, sample_type_name(image->type), plural(image->channels),
                          packing == PACKING_SUNRGBD ? "16-bit grey" : "8-bit RGB");
    uint8_t code = (uint8_t)packing;
    metadata_add(&reader->metadata, METADATA_PACKING, &code, 1);
    reader->info.nodata_count = 0; /* they were packed values */
    return depth_unpack(packing, image, &reader->scratch);
}

bool reader_select_depth(frame_reader *reader, io_image *image) {
    depth_packing packing = reader->options->channels.packing;
    /* Floats and streams are unpacked already, as when they are compared with their source. */
    if (!packing || sample_is_float(image->type) || reader->format == &stream_format)
        return choose_channel(reader, image);
    return (packing == PACKING_SUNRGBD ? choose_channel(reader, image)
                                       : check_alpha(reader, image)) &&
           unpack(reader, image, packing);
}
