/* Little-endian floats after a short header: COLMAP's depth maps and MPI Sintel's .dpt. */
#include "tools/io/samples.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

static read_result expect_end(io_input *input) {
    return input_next(input) == INPUT_END
               ? READ_END
               : frame_if(input_fail(input, "has stray bytes after its samples; it is damaged, or "
                                            "holds something other than depth"));
}

/* ---- COLMAP: the text "width&height&channels&", and then a plane for each channel ---- */

enum { WIDTH, HEIGHT, CHANNELS, FIELD_COUNT, MAX_DIGITS = 6 };
enum { MAX_COLMAP_HEADER = FIELD_COUNT * (MAX_DIGITS + 1) };

/* Returns the length of the first `count` fields, or 0 if the bytes do not start with them. */
static size_t scan_fields(const uint8_t *text, size_t size, int count, int64_t *fields) {
    size_t at = 0;
    for (int i = 0; i < count; i++) {
        size_t start = at;
        for (fields[i] = 0; at < size && at - start < MAX_DIGITS && isdigit(text[at]); at++)
            fields[i] = 10 * fields[i] + (text[at] - '0');
        if (at == start || at == size || text[at++] != '&')
            return 0;
    }
    return at;
}

static size_t peek_header(io_input *input, int64_t fields[FIELD_COUNT]) {
    const uint8_t *text;
    size_t size = input_peek(input, MAX_COLMAP_HEADER, &text);
    return scan_fields(text, size, FIELD_COUNT, fields);
}

static bool is_colmap(const uint8_t *magic) {
    int64_t fields[2];
    return scan_fields(magic, MAGIC_SIZE, 2, fields);
}

bool colmap_fills_file(io_input *input) {
    int64_t fields[FIELD_COUNT], length = (int64_t)peek_header(input, fields);
    return length && input->size - length == 4 * fields[WIDTH] * fields[HEIGHT] * fields[CHANNELS];
}

static read_result read_colmap(frame_reader *reader, io_image *image, bool skip) {
    io_input *input = &reader->input;
    if (reader->frames_read)
        return expect_end(input);
    int64_t fields[FIELD_COUNT];
    size_t length = peek_header(input, fields);
    if (!length)
        return frame_if(input_fail(input, "does not start with COLMAP's width&height&channels&"));
    if (!input_skip(input, length) || !reader_shape(reader, image, fields[WIDTH], fields[HEIGHT],
                                                    (int)fields[CHANNELS], TERRACE_F32, skip))
        return READ_FAILED;
    if (skip || image->channels == 1)
        return frame_if(samples_read(input, image, false, skip));
    io_image *plane = &reader->scratch;
    bool done = image_allocate(plane, image->width, image->height, 1, TERRACE_F32);
    for (size_t c = 0; done && c < (size_t)image->channels; c++)
        done = samples_read(input, plane, false, false) &&
               samples_convert(input, (stored_type){'f', 4}, plane->data, 1, image, c,
                               (size_t)image->channels, image_pixels(image));
    return frame_if(done);
}

static bool write_colmap(frame_writer *writer, const io_image *image) {
    fprintf(writer->output.file, "%d&%d&1&", image->width, image->height);
    return samples_write(writer, image, false);
}

const file_format colmap_format = {.name = "COLMAP",
                                   .extensions = "colmap",
                                   .recognise = is_colmap,
                                   .read = read_colmap,
                                   .holds = HOLDS_FLOATS,
                                   .write = write_colmap};

/* ---- Sintel ---- */

typedef struct {
    char magic[4];
    uint32_t width, height;
} sintel_header;

static bool is_sintel(const uint8_t *magic) {
    return !memcmp(magic, "PIEH", 4);
}

static read_result read_sintel(frame_reader *reader, io_image *image, bool skip) {
    io_input *input = &reader->input;
    sintel_header header;
    if (reader->frames_read)
        return expect_end(input);
    if (!input_read(input, &header, sizeof header) ||
        !reader_shape(reader, image, le32toh(header.width), le32toh(header.height), 1, TERRACE_F32,
                      skip))
        return READ_FAILED;
    if (input->size - input->position == 2 * (int64_t)image_bytes(image))
        return frame_if(input_fail(input, "has two values a pixel: it is optical flow, not depth"));
    return frame_if(samples_read(input, image, false, skip));
}

static bool write_sintel(frame_writer *writer, const io_image *image) {
    sintel_header header = {
        {'P', 'I', 'E', 'H'}, htole32((uint32_t)image->width), htole32((uint32_t)image->height)};
    return output_write(&writer->output, &header, sizeof header) &&
           samples_write(writer, image, false);
}

const file_format sintel_format = {.name = "Sintel",
                                   .extensions = "dpt",
                                   .recognise = is_sintel,
                                   .read = read_sintel,
                                   .holds = HOLDS_FLOATS,
                                   .write = write_sintel};
