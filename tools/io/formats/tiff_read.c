/* The frames of a TIFF file: its pages, the slices of a volume, and the stacks that ImageJ,
 * MetaMorph and tifffile store behind a single page. */
#include "tools/io/formats/tiff.h"

#include <inttypes.h>

enum {
    MAX_IDLE_BLOCK = 1 << 22, /* pixels by which a tile may exceed a small image */
    TAG_METAMORPH_PLANES = 33629
};

/* Bytes of samples beyond which a file is written back as BigTIFF, with room for its tags. */
static const double LARGE_FILE = 3.5e9;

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

/* ---- One page ---- */

static bool read_sample_type(frame_reader *reader, TIFF *file, tiff_layout *layout) {
    int bits = short_field(file, TIFFTAG_BITSPERSAMPLE);
    int format = short_field(file, TIFFTAG_SAMPLEFORMAT);
    int model = short_field(file, TIFFTAG_PHOTOMETRIC);
    int channels = layout->channels = short_field(file, TIFFTAG_SAMPLESPERPIXEL);
    if (model == PHOTOMETRIC_YCBCR && short_field(file, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        model = PHOTOMETRIC_RGB;
    uint16_t extra_count = 0, *extra = NULL;
    TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &extra_count, &extra);
    reader->has_alpha = (channels == 4 && model == PHOTOMETRIC_RGB) ||
                        (channels == 2 && extra_count && *extra != EXTRASAMPLE_UNSPECIFIED);
    char kind = format == SAMPLEFORMAT_IEEEFP ? 'f' : format == SAMPLEFORMAT_INT ? 'i' : 'u';
    layout->stored = (stored_type){kind, bits / 8};
    return (bits % 8 == 0 && format <= SAMPLEFORMAT_VOID && model <= PHOTOMETRIC_RGB &&
            stored_type_resolve(layout->stored, &layout->type)) ||
           input_fail(&reader->input,
                      "is a TIFF of %d-bit samples, %d a pixel, in colour model %d; save it as "
                      "grey or RGB with 8 bits, 16 bits or floats",
                      bits, channels, model);
}

static bool read_blocks(frame_reader *reader, TIFF *file, tiff_layout *layout) {
    bool tiled = layout->tiled = TIFFIsTiled(file);
    layout->planar = short_field(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    layout->compressed = short_field(file, TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    layout->block_width = tiled ? long_field(file, TIFFTAG_TILEWIDTH) : layout->width;
    layout->block_height = long_field(file, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    layout->block_depth = tiled ? long_field(file, TIFFTAG_TILEDEPTH) : 1;
    if (!tiled && layout->block_height > layout->height)
        layout->block_height = layout->height;
    double slices = layout->block_depth < layout->depth ? layout->block_depth : layout->depth;
    double pixels = slices * layout->width * layout->height;
    double block = (double)layout->block_width * layout->block_height * layout->block_depth;
    if (pixels > (double)reader_max_pixels(reader) || slices * layout->height > INT32_MAX)
        return input_fail(&reader->input,
                          "its tiles span %.0f frames, which are held together and "
                          "are over --max-pixels",
                          slices);
    return (block > 0 && layout->depth && block <= 4 * pixels + MAX_IDLE_BLOCK &&
            block <= INT32_MAX) ||
           input_fail(&reader->input,
                      "its tiles of %ux%u do not suit its size; the file is damaged",
                      layout->block_width, layout->block_height);
}

/* A description may outlive its stack, as when an editor saves one frame of it. The samples then
 * end the file, or the page's tags follow them. */
static bool frames_can_follow(const frame_reader *reader, double frame_bytes, int64_t frames) {
    const tiff_reader *state = reader->state;
    double start = (double)TIFFGetStrileOffset(state->file, 0);
    double tags = (double)TIFFCurrentDirOffset(state->file);
    return !state->layout.compressed && !state->layout.tiled && state->layout.depth == 1 &&
           start + frame_bytes < (double)reader->input.size &&
           (tags < start || tags >= start + frame_bytes * (double)frames);
}

static void count_frames(frame_reader *reader, const io_image *shape) {
    tiff_reader *state = reader->state;
    TIFF *file = state->file;
    bool follow;
    int64_t frames = tiff_described_frames(file, shape, &follow);
    if (!reader->frames_read)
        state->described_frames = frames;
    int64_t planes = (int64_t)tiff_entry_find(file, &state->entries, TAG_METAMORPH_PLANES).count;
    if (!reader->frames_read && TIFFLastDirectory(file)) {
        frames = planes ? planes : frames;
        follow = true;
    }
    double bytes = (double)image_pixels(shape) * shape->channels * state->layout.stored.size;
    state->contiguous = follow && frames > 1 && frames_can_follow(reader, bytes, frames);
    state->frames = state->contiguous ? frames : state->layout.depth;
    state->next_frame = state->slab_end = 0;
    if (!reader->frames_read && reader->options->keep_names)
        state->large = bytes * (double)state->frames * TIFFNumberOfDirectories(file) > LARGE_FILE;
}

static bool is_preview(TIFF *file) {
    return long_field(file, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE;
}

/* A page's sub-images are usually its smaller copies. */
static void check_sub_images(frame_reader *reader, TIFF *file) {
    uint16_t count = 0;
    uint64_t *offsets;
    if (!TIFFGetField(file, TIFFTAG_SUBIFD, &count, &offsets))
        return;
    TIFF *sub = tiff_open(reader->input.descriptor, "rmh");
    bool previews = sub;
    for (int i = 0; previews && i < count; i++)
        previews = TIFFSetSubDirectory(sub, offsets[i]) && is_preview(sub);
    if (sub)
        TIFFClose(sub);
    if (!previews)
        reader_warn(reader, UNREAD_IMAGES,
                    "has sub-images that are not previews; they are not read");
}

static bool read_page(frame_reader *reader, tiff_reader *state, io_image *image) {
    TIFF *file = state->file;
    tiff_layout *layout = &state->layout;
    layout->width = long_field(file, TIFFTAG_IMAGEWIDTH);
    layout->height = long_field(file, TIFFTAG_IMAGELENGTH);
    layout->depth = long_field(file, TIFFTAG_IMAGEDEPTH);
    if (!read_sample_type(reader, file, layout) ||
        !reader_shape(reader, image, layout->width, layout->height, layout->channels, layout->type,
                      true) ||
        !read_blocks(reader, file, layout) ||
        !(tiff_entries_read(file, &state->entries) || tiff_fail(&reader->input)))
        return false;
    count_frames(reader, image);
    bool alone = !reader->frames_read && state->frames == 1 && TIFFLastDirectory(file);
    tiff_tags_read(reader, image, alone);
    if (state->large)
        metadata_add(&state->metadata, METADATA_BIGTIFF, "\1", 1);
    return true;
}

/* ---- The file ---- */

/* Some writers mark every page as a preview. One of the frames' own size is a frame. */
static bool is_frame(frame_reader *reader, const tiff_reader *state) {
    TIFF *file = state->file;
    if (long_field(file, TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) {
        reader_warn(reader, UNREAD_MASK,
                    "has a transparency mask, which is not read; only zeros "
                    "and no-data values are holes");
        return false;
    }
    return !is_preview(file) || (long_field(file, TIFFTAG_IMAGEWIDTH) == state->layout.width &&
                                 long_field(file, TIFFTAG_IMAGELENGTH) == state->layout.height);
}

static read_result next_page(frame_reader *reader, tiff_reader *state) {
    do {
        if (state->file && TIFFLastDirectory(state->file)) {
            if (reader->frames_read < state->described_frames)
                reader_warn(reader, UNREAD_FRAMES,
                            "holds %" PRId64 " of the %" PRId64
                            " frames that its description states",
                            reader->frames_read, state->described_frames);
            return READ_END;
        }
        /* 'c' keeps the strips as the file has them. */
        if (state->file ? !TIFFReadDirectory(state->file)
                        : !(state->file = tiff_open(reader->input.descriptor, "rmc")))
            return frame_if(tiff_fail(&reader->input));
        check_sub_images(reader, state->file);
    } while (!is_frame(reader, state));
    return READ_FRAME;
}

read_result tiff_read(frame_reader *reader, io_image *image, bool skip) {
    tiff_reader *state = reader->state;
    const tiff_layout *layout = &state->layout;
    if (reader->input.size < 0)
        return frame_if(
            input_fail(&reader->input, "TIFF cannot be read from a pipe; name the file"));
    if (state->next_frame == state->frames) {
        read_result result = next_page(reader, state);
        if (result != READ_FRAME)
            return result;
        if (!read_page(reader, state, image))
            return READ_FAILED;
    }
    metadata_copy(&reader->metadata, metadata_of(&state->metadata));
    reader->metadata.failed |= state->metadata.failed;
    samples_record_type(reader, layout->stored, false);
    bool done = reader_shape(reader, image, layout->width, layout->height, layout->channels,
                             layout->type, skip) &&
                (skip ? tiff_frame_exists(reader) : tiff_read_samples(reader, image));
    state->next_frame++;
    return frame_if(done);
}

void tiff_close(frame_reader *reader) {
    tiff_reader *state = reader->state;
    if (state->file)
        TIFFClose(state->file);
    trc_buffer_free(&state->entries);
    trc_buffer_free(&state->metadata);
    trc_buffer_free(&state->compressed);
    image_free(&state->slab);
}
