/* Runs encoders over a source. Side by side, each worker has its own source, and a new encoder for
 * each key-frame group. */
#include "tools/terrace/encode_workers.h"

#include "common/buffer.h"
#include "tools/io/description.h"
#include "tools/io/holes.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/workers.h"

#include <math.h>

/* Longer groups are not coded side by side, since a whole group's packets wait in memory. */
enum { MAX_GROUP_FRAMES = 256 };

/* A keyint of 0 leaves key frames to the encoder, which puts one on every multiple of this. */
enum { AUTOMATIC_GROUP_FRAMES = 32 };

typedef struct {
    source_set sources;
    terrace_settings settings;
    terrace_encoder *encoder; /* made for the first frame that it gets */
    int64_t position;         /* how many frames the source has given or skipped */
    read_result result; /* of the last frame, after which nothing follows unless it is READ_FRAME */
    bool met_next_part; /* which is why the result is READ_END */
} worker;

typedef struct {
    const encode_plan *plan;
    worker workers[MAX_WORKERS];
} worker_set;

typedef struct {
    int64_t number;
    read_result result;
    bool starts_next_part;
    coded_frame coded;
    trc_buffer bytes;
} frame_job;

static int group_frames(const terrace_settings *settings) {
    return settings->keyint ? settings->keyint : AUTOMATIC_GROUP_FRAMES;
}

static void drop_encoder(worker *self) {
    terrace_encoder_destroy(self->encoder);
    self->encoder = NULL;
}

static bool is_in_part(const encode_plan *plan, const frame_set *frames) {
    for (int view = 0; view < plan->sources->count; view++)
        if (!same_description(&plan->part->stated[view], &frames->views[view]->info) ||
            !rounding_fits(&plan->part->rounding, view, frames->views[view]))
            return false;
    return true;
}

/* With a look at all of its frames, an encoder can spend a --bpp where the depth is. Faults in the
 * input are left for the encoding pass to report. */
static void preview_frames(const encode_plan *plan, const worker *self) {
    const terrace_settings *settings = &self->settings;
    if (settings->bpp == 0 || settings->frame_count < 2)
        return;
    bool was_muted = cli_mute(true);
    source_set again;
    frame_set frames;
    bool more = source_set_reopen(plan->sources, source_reopen_depth, &again) &&
                source_set_skip(&again, settings->first_frame, INT64_MAX) == READ_FRAME;
    while (more && source_set_read(&again, &frames) == READ_FRAME)
        more = plan->encode(plan->context, self->encoder, &frames, NULL);
    source_set_close(&again);
    cli_mute(was_muted);
}

static void add_view(coded_frame *coded, const terrace_packet *packet,
                     const terrace_stream_info *info) {
    terrace_packet *all = &coded->packet;
    all->size += packet->size;
    all->key = packet->key;
    all->dropped = packet->dropped;
    all->peak = fmax(all->peak, packet->peak);
    all->valid_pixels += packet->valid_pixels;
    all->squared_error += packet->squared_error;
    all->worst_error = fmax(all->worst_error, packet->worst_error);
    for (int i = 0; i < info->nodata_count; i++)
        add_marker(&coded->markers, info->nodata[i]);
}

static bool code_frame(const encode_plan *plan, worker *self, const frame_set *frames,
                       frame_job *job) {
    if (!self->encoder) {
        if (!plan->create(plan->context, &self->settings, &self->encoder))
            return false;
        preview_frames(plan, self);
    }
    terrace_packet packets[TERRACE_MAX_VIEWS];
    if (!plan->encode(plan->context, self->encoder, frames, packets))
        return false;
    job->coded = (coded_frame){0};
    trc_buffer_clear(&job->bytes);
    for (int view = 0; view < plan->sources->count; view++) {
        trc_buffer_append(&job->bytes, packets[view].data, packets[view].size);
        add_view(&job->coded, &packets[view], terrace_encoder_stream(self->encoder) + view);
        job->coded.positions[view] = frames->views[view]->position;
        job->coded.rounding = fmax(job->coded.rounding, frames->views[view]->rounding.max);
        job->coded.was_dropped |= frames->views[view]->dropped;
    }
    job->coded.packet.data = job->bytes.data;
    return !job->bytes.failed || cli_out_of_memory();
}

/* ---- One after another ---- */

static bool enter_part(const encode_plan *plan, worker *only, const frame_set *frames) {
    if (is_in_part(plan, frames))
        return true;
    drop_encoder(only);
    bool started = plan->start_part(plan->context, frames);
    only->settings = plan->part->settings;
    return started;
}

static read_result code_alone(const encode_plan *plan, worker *only) {
    frame_set frames;
    frame_job job = {0};
    read_result result = READ_FRAME;
    while (result == READ_FRAME &&
           (result = source_set_read(&only->sources, &frames)) == READ_FRAME)
        result =
            frame_if(enter_part(plan, only, &frames) && code_frame(plan, only, &frames, &job) &&
                     plan->emit(plan->context, &job.coded));
    trc_buffer_free(&job.bytes);
    return result;
}

/* The workers' sources have read past the first part, so the rest needs a new one. */
static read_result code_later_parts(const encode_plan *plan, int64_t first) {
    worker only = {.settings = plan->part->settings};
    read_result result = source_set_reopen(plan->sources, source_reopen, &only.sources)
                             ? source_set_skip(&only.sources, first, INT64_MAX)
                             : frame_if(cli_fail("the input changed while it was read"));
    if (result == READ_FRAME)
        result = code_alone(plan, &only);
    drop_encoder(&only);
    source_set_close(&only.sources);
    return result;
}

/* ---- Side by side, as far as the first part goes ---- */

static read_result start_group(worker *self, int64_t first) {
    drop_encoder(self);
    int64_t gap = first - self->position;
    self->position = self->settings.first_frame = first;
    return source_set_skip(&self->sources, gap, group_frames(&self->settings));
}

static read_result code_next(const encode_plan *plan, worker *self, frame_job *job) {
    frame_set frames;
    read_result result = source_set_read(&self->sources, &frames);
    self->position++;
    if (result != READ_FRAME)
        return result;
    if ((self->met_next_part = !is_in_part(plan, &frames)))
        return READ_END;
    return frame_if(code_frame(plan, self, &frames, job));
}

static void code_job(void *context, int index, void *argument) {
    worker_set *set = context;
    worker *self = &set->workers[index];
    frame_job *job = argument;
    if (self->result == READ_FRAME && job->number % group_frames(&self->settings) == 0)
        self->result = start_group(self, job->number);
    if (self->result == READ_FRAME)
        self->result = code_next(set->plan, self, job);
    job->result = self->result;
    job->starts_next_part = self->met_next_part;
}

static void free_job(void *job) {
    trc_buffer_free(&((frame_job *)job)->bytes);
}

/* One job more than there are frames is queued, to meet the end of the input. If the files have
 * grown since they were counted, further jobs follow one at a time. *next_part is the number of the
 * frame that starts a second part, if one does. */
static read_result code_together(const encode_plan *plan, worker_pool *workers,
                                 int64_t *next_part) {
    const terrace_settings *settings = &plan->part->settings;
    for (int64_t next = 0;;) {
        for (; workers_are_empty(workers) ||
               (next <= settings->frame_count && !workers_are_full(workers));
             next++) {
            frame_job *job = workers_new_job(workers);
            if (!job)
                return READ_FAILED;
            job->number = next;
            workers_add(workers, next % group_frames(settings), 0);
        }
        const frame_job *job = workers_take(workers);
        if (job->starts_next_part)
            *next_part = job->number;
        if (job->result != READ_FRAME)
            return job->result;
        if (!plan->emit(plan->context, &job->coded))
            return READ_FAILED;
    }
}

/* The peak that an encoder would take from a view's first frame, or 0 if that is blank. */
static double view_peak(const encode_plan *plan, int view) {
    const io_image *first = &source_first(plan->sources->sources[view])->depth;
    terrace_stream_info info = plan->part->infos[view];
    double peak;
    if (!plan->part->settings.only_named_nodata &&
        terrace_find_nodata(&info, first->data, image_stride(first)))
        return 0;
    return terrace_stream_peak(&info, first->data, image_stride(first), &peak) ? 0 : peak;
}

/* The settings hold one peak, so this is 0 if the views' own differ. */
static double first_frame_peak(const encode_plan *plan) {
    double peak = view_peak(plan, 0);
    for (int view = 1; view < plan->sources->count; view++)
        if (view_peak(plan, view) != peak)
            return 0;
    return peak;
}

/* Groups are independent if no rate ceiling links their budgets, and the peak is known. */
static int count_workers(const encode_plan *plan, double *peak) {
    const terrace_settings *settings = &plan->part->settings;
    if (settings->bpp > 0 || settings->bitrate > 0 || settings->keyint > MAX_GROUP_FRAMES)
        return 1;
    size_t pixels = image_pixels(&source_first(plan->sources->sources[0])->depth);
    int count = workers_for_frames(settings->threads, pixels * (size_t)plan->sources->count);
    while (count > 1 && (int64_t)(count - 1) * group_frames(settings) >= settings->frame_count)
        count--;
    if (count > 1 && *peak == 0)
        *peak = first_frame_peak(plan);
    return *peak > 0 ? count : 1;
}

bool encode_in_workers(const encode_plan *plan) {
    worker_set set = {plan, {{*plan->sources, plan->part->settings, .result = READ_FRAME}}};
    worker *each = set.workers;
    int wanted = count_workers(plan, &each->settings.peak), count = 1;
    for (; count < wanted; count++) {
        each[count] = each[0];
        if (!source_set_reopen(plan->sources, source_reopen, &each[count].sources))
            break;
    }
    for (int i = 0; i < count; i++)
        each[i].settings.threads = (each[i].settings.threads + count - 1) / count;
    worker_pool *workers =
        count > 1 ? workers_start((worker_plan){count, sizeof(frame_job), code_job, free_job, &set})
                  : NULL;
    int64_t next_part = 0;
    read_result result =
        workers ? code_together(plan, workers, &next_part) : code_alone(plan, each);
    workers_stop(workers);
    for (int i = 0; i < count; i++) {
        drop_encoder(&each[i]);
        if (i)
            source_set_close(&each[i].sources);
    }
    return (next_part && !interrupted() ? code_later_parts(plan, next_part) : result) == READ_END;
}
