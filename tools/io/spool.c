/* Frames that wait to be written while other threads compress them. */
#include "tools/io/spool.h"

#include "tools/runtime/message.h"

static void pack_frame(void *context, int worker, void *job) {
    (void)context, (void)worker;
    spooled_frame *frame = job;
    frame->good = frame->good && frame->format->pack(&frame->image, &frame->packed);
}

static void free_frame(void *job) {
    spooled_frame *frame = job;
    image_free(&frame->image);
    trc_buffer_free(&frame->metadata);
    packed_image_free(&frame->packed);
}

worker_pool *spool_start(int threads) {
    return workers_start((worker_plan){threads < MAX_WORKERS ? threads : MAX_WORKERS,
                                       sizeof(spooled_frame), pack_frame, free_frame, NULL});
}

bool spool_add(worker_pool *spool, const file_format *format, const sink_frame *frame) {
    spooled_frame *copy = workers_new_job(spool);
    if (!copy)
        return false;
    copy->format = format;
    copy->tags = frame->tags ? *frame->tags : (terrace_frame_tags){0};
    metadata_copy(&copy->metadata, frame->metadata);
    copy->good =
        (!copy->metadata.failed || cli_out_of_memory()) && image_copy(&copy->image, frame->image);
    copy->frame = (sink_frame){&copy->image, frame->number, &copy->tags,
                               metadata_of(&copy->metadata), .stand_in = frame->stand_in};
    workers_add(spool, false,
                3 * image_bytes(frame->image)); /* as it is, filtered and compressed */
    return true;
}
