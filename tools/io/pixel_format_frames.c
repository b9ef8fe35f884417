/* Reading and writing frames of bare samples. */
#include "tools/io/pixel_format.h"

#include "tools/io/samples.h"
#include "tools/io/yuv.h"
#include "tools/runtime/message.h"

#include <endian.h>
#include <string.h>

static void swap_red_and_blue(io_image *image) {
    uint8_t *pixel = image->data;
    for (size_t i = 0; i < image_pixels(image); i++, pixel += 3) {
        uint8_t red = pixel[0];
        pixel[0] = pixel[2];
        pixel[2] = red;
    }
}

/* ---- Reading ---- */

/* Gives an image room for all three planes, one after another. */
static bool allocate_planes(io_image *planes, const pixel_format *format, int width, int height) {
    return image_allocate(planes, width, height, 3, pixel_format_type(format));
}

static const char FORMAT_LIMIT[] = "its pixel format; the stated bit depth or byte order is wrong";

static bool read_planes(frame_reader *reader, const pixel_format *format, int width, int height,
                        io_image *planes) {
    size_t bytes = pixel_format_frame_size(format, width, height);
    size_t size = sample_size(pixel_format_type(format));
    if (!allocate_planes(planes, format, width, height) ||
        !input_read(&reader->input, planes->data, bytes))
        return false;
    if (format->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(planes->data, bytes / size, size);
    return true;
}

static bool read_yuv_color(frame_reader *reader, const pixel_format *format, io_image *image) {
    if (!read_planes(reader, format, image->width, image->height, &reader->scratch))
        return false;
    yuv_to_rgb(pixel_format_yuv(format), &reader->scratch, image);
    return true;
}

static bool read_yuv_as_stored(frame_reader *reader, const pixel_format *format, io_image *image) {
    if (!read_planes(reader, format, image->width, image->height, image))
        return false;
    yuv_layout yuv = image->yuv = pixel_format_yuv(format);
    io_image luma = {image->width, image->height, 1, image->type, .data = image->data};
    io_image chroma = {(int)chroma_extent(image->width, yuv.across),
                       2 * (int)chroma_extent(image->height, yuv.down), 1, image->type,
                       .data = (uint8_t *)image->data + image_bytes(&luma)};
    uint32_t limit = (1u << format->bits) - 1;
    return samples_within(reader->input.name, &luma, limit, FORMAT_LIMIT) &&
           (yuv.luma_only || samples_within(reader->input.name, &chroma, limit, FORMAT_LIMIT));
}

/* The largest step between two samples of one chroma plane. */
static float chroma_spread(const io_image *planes) {
    size_t count = (size_t)planes->width * (size_t)planes->height / 2,
           size = sample_size(planes->type);
    float spread = 0;
    for (size_t first = 0; first < 2 * count; first += count) {
        const uint8_t *plane = (const uint8_t *)planes->data + first * size;
        if (!memcmp(plane, plane + size, (count - 1) * size))
            continue;
        float min = (float)image_sample(planes, first), max = min;
        for (size_t i = first; i < first + count; i++) {
            float sample = (float)image_sample(planes, i);
            min = sample < min ? sample : min;
            max = sample > max ? sample : max;
        }
        spread = max - min > spread ? max - min : spread;
    }
    return spread;
}

/* Depth leaves its chroma unused, though a lossy video codec may have added a little noise. */
static bool read_unused_chroma(frame_reader *reader, const pixel_format *format,
                               const io_image *luma) {
    static const float MAX_NOISE = 8.0f / 256; /* of the range */
    const char *channel = reader->options->channels.channel;
    yuv_layout yuv = pixel_format_yuv(format);
    io_image *planes = &reader->scratch;
    if (channel && channel_number(channel) != 0)
        return input_fail(&reader->input, "is YUV, where only the luma, --channel 0, can be depth");
    if (!image_allocate(planes, (int)chroma_extent(luma->width, yuv.across),
                        2 * (int)chroma_extent(luma->height, yuv.down), 1, luma->type) ||
        !samples_read(&reader->input, planes, format->big_endian, false))
        return false;
    float spread = channel ? 0 : chroma_spread(planes);
    if (spread > (float)(1u << format->bits) * MAX_NOISE)
        return input_fail(&reader->input,
                          "its chroma varies in frame %lld, so it is a colour picture or its pixel "
                          "format is another; if the luma alone is the depth, give --channel 0",
                          (long long)reader->frames_read);
    if (spread > 0)
        reader_warn(
            reader, UNREAD_CHROMA,
            "its chroma varies a little, and is not read; --channel 0 says that this is meant");
    uint16_t fill[2] = {htole16((uint16_t)image_sample(planes, 0)),
                        htole16((uint16_t)image_sample(planes, image_pixels(planes) / 2))};
    uint16_t neutral = htole16((uint16_t)((1u << format->bits) / 2));
    if (reader->options->keep_names && (fill[0] != neutral || fill[1] != neutral))
        metadata_add(&reader->metadata, METADATA_CHROMA, fill, sizeof fill);
    return true;
}

static bool record_format(frame_reader *reader, const pixel_format *format) {
    char name[24];
    pixel_format_name(format, name, sizeof name);
    metadata_add(&reader->metadata, METADATA_PIXEL_FORMAT, name, strlen(name));
    return !pixel_format_is_packed(format) ||
           reader_fail_restoring(reader, "depth is not written as RGB");
}

bool pixels_read(frame_reader *reader, const pixel_format *format, int width, int height,
                 io_image *image, bool skip) {
    size_t chroma = pixel_format_chroma_samples(format, width, height);
    bool yuv_color = chroma && reader->options->role == ROLE_COLOR;
    if (!reader_shape(reader, image, width, height,
                      yuv_color || pixel_format_is_packed(format) ? 3 : 1,
                      yuv_color ? TERRACE_U8 : pixel_format_type(format), skip))
        return false;
    if (skip)
        return input_skip(&reader->input, pixel_format_frame_size(format, width, height));
    if (reader->options->keep_yuv && pixel_format_yuv(format).bits)
        return read_yuv_as_stored(reader, format, image);
    if (yuv_color)
        return read_yuv_color(reader, format, image);
    if (!samples_read(&reader->input, image, format->big_endian, false) ||
        (chroma && !read_unused_chroma(reader, format, image)) ||
        (reader->options->keep_names && !record_format(reader, format)))
        return false;
    if (format->layout == PACKED_BGR)
        swap_red_and_blue(image);
    if (format->bits > 8 && format->bits < 16)
        image->max_value = (1u << format->bits) - 1;
    return samples_within(reader->input.name, image, image_max_value(image), FORMAT_LIMIT);
}

/* ---- Writing ---- */

static void depth_to_planes(const pixel_format *format, const io_image *image, byte_span chroma,
                            io_image *planes) {
    enum { RUN = 1024 };
    float values[RUN];
    size_t pixels = image_pixels(image);
    size_t plane = pixel_format_chroma_samples(format, image->width, image->height);
    for (size_t first = 0; first < pixels; first += RUN) {
        size_t count = pixels - first < RUN ? pixels - first : RUN;
        image_get_floats(image, first, count, values);
        image_set_floats(planes, first, count, values);
    }
    for (size_t c = 0; c < 2 && plane; c++) {
        unsigned fill = chroma.size == 4
                            ? chroma.data[2 * c] | (unsigned)chroma.data[2 * c + 1] << 8
                            : 1u << (format->bits - 1);
        for (size_t i = 0; i < RUN; i++)
            values[i] = (float)(format->bits == 8 ? fill & UINT8_MAX : fill);
        for (size_t first = 0; first < plane; first += RUN)
            image_set_floats(planes, pixels + c * plane + first,
                             plane - first < RUN ? plane - first : RUN, values);
    }
}

bool pixels_can_hold(const io_output *output, const pixel_format *format, const io_image *image) {
    char name[24];
    pixel_format_name(format, name, sizeof name);
    if (image->channels == 3)
        return format->bits != WORD_BITS ||
               cli_usage("%s: %s cannot hold colour; choose yuv420p or rgb24", output->name, name);
    if (pixel_format_is_packed(format) || (image->type == TERRACE_F32 && !format->floats) ||
        sample_size(pixel_format_type(format)) < sample_size(image->type)) {
        char own[24];
        pixel_format fitting = pixel_format_for(image, PLANES_GRAY);
        pixel_format_name(&fitting, own, sizeof own);
        return cli_fail("%s: %s cannot hold %s depth; choose --pix-fmt %s", output->name, name,
                        sample_type_name(image->type), own);
    }
    return format->bits == WORD_BITS ||
           samples_within(output->name, image, (1u << format->bits) - 1,
                          "this pixel format; choose one with more bits");
}

bool pixels_write(frame_writer *writer, const pixel_format *format, const io_image *image) {
    size_t bytes = pixel_format_frame_size(format, image->width, image->height);
    pixel_layout own = image->channels == 3 ? PACKED_RGB : PLANES_GRAY;
    if (format->layout == own && pixel_format_type(format) == image->type)
        return samples_write(writer, image, format->big_endian);
    io_image *planes = &writer->scratch;
    if (!allocate_planes(planes, format, image->width, image->height))
        return false;
    if (image->yuv.bits) {
        memcpy(planes->data, image->data, bytes);
    } else if (format->layout == PACKED_BGR) {
        memcpy(planes->data, image->data, bytes);
        swap_red_and_blue(planes);
    } else if (image->channels == 3) {
        rgb_to_luma(pixel_format_yuv(format), image, planes);
        if (format->layout != PLANES_GRAY)
            rgb_to_chroma(pixel_format_yuv(format), image, planes);
    } else {
        byte_span storage = writer->options->pix_fmt ? (byte_span){0} : writer_storage(writer);
        depth_to_planes(format, image, metadata_find(storage, METADATA_CHROMA), planes);
    }
    if (format->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(planes->data, bytes / sample_size(planes->type), sample_size(planes->type));
    return output_write(&writer->output, planes->data, bytes);
}
