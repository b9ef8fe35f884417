/* NumPy's .npy: one frame or a stack. Several arrays may follow one another, as on a pipe. */
#include "tools/io/samples.h"
#include "tools/runtime/message.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char MAGIC[] = "\x93NUMPY";
enum {
    MAGIC_LENGTH = sizeof MAGIC - 1,
    LONGEST_HEADER = 10000, /* NumPy's own limit */
    WRITTEN_HEADER = 128,
    MOST_AXES = 4,
    /* Depth of shape (A, B, 3) has 3 channels, and is not A frames 3 wide, from this size on. */
    SMALLEST_PICTURE = 16
};

enum { FRAMES, ROWS, COLUMNS, CHANNELS };

/* The axes of (N, 1, H, W, 1) that an array has besides H and W. */
enum { FRAME_AXIS = 1, LEADING_AXIS = 2, TRAILING_AXIS = 4 };

typedef struct {
    stored_type stored;
    terrace_sample_type type;
    bool big_endian, fortran;
    int64_t shape[MOST_AXES]; /* by the names above */
    uint8_t axes;
    int64_t next_frame;
    uint8_t *whole; /* the array, where Fortran order interleaves its frames */
} npy_state;

static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, MAGIC, MAGIC_LENGTH);
}

/* ---- The header, a Python dictionary ---- */

/* The text after the key's colon, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " \t") : "";
}

static bool parse_type(io_input *input, const char *text, npy_state *state) {
    if (*text == '\'' || *text == '"') {
        const char *code = text + 1 + (text[1] && strchr("<>|=", text[1]));
        state->big_endian = text[1] == '>' || (text[1] != '<' && HOST_IS_BIG_ENDIAN);
        if (code[0] == 'O')
            return input_fail(input, "holds Python objects, which are never loaded; save a plain "
                                     "array of uint16 or float32");
        if (code[0] && code[1] && code[2] == *text) {
            state->stored = (stored_type){code[0], code[1] - '0'};
            if (stored_type_resolve(state->stored, &state->type))
                return true;
        }
    }
    return input_fail(input, "its dtype %.*s is not a plain number; save it as uint16 or float32",
                      (int)strcspn(text, ",}\n"), text);
}

/* Returns the number of axes, or -1. */
static int scan_shape(const char *text, int64_t axes[MOST_AXES]) {
    if (*text++ != '(')
        return -1;
    int count = 0;
    while (*(text += strspn(text, " ,L")) != ')') {
        char *end;
        if (count == MOST_AXES || !isdigit((unsigned char)*text))
            return -1;
        axes[count++] = strtoll(text, &end, 10);
        text = end;
    }
    return count;
}

static bool looks_like_channels(int64_t first, int64_t second, int64_t last) {
    return last == 1 || (last <= 4 && first >= SMALLEST_PICTURE && second >= SMALLEST_PICTURE);
}

/* Whether three axes are (H, W, C) and not (N, H, W). */
static bool ends_with_channels(const read_options *options, const int64_t axes[3]) {
    if (options->role == ROLE_COLOR && (axes[2] == 3 || axes[2] == 4))
        return true;
    return looks_like_channels(axes[0], axes[1], axes[2]) ||
           (options->channels.channel && axes[2] <= axes[0] && axes[2] <= axes[1]);
}

static bool parse_shape(frame_reader *reader, const char *text, npy_state *state) {
    int64_t axes[MOST_AXES] = {0}, *shape = state->shape;
    int count = scan_shape(text, axes);
    bool leading = count == 4 && axes[1] == 1 && axes[3] != 1; /* as from PyTorch */
    if (leading) {
        axes[1] = axes[2];
        axes[2] = axes[3];
        axes[3] = 1;
    }
    int first =
        count == 2 || (count == 3 && ends_with_channels(reader->options, axes)) ? ROWS : FRAMES;
    shape[FRAMES] = shape[CHANNELS] = 1;
    for (int i = 0; i < count; i++)
        shape[first + i] = axes[i];
    state->axes =
        (uint8_t)((first == FRAMES ? FRAME_AXIS : 0) | (leading                      ? LEADING_AXIS
                                                        : first + count == MOST_AXES ? TRAILING_AXIS
                                                                                     : 0));
    reader->has_alpha = shape[CHANNELS] == 4;
    if (count >= 2 && shape[CHANNELS] >= 1 && shape[CHANNELS] <= MAX_CHANNELS)
        return true;
    return input_fail(&reader->input,
                      "its shape %.*s) is not an image's; reshape it to (H, W) or (N, H, W)",
                      (int)strcspn(text, ")}\n"), text);
}

static bool read_header(frame_reader *reader, npy_state *state) {
    io_input *input = &reader->input;
    uint8_t start[MAGIC_LENGTH + 2], length_bytes[4] = {0};
    if (!input_read(input, start, sizeof start))
        return false;
    int version = start[MAGIC_LENGTH];
    if (!recognise(start))
        return input_fail(input, "has stray bytes after its array; the file is damaged");
    if (version < 1 || version > 3)
        return input_fail(input, "is npy version %d, and only 1 to 3 are known", version);
    if (!input_read(input, length_bytes, version == 1 ? 2 : 4))
        return false;
    size_t length = length_bytes[0] | (size_t)length_bytes[1] << 8;
    char header[LONGEST_HEADER + 1];
    if (length > LONGEST_HEADER || length_bytes[2] || length_bytes[3])
        return input_fail(input, "its header is too long for a plain array; the file is damaged");
    if (!input_read(input, header, length))
        return false;
    header[length] = 0;
    const char *order = value_of(header, "fortran_order");
    state->fortran = !strncmp(order, "True", 4);
    if (!state->fortran && strncmp(order, "False", 5) != 0)
        return input_fail(input, "its header has no fortran_order; the file is damaged");
    return parse_type(input, value_of(header, "descr"), state) &&
           parse_shape(reader, value_of(header, "shape"), state);
}

/* ---- Samples ---- */

static bool read_stored(io_input *input, const npy_state *state, void *data, size_t count) {
    if (!input_read(input, data, count * (size_t)state->stored.size))
        return false;
    if (state->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(data, count, (size_t)state->stored.size);
    return true;
}

static bool read_rows(frame_reader *reader, const npy_state *state, io_image *image, bool skip) {
    size_t size = (size_t)state->stored.size, row = (size_t)image->width * (size_t)image->channels;
    if (skip)
        return input_skip(&reader->input, row * (size_t)image->height * size);
    if (is_stored_as(image->type, state->stored))
        return samples_read(&reader->input, image, state->big_endian, false);
    if (!image_allocate(&reader->scratch, image->width, image->channels, (int)size, TERRACE_U8))
        return false;
    for (size_t y = 0; y < (size_t)image->height; y++)
        if (!read_stored(&reader->input, state, reader->scratch.data, row) ||
            !samples_convert(&reader->input, state->stored, reader->scratch.data, 1, image, y * row,
                             1, row))
            return false;
    return true;
}

static bool read_columns(frame_reader *reader, npy_state *state, io_image *image, bool skip) {
    size_t frames = (size_t)state->shape[FRAMES], height = (size_t)image->height;
    size_t width = (size_t)image->width, channels = (size_t)image->channels;
    size_t size = (size_t)state->stored.size;
    if (!state->next_frame) {
        if (frames > (size_t)reader_max_pixels(reader) / (width * height * ((channels + 3) / 4)))
            return input_fail(&reader->input,
                              "a stack in Fortran order is held whole, and this one is over "
                              "--max-pixels; save it with numpy.ascontiguousarray");
        size_t count = frames * height * width * channels;
        free(state->whole);
        if (!(state->whole = malloc(count * size)))
            return cli_out_of_memory();
        if (!read_stored(&reader->input, state, state->whole, count))
            return false;
    }
    for (size_t y = 0; y < height && !skip; y++)
        for (size_t c = 0; c < channels; c++) {
            size_t first = (size_t)state->next_frame + frames * (y + height * width * c);
            if (!samples_convert(&reader->input, state->stored, state->whole + first * size,
                                 frames * height, image, y * width * channels + c, channels, width))
                return false;
        }
    return true;
}

static read_result read_npy(frame_reader *reader, io_image *image, bool skip) {
    npy_state *state = reader->state;
    while (state->next_frame == state->shape[FRAMES]) {
        if (input_next(&reader->input) == INPUT_END)
            return READ_END;
        state->next_frame = 0;
        if (!read_header(reader, state))
            return READ_FAILED;
        if (reader->frames_read && reader->options->keep_names)
            return frame_if(reader_fail_restoring(reader, "it holds several arrays"));
    }
    if (reader->options->keep_names && state->axes)
        metadata_add(&reader->metadata, METADATA_NPY_AXES, &state->axes, 1);
    samples_record_type(reader, state->stored, state->big_endian && state->stored.size > 1);
    bool done = reader_shape(reader, image, state->shape[COLUMNS], state->shape[ROWS],
                             (int)state->shape[CHANNELS], state->type, skip) &&
                (state->fortran ? read_columns(reader, state, image, skip)
                                : read_rows(reader, state, image, skip));
    state->next_frame++;
    return frame_if(done);
}

static void close_npy(frame_reader *reader) {
    free(((npy_state *)reader->state)->whole);
}

/* ---- Writing ---- */

static int output_axes(const frame_writer *writer, const io_image *image, int64_t frames) {
    int axes = metadata_find_byte(writer_storage(writer), METADATA_NPY_AXES);
    if (frames > 1 || axes & LEADING_AXIS)
        axes |= FRAME_AXIS;
    /* A narrow stack needs a channel axis, or it would read back as (H, W, C). */
    if (image->channels > 1 ||
        (axes == FRAME_AXIS && looks_like_channels(frames, image->height, image->width)))
        axes |= TRAILING_AXIS;
    return axes & TRAILING_AXIS ? axes & ~LEADING_AXIS : axes;
}

static void format_header(char header[WRITTEN_HEADER + 1], const frame_writer *writer,
                          const io_image *image, int64_t frames) {
    stored_type stored = samples_output_type(writer, image);
    int axes = output_axes(writer, image, frames);
    char stack[32] = "", text[WRITTEN_HEADER];
    if (axes & FRAME_AXIS)
        snprintf(stack, sizeof stack, "%" PRId64 ", %s", frames, axes & LEADING_AXIS ? "1, " : "");
    const char *channels = !(axes & TRAILING_AXIS) ? "" : image->channels == 3 ? ", 3" : ", 1";
    char order = stored.size == 1 ? '|' : samples_output_big_endian(writer) ? '>' : '<';
    snprintf(text, sizeof text,
             "{'descr': '%c%c%c', 'fortran_order': False, 'shape': (%s%d, %d%s), }", order,
             stored.kind, '0' + stored.size, stack, image->height, image->width, channels);
    int length = WRITTEN_HEADER - MAGIC_LENGTH - 4;
    snprintf(header, WRITTEN_HEADER + 1, "%s%c%c%c%c%-*.*s\n", MAGIC, 1, 0, length, 0, length - 1,
             length - 1, text);
}

/* In a file, the header is brought up to date after each frame, so that the file is always a whole
 * stack. A pipe cannot go back, and gets an array for each frame. */
static bool write_npy(frame_writer *writer, const io_image *image) {
    io_output *output = &writer->output;
    bool appending = output->part_path && output->whole_frames;
    char header[WRITTEN_HEADER + 1];
    format_header(header, writer, image, appending ? output->whole_frames + 1 : 1);
    byte_span samples = samples_as_stored(image, samples_output_type(writer, image),
                                          samples_output_big_endian(writer), &writer->scratch);
    if (!samples.data)
        return false;
    if (!appending)
        return output_write(output, header, WRITTEN_HEADER) &&
               output_write(output, samples.data, samples.size);
    return output_write(output, samples.data, samples.size) && output_flush(output) &&
           (pwrite(fileno(output->file), header, WRITTEN_HEADER, 0) == WRITTEN_HEADER ||
            cli_fail("%s: cannot write: %s", output->name, strerror(errno)));
}

const file_format npy_format = {.name = "npy",
                                .extensions = "npy",
                                .recognise = recognise,
                                .state_size = sizeof(npy_state),
                                .read = read_npy,
                                .close = close_npy,
                                .holds = HOLDS_INTEGERS | HOLDS_WIDE | HOLDS_FLOATS | HOLDS_COLOR |
                                         HOLDS_SEQUENCE,
                                .write = write_npy};
