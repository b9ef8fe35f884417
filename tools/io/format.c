/* The table of file formats, and one open file of any of them. */
#include "tools/io/format.h"

#include "tools/io/channels.h"
#include "tools/io/container/container.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const file_format *const FORMATS[] = {
    &png_format,      &jpeg_format,    &pnm_format,    &pfm_format,
    &npy_format,      &tiff_format,    &y4m_format,    &raw_format,
    &exr_format,      &colmap_format,  &sintel_format, &video_format,
    &matroska_format, &foreign_format, &stream_format, NULL};

const file_format *format_named(const char *word) {
    for (const file_format *const *format = FORMATS; *format; format++)
        if (word_is_among(word, (*format)->extensions))
            return *format;
    return NULL;
}

const file_format *format_of_path(const char *path) {
    if (name_ends_with(path, ".geometric.bin") || name_ends_with(path, ".photometric.bin"))
        return &colmap_format;
    return format_named(path_extension(path));
}

bool format_check_name(const file_format *written, const char *path) {
    static const char others[] =
        "mka avif heic heif j2k j2c jls pam hdr dng fits dcm nii zip tar tgz "
        "bz2 xz zst lz4 7z bag mcap db3 oni ply pcd las laz obj txt csv json yaml xml";
    const char *extension = path_extension(path);
    const file_format *promised = format_of_path(path);
    if (promised
            ? promised == written || (promised == &raw_format && word_is_among(extension, "bin"))
            : !word_is_among(extension, others))
        return true;
    return cli_usage("%s: would hold %s data, which is not what .%s promises; name it *.%.*s", path,
                     written->name, extension, (int)strcspn(written->extensions, " "),
                     written->extensions);
}

/* Whether the first packet's checksum holds or, if it is long, the one on its length. */
static bool starts_with_packet(io_input *input) {
    const uint8_t *start;
    terrace_packet_info info = {.size = MAGIC_SIZE};
    terrace_status status = TERRACE_ERROR_TRUNCATED;
    while (status == TERRACE_ERROR_TRUNCATED && info.size <= INPUT_BUFFER_SIZE) {
        size_t wanted = info.size, size = input_peek(input, wanted, &start);
        status = terrace_probe(start, size, &info, NULL);
        if (status == TERRACE_ERROR_TRUNCATED && size < wanted)
            return false;
    }
    return status != TERRACE_ERROR_NOT_A_STREAM && status != TERRACE_ERROR_DAMAGED;
}

/* A layout may be meant for the colour alone, so an input without a telling name is not raw if it
 * starts as samples would not by chance. */
static const file_format *raw_unless_marked(io_input *input, const uint8_t *magic) {
    const file_format *const marked[] = {&y4m_format, &png_format, &npy_format, &video_format,
                                         NULL};
    for (const file_format *const *format = marked; *format; format++)
        if ((*format)->recognise(magic))
            return *format;
    return starts_with_packet(input) ? &stream_format : &raw_format;
}

/* Raw samples can look like anything, so there the name decides; elsewhere the content does. */
static const file_format *identify(frame_reader *reader, const char *path) {
    const uint8_t *start;
    uint8_t magic[MAGIC_SIZE] = {0};
    size_t size = input_peek(&reader->input, MAGIC_SIZE, &start);
    if (!size) {
        input_fail(&reader->input, "is empty");
        return NULL;
    }
    memcpy(magic, start, size);
    const file_format *named =
        reader->options->format ? reader->options->format : format_of_path(path);
    const raw_layout *raw = &reader->options->raw;
    if (named == &stream_format) /* which may start in the middle of a packet */
        return named;
    if (named == &raw_format && !reader->options->format && colmap_fills_file(&reader->input))
        return &colmap_format;
    if (named == &raw_format)
        return y4m_format.recognise(magic) ? &y4m_format : &raw_format;
    if (!named && (raw->size[0] || raw->pix_fmt))
        return raw_unless_marked(&reader->input, magic);
    if (named == &video_format && jpeg_format.recognise(magic)) /* Motion JPEG */
        return named;
    for (const file_format *const *format = FORMATS; *format; format++)
        if ((*format)->recognise && (*format)->recognise(magic))
            return *format;
    if (named == &foreign_format || named == &video_format ||
        (!named && reader->options->raw_fallback.size[0]))
        return named ? named : &raw_format;
    if (!named && container_probe(&reader->input))
        return &video_format;
    if (named)
        input_fail(&reader->input, "does not start as a %s file does; it is damaged or misnamed",
                   named->name);
    else
        input_fail(
            &reader->input,
            "is not PNG, PGM, PFM, npy, TIFF, OpenEXR, JPEG, Y4M, a video or a terrace stream. Raw "
            "samples need --size WxH and --pix-fmt NAME, a list of files is named *.txt, and a "
            "camera file goes after --camera");
    return NULL;
}

/* Terrace tracks are read as the stream that they hold. */
static const file_format *look_inside(frame_reader *reader) {
    bool holds_stream = false;
    reader->in_container = true;
    if (reader->options->role == ROLE_DEPTH && input_is_matroska(&reader->input) &&
        !container_holds_stream(&reader->input, reader->options->view.track, &holds_stream))
        return NULL;
    return holds_stream ? &stream_format : &video_format;
}

bool reader_open(frame_reader *reader, const char *path, const read_options *options) {
    *reader = (frame_reader){.options = options};
    if (!input_open(&reader->input, path))
        return false;
    const file_format *format = identify(reader, path);
    if (format == &video_format || (format == &stream_format && input_is_matroska(&reader->input)))
        format = look_inside(reader);
    if (format && format->state_size && !(reader->state = calloc(1, format->state_size)))
        cli_out_of_memory();
    else
        reader->format = format;
    reader->alone =
        format && format->one_frame && format == format_of_path(path) && reader->input.size >= 0;
    if (!reader->format)
        input_close(&reader->input);
    return reader->format != NULL;
}

void reader_close(frame_reader *reader) {
    if (!reader->format)
        return;
    if (reader->format->close)
        reader->format->close(reader);
    free(reader->state);
    trc_buffer_free(&reader->metadata);
    image_free(&reader->scratch);
    input_close(&reader->input);
    reader->format = NULL;
}

int64_t reader_max_pixels(const frame_reader *reader) {
    int64_t given = reader->options->limits.max_pixels;
    return given ? given : TERRACE_DEFAULT_MAX_PIXELS;
}

void reader_declare_nodata(frame_reader *reader, double value) {
    reader->info.nodata_count = isfinite(value); /* the others are holes anyway */
    reader->info.nodata[0] = isfinite(value) ? value : 0;
}

void reader_warn(frame_reader *reader, unread_kind kind, const char *format, ...) {
    enum { MAX_FILES = 3 };
    static atomic_int files[UNREAD_KINDS];
    bool muted = cli_mute(true);
    cli_mute(muted);
    if (muted || reader->options->role != ROLE_DEPTH || reader->warned & 1u << kind ||
        files[kind] >= MAX_FILES)
        return;
    reader->warned |= 1u << kind;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cli_warn("%s: %s%s", reader->input.name, text,
             ++files[kind] == MAX_FILES ? ". Further such files are not named" : "");
}

read_result reader_end_early(frame_reader *reader) {
    io_input *input = &reader->input;
    if (input->size < 0 || reader->frames_read > 1)
        return frame_if(input_fail(input, "has stray bytes after frame %" PRId64 "; it is damaged",
                                   reader->frames_read - 1));
    int64_t rest = input->size - input->position;
    reader_warn(reader, UNREAD_BYTES, "the %" PRId64 " byte%s after its image %s not read", rest,
                plural(rest), rest == 1 ? "is" : "are");
    return READ_END;
}

bool reader_shape(frame_reader *reader, io_image *image, int64_t width, int64_t height,
                  int channels, terrace_sample_type type, bool skip) {
    int max_side = reader->options->limits.max_side;
    max_side = max_side ? max_side : TERRACE_DEFAULT_MAX_SIDE;
    char size[48];
    snprintf(size, sizeof size, "%" PRId64 "x%" PRId64, width, height);
    if (width < 1 || height < 1)
        return input_fail(&reader->input, "a frame of %s has no pixels", size);
    if (width > max_side || height > max_side)
        return input_fail(&reader->input,
                          "%s is over the limit of %d pixels a side; --max-side raises it", size,
                          max_side);
    if (width * height > reader_max_pixels(reader))
        return input_fail(&reader->input,
                          "%s is over the limit of %" PRId64 " pixels; --max-pixels raises it",
                          size, reader_max_pixels(reader));
    int max_channels = reader->options->role == ROLE_COLOR ? 4 : MAX_CHANNELS;
    if (channels < 1 || channels > max_channels)
        return input_fail(&reader->input, "has %d channels, and 1 to %d can be read", channels,
                          max_channels);
    if (width * height * channels / 4 > reader_max_pixels(reader))
        return input_fail(&reader->input,
                          "%s with %d channels is over the limit; --max-pixels raises it", size,
                          channels);
    if (!skip)
        return image_allocate(image, (int)width, (int)height, channels, type);
    *image = (io_image){(int)width, (int)height,         channels,
                        type,       .data = image->data, .capacity = image->capacity};
    return true;
}

static bool finish_color(frame_reader *reader, io_image *image, bool skip) {
    const int *size = reader->options->depth_size;
    if (size[0] && !same_aspect(image->width, image->height, size[0], size[1]))
        return input_fail(&reader->input,
                          "the colour is %dx%d and the depth %dx%d, another aspect ratio; crop the "
                          "colour to the depth's view, or leave out --color",
                          image->width, image->height, size[0], size[1]);
    return skip || image->yuv.bits ||
           (channels_to_rgb(image, &reader->scratch) &&
            (!size[0] || resample_rgb(image, size[0], size[1], &reader->scratch)));
}

/* Decoding writes a file in the format of its name, and adds to it only if that holds sequences. */
static bool check_restorable(frame_reader *reader) {
    io_input *input = &reader->input;
    const file_format *format = reader->format;
    const char *name = format == &stream_format ? reader->tags.name : path_name(input->name);
    if (input->name == input_name("-") && !(format == &stream_format && *name))
        return true; /* the caller sees that there is no name */
    const char *obstacle =
        !*name                 ? "it has no name to keep"
        : !name_is_plain(name) ? "its name starts with a dot or holds a control character"
        : strlen(name) > NAME_MAX - strlen(".part") ? "its name is too long"
        : format == &stream_format                  ? NULL
        : !format->write                            ? "its format is not written"
        : format != format_of_path(name)            ? "its extension is not that of its format"
        : reader->frames_read > 1 && !(format->holds & HOLDS_SEQUENCE) ? "it holds several images"
                                                                       : NULL;
    return !obstacle || reader_fail_restoring(reader, obstacle);
}

bool reader_fail_restoring(frame_reader *reader, const char *obstacle) {
    return input_fail(
        &reader->input,
        "could not be restored as it is, since %s; change that, or leave out --keep-names",
        obstacle);
}

static bool finish_depth(frame_reader *reader, io_image *image, bool skip) {
    return skip || ((!reader->options->keep_names || check_restorable(reader)) &&
                    reader_select_depth(reader, image) &&
                    (!reader->metadata.failed || cli_out_of_memory()));
}

read_result reader_read(frame_reader *reader, io_image *image, bool skip) {
    trc_buffer_clear(&reader->metadata);
    read_result result = reader->format->read(reader, image, skip);
    if (result == READ_END && !reader->frames_read)
        input_fail(&reader->input, "holds no frames");
    if (result != READ_FRAME)
        return reader->input.failed ? READ_FAILED : result;
    reader->frames_read++;
    return frame_if(reader->options->role == ROLE_COLOR ? finish_color(reader, image, skip)
                                                        : finish_depth(reader, image, skip));
}
