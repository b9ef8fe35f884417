/* Drives x265 and libaom, and their decoders, through libavcodec. */
#include "tools/rdcurve/video.h"

#include "tools/runtime/message.h"

#ifdef HAVE_AVCODEC

#include "tools/io/yuv.h"
#include "tools/runtime/clock.h"
#include "tools/runtime/interrupt.h"

#include <libavcodec/avcodec.h>
#include <math.h>

enum {
    MIN_SIDE = 64, /* x265's coding tree unit; smaller pictures are padded */
    BLOCK = 8,
    DEFAULT_KEYINT = 32,
    FRAME_RATE = 30 /* nothing depends on it at a fixed quantiser */
};

static const struct {
    const char *encoder, *decoder, *missing;
} LIBRARIES[] = {
    [VIDEO_HEVC] = {"libx265", "hevc", "FFmpeg's libavcodec with libx265"},
    [VIDEO_AV1] = {"libaom-av1", "libdav1d", "FFmpeg's libavcodec with libaom and libdav1d"}};

typedef struct {
    const video_job *job;
    coding_cost *cost;
    AVCodecContext *encoder, *decoder;
    AVFrame *frame;
    AVPacket *packet;
    io_image planes;
    int decoded;
} session;

const char *video_missing(video_codec codec) {
    av_log_set_level(AV_LOG_QUIET);
    return avcodec_find_encoder_by_name(LIBRARIES[codec].encoder) &&
                   avcodec_find_decoder_by_name(LIBRARIES[codec].decoder)
               ? NULL
               : LIBRARIES[codec].missing;
}

static bool check(const session *run, int status) {
    return status >= 0 || cli_fail("%s could not code %dx%d pictures of %d bits: %s",
                                   LIBRARIES[run->job->codec].encoder, run->job->width,
                                   run->job->height, run->job->layout.bits, av_err2str(status));
}

static enum AVPixelFormat pixel_format(yuv_layout layout) {
    static const enum AVPixelFormat formats[][3] = {
        {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12},
        {AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY12}};
    return formats[layout.luma_only][(layout.bits - 8) / 2];
}

/* Slow presets, tuned for PSNR, with the tools for screen content that suit depth's sharp edges. */
static int open_encoder(session *run) {
    const video_job *job = run->job;
    AVCodecContext *encoder = run->encoder;
    encoder->width = FFMAX(MIN_SIDE, FFALIGN(job->width, BLOCK));
    encoder->height = FFMAX(MIN_SIDE, FFALIGN(job->height, BLOCK));
    encoder->pix_fmt = pixel_format(job->layout);
    encoder->color_range = job->layout.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder->time_base = (AVRational){1, FRAME_RATE};
    encoder->gop_size = job->keyint ? job->keyint : DEFAULT_KEYINT;
    encoder->bit_rate = 0;
    char text[256];
    if (job->codec == VIDEO_HEVC) {
        snprintf(text, sizeof text,
                 "preset=veryslow,tune=psnr,x265-params=qp=%d:keyint=%d:tskip=1:info=0:"
                 "pools=none:frame-threads=1:log-level=none",
                 job->quantizer, encoder->gop_size);
    } else {
        snprintf(text, sizeof text, "crf=%d,cpu-used=3,tune=psnr,aom-params=tune-content=screen",
                 job->quantizer);
        /* A lone key frame would be given a finer quantiser, for frames that never follow. */
        if (job->count == 1)
            encoder->qmin = encoder->qmax = job->quantizer;
    }
    AVDictionary *options = NULL;
    int status = av_dict_parse_string(&options, text, "=", ",", 0);
    status = status < 0 ? status : avcodec_open2(encoder, NULL, &options);
    av_dict_free(&options);
    return status;
}

/* Copies a picture out of the frame, or into it with its last row and column repeated. */
static void copy_planes(const io_image *planes, const AVFrame *frame, bool into_frame) {
    size_t size = sample_size(planes->type);
    for (int plane = 0; plane < (planes->yuv.luma_only ? 1 : 3); plane++) {
        int shift = plane > 0;
        size_t row_size = size * chroma_extent(planes->width, shift);
        size_t rows = chroma_extent(planes->height, shift);
        uint8_t *first = (uint8_t *)planes->data + size * yuv_plane_start(planes, plane);
        for (size_t y = 0; y < (into_frame ? (size_t)frame->height >> shift : rows); y++) {
            uint8_t *ours = first + FFMIN(y, rows - 1) * row_size;
            uint8_t *theirs = frame->data[plane] + y * frame->linesize[plane];
            memcpy(into_frame ? theirs : ours, into_frame ? ours : theirs, row_size);
            for (size_t i = row_size; into_frame && i < size * (frame->width >> shift); i++)
                theirs[i] = theirs[i - size];
        }
    }
}

static bool needs_input(int status) {
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF;
}

/* Decodes a packet, or what is left after NULL. */
static bool decode(session *run, const AVPacket *packet) {
    double start = processor_seconds();
    int status = avcodec_send_packet(run->decoder, packet);
    while (status >= 0 && (status = avcodec_receive_frame(run->decoder, run->frame)) >= 0) {
        run->cost->decode_seconds += processor_seconds() - start;
        copy_planes(&run->planes, run->frame, false);
        if (run->decoded < run->job->count &&
            !run->job->put(run->job->context, run->decoded++, &run->planes))
            return false;
        start = processor_seconds();
    }
    run->cost->decode_seconds += processor_seconds() - start;
    return needs_input(status) || check(run, status);
}

/* Encodes a frame, or what is left after NULL, and decodes the packets that come out. */
static bool encode(session *run, const AVFrame *frame) {
    double start = processor_seconds();
    int status = avcodec_send_frame(run->encoder, frame);
    while (status >= 0 && (status = avcodec_receive_packet(run->encoder, run->packet)) >= 0) {
        run->cost->encode_seconds += processor_seconds() - start;
        run->cost->bytes += run->packet->size;
        if (!decode(run, run->packet))
            return false;
        start = processor_seconds();
    }
    run->cost->encode_seconds += processor_seconds() - start;
    return needs_input(status) || check(run, status);
}

static bool encode_picture(session *run, int index) {
    const io_image *planes = run->job->get(run->job->context, index);
    AVFrame *frame = run->frame;
    av_frame_unref(frame);
    frame->width = run->encoder->width;
    frame->height = run->encoder->height;
    frame->format = run->encoder->pix_fmt;
    frame->color_range = run->encoder->color_range;
    frame->pts = index;
    if (!planes || !check(run, av_frame_get_buffer(frame, 0)))
        return false;
    copy_planes(planes, frame, true);
    return encode(run, frame);
}

bool video_code(const video_job *job, coding_cost *cost) {
    const AVCodec *encoder = avcodec_find_encoder_by_name(LIBRARIES[job->codec].encoder);
    const AVCodec *decoder = avcodec_find_decoder_by_name(LIBRARIES[job->codec].decoder);
    session run = {job,
                   cost,
                   avcodec_alloc_context3(encoder),
                   avcodec_alloc_context3(decoder),
                   av_frame_alloc(),
                   .packet = av_packet_alloc()};
    bool ok = run.encoder && run.decoder && run.frame && run.packet;
    if (ok)
        run.encoder->thread_count = run.decoder->thread_count = 1;
    else
        cli_out_of_memory();
    ok = ok && color_allocate(&run.planes, job->width, job->height, job->layout) &&
         check(&run, open_encoder(&run)) && check(&run, avcodec_open2(run.decoder, NULL, NULL));
    for (int i = 0; ok && i < job->count; i++)
        ok = !interrupted() && encode_picture(&run, i);
    ok = ok && encode(&run, NULL) && decode(&run, NULL) &&
         check(&run, run.decoded == job->count ? 0 : AVERROR_EOF);
    if (job->codec == VIDEO_HEVC)
        cost->encode_seconds = NAN;
    avcodec_free_context(&run.encoder);
    avcodec_free_context(&run.decoder);
    av_frame_free(&run.frame);
    av_packet_free(&run.packet);
    image_free(&run.planes);
    return ok;
}

#else

const char *video_missing(video_codec codec) {
    (void)codec;
    return "a build with FFmpeg's libavcodec";
}

bool video_code(const video_job *job, coding_cost *cost) {
    (void)cost;
    return cli_fail("HEVC and AV1 need %s", video_missing(job->codec));
}

#endif
