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

static bool make_room(later_views *later, int count) {
    if (count && !later->views && !(later->views = calloc(TERRACE_MAX_VIEWS, sizeof *later->views)))
        return cli_out_of_memory();
    later->count = count;
    return true;
}

void later_views_free(later_views *later) {
    for (int i = 0; later->views && i < TERRACE_MAX_VIEWS; i++)
        image_free(&later->views[i].image);
    free(later->views);
    *later = (later_views){0};
}

static bool list_later_views(const packet_reader *packets, const stream_packet *item,
                             later_views *later) {
    if (!make_room(later, packets_later_views(packets, item)))
        return false;
    for (int i = 0; i < later->count; i++)
        later->views[i].item = packets_view(packets, packets->view.number + 1 + i);
    return true;
}

static bool unpack_view(const packet_reader *packets, int view, stream_packet *item,
                        io_image *image) {
    if (item->status)
        return true;
    item->status = terrace_reader_decode_view(packets->reader, view, &item->info, &item->cause);
    if (item->status)
        return !packets_fatal(packets, item->status, &item->cause);
    return shape_image(image, &item->info.stream.format) &&
           !terrace_reader_view_frame(packets->reader, view, image->data, image_stride(image));
}

bool unpack(const packet_reader *packets, stream_packet *item, io_image *image,
            later_views *later) {
    int view = packets->view.number;
    bool done = unpack_view(packets, view, item, image) && list_later_views(packets, item, later);
    for (int i = 0; done && i < later->count; i++)
        done = unpack_view(packets, ++view, &later->views[i].item, &later->views[i].image);
    return done;
}

/* ---- Ahead of their use ---- */

enum { MAX_SPARES = 256 };

typedef struct {
    read_result read;
    stream_packet item;
    track_position position;
    bool wanted;      /* a frame to decode */
    trc_buffer bytes; /* its packets, from the first view on */
    io_image image;
    later_views later;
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

/* A view that fails leaves the later ones without their reference, which the decoder then says. */
static bool decode_job(unpacker *ahead, terrace_decoder **decoder, int threads, packet_job *job) {
    terrace_error error;
    if (!*decoder &&
        packets_fatal(&ahead->packets,
                      terrace_decoder_create(&ahead->packets.limits, decoder, &error), &error))
        return false;
    terrace_decoder_set_threads(*decoder, threads);
    size_t at = 0;
    for (int later = -ahead->packets.view.number; at < job->bytes.size; later++) {
        stream_packet earlier;
        stream_packet *item = later < 0 ? &earlier
                              : later   ? &job->later.views[later - 1].item
                                        : &job->item;
        item->status = terrace_decode(*decoder, job->bytes.data + at, job->bytes.size - at,
                                      &item->info, &item->cause);
        if (packets_fatal(&ahead->packets, item->status, &item->cause))
            return false;
        at += item->info.size;
        if (later < 0 || item->status)
            continue;
        io_image *image = later ? &job->later.views[later - 1].image : &job->image;
        if (!shape_image(image, &item->info.stream.format) ||
            terrace_decoder_frame(*decoder, image->data, image_stride(image)))
            return false;
    }
    return true;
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
    later_views_free(&job->later);
}

static size_t pixels_of(const terrace_format *format) {
    return (size_t)format->width * (size_t)format->height;
}

static bool copy_packets(const packet_reader *packets, packet_job *job) {
    if (!list_later_views(packets, &job->item, &job->later))
        return false;
    trc_buffer_clear(&job->bytes);
    for (int view = 0; view <= packets->view.number + job->later.count; view++) {
        stream_packet item = packets_view(packets, view);
        if (item.status)
            break;
        trc_buffer_append(&job->bytes, item.data, item.info.size);
    }
    return !job->bytes.failed || cli_out_of_memory();
}

static bool queue(unpacker *ahead) {
    packet_job *job = workers_new_job(ahead->workers);
    if (!job)
        return false;
    stream_packet *item = &job->item;
    job->read = packets_read(&ahead->packets, item);
    job->position = ahead->packets.position;
    job->wanted = job->read == READ_FRAME && item->kind == TERRACE_ITEM_FRAME && !item->status;
    size_t bytes = 0;
    if (job->wanted) {
        job->wanted = copy_packets(&ahead->packets, job);
        job->read = frame_if(job->wanted);
        item->data = NULL;
        const terrace_format *format = &item->info.stream.format;
        bytes = job->bytes.size +
                pixels_of(format) * sample_size(format->type) * (size_t)(1 + job->later.count);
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
    *ahead = (unpacker){
        .packets = packets_again(packets), .range = range, .lock = PTHREAD_MUTEX_INITIALIZER};
    ahead->packets.packets_only = true;
    int count = workers_for_frames(packets->threads, pixels_of(&key->info.stream.format) *
                                                         (size_t)key->info.view_count);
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

static bool take_later_views(later_views *to, later_views *from) {
    if (!make_room(to, from->count))
        return false;
    for (int i = 0; i < to->count; i++) {
        to->views[i].item = from->views[i].item;
        if (!to->views[i].item.status)
            image_swap(&to->views[i].image, &from->views[i].image);
    }
    return true;
}

read_result unpacker_read(unpacker *ahead, stream_packet *item, track_position *position,
                          io_image *image, later_views *later) {
    while (!ahead->ended && !workers_are_full(ahead->workers))
        if (!queue(ahead))
            return READ_FAILED;
    packet_job *job = workers_take(ahead->workers);
    *item = job->item;
    *position = job->position;
    if (job->wanted && job->read == READ_FRAME && !item->status) {
        image_swap(image, &job->image);
        job->read = frame_if(take_later_views(later, &job->later));
    }
    pthread_mutex_lock(&ahead->lock);
    if (job->image.data && ahead->spare_count < MAX_SPARES) {
        ahead->spares[ahead->spare_count++] = job->image;
        job->image = (io_image){0};
    }
    pthread_mutex_unlock(&ahead->lock);
    return job->read;
}
