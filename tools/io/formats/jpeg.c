/* JPEG, read through libjpeg. */
#include "tools/io/channels.h"
#include "tools/io/format.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

#include <jerror.h>

/* A progressive file can repeat tiny scans, each of which costs a pass over the image. */
enum { MOST_SCANS = 200 };

typedef struct {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    io_input *input;
} jpeg_job;

static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, "\xff\xd8\xff", 3);
}

static void on_error(j_common_ptr decoder) {
    jpeg_job *job = decoder->client_data;
    char text[JMSG_LENGTH_MAX];
    decoder->err->format_message(decoder, text);
    input_fail(job->input, "cannot be read as JPEG: %s", text);
    longjmp(job->escape, 1);
}

/* libjpeg only warns of damaged data, and makes up pixels. Webcams pad between markers. */
static void on_message(j_common_ptr decoder, int level) {
    int code = decoder->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_NOT_SEQUENTIAL && code != JWRN_ADOBE_XFORM)
        on_error(decoder);
}

static void on_progress(j_common_ptr decoder) {
    jpeg_job *job = decoder->client_data;
    if (job->decoder.input_scan_number > MOST_SCANS) {
        input_fail(job->input, "has over %d scans; save it as a baseline JPEG", MOST_SCANS);
        longjmp(job->escape, 1);
    }
}

/* ---- Lending libjpeg the input's own buffer, so that it takes no byte of a next image ---- */

static void take_used_bytes(j_decompress_ptr decoder) {
    io_input *input = ((jpeg_job *)decoder->client_data)->input;
    if (decoder->src->next_input_byte)
        input_skip(input, (uint64_t)(decoder->src->next_input_byte - input->buffer) - input->start);
    decoder->src->next_input_byte = NULL;
    decoder->src->bytes_in_buffer = 0;
}

static boolean lend_bytes(j_decompress_ptr decoder) {
    jpeg_job *job = decoder->client_data;
    if (decoder->src->next_input_byte)
        input_skip(job->input, job->input->end - job->input->start);
    if (!input_peek(job->input, 1, &decoder->src->next_input_byte)) {
        input_fail_truncated(job->input);
        longjmp(job->escape, 1);
    }
    decoder->src->bytes_in_buffer = job->input->end - job->input->start;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr decoder, long count) {
    jpeg_job *job = decoder->client_data;
    take_used_bytes(decoder);
    if (count > 0 && !input_skip(job->input, (uint64_t)count))
        longjmp(job->escape, 1);
}

/* ---- Decoding ---- */

/* Colour that is several times the depth's size is shrunk for free in the transform. */
static unsigned reduction(const io_image *image, const int depth_size[2]) {
    int factor = 1;
    while (depth_size[0] &&
           same_aspect(image->width, image->height, depth_size[0], depth_size[1]) && factor < 8 &&
           image->width / (2 * factor) >= depth_size[0] && image->width % (2 * factor) == 0 &&
           image->height % (2 * factor) == 0)
        factor *= 2;
    return (unsigned)factor;
}

static bool decode(frame_reader *reader, j_decompress_ptr decoder, io_image *image, bool skip) {
    jpeg_read_header(decoder, TRUE);
    if (!reader_shape(reader, image, decoder->image_width, decoder->image_height, 3, TERRACE_U8,
                      true))
        return false;
    if (skip)
        return true;
    decoder->out_color_space = JCS_RGB;
    decoder->scale_num = 1;
    decoder->scale_denom = reduction(image, reader->options->depth_size);
    jpeg_start_decompress(decoder);
    if (!reader_shape(reader, image, decoder->output_width, decoder->output_height, 3, TERRACE_U8,
                      false))
        return false;
    while (decoder->output_scanline < decoder->output_height) {
        JSAMPROW row = (JSAMPROW)image->data + decoder->output_scanline * image_stride(image);
        jpeg_read_scanlines(decoder, &row, 1);
    }
    return jpeg_finish_decompress(decoder);
}

static bool try_decode(frame_reader *reader, jpeg_job *job, io_image *image, bool skip) {
    static const struct jpeg_source_mgr source = {.init_source = take_used_bytes,
                                                  .fill_input_buffer = lend_bytes,
                                                  .skip_input_data = skip_bytes,
                                                  .resync_to_restart = jpeg_resync_to_restart,
                                                  .term_source = take_used_bytes};
    if (setjmp(job->escape))
        return false;
    jpeg_create_decompress(&job->decoder);
    job->source = source;
    job->decoder.src = &job->source;
    job->decoder.progress = &job->progress;
    return decode(reader, &job->decoder, image, skip);
}

static read_result read_jpeg(frame_reader *reader, io_image *image, bool skip) {
    /* On a pipe images follow one another. In a file, what follows is a preview or a gain map. */
    if (reader->frames_read && input_next(&reader->input) == INPUT_END)
        return READ_END;
    if (reader->frames_read && reader->alone)
        return reader_end_early(reader);
    jpeg_job job = {.input = &reader->input, .progress.progress_monitor = on_progress};
    job.decoder.err = jpeg_std_error(&job.errors);
    job.errors.error_exit = on_error;
    job.errors.emit_message = on_message;
    job.decoder.client_data = &job;
    bool done = try_decode(reader, &job, image, skip && reader->alone);
    jpeg_destroy_decompress(&job.decoder);
    return frame_if(done);
}

const file_format jpeg_format = {.name = "JPEG",
                                 .extensions = "jpg jpeg",
                                 .recognise = recognise,
                                 .read = read_jpeg,
                                 .one_frame = true};
