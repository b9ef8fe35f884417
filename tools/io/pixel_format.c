/* The layouts of bare samples that ffmpeg names, and their sizes. */
#include "tools/io/pixel_format.h"

#include "tools/runtime/message.h"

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

bool pixel_format_is_packed(const pixel_format *format) {
    return format->layout >= PACKED_RGB;
}

static bool parse_depth(const char *text, pixel_format *format) {
    if (!*text)
        return true;
    bool floats = format->layout == PLANES_GRAY && !strncasecmp(text, "f32", 3);
    char *end;
    long bits = strtol(text + floats, &end, 10);
    format->bits = (int)bits;
    format->floats = floats;
    format->big_endian = !strcasecmp(end, "be");
    return !pixel_format_is_packed(format) &&
           (bits == WORD_BITS ? format->layout == PLANES_GRAY
                              : !floats && bits >= 8 && bits <= 16) &&
           (!*end || format->big_endian || !strcasecmp(end, "le"));
}

bool pixel_format_parse(const char *name, pixel_format *format) {
    for (size_t i = 0; i < sizeof FAMILIES / sizeof *FAMILIES; i++) {
        size_t length = strlen(FAMILIES[i].name);
        *format = (pixel_format){FAMILIES[i].layout, 8, .full_range = FAMILIES[i].full_range};
        if (!strncasecmp(name, FAMILIES[i].name, length))
            return parse_depth(name + length, format);
    }
    return false;
}

bool pixel_format_from_option(const char *name, pixel_format *format) {
    return pixel_format_parse(name, format) ||
           cli_usage(
               "unknown pixel format '%s'; known are gray, gray9le to gray16le, gray32le, "
               "grayf32le, "
               "yuv420p, yuv422p and yuv444p with 9le to 16le, their be forms, rgb24 and bgr24",
               name);
}

void pixel_format_name(const pixel_format *format, char *name, size_t size) {
    const char *family = FAMILIES[format->layout].name;
    if (format->bits == 8)
        snprintf(name, size, "%s", family);
    else
        snprintf(name, size, "%s%s%d%s", family, format->floats ? "f" : "", format->bits,
                 format->big_endian ? "be" : "le");
}

pixel_format pixel_format_for(const io_image *image, pixel_layout layout) {
    const yuv_layout *yuv = &image->yuv;
    if (yuv->bits && layout < PACKED_RGB) {
        pixel_layout own = yuv->down ? PLANES_420 : yuv->across ? PLANES_422 : PLANES_444;
        return (pixel_format){yuv->luma_only ? PLANES_GRAY : own, yuv->bits,
                              .full_range = yuv->full_range};
    }
    if (layout >= PACKED_RGB)
        return (pixel_format){.layout = layout, .bits = 8};
    if (image->type == TERRACE_F32 || (image->type == TERRACE_U32 && layout == PLANES_GRAY))
        return (pixel_format){PLANES_GRAY, WORD_BITS, .floats = image->type == TERRACE_F32};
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

terrace_sample_type pixel_format_type(const pixel_format *format) {
    return format->bits == 8           ? TERRACE_U8
           : format->floats            ? TERRACE_F32
           : format->bits == WORD_BITS ? TERRACE_U32
                                       : TERRACE_U16;
}

yuv_layout pixel_format_yuv(const pixel_format *format) {
    if (pixel_format_is_packed(format) || format->bits == WORD_BITS)
        return (yuv_layout){0};
    return (yuv_layout){format->bits,
                        format->layout == PLANES_420 || format->layout == PLANES_422,
                        format->layout == PLANES_420,
                        format->full_range,
                        format->layout == PLANES_GRAY,
                        MATRIX_BT601};
}

size_t pixel_format_chroma_samples(const pixel_format *format, int width, int height) {
    if (format->layout == PLANES_GRAY || pixel_format_is_packed(format))
        return 0;
    yuv_layout yuv = pixel_format_yuv(format);
    return chroma_extent(width, yuv.across) * chroma_extent(height, yuv.down);
}

uint64_t pixel_format_frame_size(const pixel_format *format, int width, int height) {
    uint64_t first = (uint64_t)width * (uint64_t)height * (pixel_format_is_packed(format) ? 3 : 1);
    return (first + 2 * pixel_format_chroma_samples(format, width, height)) *
           sample_size(pixel_format_type(format));
}
