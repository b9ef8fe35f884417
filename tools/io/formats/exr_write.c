/* Writing one frame as OpenEXR scan lines with ZIP compression, under its source's channel names.
 */
#include "tools/io/formats/exr.h"

#ifdef OPENEXR_SONAME
#include "tools/runtime/message.h"

#include <endian.h>
#include <math.h>
#include <string.h>

enum { MAX_NAME = 255, MAX_SHORT_NAME = 31, ZIP_ROWS = 16, MAX_COORDINATE = 1 << 29 };

typedef struct {
    const exr_library *exr;
    exr_context_t file;
    exr_attr_box2i_t window;
    trc_buffer bytes; /* the file, whose table of blocks the library fills in last */
} exr_job;

static int64_t write_bytes(exr_const_context_t file, void *buffer, const void *data, uint64_t size,
                           uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)file, (void)report;
    trc_buffer *bytes = buffer;
    if (offset + size > bytes->size) {
        size_t more = offset + size - bytes->size;
        if (!trc_buffer_reserve(bytes, more))
            return -1;
        memset(bytes->data + bytes->size, 0, more);
        bytes->size += more;
    }
    if (size)
        memcpy(bytes->data + offset, data, size);
    return (int64_t)size;
}

/* Whether half floats hold every sample, as they do unless the frame was coded with loss. */
static bool fits_halves(const io_image *image) {
    const float *samples = image->data;
    for (size_t i = 0; i < image_pixels(image); i++) {
        uint32_t bits;
        memcpy(&bits, &samples[i], sizeof bits);
        float size = fabsf(samples[i]), steps = size * 0x1p24f; /* of the smallest half */
        if (bits & 0x1fff ||
            (isfinite(size) && (size > 65504 || (size < 1 && steps != (float)(int32_t)steps))))
            return false;
    }
    return true;
}

/* Gives the recorded names if they are usable, and else Y, which every program reads. */
static int channel_names(byte_span recorded, const char *names[EXR_MAX_CHOSEN]) {
    int count = 0;
    for (size_t at = 1, length; at < recorded.size; at += length + 1) {
        const char *name = (const char *)recorded.data + at;
        length = strnlen(name, recorded.size - at);
        bool usable =
            length && length <= MAX_NAME && length < recorded.size - at && count < EXR_MAX_CHOSEN;
        for (int i = 0; usable && i < count; i++)
            usable = strcmp(names[i], name) != 0;
        if (!usable) {
            count = 0;
            break;
        }
        names[count++] = name;
    }
    if (!count)
        names[count++] = "Y";
    return count;
}

static exr_attr_box2i_t box(int32_t left, int32_t top, int32_t right, int32_t bottom) {
    exr_attr_box2i_t result;
    result.min.x = left;
    result.min.y = top;
    result.max.x = right;
    result.max.y = bottom;
    return result;
}

/* Returns the display window. */
static exr_attr_box2i_t place_window(byte_span recorded, const io_image *image,
                                     exr_attr_box2i_t *data) {
    int32_t at[6] = {0};
    bool usable = recorded.size == sizeof at;
    if (usable)
        memcpy(at, recorded.data, sizeof at);
    for (int i = 0; i < 6; i++) {
        at[i] = (int32_t)le32toh((uint32_t)at[i]);
        usable &= at[i] > -MAX_COORDINATE && at[i] < MAX_COORDINATE;
    }
    *data = box(0, 0, image->width - 1, image->height - 1);
    if (!usable || at[2] > at[4] || at[3] > at[5])
        return *data;
    *data = box(at[0], at[1], at[0] + image->width - 1, at[1] + image->height - 1);
    return box(at[2], at[3], at[4], at[5]);
}

static bool write_header(exr_job *job, byte_span metadata, const io_image *image) {
    const exr_library *exr = job->exr;
    byte_span recorded = metadata_find(metadata, METADATA_EXR_CHANNELS);
    exr_pixel_type_t type = image->type != TERRACE_F32 ? EXR_PIXEL_UINT
                            : recorded.size && *recorded.data && fits_halves(image)
                                ? EXR_PIXEL_HALF
                                : EXR_PIXEL_FLOAT;
    exr_attr_box2i_t shown =
        place_window(metadata_find(metadata, METADATA_EXR_WINDOWS), image, &job->window);
    const exr_attr_v2f_t centre = {0};
    const char *names[EXR_MAX_CHOSEN];
    int part, count = channel_names(recorded, names);
    if (exr->add_part(job->file, NULL, EXR_STORAGE_SCANLINE, &part) ||
        exr->initialize_required_attr(job->file, part, &shown, &job->window, 1, &centre, 1,
                                      EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP))
        return false;
    for (int c = 0; c < count; c++)
        if ((strlen(names[c]) > MAX_SHORT_NAME && exr->set_longname_support(job->file, 1)) ||
            exr->add_channel(job->file, part, names[c], type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1))
            return false;
    return !exr->write_header(job->file);
}

/* Every channel gets the same samples, which are 32-bit floats or integers. */
static bool write_blocks(exr_job *job, const io_image *image, const uint8_t *samples) {
    const exr_library *exr = job->exr;
    exr_encode_pipeline_t encoder = {0};
    bool done = true;
    for (int y = 0; done && y < image->height; y += ZIP_ROWS) {
        exr_chunk_info_t chunk;
        done = !exr->write_scanline_chunk_info(job->file, 0, job->window.min.y + y, &chunk) &&
               !(y ? exr->encoding_update(job->file, 0, &chunk, &encoder)
                   : exr->encoding_initialize(job->file, 0, &chunk, &encoder));
        for (int c = 0; done && c < encoder.channel_count; c++) {
            exr_coding_channel_info_t *channel = &encoder.channels[c];
            channel->user_data_type = image->type == TERRACE_F32 ? EXR_PIXEL_FLOAT : EXR_PIXEL_UINT;
            channel->user_bytes_per_element = 4;
            channel->user_pixel_stride = 4;
            channel->user_line_stride = 4 * image->width;
            channel->encode_from_ptr = samples + 4 * (size_t)image->width * (size_t)y;
        }
        done = done && !exr->encoding_choose_default_routines(job->file, 0, &encoder) &&
               !exr->encoding_run(job->file, 0, &encoder);
    }
    if (encoder.channels)
        exr->encoding_destroy(job->file, &encoder);
    return done;
}

bool exr_file_write(frame_writer *writer, const io_image *image) {
    const char *name = writer->output.name;
    exr_job job = {.exr = exr_load(name)};
    stored_type wide = {image->type == TERRACE_F32 ? 'f' : 'u', 4};
    byte_span samples = samples_as_stored(image, wide, HOST_IS_BIG_ENDIAN, &writer->scratch);
    if (!job.exr || !samples.data)
        return false;
    exr_context_initializer_t settings = exr_settings(&job.bytes);
    settings.write_fn = write_bytes;
    bool done = !job.exr->start_write(&job.file, name, EXR_WRITE_FILE_DIRECTLY, &settings) &&
                write_header(&job, writer->metadata, image) &&
                write_blocks(&job, image, samples.data);
    if (job.file && job.exr->finish(&job.file))
        done = false;
    done = job.bytes.failed ? cli_out_of_memory()
           : done           ? output_write(&writer->output, job.bytes.data, job.bytes.size)
                            : cli_fail("%s: cannot write: %s", name, exr_first_error());
    trc_buffer_free(&job.bytes);
    return done;
}

#endif
