/* Region merging's rate control. Each round removes borders and straightens contours, with a lambda
 * that rises from round to round until the budget is met. The result is coded losslessly. */
#include "encoder/merge/region_merging.h"

#include <math.h>
#include <stdlib.h>

#include "encoder/merge/section.h"

enum { MAX_ROUNDS = 60, BISECTIONS = 7 };

/* Times the mean squared error allowed. The quick one mostly spends the budget in one round, for a
 * fifth more bytes. */
#define FIRST_LAMBDA 4.0
#define QUICK_LAMBDA 100.0
/* Lambda grows by this power of the budget left. A higher one takes fewer, less even rounds. */
#define GROWTH 0.8
#define MIN_GROWTH 1.25
#define FULL_ENOUGH 0.985 /* the share of a byte budget at which bisection stops */

struct trc_region_merger {
    trc_label_map map;
    trc_border_memory memory;
    int16_t *saved; /* the labels before the last round */
    trc_writer_memory writer_memory;
    int16_t label_of[TRC_MAX_MERGED_SPAN];
};

typedef struct {
    trc_region_merger *merger;
    const trc_plane *frame;
    const trc_merge_request *request;
    trc_map_writer writer;
    trc_coding coding;
    trc_buffer *out;
    int32_t *reconstruction;
} merge_job;

trc_region_merger *trc_region_merger_create(int width, int height) {
    trc_region_merger *merger = calloc(1, sizeof *merger);
    if (!merger)
        return NULL;
    size_t size = ((size_t)width + 2) * ((size_t)height + 2) + 4; /* reads go four at a time */
    merger->map.labels = calloc(size, sizeof(int16_t));
    merger->map.source = calloc(size, sizeof(uint16_t));
    merger->saved = calloc(size, sizeof(int16_t));
    if (merger->map.labels && merger->map.source && merger->saved)
        return merger;
    trc_region_merger_destroy(merger);
    return NULL;
}

void trc_region_merger_destroy(trc_region_merger *merger) {
    if (!merger)
        return;
    trc_buffer_free(&merger->memory.runs);
    trc_buffer_free(&merger->memory.borders);
    trc_buffer_free(&merger->memory.table);
    free(merger->map.labels);
    free(merger->map.source);
    free(merger->saved);
    trc_buffer_free(&merger->writer_memory.plane);
    trc_buffer_free(&merger->writer_memory.labels);
    free(merger);
}

/* Labels the pixels with the source's levels. False if there are too many, or none. */
static bool start(trc_region_merger *merger, const trc_plane *frame) {
    trc_label_map *map = &merger->map;
    int16_t *label_of = memset(merger->label_of, 0, sizeof merger->label_of);
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        if (!frame->holes[i])
            label_of[frame->samples[i] - frame->lowest] = 1;
    map->level_count = 0;
    for (int32_t offset = 0; offset <= frame->highest - frame->lowest; offset++) {
        if (!label_of[offset])
            continue;
        if (map->level_count == TRC_MAX_LABELS)
            return false;
        map->levels[map->level_count] = offset;
        label_of[offset] = (int16_t)map->level_count++;
    }
    map->pitch = frame->width + 2;
    map->size = map->pitch * (frame->height + 2);
    memset(map->labels, 0xff, (size_t)map->size * sizeof(int16_t));
    for (ptrdiff_t y = 0, i = 0; y < frame->height; y++) {
        int16_t *labels = trc_label_row(map, y);
        uint16_t *source = map->source + (labels - map->labels);
        for (ptrdiff_t x = 0; x < frame->width; x++, i++) {
            if (frame->holes[i])
                continue;
            source[x] = (uint16_t)(frame->samples[i] - frame->lowest);
            labels[x] = label_of[source[x]];
        }
    }
    map->distortion = 0;
    map->exhausted = false;
    return map->level_count > 0;
}

static bool encode(const merge_job *job, size_t byte_limit) {
    return trc_write_map(&job->writer, job->coding, byte_limit, job->out, job->reconstruction);
}

static bool run_round(const merge_job *job) {
    trc_label_map *map = &job->merger->map;
    job->out->failed |= !trc_remove_borders(map, &job->merger->memory);
    if (!job->request->quick || !map->exhausted)
        trc_straighten_contours(map);
    return !job->out->failed;
}

static bool meet_distortion(const merge_job *job) {
    trc_label_map *map = &job->merger->map;
    map->budget = job->request->squared_error;
    map->lambda = (job->request->quick ? QUICK_LAMBDA : FIRST_LAMBDA) * map->budget /
                  (double)trc_plane_pixels(job->frame);
    for (int round = 0; round < MAX_ROUNDS && !map->exhausted; round++) {
        if (!run_round(job))
            return false;
        double left = map->budget / fmax(map->distortion, map->budget / 16);
        map->lambda *= fmax(pow(left, GROWTH), MIN_GROWTH);
    }
    return encode(job, job->request->byte_limit);
}

/* The size that the labels code to, which is not kept. */
static size_t measure(const merge_job *job) {
    size_t start = job->out->size;
    encode(job, 0);
    size_t size = job->out->size - start;
    job->out->size = start;
    return size;
}

/* Repeats the last round from the saved labels, stopping at this distortion. */
static bool redo_round(const merge_job *job, double saved_distortion, double budget) {
    trc_label_map *map = &job->merger->map;
    memcpy(map->labels, job->merger->saved, (size_t)map->size * sizeof(int16_t));
    map->distortion = saved_distortion;
    map->budget = budget;
    return run_round(job);
}

/* Runs rounds until one is small enough, then bisects for how much of that round is needed. */
static bool meet_size(const merge_job *job) {
    trc_label_map *map = &job->merger->map;
    size_t target = job->request->bytes, size = measure(job);
    double spacing = (map->levels[map->level_count - 1] - map->levels[0]) / map->level_count;
    double saved_distortion = 0;
    map->budget = INFINITY;
    map->lambda = spacing * spacing / 16;
    for (int round = 0; size > target; round++) {
        memcpy(job->merger->saved, map->labels, (size_t)map->size * sizeof(int16_t));
        saved_distortion = map->distortion;
        map->lambda *= fmin(fmax(pow((double)size / (double)target, 2), 1.3), 6);
        if (round == MAX_ROUNDS / 3 || !run_round(job))
            return false;
        size = measure(job);
    }
    double over = saved_distortion, under = map->distortion, enough = INFINITY, tried = enough;
    for (int n = 0; n < BISECTIONS && over < under && (double)size < FULL_ENOUGH * (double)target;
         n++) {
        if (!redo_round(job, saved_distortion, tried = (over + under) / 2))
            return false;
        size_t found = measure(job);
        if (found > target) {
            over = tried;
        } else {
            under = enough = tried;
            size = found;
        }
    }
    return (tried == enough || redo_round(job, saved_distortion, enough)) && encode(job, target);
}

bool trc_encode_merged(trc_region_merger *merger, trc_exact_encoder *exact, const trc_plane *frame,
                       const trc_merge_request *request, trc_buffer *out, trc_coding *coding,
                       int32_t *reconstruction) {
    size_t allowed = request->bytes ? request->bytes : request->byte_limit;
    if ((int64_t)frame->highest - frame->lowest >= TRC_MAX_MERGED_SPAN ||
        (allowed && !trc_merging_may_fit(frame, allowed)) || !start(merger, frame))
        return false;
    trc_map_writer writer = {&merger->map, frame, request, exact, &merger->writer_memory};
    *coding = trc_map_coding(&writer);
    merge_job job = {merger, frame, request, writer, *coding, out, reconstruction};
    return request->bytes ? meet_size(&job) : meet_distortion(&job);
}
