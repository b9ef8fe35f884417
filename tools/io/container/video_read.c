/* A video track as a file of frames: depth as it is stored, or colour. */
#include "tools/io/container/video.h"

#ifdef WITH_FFMPEG
#include "tools/io/pixel_format.h"
#include "tools/runtime/message.h"

#include <stdlib.h>

typedef struct {
    video_track video;
    bool is_open;
    bool aimed;          /* the next read gives the current frame */
    int64_t time_origin; /* the timestamp that the track's time 0 stands for */
    trc_buffer samples;
    struct SwsContext *scaler;
} video_file;

static video_file *open_file(frame_reader *reader) {
    video_file **state = reader->state, *file = *state;
    if (file)
        return file->is_open ? file : NULL;
    if (!(*state = file = calloc(1, sizeof *file))) {
        cli_out_of_memory();
        return NULL;
    }
    video_track *video = &file->video;
    if (!(file->is_open = video_open(video, &reader->input, reader->options)))
        return NULL;
    file->time_origin = strtoll(track_tag(&video->in, video->track, TIME_ORIGIN_TAG), NULL, 10);
    reader->position = (track_position){reader->input.path, .track = video->track};
    AVRational rate = video->in.tracks[video->track].rate;
    if (!video->in.is_bare && rate.num > 0 && rate.den > 0) {
        reader->info.fps_numerator = (uint32_t)rate.num;
        reader->info.fps_denominator = (uint32_t)rate.den;
    }
    return file;
}

void video_file_close(frame_reader *reader) {
    video_file *file = *(video_file **)reader->state;
    if (!file)
        return;
    if (file->scaler)
        ff.sws_freeContext(file->scaler);
    trc_buffer_free(&file->samples);
    video_close(&file->video);
    free(file);
}

int64_t video_file_count(frame_reader *reader) {
    video_file *file = open_file(reader);
    return file ? video_count(&file->video) : -1;
}

/* ---- Samples ---- */

static bool copy_planes(video_file *file) {
    const AVFrame *frame = file->video.frame;
    int size = ff.av_image_get_buffer_size(frame->format, frame->width, frame->height, 1);
    if (size < 0 || !trc_buffer_reserve(&file->samples, (size_t)size))
        return cli_out_of_memory();
    file->samples.size = (size_t)size;
    return ff.av_image_copy_to_buffer(file->samples.data, size, (const uint8_t **)frame->data,
                                      frame->linesize, frame->format, frame->width, frame->height,
                                      1) >= 0;
}

static bool convert_to_rgb(video_file *file) {
    enum { UNIT = 1 << 16, SLACK = 256 /* libswscale may write past the last row */ };
    const AVFrame *frame = file->video.frame;
    int width = frame->width, height = frame->height;
    size_t size = 3 * (size_t)width * (size_t)height;
    if (!trc_buffer_reserve(&file->samples, size + SLACK))
        return cli_out_of_memory();
    file->samples.size = size;
    file->scaler = ff.sws_getCachedContext(
        file->scaler, width, height, frame->format, width, height, AV_PIX_FMT_RGB24,
        SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_BITEXACT, NULL, NULL, NULL);
    if (!file->scaler)
        return input_fail(file->video.in.input, "its pixel format cannot be turned into RGB");
    const int *matrix = ff.sws_getCoefficients(frame->colorspace);
    ff.sws_setColorspaceDetails(file->scaler, matrix, frame->color_range == AVCOL_RANGE_JPEG,
                                matrix, true, 0, UNIT, UNIT);
    ff.sws_scale(file->scaler, (const uint8_t **)frame->data, frame->linesize, 0, height,
                 (uint8_t *[4]){file->samples.data}, (int[4]){3 * width});
    return true;
}

static bool converts_exactly(const AVPixFmtDescriptor *pixels) {
    return pixels->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) && pixels->comp->depth == 8;
}

static yuv_matrix matrix_of(const AVFrame *frame) {
    return frame->colorspace == AVCOL_SPC_BT709        ? MATRIX_BT709
           : frame->colorspace == AVCOL_SPC_BT2020_NCL ? MATRIX_BT2020
                                                       : MATRIX_BT601;
}

/* The layouts that a raw file can have are read as from one, and others as RGB. */
static bool give_samples(frame_reader *reader, video_file *file, io_image *image) {
    const AVFrame *frame = file->video.frame;
    const AVPixFmtDescriptor *pixels = ff.av_pix_fmt_desc_get(frame->format);
    pixel_format format;
    bool as_stored = pixel_format_parse(pixels->name, &format);
    if (!as_stored && reader->options->role == ROLE_DEPTH && !converts_exactly(pixels))
        return input_fail(&reader->input,
                          "track %d is %s, which is not read as depth; a grey, planar YUV or 8-bit "
                          "RGB track is",
                          file->video.track, pixels->name);
    if (!as_stored)
        format = (pixel_format){.layout = PACKED_RGB, .bits = 8};
    format.full_range |= frame->color_range == AVCOL_RANGE_JPEG;
    trc_buffer_clear(&file->samples);
    if (!reader_shape(reader, image, frame->width, frame->height, 1, TERRACE_U8, true) ||
        !(as_stored ? copy_planes(file) : convert_to_rgb(file)))
        return false;
    input_lend(&reader->input, file->samples.data, file->samples.size);
    bool done = pixels_read(reader, &format, frame->width, frame->height, image, false);
    input_lend(&reader->input, NULL, 0);
    if (done && image->yuv.bits)
        image->yuv.matrix = matrix_of(frame);
    return done;
}

/* ---- Frames ---- */

static read_result advance(video_track *video) {
    int64_t time;
    read_result result = video_peek(video, &time);
    if (result == READ_END && video->in.fault)
        return frame_if(demuxer_fail(&video->in));
    return result == READ_FRAME ? frame_if(video_advance(video)) : result;
}

read_result video_file_read(frame_reader *reader, io_image *image, bool skip) {
    video_file *file = open_file(reader);
    if (!file)
        return READ_FAILED;
    video_track *video = &file->video;
    const AVCodecParameters *stated = track_of(&video->in, video->track)->codecpar;
    if (!reader_shape(reader, image, FFMAX(stated->width, 1), FFMAX(stated->height, 1), 1,
                      TERRACE_U8, true))
        return READ_FAILED;
    read_result result = file->aimed ? READ_FRAME : advance(video);
    file->aimed = false;
    if (result != READ_FRAME)
        return result;
    reader->position.time = video->time;
    reader->tags.has_timestamp =
        !video->in.is_bare &&
        !__builtin_add_overflow(file->time_origin, video->time, &reader->tags.timestamp);
    return frame_if(skip || (video_decode(video) && give_samples(reader, file, image)));
}

/* Of two frames that are as near, the later is taken. Matroska rounds times to milliseconds. */
static bool is_nearer(int64_t later, int64_t earlier, int64_t time) {
    return earlier < time && later - time <= time - earlier + MILLISECOND;
}

read_result video_file_aim(frame_reader *reader, int64_t time, int64_t max_gap) {
    static const int64_t DEFAULT_GAP = 100 * MILLISECOND;
    video_file *file = open_file(reader);
    if (!file)
        return READ_FAILED;
    video_track *video = &file->video;
    int64_t next;
    time = clamp_time(time);
    max_gap = max_gap ? clamp_time(max_gap) : FFMAX(video->period, DEFAULT_GAP);
    if (!video->has_time && video_peek(video, &next) == READ_FAILED)
        return READ_FAILED;
    video_jump(video, time - max_gap);
    read_result result = READ_FRAME;
    /* A frame of the very time is given without waiting for the next. */
    while (!(video->has_time && video->time >= time) &&
           (result = video_peek(video, &next)) == READ_FRAME &&
           (!video->has_time || is_nearer(next, video->time, time)))
        if (!video_advance(video))
            return READ_FAILED;
    if (result == READ_END && video->in.fault &&
        (!video->has_time || time - video->time > video->period / 2))
        return frame_if(demuxer_fail(&video->in));
    file->aimed = result != READ_FAILED && video->has_time && llabs(video->time - time) <= max_gap;
    return file->aimed ? READ_FRAME : result == READ_FAILED ? READ_FAILED : READ_END;
}

#endif
