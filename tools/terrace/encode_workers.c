/* Key-frame groups side by side. Each worker has its own source, and an encoder for each group. */
#include "tools/terrace/encode_workers.h"

#include "common/buffer.h"
#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

/* Workers hold whole groups' packets. */
enum { LONGEST_GROUP = 256 };

typedef struct {
    frame_source *source;
    terrace_settings settings;
    terrace_encoder *encoder; /* made for the first frame that it gets */
    int64_t position;         /* how many frames the source has given or passed */
    read_result result; /* of the last frame, after which nothing follows unless it is READ_FRAME */
} worker;

typedef struct {
    const encode_plan *plan;
    worker workers[MAX_WORKERS];
} encode_crew;

typedef struct {
    int64_t number;
    read_result result;
    terrace_packet packet;
    trc_buffer bytes;
} frame_job;

static read_result code_frame(const encode_plan *plan, worker *self, terrace_packet *packet) {
    const source_frame *frame;
    read_result result = source_read(self->source, &frame);
    self->position++;
    if (result != READ_FRAME)
        return result;
    return frame_if(
        (self->encoder || plan->create(plan->context, &self->settings, &self->encoder)) &&
        plan->encode(plan->context, self->encoder, frame, packet));
}

static read_result code_alone(const encode_plan *plan, worker *only) {
    terrace_packet packet;
    read_result result;
    while ((result = code_frame(plan, only, &packet)) == READ_FRAME)
        if (!plan->emit(plan->context, &packet))
            return READ_FAILED;
    return result;
}

/* ---- Side by side ---- */

static read_result start_group(worker *self, int64_t first) {
    terrace_encoder_destroy(self->encoder);
    self->encoder = NULL;
    int64_t gap = first - self->position;
    self->position = self->settings.first_frame = first;
    return source_skip(self->source, gap, self->settings.keyint);
}

static void code_job(void *context, int index, void *argument) {
    encode_crew *crew = context;
    worker *self = &crew->workers[index];
    frame_job *job = argument;
    if (self->result == READ_FRAME && job->number % self->settings.keyint == 0)
        self->result = start_group(self, job->number);
    if (self->result == READ_FRAME)
        self->result = code_frame(crew->plan, self, &job->packet);
    if (self->result == READ_FRAME) {
        trc_buffer_clear(&job->bytes);
        trc_buffer_append(&job->bytes, job->packet.data, job->packet.size);
        job->packet.data = job->bytes.data;
        self->result = frame_if(!job->bytes.failed || cli_out_of_memory());
    }
    job->result = self->result;
}

static void free_job(void *job) {
    trc_buffer_free(&((frame_job *)job)->bytes);
}

/* The job after the last frame finds the end, unless the files have grown since they were counted.
 */
static read_result code_together(const encode_plan *plan, worker_pool *workers) {
    for (int64_t next = 0;;) {
        for (; workers_are_empty(workers) ||
               (next <= plan->settings.frame_count && !workers_are_full(workers));
             next++) {
            frame_job *job = workers_new_job(workers);
            if (!job)
                return READ_FAILED;
            job->number = next;
            workers_add(workers, next % plan->settings.keyint, 0);
        }
        const frame_job *job = workers_take(workers);
        if (job->result != READ_FRAME)
            return job->result;
        if (!plan->emit(plan->context, &job->packet))
            return READ_FAILED;
    }
}

/* Groups are independent if no ceiling carries a debt between them and the peak is known. */
static int count_workers(const encode_plan *plan, double *peak) {
    const terrace_settings *settings = &plan->settings;
    const io_image *first = &source_first(plan->source)->depth;
    if (settings->bpp > 0 || settings->bitrate > 0 || settings->keyint > LONGEST_GROUP)
        return 1;
    int count = workers_for_frames(settings->threads, image_pixels(first));
    while (count > 1 && (int64_t)(count - 1) * settings->keyint >= settings->frame_count)
        count--;
    if (count > 1 && *peak == 0 &&
        terrace_default_peak(&plan->info->format, first->data, image_stride(first), peak))
        *peak = 0;
    return *peak > 0 ? count : 1;
}

bool encode_in_workers(const encode_plan *plan) {
    encode_crew crew = {plan, {{plan->source, plan->settings, .result = READ_FRAME}}};
    worker *each = crew.workers;
    int wanted = count_workers(plan, &each->settings.peak), count = 1;
    for (; count < wanted; count++) {
        each[count] = each[0];
        if (!(each[count].source = source_reopen(plan->source)))
            break;
    }
    worker_pool *workers =
        count > 1
            ? workers_start((worker_plan){count, sizeof(frame_job), code_job, free_job, &crew})
            : NULL;
    read_result result = workers ? code_together(plan, workers) : code_alone(plan, each);
    workers_stop(workers);
    for (int i = 0; i < count; i++) {
        terrace_encoder_destroy(each[i].encoder);
        if (i)
            source_close(each[i].source);
    }
    return result == READ_END;
}
