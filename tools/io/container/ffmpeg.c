/* Loading FFmpeg's libraries, their log, and small aids for using them. */
#include "tools/io/container/ffmpeg.h"

#ifdef WITH_FFMPEG
#include "tools/io/shared_library.h"
#include "tools/runtime/message.h"

#include <pthread.h>

enum { IO_BUFFER_SIZE = 1 << 13 };

ffmpeg_functions ff;
static char load_error[LOAD_ERROR_SIZE];

/* ---- The log ---- */

static void on_log(void *context, int level, const char *format, va_list arguments) {
    if (level > AV_LOG_ERROR || !context)
        return;
    const AVClass *class = *(const AVClass **)context;
    AVFormatContext *file = class == ff.avformat_get_class() ? context : NULL;
    AVCodecContext *codec = class == ff.avcodec_get_class() ? context : NULL;
    ffmpeg_log *log = file ? file->opaque : codec ? codec->opaque : NULL;
    if (!log || atomic_exchange(&log->has_error, true))
        return;
    log->offset = file && file->pb ? ff.avio_seek(file->pb, 0, SEEK_CUR) : 0;
    vsnprintf(log->text, sizeof log->text, format, arguments);
    size_t length = 0; /* the text may quote the file */
    while ((unsigned char)log->text[length] >= ' ')
        length++;
    while (length && (log->text[length - 1] == '.' || log->text[length - 1] == ' '))
        length--;
    log->text[length] = 0;
}

const char *ffmpeg_reason(ffmpeg_log *log, int code) {
    if (!atomic_exchange(&log->has_error, true))
        ff.av_strerror(code, log->text, sizeof log->text);
    return log->text;
}

/* ---- Loading ---- */

static void load(void) {
#define FFMPEG_SYMBOL(name) {#name, (void *)&ff.name},
    const library_symbol format[] = {FORMAT_FUNCTIONS(FFMPEG_SYMBOL){0}},
                         scale[] = {SCALE_FUNCTIONS(FFMPEG_SYMBOL){0}};
    if (shared_library_load("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), format,
                            load_error) &&
        shared_library_load("libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR), scale,
                            load_error))
        ff.av_log_set_callback(on_log);
}

bool ffmpeg_load(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !*load_error ||
           cli_fail("%s: FFmpeg's libraries cannot be loaded: %s; install them", name, load_error);
}

/* ---- Input and output ---- */

AVIOContext *ffmpeg_io_open(void *context, int (*read)(void *, uint8_t *, int),
                            int (*write)(void *, written_byte *, int),
                            int64_t (*seek)(void *, int64_t, int)) {
    uint8_t *buffer = ff.av_mallocz(IO_BUFFER_SIZE);
    AVIOContext *io = buffer ? ff.avio_alloc_context(buffer, IO_BUFFER_SIZE, write != NULL, context,
                                                     read, write, seek)
                             : NULL;
    if (!io)
        ff.av_free(buffer);
    return io;
}

void ffmpeg_io_close(AVIOContext **io) {
    if (!*io)
        return;
    ff.av_free((*io)->buffer);
    ff.avio_context_free(io);
}

/* ---- Queues ---- */

static AVPacket **slots(const packet_queue *queue) {
    return (AVPacket **)queue->pointers.data;
}

static size_t memory_of(const AVPacket *packet) {
    return sizeof *packet + (size_t)packet->size + AV_INPUT_BUFFER_PADDING_SIZE;
}

bool queue_push(packet_queue *queue, AVPacket *packet) {
    if (queue->first > queue->count) {
        queue->pointers.size = queue->count * sizeof(AVPacket *);
        memmove(slots(queue), slots(queue) + queue->first, queue->pointers.size);
        queue->first = 0;
    }
    trc_buffer_append(&queue->pointers, &packet, sizeof(AVPacket *));
    if (queue->pointers.failed) {
        ff.av_packet_free(&packet);
        return cli_out_of_memory();
    }
    queue->count++;
    queue->bytes += memory_of(packet);
    return true;
}

AVPacket *queue_at(const packet_queue *queue, size_t index) {
    return index < queue->count ? slots(queue)[queue->first + index] : NULL;
}

AVPacket *queue_pop(packet_queue *queue) {
    AVPacket *packet = queue_at(queue, 0);
    if (!packet)
        return NULL;
    queue->first++;
    queue->count--;
    queue->bytes -= memory_of(packet);
    return packet;
}

void queue_drop(packet_queue *queue, size_t count) {
    for (; count; count--) {
        AVPacket *packet = queue_pop(queue);
        ff.av_packet_free(&packet);
    }
}

void queue_free(packet_queue *queue) {
    queue_drop(queue, queue->count);
    trc_buffer_free(&queue->pointers);
    queue->first = 0;
}

#endif
