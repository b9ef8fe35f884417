/* Formats that people bring and terrace does not read, each with a way to convert it. */
#include "tools/io/format.h"
#include "tools/io/names.h"

#include <string.h>

static const struct {
    const char *extensions, *magic;
    const char *message;
} KINDS[] = {
    {"npz", "PK\x03\x04", "is a zip or npz archive; unzip it, and name the files that come out"},
    {"gz", "\x1f\x8b\x08", "is compressed with gzip; unpack it with gunzip"},
    {"h5 hdf5 mat", "\x89HDF", "is HDF5 or MATLAB data; save the depth array with numpy.save"},
    {"bmp webp jxl jp2", "RIFF",
     "is an image that terrace does not read; convert it with: ffmpeg -i IN OUT.png"}};

enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static int kind_of(const uint8_t *magic) {
    int kind = 0;
    while (kind < KIND_COUNT && memcmp(magic, KINDS[kind].magic, strlen(KINDS[kind].magic)) != 0)
        kind++;
    return kind;
}

static bool recognise(const uint8_t *magic) {
    return kind_of(magic) < KIND_COUNT;
}

static read_result refuse(frame_reader *reader, io_image *image, bool skip) {
    (void)image, (void)skip;
    const uint8_t *magic;
    int kind =
        input_peek(&reader->input, MAGIC_SIZE, &magic) == MAGIC_SIZE ? kind_of(magic) : KIND_COUNT;
    for (int i = 0; i < KIND_COUNT && kind == KIND_COUNT; i++)
        if (word_is_among(path_extension(reader->input.name), KINDS[i].extensions))
            kind = i;
    const char *message = kind < KIND_COUNT ? KINDS[kind].message : "is too short to hold a frame";
    return frame_if(input_fail(&reader->input, "%s", message));
}

const file_format foreign_format = {.name = "foreign",
                                    .extensions = "npz gz h5 hdf5 mat bmp webp jxl jp2",
                                    .recognise = recognise,
                                    .read = refuse};
