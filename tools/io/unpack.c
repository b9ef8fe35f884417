/* Packets into images. A key frame leaves nothing of a decoder's past, so each group gives the same
 * frames and failures on any decoder. */
#include "tools/io/unpack.h"

#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

void unpack(const packet_reader *reader, int threads, terrace_decoder **decoder,
            const uint8_t *data, size_t size, io_image *image, unpacked *result) {
    terrace_error *error = &result->error;
    terrace_status status =
        *decoder ? TERRACE_OK : terrace_decoder_create(&reader->limits, decoder, error);
    terrace_decoder_set_threads(*decoder, threads);
    if (!status)
        status = terrace_decode(*decoder, data, size, &result->info, error);
    result->status = status;
    result->fatal = status == TERRACE_ERROR_LIMIT || status == TERRACE_ERROR_MEMORY ||
                    status == TERRACE_ERROR_ARGUMENT;
    if (result->fatal)
        cli_fail("%s: %s%s", reader->input->name, error->message,
                 status == TERRACE_ERROR_LIMIT ? "; --max-side and --max-pixels raise the limits"
                                               : "");
    if (status || !image)
        return;
    const terrace_format *format = &result->info.stream.format;
    result->fatal = !image_allocate(image, format->width, format->height, 1, format->type);
    image->max_value = format->max_value;
    if (!result->fatal)
        terrace_decoder_frame(*decoder, image->data, image_stride(image));
}

/* ---- Ahead of their use ---- */

enum { MOST_SPARES = 256 };

typedef struct {
    read_result read;
    stream_packet packet;
    bool first, wanted;
    trc_buffer bytes;
    io_image image;
    unpacked result;
} packet_job;

struct unpacker {
    packet_reader *reader;
    int threads;
    frame_range range;
    terrace_decoder *decoders[MAX_WORKERS]; /* by worker */
    terrace_decoder *handed_over;           /* for whichever worker takes the first packet */
    worker_pool *workers;
    atomic_int busy_workers;    /* which share the threads */
    terrace_format format;      /* of the latest group read */
    const stream_packet *given; /* until it is queued */
    bool ended;
    packet_job *current;

    /* Images pass from job to job, so that only the frames that wait for their turn cost memory. */
    pthread_mutex_t lock;
    io_image spares[MOST_SPARES];
    int spare_count;
};

static void unpack_job(void *context, int worker, void *argument) {
    unpacker *ahead = context;
    packet_job *job = argument;
    terrace_decoder **decoder = &ahead->decoders[worker];
    if (job->first) {
        *decoder = ahead->handed_over;
        ahead->handed_over = NULL;
    }
    if (!job->wanted)
        return;
    pthread_mutex_lock(&ahead->lock);
    if (!job->image.data && ahead->spare_count)
        job->image = ahead->spares[--ahead->spare_count];
    pthread_mutex_unlock(&ahead->lock);
    int threads = ahead->threads / ++ahead->busy_workers;
    unpack(ahead->reader, threads, decoder, job->bytes.data, job->bytes.size, &job->image,
           &job->result);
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

/* Queues the packet if there is one, and else the next that is read. */
static bool queue(unpacker *ahead, const stream_packet *given) {
    packet_job *job = workers_new_job(ahead->workers);
    if (!job)
        return false;
    stream_packet *packet = &job->packet;
    job->first = given;
    if (given)
        *packet = *given;
    job->read = given ? READ_FRAME : packets_read(ahead->reader, packet);
    trc_buffer_clear(&job->bytes);
    if (job->read == READ_FRAME) {
        trc_buffer_append(&job->bytes, packet->data, packet->info.size);
        job->read = frame_if(!job->bytes.failed || cli_out_of_memory());
        packet->data = job->bytes.data;
    }
    job->wanted = job->read == READ_FRAME && frame_range_has(ahead->range, packet->number);
    ahead->ended = !job->wanted || !frame_range_has(ahead->range, packet->number + 1);
    bool key = job->wanted && packet->info.key;
    if (key)
        ahead->format = packet->info.stream.format;
    workers_add(ahead->workers, !key,
                job->bytes.size + pixels_of(&ahead->format) * sample_size(ahead->format.type));
    return true;
}

unpacker *unpacker_start(packet_reader *reader, int threads, terrace_decoder **decoder,
                         const stream_packet *packet, const terrace_format *format,
                         frame_range range) {
    unpacker *ahead = malloc(sizeof *ahead);
    if (!ahead)
        return NULL;
    *ahead = (unpacker){reader,
                        threads,
                        range,
                        .handed_over = *decoder,
                        .format = *format,
                        .given = packet,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    ahead->workers = workers_start((worker_plan){workers_for_frames(threads, pixels_of(format)),
                                                 sizeof(packet_job), unpack_job, free_job, ahead});
    if (ahead->workers) {
        *decoder = NULL;
        return ahead;
    }
    free(ahead);
    return NULL;
}

void unpacker_stop(unpacker *ahead) {
    if (!ahead)
        return;
    workers_stop(ahead->workers);
    terrace_decoder_destroy(ahead->handed_over);
    while (ahead->spare_count)
        image_free(&ahead->spares[--ahead->spare_count]);
    for (int worker = 0; worker < MAX_WORKERS; worker++)
        terrace_decoder_destroy(ahead->decoders[worker]);
    free(ahead);
}

read_result unpacker_read(unpacker *ahead, stream_packet *packet) {
    for (; !ahead->ended && !workers_are_full(ahead->workers); ahead->given = NULL)
        if (!queue(ahead, ahead->given))
            return READ_FAILED;
    ahead->current = workers_take(ahead->workers);
    *packet = ahead->current->packet;
    return ahead->current->read;
}

void unpacker_give(unpacker *ahead, io_image *image, unpacked *result) {
    io_image *own = &ahead->current->image;
    *result = ahead->current->result;
    if (image && !result->status && !result->fatal)
        image_swap(image, own);
    pthread_mutex_lock(&ahead->lock);
    if (ahead->spare_count < MOST_SPARES) {
        ahead->spares[ahead->spare_count++] = *own;
        *own = (io_image){0};
    }
    pthread_mutex_unlock(&ahead->lock);
}
