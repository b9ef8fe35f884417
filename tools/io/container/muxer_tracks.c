/* The two kinds of track that we code: terrace packets, and frames as FFV1. */
#include "tools/io/container/muxer.h"

#ifdef WITH_FFMPEG
#include "tools/io/names.h"
#include "tools/io/pixel_format.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Terrace ---- */

static bool probe(const io_output *output, byte_span packets, terrace_packet_info *info) {
    terrace_error error;
    if (terrace_probe(packets.data, packets.size, info, &error))
        return cli_fail("%s: %s", output->name, error.message);
    return info->size <= INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE ||
           cli_fail("%s: a frame of over 2 GB does not fit; write a .trc file", output->name);
}

bool matroska_write(matroska_writer **writer, io_output *output, const matroska_plan *plan,
                    byte_span packets) {
    for (int view = 0; view < plan->view_count; view++) {
        terrace_packet_info info;
        if (!probe(output, packets, &info))
            return false;
        frame_time time = {(int64_t)info.frame_number, &info.tags, plan->views};
        if ((!*writer && !(*writer = muxer_open(output, plan, time, NULL))) ||
            (!view && !muxer_begin_frame(*writer, time)) ||
            !muxer_write_view(*writer, view, (byte_span){packets.data, info.size}, info.key))
            return false;
        packets = (byte_span){packets.data + info.size, packets.size - info.size};
    }
    return true;
}

/* ---- FFV1 ---- */

typedef struct {
    matroska_writer *muxer;
    AVCodecContext *encoder;
    AVFrame *frame;
    AVPacket *packet;
    ffmpeg_log log;
    trc_buffer padded; /* RGB, with the fourth byte that FFV1 wants */
    bool warned_of_times;
} ffv1_file;

static enum AVPixelFormat pixel_format_of(const io_image *image) {
    if (image->channels == 3 && !image->yuv.bits)
        return AV_PIX_FMT_BGR0;
    pixel_format format = pixel_format_for(image, PLANES_GRAY);
    char name[24];
    format.big_endian = AV_HAVE_BIGENDIAN;
    pixel_format_name(&format, name, sizeof name);
    return ff.av_get_pix_fmt(name);
}

static bool open_encoder(ffv1_file *file, const frame_writer *writer, const io_image *image) {
    /* Version 3 has checksums, and slices for threads, which need some pixels each. */
    enum { VERSION = 3, MIN_SLICED_SIDE = 16 };
    static const enum AVColorSpace matrices[] = {AVCOL_SPC_UNSPECIFIED, AVCOL_SPC_BT709,
                                                 AVCOL_SPC_BT2020_NCL};
    const AVCodec *codec = ff.avcodec_find_encoder(AV_CODEC_ID_FFV1);
    AVCodecContext *encoder = file->encoder = ff.avcodec_alloc_context3(codec);
    if (!encoder || !(file->frame = ff.av_frame_alloc()) || !(file->packet = ff.av_packet_alloc()))
        return cli_out_of_memory();
    encoder->opaque = &file->log;
    encoder->width = file->frame->width = image->width;
    encoder->height = file->frame->height = image->height;
    encoder->pix_fmt = file->frame->format = pixel_format_of(image);
    encoder->color_range =
        image->yuv.bits && !image->yuv.full_range ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    encoder->colorspace = matrices[image->yuv.matrix];
    encoder->time_base = NANOSECONDS;
    encoder->gop_size = 1;
    encoder->level = FFMIN(image->width, image->height) >= MIN_SLICED_SIDE ? VERSION : 1;
    encoder->thread_count = av_clip(writer->options->threads, 1, 16);
    encoder->thread_type = FF_THREAD_SLICE;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
    int status = ff.avcodec_open2(encoder, codec, NULL);
    return status >= 0 || cli_fail("%s: cannot write FFV1: %s", writer->output.name,
                                   ffmpeg_reason(&file->log, status));
}

static const uint8_t *samples_of(ffv1_file *file, const io_image *image) {
    if (file->encoder->pix_fmt != AV_PIX_FMT_BGR0)
        return image->data;
    if (!trc_buffer_reserve(&file->padded, 4 * image_pixels(image)))
        return NULL;
    const uint8_t *rgb = image->data;
    for (size_t i = 0; i < image_pixels(image); i++, rgb += 3)
        memcpy(file->padded.data + 4 * i, (uint8_t[]){rgb[2], rgb[1], rgb[0], 0}, 4);
    return file->padded.data;
}

static bool encode(ffv1_file *file, const char *name, const io_image *image) {
    AVFrame *frame = file->frame;
    const uint8_t *samples = samples_of(file, image);
    if (!samples)
        return cli_out_of_memory();
    frame->pts = file->muxer->time;
    int status = ff.av_image_fill_arrays(frame->data, frame->linesize, samples, frame->format,
                                         frame->width, frame->height, 1);
    status = status < 0 ? status : ff.avcodec_send_frame(file->encoder, frame);
    status = status < 0 ? status : ff.avcodec_receive_packet(file->encoder, file->packet);
    return status >= 0 ||
           cli_fail("%s: cannot write FFV1: %s", name, ffmpeg_reason(&file->log, status));
}

/* FFV1 has no timestamps of its own, and the file's clock may be the colour's. */
static void check_time(ffv1_file *file, const char *name, frame_time frame) {
    const matroska_writer *muxer = file->muxer;
    double error = (double)frame.tags->timestamp - (double)muxer->time_origin - (double)muxer->time;
    if (file->warned_of_times || !frame.tags->has_timestamp || fabs(error) < 2 * MILLISECOND)
        return;
    cli_warn("%s: frame %" PRId64 " is %.3f s from its timestamp, to keep step with the file; "
             "decoding to a folder with --list gives the exact times",
             name, frame.number, fabs(error) / SECOND);
    file->warned_of_times = true;
}

bool video_file_write(frame_writer *writer, const io_image *image) {
    static const terrace_frame_tags no_tags;
    const sink_options *options = writer->options;
    const char *name = writer->output.name;
    view_position position = {.depth = writer->frame->position};
    frame_time time = {writer->frame->number, writer->frame->tags ? writer->frame->tags : &no_tags,
                       &position};
    if (!writer->state) {
        matroska_plan plan = {1, .fps = {options->fps_numerator, options->fps_denominator},
                              .starts_late = time.number > 0, .views = &position};
        if (!ffmpeg_load(name))
            return false;
        ffv1_file *file = writer->state = calloc(1, sizeof *file);
        if (!file)
            return cli_out_of_memory();
        if (!open_encoder(file, writer, image) ||
            !(file->muxer = muxer_open(&writer->output, &plan, time, file->encoder)))
            return false;
    }
    ffv1_file *file = writer->state;
    if (!muxer_begin_frame(file->muxer, time) || !encode(file, name, image))
        return false;
    check_time(file, name, time);
    return muxer_write_view(file->muxer, 0,
                            (byte_span){file->packet->data, (size_t)file->packet->size}, true);
}

bool video_file_finish(frame_writer *writer, bool whole) {
    return matroska_finish(((ffv1_file *)writer->state)->muxer, whole);
}

void video_file_release(void *state) {
    ffv1_file *file = state;
    matroska_free(file->muxer);
    ff.avcodec_free_context(&file->encoder);
    ff.av_frame_free(&file->frame);
    ff.av_packet_free(&file->packet);
    trc_buffer_free(&file->padded);
    free(file);
}

#endif
