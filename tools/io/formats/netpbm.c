/* The Netpbm family, which shares a header: PGM and PPM, plain or binary, and PFM. */
#include "tools/io/samples.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 64 };

typedef struct {
    char kind; /* the character after the P */
    double width, height;
    double last; /* maxval, or PFM's scale */
    char last_word[WORD_SIZE];
} netpbm_header;

static bool is_pnm(const uint8_t *magic) {
    return magic[0] == 'P' && magic[1] && strchr("2356", magic[1]) &&
           (isspace(magic[2]) || magic[2] == '#');
}

static bool is_pfm(const uint8_t *magic) {
    return magic[0] == 'P' && tolower(magic[1]) == 'f' && isspace(magic[2]);
}

static void skip_comment(io_input *input) {
    for (int c; (c = input_next(input)) != INPUT_END && c != '\n' && c != '\r';)
        input_get(input);
}

/* Returns whether it passed a line end with a blank or a carriage return before it. */
static bool skip_space(io_input *input) {
    bool padded = false;
    for (int c, before = 0; (c = input_next(input)) == '#' || isspace(c); before = c) {
        padded |= c == '\n' && (before == '\r' || isblank(before));
        if (input_get(input) == '#')
            skip_comment(input);
    }
    return padded;
}

static bool read_number(io_input *input, const char *what, bool whole, char word[WORD_SIZE],
                        double *number) {
    char *end;
    size_t length = 0;
    skip_space(input);
    for (int c; length + 1 < WORD_SIZE && isgraph(c = input_next(input)) && c != '#';)
        word[length++] = (char)input_get(input);
    word[length] = 0;
    *number = strtod(word, &end);
    if (!length && input_next(input) == INPUT_END)
        return input_fail_truncated(input);
    if (!length || *end || !(fabs(*number) < 1e15) || (whole && word[strspn(word, "0123456789")]))
        return input_fail(input, "has '%s' where its %s should be; the file is damaged", word,
                          what);
    return true;
}

/* One white character ends the header, and the samples may well start with more. But some writers
 * pad the line or end it with CRLF. That is believed of PFM, whose header always ends with a line,
 * of a file whose earlier lines are padded too, and where it makes the file's length exact. */
static void end_header(io_input *input, bool padding_expected, double sample_bytes) {
    if (input_next(input) == '#')
        skip_comment(input);
    const uint8_t *next;
    size_t length = 1;
    while (length < WORD_SIZE && input_peek(input, length, &next) == length &&
           (isblank(next[length - 1]) || next[length - 1] == '\r'))
        length++;
    bool padded = input_peek(input, length, &next) == length && next[length - 1] == '\n' &&
                  (padding_expected ||
                   (double)(input->size - input->position - (int64_t)length) == sample_bytes);
    input_skip(input, padded ? length : 1);
}

static bool read_header(frame_reader *reader, netpbm_header *header) {
    io_input *input = &reader->input;
    const uint8_t *magic;
    if (input_peek(input, 3, &magic) < 3 || !reader->format->recognise(magic))
        return input_fail(input,
                          "has stray bytes after frame %lld; its header does not match its samples",
                          (long long)reader->frames_read - 1);
    header->kind = (char)magic[1];
    bool floats = is_pfm(magic);
    input_skip(input, 2);
    bool padded = floats;
    const char *names[] = {"width", "height", floats ? "scale" : "maxval"};
    double *fields[] = {&header->width, &header->height, &header->last};
    for (int i = 0; i < 3; i++) {
        padded |= skip_space(input);
        if (!read_number(input, names[i], i < 2 || !floats, header->last_word, fields[i]))
            return false;
    }
    double pixel_bytes = (header->kind == '6' ? 3 : 1) * (header->last > 255 ? 2 : 1);
    end_header(input, padded, header->width * header->height * pixel_bytes);
    return true;
}

static bool at_end(io_input *input) {
    skip_space(input);
    return input_next(input) == INPUT_END;
}

/* ---- PGM and PPM ---- */

static bool read_plain_samples(io_input *input, io_image *image) {
    for (size_t i = 0; i < image_pixels(image) * (size_t)image->channels; i++) {
        char word[WORD_SIZE];
        double value;
        if (!read_number(input, "next sample", true, word, &value))
            return false;
        if (value > image->max_value)
            return input_fail(input, "the sample %.0f is above %u, the limit of its maxval", value,
                              image->max_value);
        if (image->type == TERRACE_U8)
            ((uint8_t *)image->data)[i] = (uint8_t)value;
        else
            ((uint16_t *)image->data)[i] = (uint16_t)value;
    }
    return true;
}

static read_result read_pnm(frame_reader *reader, io_image *image, bool skip) {
    io_input *input = &reader->input;
    netpbm_header header = {0};
    if (at_end(input))
        return READ_END;
    if (!read_header(reader, &header))
        return READ_FAILED;
    if (header.last < 1 || header.last > 65535)
        return frame_if(input_fail(input, "its maxval of %.0f is outside 1 to 65535", header.last));
    bool plain = header.kind == '2' || header.kind == '3';
    if (!reader_shape(reader, image, (int64_t)header.width, (int64_t)header.height,
                      header.kind == '3' || header.kind == '6' ? 3 : 1,
                      header.last > 255 ? TERRACE_U16 : TERRACE_U8, skip && !plain))
        return READ_FAILED;
    image->max_value = (uint32_t)header.last;
    if (plain)
        return frame_if(read_plain_samples(input, image));
    return frame_if(samples_read(input, image, true, skip) &&
                    (skip || samples_within(input->name, image, image->max_value,
                                            "its maxval; the header or the byte order is wrong")));
}

static bool write_pnm(frame_writer *writer, const io_image *image) {
    uint32_t maxval = image_max_value(image);
    if (image->type == TERRACE_U16 && maxval < 256) /* which would announce single bytes */
        maxval = 65535;
    fprintf(writer->output.file, "P%c\n%d %d\n%u\n", image->channels == 3 ? '6' : '5', image->width,
            image->height, maxval);
    return samples_write(writer, image, true);
}

const file_format pnm_format = {.name = "PGM",
                                .extensions = "pgm ppm pnm",
                                .recognise = is_pnm,
                                .read = read_pnm,
                                .holds = HOLDS_INTEGERS | HOLDS_COLOR | HOLDS_SEQUENCE,
                                .write = write_pnm};

/* ---- PFM: the bottom row comes first, and the scale's sign is the byte order ---- */

static const char PLAIN_SCALE[] = "-1.0";

static io_image row_from_bottom(const io_image *image, int index) {
    io_image row = *image;
    row.data = (uint8_t *)image->data + (size_t)(image->height - 1 - index) * image_stride(image);
    row.height = 1;
    return row;
}

static read_result read_pfm(frame_reader *reader, io_image *image, bool skip) {
    io_input *input = &reader->input;
    netpbm_header header = {0};
    if (at_end(input))
        return READ_END;
    if (!read_header(reader, &header) ||
        !reader_shape(reader, image, (int64_t)header.width, (int64_t)header.height,
                      header.kind == 'F' ? 3 : 1, TERRACE_F32, skip))
        return READ_FAILED;
    if (header.last == 0)
        return frame_if(input_fail(input, "its scale is 0, which gives no byte order"));
    bool scaled = fabs(header.last) != 1;
    if (scaled || (reader->options->keep_names && strcmp(header.last_word, PLAIN_SCALE) != 0))
        metadata_add(&reader->metadata, scaled ? METADATA_PFM_SCALE : METADATA_PFM_UNIT_SCALE,
                     header.last_word, strlen(header.last_word));
    if (skip)
        return frame_if(input_skip(input, image_bytes(image)));
    for (int y = 0; y < image->height; y++) {
        io_image row = row_from_bottom(image, y);
        if (!samples_read(input, &row, header.last > 0, false))
            return READ_FAILED;
    }
    return READ_FRAME;
}

static const char *output_scale(const frame_writer *writer, char word[WORD_SIZE]) {
    if (!metadata_find_text(writer->metadata, METADATA_PFM_SCALE, word, WORD_SIZE) &&
        !metadata_find_text(writer_storage(writer), METADATA_PFM_UNIT_SCALE, word, WORD_SIZE))
        return PLAIN_SCALE;
    char *end;
    double scale = strtod(word, &end);
    return !*end && isfinite(scale) && scale != 0 ? word : PLAIN_SCALE;
}

static bool write_pfm(frame_writer *writer, const io_image *image) {
    char word[WORD_SIZE];
    const char *scale = output_scale(writer, word);
    bool big_endian = strtod(scale, NULL) > 0;
    fprintf(writer->output.file, "Pf\n%d %d\n%s\n", image->width, image->height, scale);
    for (int y = 0; y < image->height; y++) {
        io_image row = row_from_bottom(image, y);
        if (!samples_write(writer, &row, big_endian))
            return false;
    }
    return true;
}

const file_format pfm_format = {.name = "PFM",
                                .extensions = "pfm",
                                .recognise = is_pfm,
                                .read = read_pfm,
                                .holds = HOLDS_FLOATS,
                                .write = write_pfm};
