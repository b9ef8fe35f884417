/* Raw frames, whose size and pixel format come from options or the file's name. */
#include "tools/io/names.h"
#include "tools/io/pixel_format.h"
#include "tools/runtime/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int size[2];
    bool has_format;
    pixel_format format;
} raw_state;

static void scan_size(const char *word, int size[2]) {
    char *end;
    long width = strtol(word, &end, 10);
    long height = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (!*end && width > 0 && height > 0 && width <= INT_MAX && height <= INT_MAX) {
        size[0] = (int)width;
        size[1] = (int)height;
    }
}

/* Reads names such as v0_depth_2048x1088_yuv420p16le.yuv. */
static raw_state layout_in_name(const char *path) {
    raw_state found = {0};
    char name[NAME_MAX + 1], *rest;
    snprintf(name, sizeof name, "%s", path_name(path));
    char *dot = strrchr(name, '.');
    if (dot) /* frames.gray may well hold 16 bits */
        *dot = 0;
    for (char *word = strtok_r(name, "_-. ", &rest); word; word = strtok_r(NULL, "_-. ", &rest)) {
        pixel_format format;
        scan_size(word, found.size);
        if (pixel_format_parse(word, &format)) {
            found.format = format;
            found.has_format = true;
        }
    }
    return found;
}

static bool find_layout(frame_reader *reader, raw_state *state) {
    const raw_layout *given = &reader->options->raw, *fallback = &reader->options->raw_fallback;
    const char *name = reader->input.name,
               *prefix = reader->options->role == ROLE_COLOR ? "color-" : "";
    *state = layout_in_name(name);
    if (given->size[0] || !state->size[0])
        memcpy(state->size, given->size[0] ? given->size : fallback->size, sizeof state->size);
    const char *pix_fmt = given->pix_fmt      ? given->pix_fmt
                          : state->has_format ? NULL
                                              : fallback->pix_fmt;
    if (pix_fmt && !pixel_format_from_option(pix_fmt, &state->format))
        return false;
    /* Depth's gray says nothing of the colour's layout. */
    state->has_format |= given->pix_fmt || (pix_fmt && state->format.layout != PLANES_GRAY);
    if (!state->size[0] && !state->has_format)
        return cli_usage("%s: raw samples do not state their layout; give --%ssize WxH and "
                         "--%spix-fmt NAME, such as gray16le or yuv420p",
                         name, prefix, prefix);
    if (!state->size[0])
        return cli_usage("%s: raw samples do not state their size; give --%ssize WxH", name,
                         prefix);
    return state->has_format ||
           cli_usage("%s: raw samples do not state their format; give --%spix-fmt NAME, such as "
                     "gray16le or yuv420p",
                     name, prefix);
}

static bool check_length(frame_reader *reader, const raw_state *state, io_image *image) {
    if (!reader_shape(reader, image, state->size[0], state->size[1], 1, TERRACE_U8, true))
        return false;
    io_input *input = &reader->input;
    uint64_t frame = pixel_format_frame_size(&state->format, state->size[0], state->size[1]);
    uint64_t length = input->size < 0 ? 0 : (uint64_t)(input->size - input->position);
    char name[24];
    pixel_format_name(&state->format, name, sizeof name);
    return length % frame == 0 ||
           input_fail(input,
                      "its %" PRIu64 " bytes are %" PRIu64
                      " frames of %dx%d %s and a partial frame "
                      "of %" PRIu64 " bytes; check the size and the pixel format",
                      length, length / frame, state->size[0], state->size[1], name, length % frame);
}

static read_result read_raw(frame_reader *reader, io_image *image, bool skip) {
    raw_state *state = reader->state;
    if (!reader->frames_read && !(find_layout(reader, state) && check_length(reader, state, image)))
        return READ_FAILED;
    if (input_next(&reader->input) == INPUT_END)
        return READ_END;
    return frame_if(
        pixels_read(reader, &state->format, state->size[0], state->size[1], image, skip));
}

bool raw_output_format(const sink_options *options, const char *path, const io_image *image,
                       pixel_format *format) {
    raw_state named = layout_in_name(path);
    if (named.size[0] && (named.size[0] != image->width || named.size[1] != image->height))
        return cli_usage("%s: the name says %dx%d, but the frames are %dx%d; choose another name",
                         path, named.size[0], named.size[1], image->width, image->height);
    bool yuv = word_is_among(path_extension(path), "yuv") ||
               (options->format && word_is_among(options->format, "yuv"));
    pixel_layout layout = yuv ? PLANES_420 : image->channels == 3 ? PACKED_RGB : PLANES_GRAY;
    *format = named.has_format ? named.format : pixel_format_for(image, layout);
    if (!pixel_format_override(options, image, format))
        return false;
    return !named.has_format ||
           (format->layout == named.format.layout && format->bits == named.format.bits &&
            format->big_endian == named.format.big_endian &&
            format->floats == named.format.floats) ||
           cli_usage("%s: the name says another pixel format than %s; choose another name", path,
                     options->pix_fmt);
}

static bool write_raw(frame_writer *writer, const io_image *image) {
    pixel_format format;
    if (!pixel_format_restored(writer, &format) &&
        !raw_output_format(writer->options, writer->output.name, image, &format))
        return false;
    pixel_format_name(&format, writer->layout, sizeof writer->layout);
    return pixels_can_hold(&writer->output, &format, image) && pixels_write(writer, &format, image);
}

const file_format raw_format = {.name = "raw",
                                .extensions = "raw yuv gray bin rawvideo",
                                .state_size = sizeof(raw_state),
                                .read = read_raw,
                                .holds =
                                    HOLDS_INTEGERS | HOLDS_FLOATS | HOLDS_COLOR | HOLDS_SEQUENCE,
                                .write = write_raw};
