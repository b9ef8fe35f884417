/* TIFF, through libtiff: opening a file, and writing a page for each frame. */
#include "tools/io/formats/tiff.h"

#include "tools/runtime/message.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Thread_local char first_error[200];

static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!first_error[0])
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

const char *tiff_error(void) {
    return first_error[0] ? first_error : "damaged";
}

TIFF *tiff_open(int descriptor, const char *mode) {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(NULL);
    first_error[0] = 0;
    int own = dup(descriptor);
    TIFF *file = own >= 0 && lseek(own, 0, SEEK_SET) == 0 ? TIFFFdOpen(own, "TIFF", mode) : NULL;
    if (!file && own >= 0)
        close(own);
    return file;
}

static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, "II*\0", 4) || !memcmp(magic, "MM\0*", 4) || !memcmp(magic, "II+\0", 4) ||
           !memcmp(magic, "MM\0+", 4);
}

static bool write_page(TIFF *file, const io_image *image, stored_type stored, byte_span samples,
                       byte_span metadata) {
    int format = stored.kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                 : stored.kind == 'i' ? SAMPLEFORMAT_INT
                                      : SAMPLEFORMAT_UINT;
    return TIFFSetField(file, TIFFTAG_IMAGEWIDTH, image->width) &&
           TIFFSetField(file, TIFFTAG_IMAGELENGTH, image->height) &&
           TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, image->height) &&
           TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, image->channels) &&
           TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8 * stored.size) &&
           TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, format) &&
           TIFFSetField(file, TIFFTAG_PHOTOMETRIC,
                        image->channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           tiff_tags_write(file, metadata) &&
           TIFFWriteRawStrip(file, 0, (void *)samples.data, (tmsize_t)samples.size) >= 0 &&
           TIFFWriteDirectory(file);
}

static bool write_tiff(frame_writer *writer, const io_image *image) {
    const io_output *output = &writer->output;
    if (!output->part_path)
        return cli_usage("%s: TIFF cannot be written to a pipe or a device; name a file, or choose "
                         "npy",
                         output->name);
    stored_type stored = samples_output_type(writer, image);
    byte_span samples = samples_as_stored(image, stored, HOST_IS_BIG_ENDIAN, &writer->scratch);
    if (!samples.data)
        return false;
    errno = 0;
    bool large = metadata_find_byte(writer->metadata, METADATA_BIGTIFF);
    if (!writer->state)
        writer->state = tiff_open(fileno(output->file), large ? "w8" : "w");
    return (writer->state && write_page(writer->state, image, stored, samples, writer->metadata)) ||
           cli_fail("%s: cannot write: %s", output->name, errno ? strerror(errno) : tiff_error());
}

static void release_tiff(void *state) {
    TIFFClose(state);
}

const file_format tiff_format = {.name = "TIFF",
                                 .extensions = "tiff tif",
                                 .recognise = recognise,
                                 .state_size = sizeof(tiff_reader),
                                 .read = tiff_read,
                                 .close = tiff_close,
                                 .holds = HOLDS_INTEGERS | HOLDS_WIDE | HOLDS_FLOATS | HOLDS_COLOR |
                                          HOLDS_SEQUENCE,
                                 .write = write_tiff,
                                 .release = release_tiff};
