/* FFmpeg's libraries, which are loaded when a container is first met, and small aids for using
 * them. Without WITH_FFMPEG, the build does not have them. */
#ifndef IO_CONTAINER_FFMPEG_H
#define IO_CONTAINER_FFMPEG_H

#include "tools/io/container/container.h"

#ifdef WITH_FFMPEG
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <stdatomic.h>

/* clang-format off */
#define FORMAT_FUNCTIONS(X) \
    X(av_codec_get_tag) X(av_dict_copy) X(av_dict_free) X(av_dict_get) X(av_dict_set) \
    X(av_dict_set_int) X(av_dynarray_add_nofree) X(av_find_input_format) X(av_frame_alloc) \
    X(av_frame_free) X(av_frame_move_ref) X(av_frame_unref) X(av_free) X(av_get_media_type_string) \
    X(av_get_pix_fmt) X(av_get_pix_fmt_name) X(av_guess_frame_rate) X(av_image_copy_to_buffer) \
    X(av_image_fill_arrays) X(av_image_get_buffer_size) X(av_log_set_callback) X(av_mallocz) \
    X(av_packet_alloc) X(av_packet_free) X(av_packet_unref) X(av_pix_fmt_desc_get) \
    X(av_probe_input_buffer2) X(av_probe_input_format3) X(av_read_frame) X(av_rescale_q) \
    X(av_seek_frame) X(av_strerror) X(av_write_frame) X(av_write_trailer) \
    X(avcodec_alloc_context3) X(avcodec_descriptor_get) X(avcodec_find_decoder) \
    X(avcodec_find_encoder) X(avcodec_flush_buffers) X(avcodec_free_context) X(avcodec_get_class) \
    X(avcodec_get_name) X(avcodec_open2) X(avcodec_parameters_alloc) X(avcodec_parameters_copy) \
    X(avcodec_parameters_free) X(avcodec_parameters_from_context) X(avcodec_parameters_to_context) \
    X(avcodec_receive_frame) X(avcodec_receive_packet) X(avcodec_send_frame) \
    X(avcodec_send_packet) X(avformat_alloc_context) X(avformat_alloc_output_context2) \
    X(avformat_close_input) X(avformat_find_stream_info) X(avformat_free_context) \
    X(avformat_get_class) X(avformat_get_riff_video_tags) \
    X(avformat_index_get_entry_from_timestamp) X(avformat_init_output) X(avformat_new_stream) \
    X(avformat_open_input) X(avformat_query_codec) X(avformat_write_header) X(avio_alloc_context) \
    X(avio_context_free) X(avio_flush) X(avio_seek)
#define SCALE_FUNCTIONS(X) \
    X(sws_freeContext) X(sws_getCachedContext) X(sws_getCoefficients) X(sws_scale) \
    X(sws_setColorspaceDetails)
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FFMPEG_POINTER(name) __typeof__(name) *name;
    FORMAT_FUNCTIONS(FFMPEG_POINTER)
    SCALE_FUNCTIONS(FFMPEG_POINTER)
} ffmpeg_functions;

/* Filled in by ffmpeg_load, which names this file if it fails. */
extern ffmpeg_functions ff;
bool ffmpeg_load(const char *name);

/* All times here are nanoseconds. */
#define NANOSECONDS ((AVRational){1, 1000000000})
#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define ASSUMED_PERIOD (SECOND / 30) /* of frames whose rate is not known */

/* A time from a file is brought within this, 73 years, so that a few can be added safely. */
#define MAX_TIME (INT64_C(1) << 61)

static inline int64_t clamp_time(int64_t time) {
    return time < -MAX_TIME ? -MAX_TIME : time > MAX_TIME ? MAX_TIME : time;
}

/* The libraries report much damage only in their log, and then carry on. A format or codec context
 * whose `opaque` points at one of these has its first such error kept; nothing is printed. */
typedef struct {
    atomic_bool has_error;
    int64_t offset; /* in the file, for a format context */
    char text[160];
} ffmpeg_log;

/* The logged error, or else the text of this error code. */
const char *ffmpeg_reason(ffmpeg_log *log, int code);

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t written_byte;
#else
typedef const uint8_t written_byte;
#endif

/* An I/O context over one of the two callbacks. `seek` may be NULL. Returns NULL without memory. */
AVIOContext *ffmpeg_io_open(void *context, int (*read)(void *, uint8_t *, int),
                            int (*write)(void *, written_byte *, int),
                            int64_t (*seek)(void *, int64_t, int));
void ffmpeg_io_close(AVIOContext **io);

/* Packets in order, which the queue owns. All zeros is empty. */
typedef struct {
    trc_buffer pointers;
    size_t first, count;
    size_t bytes; /* of memory, roughly */
} packet_queue;

/* Frees the packet if it fails. */
bool queue_push(packet_queue *queue, AVPacket *packet);
AVPacket *queue_at(const packet_queue *queue, size_t index); /* NULL past the end */
AVPacket *queue_pop(packet_queue *queue);
void queue_drop(packet_queue *queue, size_t count);
void queue_free(packet_queue *queue);

#endif
#endif
