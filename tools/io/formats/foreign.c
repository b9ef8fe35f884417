/* Formats that people bring and terrace does not read, each with a way to convert it. */
#include "tools/io/format.h"
#include "tools/io/names.h"

#include <string.h>

static const struct {
    const char *extensions, *magic;
    size_t magic_offset;
    const char *message;
} KINDS[] = {
    {"npz", "PK\x03\x04", 0, "is a zip or npz archive; unzip it, and name the files that come out"},
    {"gz", "\x1f\x8b\x08", 0, "is compressed with gzip; unpack it with gunzip"},
    {"h5 hdf5 mat", "\x89HDF", 0, "is HDF5 or MATLAB data; save the depth array with numpy.save"},
    {"bmp webp gif jxl jp2", "RIFF", 0,
     "is an image or video that terrace does not read; convert it with: ffmpeg -i IN out_%06d.png"},
    {"mkv webm avi nut", "\x1a\x45\xdf\xa3", 0, NULL},
    {"mp4 mov", "ftyp", 4, NULL}};

enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };

static const char VIDEO[] = "is a video container; pipe its frames in with:\n"
                            "  ffmpeg -i IN -f yuv4mpegpipe -strict -1 - | terrace encode - ...";

static int kind_of(const uint8_t *magic) {
    int kind = 0;
    while (kind < KIND_COUNT && memcmp(magic + KINDS[kind].magic_offset, KINDS[kind].magic,
                                       strlen(KINDS[kind].magic)) != 0)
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
    return frame_if(input_fail(&reader->input, "%s", message ? message : VIDEO));
}

const file_format foreign_format = {
    .name = "foreign",
    .extensions = "npz gz h5 hdf5 mat bmp webp gif jxl jp2 mkv webm avi nut mp4 mov",
    .recognise = recognise,
    .read = refuse};
