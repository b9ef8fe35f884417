/* Frames of bare samples in the layouts that ffmpeg names. */
#include "tools/io/pixel_format.h"

#include "tools/io/samples.h"
#include "tools/io/yuv.h"
#include "tools/runtime/message.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first of each layout is the name that is printed. */
static const struct {
    const char *name;
    pixel_layout layout;
    bool full_range;
} FAMILIES[] = {{"gray", PLANES_GRAY, true},    {"yuv420p", PLANES_420, false},
                {"yuv422p", PLANES_422, false}, {"yuv444p", PLANES_444, false},
                {"rgb24", PACKED_RGB, true},    {"bgr24", PACKED_BGR, true},
                {"yuv400p", PLANES_GRAY, true}, {"yuvj420p", PLANES_420, true},
                {"yuvj422p", PLANES_422, true}, {"yuvj444p", PLANES_444, true}};

/* ---- Names ---- */

static bool is_packed(const pixel_format *format) {
    return format->layout >= PACKED_RGB;
}

static bool parse_depth(const char *text, pixel_format *format) {
    if (!*text)
        return true;
    bool floats = format->layout == PLANES_GRAY && !strncasecmp(text, "f32", 3);
    char *end;
    long bits = strtol(text + floats, &end, 10);
    format->bits = (int)bits;
    format->big_endian = !strcasecmp(end, "be");
    return !is_packed(format) && (floats ? bits == FLOAT_BITS : bits >= 8 && bits <= 16) &&
           (!*end || format->big_endian || !strcasecmp(end, "le"));
}

bool pixel_format_parse(const char *name, pixel_format *format) {
    for (size_t i = 0; i < sizeof FAMILIES / sizeof *FAMILIES; i++) {
        size_t length = strlen(FAMILIES[i].name);
        *format = (pixel_format){FAMILIES[i].layout, 8, false, FAMILIES[i].full_range};
        if (!strncasecmp(name, FAMILIES[i].name, length))
            return parse_depth(name + length, format);
    }
    return false;
}

bool pixel_format_from_option(const char *name, pixel_format *format) {
    return pixel_format_parse(name, format) ||
           cli_usage(
               "unknown pixel format '%s'; known are gray, gray9le to gray16le, grayf32le, "
               "yuv420p, yuv422p and yuv444p with 9le to 16le, their be forms, rgb24 and bgr24",
               name);
}

void pixel_format_name(const pixel_format *format, char *name, size_t size) {
    const char *family = FAMILIES[format->layout].name;
    if (format->bits == 8)
        snprintf(name, size, "%s", family);
    else
        snprintf(name, size, "%s%s%d%s", family, format->bits == FLOAT_BITS ? "f" : "",
                 format->bits, format->big_endian ? "be" : "le");
}

pixel_format pixel_format_for(const io_image *image, pixel_layout layout) {
    const yuv_layout *yuv = &image->yuv;
    if (yuv->bits && layout < PACKED_RGB) {
        pixel_layout own = yuv->down ? PLANES_420 : yuv->across ? PLANES_422 : PLANES_444;
        return (pixel_format){yuv->luma_only ? PLANES_GRAY : own, yuv->bits, false,
                              yuv->full_range};
    }
    if (layout >= PACKED_RGB)
        return (pixel_format){.layout = layout, .bits = 8};
    if (image->type == TERRACE_F32)
        return (pixel_format){.layout = PLANES_GRAY, .bits = FLOAT_BITS};
    uint32_t most = image_max_value(image);
    int bits = image->type == TERRACE_U8 ? 8
               : most < 512              ? 9
               : most < 1024             ? 10
               : most < 4096             ? 12
                                         : 16;
    return (pixel_format){.layout = layout, .bits = bits};
}

bool pixel_format_override(const sink_options *options, const io_image *image,
                           pixel_format *format) {
    if (options->pix_fmt && !pixel_format_from_option(options->pix_fmt, format))
        return false;
    format->full_range |= image->yuv.full_range && !image->yuv.luma_only;
    return true;
}

bool pixel_format_restored(const frame_writer *writer, pixel_format *format) {
    char name[24];
    return !writer->options->pix_fmt &&
           metadata_find_text(writer_storage(writer), METADATA_PIXEL_FORMAT, name, sizeof name) &&
           pixel_format_parse(name, format);
}

/* ---- Geometry ---- */

static terrace_sample_type type_of(const pixel_format *format) {
    return format->bits == 8 ? TERRACE_U8 : format->bits == FLOAT_BITS ? TERRACE_F32 : TERRACE_U16;
}

yuv_layout pixel_format_yuv(const pixel_format *format) {
    if (is_packed(format) || format->bits == FLOAT_BITS)
        return (yuv_layout){0};
    return (yuv_layout){format->bits, format->layout == PLANES_420 || format->layout == PLANES_422,
                        format->layout == PLANES_420, format->full_range,
                        format->layout == PLANES_GRAY};
}

/* The samples in one of the two planes that follow the luma. */
static size_t chroma_samples(const pixel_format *format, int width, int height) {
    if (format->layout == PLANES_GRAY || is_packed(format))
        return 0;
    yuv_layout yuv = pixel_format_yuv(format);
    return chroma_extent(width, yuv.across) * chroma_extent(height, yuv.down);
}

uint64_t pixel_format_frame_size(const pixel_format *format, int width, int height) {
    uint64_t first = (uint64_t)width * (uint64_t)height * (is_packed(format) ? 3 : 1);
    return (first + 2 * chroma_samples(format, width, height)) * sample_size(type_of(format));
}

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
    return image_allocate(planes, width, height, 3, type_of(format));
}

static const char FORMAT_LIMIT[] = "its pixel format; the stated bit depth or byte order is wrong";

static bool read_planes(frame_reader *reader, const pixel_format *format, int width, int height,
                        io_image *planes) {
    size_t bytes = pixel_format_frame_size(format, width, height);
    size_t size = sample_size(type_of(format));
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
        float min = image_sample(planes, first), max = min;
        for (size_t i = first; i < first + count; i++) {
            float sample = image_sample(planes, i);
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
    enum { MAX_NOISE = 8 }; /* at 8 bits */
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
    if (spread > (float)(MAX_NOISE << (format->bits - 8)))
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
    uint16_t neutral = htole16((uint16_t)(1u << (format->bits - 1)));
    if (reader->options->keep_names && (fill[0] != neutral || fill[1] != neutral))
        metadata_add(&reader->metadata, METADATA_CHROMA, fill, sizeof fill);
    return true;
}

static bool record_format(frame_reader *reader, const pixel_format *format) {
    char name[24];
    pixel_format_name(format, name, sizeof name);
    metadata_add(&reader->metadata, METADATA_PIXEL_FORMAT, name, strlen(name));
    return !is_packed(format) || reader_fail_restoring(reader, "depth is not written as RGB");
}

bool pixels_read(frame_reader *reader, const pixel_format *format, int width, int height,
                 io_image *image, bool skip) {
    size_t chroma = chroma_samples(format, width, height);
    bool yuv_color = chroma && reader->options->role == ROLE_COLOR;
    if (!reader_shape(reader, image, width, height, yuv_color || is_packed(format) ? 3 : 1,
                      yuv_color ? TERRACE_U8 : type_of(format), skip))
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
    size_t plane = chroma_samples(format, image->width, image->height);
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
        return format->bits != FLOAT_BITS ||
               cli_usage("%s: %s cannot hold colour; choose yuv420p or rgb24", output->name, name);
    if (is_packed(format) || sample_size(type_of(format)) < sample_size(image->type)) {
        char own[24];
        pixel_format fitting = pixel_format_for(image, PLANES_GRAY);
        pixel_format_name(&fitting, own, sizeof own);
        return cli_fail("%s: %s cannot hold %s depth; choose --pix-fmt %s", output->name, name,
                        sample_type_name(image->type), own);
    }
    return format->bits == FLOAT_BITS ||
           samples_within(output->name, image, (1u << format->bits) - 1,
                          "this pixel format; choose one with more bits");
}

bool pixels_write(frame_writer *writer, const pixel_format *format, const io_image *image) {
    size_t bytes = pixel_format_frame_size(format, image->width, image->height);
    pixel_layout own = image->channels == 3 ? PACKED_RGB : PLANES_GRAY;
    if (format->layout == own && type_of(format) == image->type)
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
