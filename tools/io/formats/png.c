/* PNG. It is read through libpng's classic interface with no colour transforms: gamma would change
 * depth. It is written through libdeflate, in 0.6 of the time that libpng's quickest settings take.
 */
#include "tools/io/samples.h"
#include "tools/runtime/message.h"

#include <endian.h>
#include <libdeflate.h>
#include <png.h>
#include <string.h>

enum {
    SIGNATURE_SIZE = 8,
    LONGEST_CHUNK = 1 << 20,
    DEFLATE_LEVEL = 1 /* the next takes half as long again, for 3% fewer bytes */
};

static bool recognise(const uint8_t *magic) {
    return !png_sig_cmp(magic, 0, SIGNATURE_SIZE);
}

static void ignore_warning(png_structp png, png_const_charp text) {
    (void)png, (void)text;
}

/* ---- Reading ---- */

static void fail_reading(png_structp png, png_const_charp text) {
    input_fail(png_get_error_ptr(png), "cannot be read as PNG: %s", text);
    png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    io_input *input = png_get_io_ptr(png);
    if (!input_read(input, data, size))
        png_longjmp(png, 1);
    if ((png_get_io_state(png) & PNG_IO_CHUNK_HDR) && size == 8 && !memcmp(data + 4, "acTL", 4)) {
        input_fail(input, "is an animated PNG; split it with: ffmpeg -i FILE frame_%%06d.png");
        png_longjmp(png, 1);
    }
}

static bool decode(frame_reader *reader, png_structp png, png_infop info, io_image *image,
                   bool skip) {
    png_set_read_fn(png, &reader->input, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* each chunk has a CRC as well */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    int bits = png_get_bit_depth(png, info);
    terrace_sample_type type = bits == 16 ? TERRACE_U16 : TERRACE_U8;
    if (!reader_shape(reader, image, width, height, 1, type, true))
        return false;
    if (skip)
        return true;

    bool palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (palette)
        png_set_palette_to_rgb(png);
    png_set_packing(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!reader_shape(reader, image, width, height, png_get_channels(png, info), type, false))
        return false;
    image->max_value = bits < 8 && !palette ? (1u << bits) - 1 : 0;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < (size_t)height; y++)
            png_read_row(png, (png_bytep)image->data + y * image_stride(image), NULL);
    png_read_end(png, NULL);
    if (!HOST_IS_BIG_ENDIAN)
        swap_bytes(image->data, image_pixels(image) * (size_t)image->channels, sample_size(type));
    return true;
}

static bool try_decode(frame_reader *reader, png_structp png, png_infop info, io_image *image,
                       bool skip) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return decode(reader, png, info, image, skip);
}

static read_result read_png(frame_reader *reader, io_image *image, bool skip) {
    /* More images may follow, as from ffmpeg's image2pipe. Other trailing bytes are not ours. */
    const uint8_t *next;
    if (reader->frames_read) {
        size_t size = input_peek(&reader->input, SIGNATURE_SIZE, &next);
        if (!size || png_sig_cmp(next, 0, size))
            return READ_END;
        if (reader->alone) /* it has been counted as one frame */
            return frame_if(
                input_fail(&reader->input, "holds several PNG images; give it as standard input"));
    }
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader->input, fail_reading, ignore_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool done =
        info ? try_decode(reader, png, info, image, skip && reader->alone) : cli_out_of_memory();
    png_destroy_read_struct(&png, &info, NULL);
    return frame_if(done);
}

/* ---- Writing ---- */

/* Of the quick filters, the difference from the row above suits depth best. */
static void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t sample,
                       uint8_t *restrict out) {
    if (sample == 2 && !HOST_IS_BIG_ENDIAN)
        for (size_t i = 0; i < size; i += 2) {
            out[i] = (uint8_t)(row[i + 1] - above[i + 1]);
            out[i + 1] = (uint8_t)(row[i] - above[i]);
        }
    else
        for (size_t i = 0; i < size; i++)
            out[i] = (uint8_t)(row[i] - above[i]);
}

static bool filter_rows(const io_image *image, trc_buffer *rows) {
    size_t stride = image_stride(image), size = (1 + stride) * (size_t)image->height;
    trc_buffer_clear(rows);
    if (!trc_buffer_reserve(rows, size + stride))
        return false;
    const uint8_t *row = image->data, *above = memset(rows->data + size, 0, stride);
    for (; rows->size < size; rows->size += 1 + stride, above = row, row += stride) {
        rows->data[rows->size] = PNG_FILTER_VALUE_UP;
        filter_row(row, above, stride, sample_size(image->type), rows->data + rows->size + 1);
    }
    return true;
}

static bool pack_png(const io_image *image, packed_image *packed) {
    trc_buffer *rows = &packed->scratch, *out = &packed->bytes;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    trc_buffer_clear(out);
    if (compressor && filter_rows(image, rows) &&
        trc_buffer_reserve(out, libdeflate_zlib_compress_bound(compressor, rows->size)))
        out->size =
            libdeflate_zlib_compress(compressor, rows->data, rows->size, out->data, out->capacity);
    libdeflate_free_compressor(compressor);
    return out->size || cli_out_of_memory();
}

static bool write_chunk(io_output *output, const char name[4], const void *data, size_t size) {
    uint32_t length = htobe32((uint32_t)size);
    uint32_t crc = htobe32(libdeflate_crc32(libdeflate_crc32(0, name, 4), data, size));
    return output_write(output, &length, sizeof length) && output_write(output, name, 4) &&
           output_write(output, data, size) && output_write(output, &crc, sizeof crc);
}

static bool write_png(frame_writer *writer, const io_image *image) {
    io_output *output = &writer->output;
    uint8_t header[13] = {[8] = (uint8_t)(8 * sample_size(image->type)),
                          image->channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY};
    png_save_uint_32(header, (png_uint_32)image->width);
    png_save_uint_32(header + 4, (png_uint_32)image->height);
    bool done = output_write(output, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE) &&
                write_chunk(output, "IHDR", header, sizeof header);
    const trc_buffer *bytes = &writer->packed->bytes;
    for (size_t at = 0, size; done && at < bytes->size; at += size) {
        size = bytes->size - at < LONGEST_CHUNK ? bytes->size - at : LONGEST_CHUNK;
        done = write_chunk(output, "IDAT", bytes->data + at, size);
    }
    return done && write_chunk(output, "IEND", "", 0);
}

const file_format png_format = {.name = "PNG",
                                .extensions = "png",
                                .recognise = recognise,
                                .read = read_png,
                                .one_frame = true,
                                .holds = HOLDS_INTEGERS | HOLDS_COLOR,
                                .write = write_png,
                                .pack = pack_png};
