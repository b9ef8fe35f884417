/* TIFF, through libtiff: strips or tiles, any compression, a frame for each page. */
#include "tools/io/samples.h"
#include "tools/runtime/message.h"

#include <errno.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

/* Tiles may overhang a small image, but a header must not demand memory far beyond it. */
enum { LARGEST_IDLE_BLOCK = 1 << 22 };

typedef struct {
    TIFF *file;
} tiff_state;

/* A strip is a block as wide as the image. */
typedef struct {
    stored_type stored;
    uint32_t block_width, block_height;
    bool tiled, planar;
} tiff_layout;

static _Thread_local char first_error[200];

static void on_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    if (!first_error[0])
        vsnprintf(first_error, sizeof first_error, format, arguments);
}

static TIFF *open_tiff(int descriptor, const char *mode) {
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

/* ---- Reading ---- */

static bool fail_reading(io_input *input) {
    return input_fail(input, "cannot be read as TIFF: %s",
                      first_error[0] ? first_error : "damaged");
}

static uint16_t short_field(TIFF *file, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(file, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *file, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(file, tag, &value);
    return value;
}

static bool read_layout(frame_reader *reader, TIFF *file, tiff_layout *layout, io_image *image,
                        bool skip) {
    int bits = short_field(file, TIFFTAG_BITSPERSAMPLE);
    int channels = short_field(file, TIFFTAG_SAMPLESPERPIXEL);
    int format = short_field(file, TIFFTAG_SAMPLEFORMAT);
    int model = short_field(file, TIFFTAG_PHOTOMETRIC);
    if (model == PHOTOMETRIC_YCBCR && short_field(file, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        model = PHOTOMETRIC_RGB;
    char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
    layout->stored = (stored_type){kind, bits / 8};
    terrace_sample_type type;
    if (bits % 8 || format > SAMPLEFORMAT_VOID || !stored_type_resolve(layout->stored, &type) ||
        channels < 1 || channels > 4 || model > PHOTOMETRIC_RGB)
        return input_fail(&reader->input,
                          "is a TIFF of %d-bit samples, %d a pixel, in colour model %d; save it as "
                          "grey or RGB with 8 bits, 16 bits or floats",
                          bits, channels, model);
    uint32_t width = long_field(file, TIFFTAG_IMAGEWIDTH);
    uint32_t height = long_field(file, TIFFTAG_IMAGELENGTH);
    if (!reader_shape(reader, image, width, height, channels, type, skip))
        return false;
    layout->tiled = TIFFIsTiled(file);
    layout->planar = short_field(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    layout->block_width = layout->tiled ? long_field(file, TIFFTAG_TILEWIDTH) : width;
    layout->block_height =
        long_field(file, layout->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    if (!layout->tiled && layout->block_height > height)
        layout->block_height = height;
    uint64_t block = (uint64_t)layout->block_width * layout->block_height;
    return (block && block <= 4 * image_pixels(image) + LARGEST_IDLE_BLOCK &&
            layout->block_width <= INT32_MAX && layout->block_height <= INT32_MAX) ||
           input_fail(&reader->input,
                      "its tiles of %ux%u do not suit its size; the file is damaged",
                      layout->block_width, layout->block_height);
}

static bool read_block(frame_reader *reader, const tiff_layout *layout, io_image *image, uint32_t x,
                       uint32_t y, uint16_t plane) {
    TIFF *file = ((tiff_state *)reader->state)->file;
    const io_image *block = &reader->scratch;
    size_t width = (size_t)image->width, channels = (size_t)image->channels;
    size_t columns = width - x < layout->block_width ? width - x : layout->block_width;
    size_t rows = (size_t)image->height - y;
    rows = rows < layout->block_height ? rows : layout->block_height;
    tmsize_t size = (tmsize_t)((layout->tiled ? layout->block_height : rows) * image_stride(block));
    tmsize_t got =
        layout->tiled
            ? TIFFReadEncodedTile(file, TIFFComputeTile(file, x, y, 0, plane), block->data, size)
            : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, plane), block->data, size);
    if (got != size)
        return fail_reading(&reader->input);
    for (size_t row = 0; row < rows; row++)
        if (!samples_convert(&reader->input, layout->stored,
                             (const uint8_t *)block->data + row * image_stride(block), 1, image,
                             ((y + row) * width + x) * channels + plane,
                             layout->planar ? channels : 1,
                             layout->planar ? columns : columns * channels))
            return false;
    return true;
}

static bool read_blocks(frame_reader *reader, const tiff_layout *layout, io_image *image) {
    int planes = layout->planar ? image->channels : 1;
    if (!image_allocate(&reader->scratch, (int)layout->block_width, (int)layout->block_height,
                        image->channels / planes * layout->stored.size, TERRACE_U8))
        return false;
    for (int plane = 0; plane < planes; plane++)
        for (uint32_t y = 0; y < (uint32_t)image->height; y += layout->block_height)
            for (uint32_t x = 0; x < (uint32_t)image->width; x += layout->block_width)
                if (!read_block(reader, layout, image, x, y, (uint16_t)plane))
                    return false;
    return true;
}

/* Previews and masks are pages too, but not frames. */
static read_result next_page(frame_reader *reader, tiff_state *state) {
    do {
        if (state->file && TIFFLastDirectory(state->file))
            return READ_END;
        if (state->file ? !TIFFReadDirectory(state->file)
                        : !(state->file = open_tiff(reader->input.descriptor, "rm")))
            return frame_if(fail_reading(&reader->input));
    } while (long_field(state->file, TIFFTAG_SUBFILETYPE) &
             (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
    return READ_FRAME;
}

static read_result read_tiff(frame_reader *reader, io_image *image, bool skip) {
    tiff_state *state = reader->state;
    if (reader->input.size < 0)
        return frame_if(
            input_fail(&reader->input, "TIFF cannot be read from a pipe; name the file"));
    read_result result = next_page(reader, state);
    tiff_layout layout = {0};
    return result != READ_FRAME ? result
                                : frame_if(read_layout(reader, state->file, &layout, image, skip) &&
                                           (skip || read_blocks(reader, &layout, image)));
}

static void close_tiff(frame_reader *reader) {
    tiff_state *state = reader->state;
    if (state->file)
        TIFFClose(state->file);
}

/* ---- Writing ---- */

static bool write_page(TIFF *file, const io_image *image) {
    bool floats = image->type == TERRACE_F32, color = image->channels == 3;
    return TIFFSetField(file, TIFFTAG_IMAGEWIDTH, image->width) &&
           TIFFSetField(file, TIFFTAG_IMAGELENGTH, image->height) &&
           TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, image->height) &&
           TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, image->channels) &&
           TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8 * (int)sample_size(image->type)) &&
           TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
                        floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT) &&
           TIFFSetField(file, TIFFTAG_PHOTOMETRIC,
                        color ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFWriteRawStrip(file, 0, image->data, (tmsize_t)image_bytes(image)) >= 0 &&
           TIFFWriteDirectory(file);
}

static bool write_tiff(frame_writer *writer, const io_image *image) {
    const io_output *output = &writer->output;
    if (!output->part_path)
        return cli_usage("%s: TIFF cannot be written to a pipe or a device; name a file, or choose "
                         "npy",
                         output->name);
    errno = 0;
    TIFF *file = open_tiff(fileno(output->file), "w");
    bool done =
        (file && write_page(file, image)) ||
        cli_fail("%s: cannot write: %s", output->name, errno ? strerror(errno) : first_error);
    if (file)
        TIFFClose(file);
    return done;
}

const file_format tiff_format = {.name = "TIFF",
                                 .extensions = "tiff tif",
                                 .recognise = recognise,
                                 .state_size = sizeof(tiff_state),
                                 .read = read_tiff,
                                 .close = close_tiff,
                                 .holds = HOLDS_INTEGERS | HOLDS_FLOATS | HOLDS_COLOR,
                                 .write = write_tiff};
