/* Frames that wait to be written while other threads compress them. */
#include "tools/io/spool.h"

static void pack_frame(void *context, int worker, void *job) {
    (void)context, (void)worker;
    spooled_frame *frame = job;
    frame->good = frame->good && frame->format->pack(&frame->image, &frame->packed);
}

static void free_frame(void *job) {
    spooled_frame *frame = job;
    image_free(&frame->image);
    packed_image_free(&frame->packed);
}

worker_pool *spool_start(int threads) {
    return workers_start((worker_plan){threads < MAX_WORKERS ? threads : MAX_WORKERS,
                                       sizeof(spooled_frame), pack_frame, free_frame, NULL});
}

bool spool_add(worker_pool *spool, const file_format *format, const io_image *image, int64_t number,
               const terrace_frame_tags *tags) {
    spooled_frame *frame = workers_new_job(spool);
    if (!frame)
        return false;
    frame->format = format;
    frame->number = number;
    frame->tags = tags ? *tags : (terrace_frame_tags){0};
    frame->good = image_copy(&frame->image, image);
    workers_add(spool, false, 3 * image_bytes(image)); /* as it is, filtered and compressed */
    return true;
}
