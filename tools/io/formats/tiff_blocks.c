/* A TIFF frame's samples, from its strips or tiles. */
#include "tools/io/formats/tiff.h"

#include "tools/runtime/message.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    uint32_t x, y, z;
    int plane;
} block_place;

bool tiff_fail(io_input *input) {
    return input_fail(input, "cannot be read as TIFF: %s", tiff_error());
}

static uint64_t blocks_in(uint32_t extent, uint32_t block) {
    return ((uint64_t)extent + block - 1) / block;
}

static size_t block_extent(uint32_t extent, uint32_t start, uint32_t block) {
    return extent - start < block ? extent - start : block;
}

static uint64_t block_index(const tiff_layout *layout, block_place place) {
    uint64_t index = (uint64_t)place.plane;
    index = index * blocks_in(layout->depth, layout->block_depth) + place.z / layout->block_depth;
    index =
        index * blocks_in(layout->height, layout->block_height) + place.y / layout->block_height;
    return index * blocks_in(layout->width, layout->block_width) + place.x / layout->block_width;
}

static bool read_bytes(io_input *input, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = offset > (uint64_t)input->size
                            ? 0
                            : pread(input->descriptor, (uint8_t *)data + done, size - done,
                                    (off_t)(offset + done));
        if (count <= 0)
            return input_fail(input, "cannot be read as TIFF: its samples are cut short");
        done += (size_t)count;
    }
    return true;
}

/* Gives an offset of 0 for a block that a sparse file leaves out. */
static bool locate_block(const tiff_reader *state, uint64_t index, uint64_t *offset,
                         uint64_t *size) {
    TIFF *file = state->file;
    if (state->layout.depth > 1 && !state->layout.tiled) {
        tiff_entry offsets = tiff_entry_find(file, &state->entries, TIFFTAG_STRIPOFFSETS);
        tiff_entry sizes = tiff_entry_find(file, &state->entries, TIFFTAG_STRIPBYTECOUNTS);
        if (!tiff_entry_integer(file, offsets, index, offset) ||
            !tiff_entry_integer(file, sizes, index, size))
            return false;
    } else {
        /* libtiff pads a list that is too short with zeros, which are not the file's own. */
        tiff_entry offsets = tiff_entry_find(file, &state->entries, TIFFTAG_TILEOFFSETS);
        if (!offsets.count)
            offsets = tiff_entry_find(file, &state->entries, TIFFTAG_STRIPOFFSETS);
        if (index >= offsets.count)
            return false;
        *offset = TIFFGetStrileOffset(file, (uint32_t)index);
        *size = TIFFGetStrileByteCount(file, (uint32_t)index);
    }
    *offset = *size ? *offset : 0;
    return true;
}

/* How far the frame's blocks lie beyond those that the page lists. */
static uint64_t frame_offset(const tiff_reader *state) {
    const tiff_layout *layout = &state->layout;
    uint64_t row = layout->width * (uint64_t)(layout->channels * layout->stored.size);
    return state->contiguous ? (uint64_t)state->next_frame * layout->height * row : 0;
}

static uint32_t frame_slice(const tiff_reader *state) {
    return state->contiguous ? 0 : (uint32_t)state->next_frame;
}

bool tiff_frame_exists(frame_reader *reader) {
    const tiff_reader *state = reader->state;
    uint64_t index = block_index(&state->layout, (block_place){.z = frame_slice(state)}), offset,
             size;
    return (locate_block(state, index, &offset, &size) &&
            offset + frame_offset(state) <= (uint64_t)reader->input.size) ||
           tiff_fail(&reader->input);
}

/* Puts `size` bytes of samples in the reader's scratch, unless the file leaves the block out. */
static bool decode_block(frame_reader *reader, block_place place, size_t size, bool *absent) {
    tiff_reader *state = reader->state;
    const tiff_layout *layout = &state->layout;
    io_input *input = &reader->input;
    uint64_t offset, stored_size;
    if (!locate_block(state, block_index(layout, place), &offset, &stored_size))
        return tiff_fail(input);
    if ((*absent = !offset))
        return true;
    offset += frame_offset(state);
    if (layout->compressed ? stored_size > (uint64_t)input->size : stored_size < size)
        return input_fail(input, "cannot be read as TIFF: a strip or tile has the wrong length");
    stored_size = layout->compressed ? stored_size : size;
    trc_buffer_clear(&state->compressed);
    if (!trc_buffer_reserve(&state->compressed, stored_size))
        return cli_out_of_memory();
    /* libtiff knows a volume's strips as far as the first slice, whose geometry they all share. */
    uint32_t known = layout->tiled ? (uint32_t)block_index(layout, place)
                                   : TIFFComputeStrip(state->file, place.y, (uint16_t)place.plane);
    return read_bytes(input, offset, state->compressed.data, stored_size) &&
           (TIFFReadFromUserBuffer(state->file, known, state->compressed.data,
                                   (tmsize_t)stored_size, reader->scratch.data, (tmsize_t)size) ||
            tiff_fail(input));
}

/* As in GDAL, what a sparse file leaves out is its no-data value, or else zero. */
static void fill_holes(const frame_reader *reader, io_image *image, size_t first, size_t step,
                       size_t count) {
    const tiff_reader *state = reader->state;
    for (size_t i = 0; i < count; i++)
        image_set_sample(image, first + i * step, state->hole);
}

/* The image has the block's slices one below another. */
static bool read_block(frame_reader *reader, const tiff_layout *layout, block_place place,
                       io_image *image) {
    size_t columns = block_extent(layout->width, place.x, layout->block_width);
    size_t rows = block_extent(layout->height, place.y, layout->block_height);
    size_t slices = block_extent(layout->depth, place.z, layout->block_depth);
    size_t stride = image_stride(&reader->scratch), channels = (size_t)layout->channels;
    size_t step = layout->planar ? channels : 1, count = columns * channels / step;
    bool absent = false;
    if (!decode_block(reader, place, layout->tiled ? image_bytes(&reader->scratch) : rows * stride,
                      &absent))
        return false;
    for (size_t z = 0; z < slices; z++)
        for (size_t y = 0; y < rows; y++) {
            const uint8_t *from =
                (const uint8_t *)reader->scratch.data + (z * layout->block_height + y) * stride;
            size_t pixel = (z * layout->height + place.y + y) * layout->width + place.x;
            size_t first = pixel * channels + (size_t)place.plane;
            if (absent)
                fill_holes(reader, image, first, step, count);
            else if (!samples_convert(&reader->input, layout->stored, from, 1, image, first, step,
                                      count))
                return false;
        }
    return true;
}

static bool read_layer(frame_reader *reader, const tiff_layout *layout, uint32_t z,
                       io_image *image) {
    int planes = layout->planar ? layout->channels : 1;
    if (!image_allocate(&reader->scratch, (int)layout->block_width,
                        (int)(layout->block_height * layout->block_depth),
                        layout->channels / planes * layout->stored.size, TERRACE_U8))
        return false;
    for (int plane = 0; plane < planes; plane++)
        for (uint32_t y = 0; y < layout->height; y += layout->block_height)
            for (uint32_t x = 0; x < layout->width; x += layout->block_width)
                if (!read_block(reader, layout, (block_place){x, y, z, plane}, image))
                    return false;
    return true;
}

bool tiff_read_samples(frame_reader *reader, io_image *image) {
    tiff_reader *state = reader->state;
    const tiff_layout *layout = &state->layout;
    uint32_t z = frame_slice(state);
    if (layout->block_depth == 1)
        return read_layer(reader, layout, z, image);
    uint32_t first = z - z % layout->block_depth;
    size_t slices = block_extent(layout->depth, first, layout->block_depth);
    if (z >= state->slab_end) {
        if (!image_allocate(&state->slab, image->width, image->height * (int)slices,
                            image->channels, image->type) ||
            !read_layer(reader, layout, first, &state->slab))
            return false;
        state->slab_end = first + (int64_t)slices;
    }
    memcpy(image->data, (uint8_t *)state->slab.data + (z - first) * image_bytes(image),
           image_bytes(image));
    return true;
}
