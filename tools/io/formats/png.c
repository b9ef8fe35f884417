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
    CHUNK_HEADER_SIZE = 8,
    MAX_KEPT_BYTES = TERRACE_MAX_METADATA / 2,
    LONGEST_CHUNK = 1 << 20,
    DEFLATE_LEVEL = 1 /* the next takes half as long again, for 3% fewer bytes */
};

static bool recognise(const uint8_t *magic) {
    return !png_sig_cmp(magic, 0, SIGNATURE_SIZE);
}

typedef struct {
    trc_buffer chunks; /* the ancillary ones that are kept */
    bool grey, in_header;
    bool keeping; /* the chunk that is being read */
} png_state;

/* The first three give the samples a scale or a place, and eXIf an orientation. Text is kept only
 * with the file's name, since many programs sign every file. */
static bool is_kept_chunk(const uint8_t name[4], bool with_text) {
    const char *names =
        with_text ? "pCAL sCAL oFFs eXIf tRNS tEXt zTXt iTXt " : "pCAL sCAL oFFs eXIf tRNS ";
    while (*names && memcmp(name, names, 4) != 0)
        names += 5;
    return *names;
}

/* ---- Reading ---- */

static void fail_reading(png_structp png, png_const_charp text) {
    input_fail(&((frame_reader *)png_get_error_ptr(png))->input, "cannot be read as PNG: %s", text);
    png_longjmp(png, 1);
}

/* libpng's other warnings are about chunks that do not change the samples. */
static void on_warning(png_structp png, png_const_charp text) {
    if (strstr(text, "Too much image data"))
        reader_warn(png_get_error_ptr(png), UNREAD_BYTES,
                    "has more rows than its header states; they are not read");
}

static void start_chunk(png_structp png, frame_reader *reader, const uint8_t *header) {
    png_state *state = reader->state;
    if (!memcmp(header + 4, "acTL", 4)) {
        input_fail(&reader->input,
                   "is an animated PNG; split it with: ffmpeg -i FILE frame_%%06d.png");
        png_longjmp(png, 1);
    }
    /* Only grey has a tRNS of two bytes that means the same in the file that is written. */
    size_t size = png_get_uint_32(header);
    state->keeping = is_kept_chunk(header + 4, reader->options->keep_names) &&
                     (memcmp(header + 4, "tRNS", 4) != 0 || (state->grey && size == 2));
    if (state->keeping && size + CHUNK_HEADER_SIZE + state->chunks.size > MAX_KEPT_BYTES) {
        reader_warn(reader, UNREAD_TAG, "its %.4s chunk is too long, and is not kept",
                    (const char *)header + 4);
        state->keeping = false;
    }
    state->in_header = !memcmp(header + 4, "IHDR", 4);
}

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    enum { IHDR_SIZE = 13, COLOR_TYPE = 9 };
    frame_reader *reader = png_get_io_ptr(png);
    png_state *state = reader->state;
    if (!input_read(&reader->input, data, size))
        png_longjmp(png, 1);
    png_uint_32 part = png_get_io_state(png) & PNG_IO_MASK_LOC;
    if (part == PNG_IO_CHUNK_HDR && size == CHUNK_HEADER_SIZE)
        start_chunk(png, reader, data);
    if (part == PNG_IO_CHUNK_DATA && state->in_header && size == IHDR_SIZE)
        state->grey = data[COLOR_TYPE] == PNG_COLOR_TYPE_GRAY;
    if (state->keeping && (part == PNG_IO_CHUNK_HDR || part == PNG_IO_CHUNK_DATA))
        trc_buffer_append(&state->chunks, data, size);
}

/* A transparent value, or a palette's one transparent entry, is how GDAL writes no-data. */
static void read_transparency(frame_reader *reader, png_structp png, png_infop info) {
    png_bytep alphas = NULL;
    png_color_16p value = NULL;
    png_colorp palette = NULL;
    int count = 0, colors = 0, transparent = 0;
    reader->info.nodata_count = 0;
    if (!png_get_tRNS(png, info, &alphas, &count, &value))
        return;
    int type = png_get_color_type(png, info), max = (1 << png_get_bit_depth(png, info)) - 1;
    if (type == PNG_COLOR_TYPE_GRAY && value->gray <= max)
        reader_declare_nodata(reader, value->gray);
    if (type == PNG_COLOR_TYPE_RGB && value->red == value->green && value->red == value->blue &&
        value->red <= max)
        reader_declare_nodata(reader, value->red);
    if (type != PNG_COLOR_TYPE_PALETTE || !png_get_PLTE(png, info, &palette, &colors))
        return;
    for (int i = 0; i < count && i < colors; i++)
        if (!alphas[i] && !transparent++)
            reader_declare_nodata(reader, palette[i].red);
}

static bool decode(frame_reader *reader, png_structp png, png_infop info, io_image *image,
                   bool skip) {
    png_set_read_fn(png, reader, read_bytes);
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
    read_transparency(reader, png, info);
    if (palette) {
        png_set_palette_to_rgb(png);
        png_set_strip_alpha(png);
    }
    png_set_packing(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!reader_shape(reader, image, width, height, png_get_channels(png, info), type, false))
        return false;
    reader->has_alpha = image->channels % 2 == 0;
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
    /* More images may follow, as from ffmpeg's image2pipe. */
    const uint8_t *next;
    if (reader->frames_read) {
        size_t size = input_peek(&reader->input, SIGNATURE_SIZE, &next);
        if (!size)
            return READ_END;
        if (png_sig_cmp(next, 0, size))
            return reader_end_early(reader);
        if (reader->alone) /* it has been counted as one frame */
            return frame_if(
                input_fail(&reader->input, "holds several PNG images; give it as standard input"));
    }
    png_state *state = reader->state;
    trc_buffer_clear(&state->chunks);
    state->keeping = false;
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, fail_reading, on_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    bool done =
        info ? try_decode(reader, png, info, image, skip && reader->alone) : cli_out_of_memory();
    png_destroy_read_struct(&png, &info, NULL);
    if (state->chunks.size)
        metadata_add(&reader->metadata, METADATA_PNG_CHUNKS, state->chunks.data,
                     state->chunks.size);
    reader->metadata.failed |= state->chunks.failed;
    return frame_if(done);
}

static void close_png(frame_reader *reader) {
    trc_buffer_free(&((png_state *)reader->state)->chunks);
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

static bool write_kept_chunks(frame_writer *writer, const io_image *image) {
    byte_span rest = metadata_find(writer->metadata, METADATA_PNG_CHUNKS);
    while (rest.size >= CHUNK_HEADER_SIZE &&
           png_get_uint_32(rest.data) <= rest.size - CHUNK_HEADER_SIZE) {
        size_t size = png_get_uint_32(rest.data);
        const uint8_t *name = rest.data + 4, *data = rest.data + CHUNK_HEADER_SIZE;
        bool suits = memcmp(name, "tRNS", 4) != 0 || (image->channels == 1 && size == 2);
        if (suits && is_kept_chunk(name, true) &&
            !write_chunk(&writer->output, (const char *)name, data, size))
            return false;
        rest = (byte_span){data + size, rest.size - CHUNK_HEADER_SIZE - size};
    }
    return true;
}

static bool write_png(frame_writer *writer, const io_image *image) {
    io_output *output = &writer->output;
    uint8_t header[13] = {[8] = (uint8_t)(8 * sample_size(image->type)),
                          image->channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY};
    png_save_uint_32(header, (png_uint_32)image->width);
    png_save_uint_32(header + 4, (png_uint_32)image->height);
    bool done = output_write(output, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE) &&
                write_chunk(output, "IHDR", header, sizeof header) &&
                write_kept_chunks(writer, image);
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
                                .state_size = sizeof(png_state),
                                .read = read_png,
                                .close = close_png,
                                .one_frame = true,
                                .holds = HOLDS_INTEGERS | HOLDS_COLOR,
                                .write = write_png,
                                .pack = pack_png};
