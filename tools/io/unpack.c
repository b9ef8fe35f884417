/* Packets into images. A key frame leaves nothing of a decoder's past, so each group gives the same
 * frames and failures on any decoder. */
#include "tools/io/unpack.h"

#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static bool shape_image(io_image *image, const terrace_format *format) {
    if (!image_allocate(image, format->width, format->height, 1, format->type))
        return false;
    image->max_value = format->max_value;
    return true;
}

bool unpack(const packet_reader *packets, stream_packet *item, io_image *image) {
    item->status = terrace_reader_decode(packets->reader, &item->info, &item->cause);
    if (item->status)
        return !packets_fatal(packets, item->status, &item->cause);
    return shape_image(image, &item->info.stream.format) &&
           !terrace_reader_frame(packets->reader, image->data, image_stride(image));
}

/* ---- Ahead of their use ---- */

enum { MAX_SPARES = 256 };

typedef struct {
    read_result read;
    stream_packet item;
    bool wanted; /* a frame to decode */
    trc_buffer bytes;
    io_image image;
} packet_job;

struct unpacker {
    packet_reader packets;
    frame_range range;
    terrace_decoder *decoders[MAX_WORKERS]; /* by worker */
    worker_pool *workers;
    atomic_int busy_workers; /* which share the threads */
    bool ended;

    /* Images pass from job to job, so that only the frames that wait for their turn cost memory. */
    pthread_mutex_t lock;
    io_image spares[MAX_SPARES];
    int spare_count;
};

static bool decode_job(unpacker *ahead, terrace_decoder **decoder, int threads, packet_job *job) {
    stream_packet *item = &job->item;
    if (!*decoder)
        item->status = terrace_decoder_create(&ahead->packets.limits, decoder, &item->cause);
    terrace_decoder_set_threads(*decoder, threads);
    if (!item->status)
        item->status =
            terrace_decode(*decoder, job->bytes.data, job->bytes.size, &item->info, &item->cause);
    if (item->status)
        return !packets_fatal(&ahead->packets, item->status, &item->cause);
    return shape_image(&job->image, &item->info.stream.format) &&
           !terrace_decoder_frame(*decoder, job->image.data, image_stride(&job->image));
}

static void unpack_job(void *context, int worker, void *argument) {
    unpacker *ahead = context;
    packet_job *job = argument;
    if (!job->wanted)
        return;
    pthread_mutex_lock(&ahead->lock);
    if (!job->image.data && ahead->spare_count)
        job->image = ahead->spares[--ahead->spare_count];
    pthread_mutex_unlock(&ahead->lock);
    int threads = ahead->packets.threads / ++ahead->busy_workers;
    job->read = frame_if(decode_job(ahead, &ahead->decoders[worker], threads, job));
    ahead->busy_workers--;
}

static void free_job(void *argument) {
    packet_job *job = argument;
    trc_buffer_free(&job->bytes);
    image_free(&job->image);
}

static size_t pixels_of(const terrace_format *format) {
    return (size_t)format->width * (size_t)format->height;
}

static bool queue(unpacker *ahead) {
    packet_job *job = workers_new_job(ahead->workers);
    if (!job)
        return false;
    stream_packet *item = &job->item;
    job->read = packets_read(&ahead->packets, item);
    job->wanted = job->read == READ_FRAME && item->kind == TERRACE_ITEM_FRAME && !item->status;
    size_t bytes = 0;
    if (job->wanted) {
        trc_buffer_clear(&job->bytes);
        trc_buffer_append(&job->bytes, item->data, item->info.size);
        job->wanted = !job->bytes.failed || cli_out_of_memory();
        job->read = frame_if(job->wanted);
        item->data = job->bytes.data;
        const terrace_format *format = &item->info.stream.format;
        bytes = job->bytes.size + pixels_of(format) * sample_size(format->type);
    }
    ahead->ended =
        job->read != READ_FRAME || !frame_range_has(ahead->range, item->number + item->count);
    workers_add(ahead->workers, !(job->wanted && item->info.key), bytes);
    return true;
}

unpacker *unpacker_start(const packet_reader *packets, const stream_packet *key,
                         frame_range range) {
    unpacker *ahead = malloc(sizeof *ahead);
    if (!ahead)
        return NULL;
    *ahead = (unpacker){.packets = *packets, .range = range, .lock = PTHREAD_MUTEX_INITIALIZER};
    ahead->packets.reader = NULL;
    ahead->packets.packets_only = true;
    int count = workers_for_frames(packets->threads, pixels_of(&key->info.stream.format));
    ahead->workers =
        workers_start((worker_plan){count, sizeof(packet_job), unpack_job, free_job, ahead});
    if (ahead->workers && packets_seek(&ahead->packets, key->number))
        return ahead;
    unpacker_stop(ahead);
    return NULL;
}

void unpacker_stop(unpacker *ahead) {
    if (!ahead)
        return;
    workers_stop(ahead->workers);
    while (ahead->spare_count)
        image_free(&ahead->spares[--ahead->spare_count]);
    for (int worker = 0; worker < MAX_WORKERS; worker++)
        terrace_decoder_destroy(ahead->decoders[worker]);
    packets_free(&ahead->packets);
    free(ahead);
}

read_result unpacker_read(unpacker *ahead, stream_packet *item, io_image *image) {
    while (!ahead->ended && !workers_are_full(ahead->workers))
        if (!queue(ahead))
            return READ_FAILED;
    packet_job *job = workers_take(ahead->workers);
    *item = job->item;
    if (job->wanted && job->read == READ_FRAME && !item->status)
        image_swap(image, &job->image);
    pthread_mutex_lock(&ahead->lock);
    if (job->image.data && ahead->spare_count < MAX_SPARES) {
        ahead->spares[ahead->spare_count++] = job->image;
        job->image = (io_image){0};
    }
    pthread_mutex_unlock(&ahead->lock);
    return job->read;
}
