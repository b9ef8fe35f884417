/* Samples as files store them: byte order, declared ranges, and types wider than the codec's. */
#include "tools/io/samples.h"

#include "tools/runtime/message.h"

#include <float.h>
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
    return (stored_type){image->type == TERRACE_F32 ? 'f' : 'u', (int)sample_size(image->type)};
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
    if (image->type == TERRACE_F32 || limit >= (image->type == TERRACE_U8 ? 255u : 65535u) ||
        largest_sample(image) <= limit)
        return true;
    size_t index = 0;
    while (image_sample(image, index) <= (float)limit)
        index++;
    size_t pixel = index / (size_t)image->channels, width = (size_t)image->width;
    return cli_fail("%s: the sample %.0f at x=%zu, y=%zu is above %u, the limit of %s", name,
                    image_sample(image, index), pixel % width, pixel / width, limit, origin);
}

/* ---- Other types ---- */

bool stored_type_resolve(stored_type stored, terrace_sample_type *type) {
    bool wide = stored.size == 2 || stored.size == 4 || stored.size == 8;
    *type = stored.kind == 'f' ? TERRACE_F32 : wide ? TERRACE_U16 : TERRACE_U8;
    return stored.kind == 'f'
               ? wide
               : (stored.kind == 'u' || stored.kind == 'i') && (wide || stored.size == 1);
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

static double stored_value(stored_type stored, const uint8_t *from) {
    union {
        uint8_t u1;
        int8_t i1;
        uint16_t u2;
        int16_t i2;
        uint32_t u4;
        int32_t i4;
        uint64_t u8;
        int64_t i8;
        double f8;
    } value;
    bool is_signed = stored.kind == 'i';
    switch (stored.size) {
    case 1:
        memcpy(&value, from, 1);
        return is_signed ? value.i1 : value.u1;
    case 2:
        memcpy(&value, from, 2);
        return is_signed ? value.i2 : value.u2;
    case 4:
        memcpy(&value, from, 4);
        return is_signed ? (double)value.i4 : (double)value.u4;
    default:
        memcpy(&value, from, 8);
        return stored.kind == 'f' ? value.f8 : is_signed ? (double)value.i8 : (double)value.u8;
    }
}

static bool store(io_input *input, double value, io_image *image, size_t index) {
    if (image->type == TERRACE_F32) {
        if (isfinite(value) && (fabs(value) > FLT_MAX || (double)(float)value != value))
            return input_fail(input,
                              "the 64-bit sample %.17g does not fit a 32-bit float exactly; round "
                              "the data first, with numpy's a.astype('float32')",
                              value);
        ((float *)image->data)[index] = (float)value;
    } else if (value < 0 || value > 65535) {
        return input_fail(input,
                          "the sample %.0f is outside 0 to 65535, the range of integer depth; save "
                          "the data as floats, with numpy's a.astype('float32')",
                          value);
    } else if (image->type == TERRACE_U16) {
        ((uint16_t *)image->data)[index] = (uint16_t)value;
    } else {
        ((uint8_t *)image->data)[index] = (uint8_t)value;
    }
    return true;
}

bool samples_convert(io_input *input, stored_type stored, const uint8_t *from, size_t from_step,
                     io_image *image, size_t first, size_t to_step, size_t count) {
    size_t size = (size_t)stored.size;
    bool same = stored.kind != 'i' && size == sample_size(image->type);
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
        if (same)
            memcpy(to + (first + i * to_step) * size, from, size);
        else if (!store(input, stored_value(stored, from), image, first + i * to_step))
            return false;
    }
    return true;
}

/* ---- Restoring other types ---- */

void samples_record_type(frame_reader *reader, stored_type stored, bool big_endian) {
    const char text[] = {big_endian ? '>' : '<', stored.kind, (char)('0' + stored.size)};
    bool own = stored.kind == 'u' ? stored.size <= 2 : stored.kind == 'f' && stored.size == 4;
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
    bool holds = stored_type_resolve(stored, &type) && type == image->type &&
                 (size_t)stored.size >= sample_size(type);
    return holds ? stored : own_type(image);
}

bool samples_output_big_endian(const frame_writer *writer) {
    byte_span text = metadata_find(writer_storage(writer), METADATA_SAMPLE_TYPE);
    return text.size && text.data[0] == '>';
}

/* Lossy coding may take a sample past the top of a signed type. Its source was not past it, so
 * clamping only lessens the error. */
static void widen(const io_image *image, stored_type stored, void *to) {
    float max = stored.kind != 'i' ? INFINITY
                : stored.size == 1 ? INT8_MAX
                : stored.size == 2 ? INT16_MAX
                                   : INFINITY;
    for (size_t i = 0, count = sample_count(image); i < count; i++) {
        float value = image_sample(image, i);
        value = value > max ? max : value;
        if (stored.kind == 'f')
            ((double *)to)[i] = value;
        else if (stored.size == 1)
            ((uint8_t *)to)[i] = (uint8_t)value;
        else if (stored.size == 2)
            ((uint16_t *)to)[i] = (uint16_t)value;
        else if (stored.size == 4)
            ((uint32_t *)to)[i] = (uint32_t)value;
        else
            ((uint64_t *)to)[i] = (uint64_t)value;
    }
}

byte_span samples_as_stored(const io_image *image, stored_type stored, bool big_endian,
                            io_image *scratch) {
    bool same = stored.kind == own_type(image).kind && stored.size == own_type(image).size;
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
