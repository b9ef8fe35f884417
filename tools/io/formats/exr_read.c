/* Reading an OpenEXR file's one frame: scan lines or tiles, at full resolution. */
#include "tools/io/formats/exr.h"

#ifdef OPENEXR_SONAME
#include "tools/runtime/message.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    frame_reader *reader;
    const exr_library *exr;
    exr_context_t file;
    exr_choice choice;
    exr_attr_box2i_t window;
    bool tiled, integers;
    int32_t block_width, block_height;
    exr_decode_pipeline_t decoder;
} exr_job;

static bool fail(const exr_job *job) {
    return input_fail(&job->reader->input, "cannot be read as OpenEXR: %s", exr_first_error());
}

static int64_t read_bytes(exr_const_context_t file, void *input, void *data, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)file, (void)report;
    return pread(((io_input *)input)->descriptor, data, size, (off_t)offset);
}

static int64_t file_size(exr_const_context_t file, void *input) {
    (void)file;
    return ((io_input *)input)->size;
}

/* ---- The header ---- */

static bool check_channels(exr_job *job) {
    const exr_choice *choice = &job->choice;
    job->integers = choice->channels[0]->pixel_type == EXR_PIXEL_UINT;
    for (int c = 0; c < choice->count; c++) {
        const exr_attr_chlist_entry_t *channel = choice->channels[c];
        if (channel->x_sampling != 1 || channel->y_sampling != 1 ||
            (channel->pixel_type == EXR_PIXEL_UINT) != job->integers)
            return input_fail(&job->reader->input,
                              "its channel %s is subsampled, or of another kind than the "
                              "others; choose one with --channel %s",
                              channel->name.str, job->reader->channel_names);
    }
    job->reader->has_alpha = choice->count % 2 == 0;
    return true;
}

/* A block is unpacked with all its channels, whichever of them are read. */
static bool read_blocks(exr_job *job, const io_image *shape) {
    const exr_library *exr = job->exr;
    int part = job->choice.part;
    const exr_attr_chlist_t *list;
    job->block_width = shape->width;
    if (exr->get_channels(job->file, part, &list) ||
        (job->tiled
             ? exr->get_tile_sizes(job->file, part, 0, 0, &job->block_width, &job->block_height)
             : exr->get_scanlines_per_chunk(job->file, part, &job->block_height)) ||
        job->block_width < 1 || job->block_height < 1)
        return fail(job);
    job->block_width = job->block_width < shape->width ? job->block_width : shape->width;
    job->block_height = job->block_height < shape->height ? job->block_height : shape->height;
    return (double)job->block_width * job->block_height * list->num_channels / 4 <=
               (double)reader_max_pixels(job->reader) ||
           input_fail(&job->reader->input,
                      "its %d channels are over the limit; --max-pixels raises it",
                      list->num_channels);
}

static bool read_header(exr_job *job, io_image *image, bool skip) {
    const exr_library *exr = job->exr;
    const exr_attr_box2i_t *window = &job->window;
    exr_storage_t storage;
    if (!exr_choose(job->reader, exr, job->file, &job->choice) || !check_channels(job))
        return false;
    if (exr->get_storage(job->file, job->choice.part, &storage) ||
        exr->get_data_window(job->file, job->choice.part, &job->window))
        return fail(job);
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return input_fail(&job->reader->input,
                          "is a deep image, with several depths a pixel; flatten it first");
    job->tiled = storage == EXR_STORAGE_TILED;
    return reader_shape(job->reader, image, (int64_t)window->max.x - window->min.x + 1,
                        (int64_t)window->max.y - window->min.y + 1, job->choice.count,
                        job->integers ? TERRACE_U32 : TERRACE_F32, skip) &&
           read_blocks(job, image);
}

/* One float channel named Y, which fills the display window, needs no metadata. */
static void record_header(exr_job *job) {
    trc_buffer *metadata = &job->reader->metadata, names = {0};
    const exr_attr_chlist_entry_t *first = job->choice.channels[0];
    trc_buffer_put(&names, first->pixel_type == EXR_PIXEL_HALF);
    for (int c = 0; c < job->choice.count - job->reader->has_alpha; c++)
        trc_buffer_append(&names, job->choice.channels[c]->name.str,
                          strlen(job->choice.channels[c]->name.str) + 1);
    if (first->pixel_type == EXR_PIXEL_HALF || strcmp(first->name.str, "Y") != 0)
        metadata_add(metadata, METADATA_EXR_CHANNELS, names.data, names.size);
    metadata->failed |= names.failed;
    trc_buffer_free(&names);

    exr_attr_box2i_t shown = job->window;
    job->exr->get_display_window(job->file, job->choice.part, &shown);
    const int32_t corners[] = {job->window.min.x, job->window.min.y, shown.min.x,
                               shown.min.y,       shown.max.x,       shown.max.y};
    uint32_t stored[6];
    for (int i = 0; i < 6; i++)
        stored[i] = htole32((uint32_t)corners[i]);
    if (corners[0] || corners[1] || memcmp(&shown, &job->window, sizeof shown) != 0)
        metadata_add(metadata, METADATA_EXR_WINDOWS, stored, sizeof stored);
}

/* ---- The samples ---- */

static bool decode_block(exr_job *job, int x, int y) {
    const exr_library *exr = job->exr;
    int part = job->choice.part;
    exr_decode_pipeline_t *decoder = &job->decoder;
    exr_chunk_info_t chunk;
    if (job->tiled ? exr->read_tile_chunk_info(job->file, part, x / job->block_width,
                                               y / job->block_height, 0, 0, &chunk)
                   : exr->read_scanline_chunk_info(job->file, part, job->window.min.y + y, &chunk))
        return false;
    if (chunk.data_offset + chunk.packed_size > (uint64_t)job->reader->input.size ||
        (!chunk.compression && chunk.packed_size != chunk.unpacked_size) || !chunk.packed_size ||
        (decoder->channels ? exr->decoding_update(job->file, part, &chunk, decoder)
                           : exr->decoding_initialize(job->file, part, &chunk, decoder)) ||
        exr->decoding_choose_default_routines(job->file, part, decoder))
        return false;
    /* The library's own unpacking picks shortcuts that assume which channels are wanted. */
    decoder->unpack_and_convert_fn = NULL;
    return !exr->decoding_run(job->file, part, decoder);
}

/* An unpacked block has, for each row, the little-endian samples of each channel in turn. */
static bool copy_block(exr_job *job, int x, int y, io_image *image) {
    const exr_decode_pipeline_t *decoder = &job->decoder;
    int width = image->width - x < job->block_width ? image->width - x : job->block_width;
    int height = image->height - y < job->block_height ? image->height - y : job->block_height;
    const uint8_t *from = decoder->unpacked_buffer;
    size_t left = from ? decoder->chunk.unpacked_size : 0, step = (size_t)image->channels;
    for (int row = y; row < y + height; row++)
        for (int i = 0; i < decoder->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &decoder->channels[i];
            if (channel->y_samples > 1 && (job->window.min.y + row) % channel->y_samples)
                continue;
            stored_type stored = {job->integers ? 'u' : 'f', channel->bytes_per_element};
            size_t size = (size_t)channel->width * (size_t)stored.size;
            if (size > left)
                return fail(job);
            for (size_t c = 0; c < step; c++) {
                if (channel->channel_name != job->choice.channels[c]->name.str)
                    continue;
                size_t first = ((size_t)row * (size_t)image->width + (size_t)x) * step + c;
                if (HOST_IS_BIG_ENDIAN)
                    swap_bytes((void *)from, (size_t)channel->width, (size_t)stored.size);
                if (channel->width != width)
                    return fail(job);
                if (!samples_convert(&job->reader->input, stored, from, 1, image, first, step,
                                     (size_t)width))
                    return false;
            }
            from += size;
            left -= size;
        }
    return true;
}

static bool read_samples(exr_job *job, io_image *image) {
    for (int y = 0; y < image->height; y += job->block_height)
        for (int x = 0; x < image->width; x += job->block_width)
            if (!(decode_block(job, x, y) || fail(job)) || !copy_block(job, x, y, image))
                return false;
    return true;
}

read_result exr_file_read(frame_reader *reader, io_image *image, bool skip) {
    if (reader->frames_read)
        return READ_END;
    if (reader->input.size < 0)
        return frame_if(
            input_fail(&reader->input, "OpenEXR cannot be read from a pipe; name the file"));
    exr_job job = {reader, .exr = exr_load(reader->input.name)};
    if (!job.exr)
        return READ_FAILED;
    exr_context_initializer_t settings = exr_settings(&reader->input);
    settings.read_fn = read_bytes;
    settings.size_fn = file_size;
    bool done = (!job.exr->start_read(&job.file, reader->input.name, &settings) || fail(&job)) &&
                read_header(&job, image, skip) && (skip || read_samples(&job, image));
    if (done)
        record_header(&job);
    if (job.decoder.channels)
        job.exr->decoding_destroy(job.file, &job.decoder);
    if (job.file)
        job.exr->finish(&job.file);
    return frame_if(done);
}

#endif
