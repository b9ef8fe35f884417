/* Samples as files store them: byte order, declared ranges, and types wider than the codec's. */
#include "tools/io/samples.h"

#include "tools/runtime/message.h"

#include <math.h>
#include <string.h>

void swap_bytes(void *data, size_t count, size_t size) {
    if (size == 2)
        for (uint16_t *sample = data; count--; sample++)
            *sample = __builtin_bswap16(*sample);
    else if (size == 4)
        for (uint32_t *sample = data; count--; sample++)
            *sample = __builtin_bswap32(*sample);
    else if (size == 8)
        for (uint64_t *sample = data; count--; sample++)
            *sample = __builtin_bswap64(*sample);
}

static size_t sample_count(const io_image *image) {
    return image_pixels(image) * (size_t)image->channels;
}

bool samples_read(io_input *input, io_image *image, bool big_endian, bool skip) {
    if (skip)
        return input_skip(input, image_bytes(image));
    if (!input_read(input, image->data, image_bytes(image)))
        return false;
    if (big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(image->data, sample_count(image), sample_size(image->type));
    return true;
}

static stored_type own_type(const io_image *image) {
    return traits_of(image->type)->stored;
}

bool samples_write(frame_writer *writer, const io_image *image, bool big_endian) {
    byte_span samples = samples_as_stored(image, own_type(image), big_endian, &writer->scratch);
    return samples.data && output_write(&writer->output, samples.data, samples.size);
}

static uint32_t largest_sample(const io_image *image) {
    size_t count = sample_count(image);
    uint16_t largest = 0;
    const uint8_t *bytes = image->data;
    const uint16_t *words = image->data;
    if (image->type == TERRACE_U8)
        for (size_t i = 0; i < count; i++)
            largest = bytes[i] > largest ? bytes[i] : largest;
    else
        for (size_t i = 0; i < count; i++)
            largest = words[i] > largest ? words[i] : largest;
    return largest;
}

bool samples_within(const char *name, const io_image *image, uint32_t limit, const char *origin) {
    if (image->type == TERRACE_F32 || limit >= traits_of(image->type)->max ||
        largest_sample(image) <= limit)
        return true;
    size_t index = 0;
    while (image_sample(image, index) <= limit)
        index++;
    size_t pixel = index / (size_t)image->channels, width = (size_t)image->width;
    return cli_fail("%s: the sample %.0f at x=%zu, y=%zu is above %u, the limit of %s", name,
                    image_sample(image, index), pixel % width, pixel / width, limit, origin);
}

/* ---- Other types ---- */

bool stored_type_resolve(stored_type stored, terrace_sample_type *type) {
    for (*type = TERRACE_U8; *type < SAMPLE_I64; (*type)++)
        if (is_stored_as(*type, stored))
            return true;
    if (stored.size == 8)
        return stored.kind == 'i' || stored.kind == 'u';
    *type = stored.kind == 'f' ? TERRACE_F32 : TERRACE_I16;
    return stored.kind == 'f' ? stored.size == 2 : stored.kind == 'i' && stored.size == 1;
}

static float half_value(uint16_t half) {
    uint32_t bits = (uint32_t)(half & 0x7fff) << 13;
    float size;
    if (bits >= 0x1fu << 23) /* an infinity, or a NaN with its payload */
        bits |= 0xffu << 23;
    memcpy(&size, &bits, sizeof size);
    size = isfinite(size) ? size * 0x1p112f : size; /* from one exponent bias to the other */
    return half >> 15 ? -size : size;
}

bool samples_convert(io_input *input, stored_type stored, const uint8_t *from, size_t from_step,
                     io_image *image, size_t first, size_t to_step, size_t count) {
    size_t size = (size_t)stored.size;
    bool same = is_stored_as(image->type, stored);
    uint8_t *to = image->data;
    if (same && from_step == 1 && to_step == 1) {
        memcpy(to + first * size, from, count * size);
        return true;
    }
    if (stored.kind == 'f' && size == 2) {
        for (size_t i = 0; i < count; i++, from += from_step * size) {
            uint16_t half;
            memcpy(&half, from, sizeof half);
            ((float *)image->data)[first + i * to_step] = half_value(half);
        }
        return true;
    }
    for (size_t i = 0; i < count; i++, from += from_step * size) {
        size_t index = first + i * to_step;
        if (size == 1 && !same) {
            image_set_sample(image, index, (int8_t)*from);
            continue;
        }
        memcpy(to + index * size, from, size);
        if (!same && image_sample(image, index) < 0) /* a uint64 with its top bit set */
            return input_fail(input, "a 64-bit sample does not fit 32 bits; %s", INT64_ADVICE);
    }
    return true;
}

/* ---- Restoring other types ---- */

void samples_record_type(frame_reader *reader, stored_type stored, bool big_endian) {
    const char text[] = {big_endian ? '>' : '<', stored.kind, (char)('0' + stored.size)};
    bool own = is_stored_as(TERRACE_U8, stored) || is_stored_as(TERRACE_U16, stored) ||
               is_stored_as(TERRACE_F32, stored); /* the others may be narrowed */
    if (reader->options->keep_names && (big_endian || !own))
        metadata_add(&reader->metadata, METADATA_SAMPLE_TYPE, text, sizeof text);
}

/* Half floats come back as floats: they could not hold what lossy coding makes of them. */
stored_type samples_output_type(const frame_writer *writer, const io_image *image) {
    byte_span text = metadata_find(writer_storage(writer), METADATA_SAMPLE_TYPE);
    if (text.size != 3)
        return own_type(image);
    stored_type stored = {(char)text.data[1], text.data[2] - '0'};
    terrace_sample_type type;
    bool holds =
        stored_type_resolve(stored, &type) &&
        sample_is_float(type) == sample_is_float(image->type) &&
        (stored.kind == 'f' ? (size_t)stored.size : sample_size(type)) >= sample_size(image->type);
    return holds ? stored : own_type(image);
}

bool samples_output_big_endian(const frame_writer *writer) {
    byte_span text = metadata_find(writer_storage(writer), METADATA_SAMPLE_TYPE);
    return text.size && text.data[0] == '>';
}

/* Lossy coding may take a sample out of the range of the file's type. Its source was in that range,
 * so clamping only lessens the error. */
static void widen(const io_image *image, stored_type stored, void *to) {
    double span = ldexp(1, 8 * stored.size), min = stored.kind == 'i' ? -span / 2 : 0;
    double max = min + span - 1;
    for (size_t i = 0, count = sample_count(image); i < count; i++) {
        double value = image_sample(image, i);
        if (stored.kind == 'f')
            ((double *)to)[i] = value;
        else
            store_integer(to, i, (size_t)stored.size,
                          (int64_t)(value < min   ? min
                                    : value > max ? max
                                                  : value));
    }
}

byte_span samples_as_stored(const io_image *image, stored_type stored, bool big_endian,
                            io_image *scratch) {
    bool same = is_stored_as(image->type, stored);
    bool swapped = big_endian != HOST_IS_BIG_ENDIAN && stored.size > 1;
    if (same && !swapped)
        return (byte_span){image->data, image_bytes(image)};
    if (!image_allocate(scratch, image->width, image->height, image->channels * stored.size,
                        TERRACE_U8))
        return (byte_span){0};
    if (same)
        memcpy(scratch->data, image->data, image_bytes(image));
    else
        widen(image, stored, scratch->data);
    if (swapped)
        swap_bytes(scratch->data, sample_count(image), (size_t)stored.size);
    return (byte_span){scratch->data, image_bytes(scratch)};
}
