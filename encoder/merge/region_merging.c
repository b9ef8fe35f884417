/* Flattening: merges regions and straightens contours, at a price of bits that rises round by round
 * until the budget is met, and then codes the result exactly. */
#include "encoder/merge/region_merging.h"

#include <math.h>
#include <stdlib.h>

#include "encoder/merge/regions.h"

enum {
    MOST_ROUNDS = 60,
    BISECTIONS = 7,
    SPAN = 1 << 16,
    SAMPLING = 13, /* pixels to each one surveyed */
    /* A frame with more corners than this for each byte allowed loses too much to beat a surface.
     */
    CORNERS_PER_BYTE = 11
};

#define FIRST_LAMBDA 2.0 /* times the mean squared error allowed */
#define BOLDNESS 0.8 /* lambda grows by this power of the budget left: fewer rounds, or evener */
#define FULL_ENOUGH 0.985

struct trc_region_merger {
    trc_terraces terraces;
    trc_merger merger;
    int16_t *source, *saved;
    int32_t *samples;
    int16_t label_of[SPAN];
};

typedef struct {
    trc_region_merger *flattener;
    trc_exact_encoder *exact;
    const trc_plane *frame;
    const trc_merge_request *request;
    trc_buffer *out;
    int32_t *reconstruction;
} flattening;

trc_region_merger *trc_region_merger_create(int width, int height) {
    trc_region_merger *flattener = calloc(1, sizeof *flattener);
    if (!flattener)
        return NULL;
    size_t size = ((size_t)width + 2) * ((size_t)height + 2) + 4; /* reads go four at a time */
    flattener->terraces.labels = calloc(size, sizeof(int16_t));
    flattener->source = calloc(size, sizeof(int16_t));
    flattener->saved = calloc(size, sizeof(int16_t));
    flattener->samples = calloc(size, sizeof(int32_t));
    if (flattener->terraces.labels && flattener->source && flattener->saved && flattener->samples)
        return flattener;
    trc_region_merger_destroy(flattener);
    return NULL;
}

void trc_region_merger_destroy(trc_region_merger *flattener) {
    if (!flattener)
        return;
    trc_merger_free(&flattener->merger);
    free(flattener->terraces.labels);
    free(flattener->source);
    free(flattener->saved);
    free(flattener->samples);
    free(flattener);
}

typedef struct {
    size_t valid, flat, corners;
} survey;

/* Counts over a sample of the frame's two-by-two blocks, scaled up to all of them. */
static survey survey_frame(const trc_plane *frame) {
    size_t width = (size_t)frame->width, pixels = trc_plane_pixels(frame);
    size_t period = pixels > 100000 ? SAMPLING : 1;
    survey found = {0};
    for (size_t i = width + 1; i < pixels; i += period) {
        if (frame->holes[i] | frame->holes[i - 1] | frame->holes[i - width] |
            frame->holes[i - width - 1])
            continue;
        int32_t here = frame->samples[i], west = frame->samples[i - 1];
        int32_t north = frame->samples[i - width], corner = frame->samples[i - width - 1];
        bool rows = here == west && north == corner, columns = here == north && west == corner;
        found.valid += period;
        found.flat += rows && columns ? period : 0;
        found.corners += rows || columns ? 0 : period;
    }
    return found;
}

bool trc_merging_suits(const trc_plane *frame) {
    if ((int64_t)frame->highest - frame->lowest >= SPAN)
        return false;
    survey found = survey_frame(frame);
    return found.flat > found.valid / 2 && found.corners < found.valid / 5;
}

/* Labels the pixels with the source's levels. False if there are too many, or none. */
static bool start(trc_region_merger *flattener, const trc_plane *frame) {
    trc_terraces *terraces = &flattener->terraces;
    int16_t *label_of = memset(flattener->label_of, 0, sizeof flattener->label_of);
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        if (!frame->holes[i])
            label_of[frame->samples[i] - frame->lowest] = 1;
    terraces->level_count = 0;
    for (int32_t offset = 0; offset <= frame->highest - frame->lowest; offset++) {
        if (!label_of[offset])
            continue;
        if (terraces->level_count == TRC_MOST_TERRACES)
            return false;
        terraces->levels[terraces->level_count] = offset;
        label_of[offset] = (int16_t)terraces->level_count++;
    }
    terraces->pitch = frame->width + 2;
    terraces->size = terraces->pitch * (frame->height + 2);
    terraces->source = memset(flattener->source, 0xff, (size_t)terraces->size * sizeof(int16_t));
    for (ptrdiff_t y = 0, i = 0; y < frame->height; y++)
        for (ptrdiff_t x = 0; x < frame->width; x++, i++)
            if (!frame->holes[i])
                flattener->source[(y + 1) * terraces->pitch + x + 1] =
                    label_of[frame->samples[i] - frame->lowest];
    memcpy(terraces->labels, terraces->source, (size_t)terraces->size * sizeof(int16_t));
    terraces->error = 0;
    terraces->spent = false;
    return terraces->level_count > 0;
}

static bool encode(const flattening *job, size_t byte_limit) {
    const trc_terraces *terraces = &job->flattener->terraces;
    trc_plane plane = *job->frame;
    plane.samples = job->flattener->samples;
    for (ptrdiff_t y = 0, i = 0; y < plane.height; y++) {
        for (ptrdiff_t x = 0; x < plane.width; x++, i++) {
            int label = terraces->labels[(y + 1) * terraces->pitch + x + 1];
            plane.samples[i] = label < 0 ? 0 : plane.lowest + (int32_t)terraces->levels[label];
        }
    }
    trc_exact_request request = {.preset = job->request->preset,
                                 .reconstructs = true,
                                 .prediction = job->request->prediction,
                                 .byte_limit = byte_limit};
    return trc_exact_encode(job->exact, &plane, &request, job->out, job->reconstruction);
}

static bool simplify(const flattening *job) {
    trc_terraces *terraces = &job->flattener->terraces;

    job->out->failed |= !trc_merge_terraces(terraces, &job->flattener->merger);
    trc_straighten_terraces(terraces);
    return !job->out->failed;
}

static bool meet_error(const flattening *job) {
    trc_terraces *terraces = &job->flattener->terraces;
    terraces->budget = job->request->squared_error;
    terraces->lambda = FIRST_LAMBDA * terraces->budget / (double)trc_plane_pixels(job->frame);
    for (int round = 0; round < MOST_ROUNDS && !terraces->spent; round++) {
        if (!simplify(job))
            return false;
        double left = terraces->budget / fmax(terraces->error, terraces->budget / 16);
        terraces->lambda *= fmax(pow(left, BOLDNESS), 1.1);
    }
    return encode(job, job->request->byte_limit);
}

/* The size that the labels code to, which is not kept. */
static size_t measure(const flattening *job) {
    size_t start = job->out->size;
    encode(job, 0);
    size_t size = job->out->size - start;
    job->out->size = start;
    return size;
}

/* Repeats the last round from the saved labels, stopping at this error. */
static bool redo_round(const flattening *job, double saved_error, double budget) {
    trc_terraces *terraces = &job->flattener->terraces;
    memcpy(terraces->labels, job->flattener->saved, (size_t)terraces->size * sizeof(int16_t));
    terraces->error = saved_error;
    terraces->budget = budget;
    return simplify(job);
}

/* Runs rounds until one is small enough, then seeks the least of that round that will do. */
static bool meet_size(const flattening *job) {
    trc_terraces *terraces = &job->flattener->terraces;
    size_t target = job->request->bytes, size = measure(job);
    double spacing =
        (terraces->levels[terraces->level_count - 1] - terraces->levels[0]) / terraces->level_count;
    double saved_error = 0;
    terraces->budget = INFINITY;
    terraces->lambda = spacing * spacing / 16;
    for (int round = 0; size > target; round++) {
        memcpy(job->flattener->saved, terraces->labels, (size_t)terraces->size * sizeof(int16_t));
        saved_error = terraces->error;
        terraces->lambda *= fmin(fmax(pow((double)size / (double)target, 2), 1.3), 6);
        if (round == MOST_ROUNDS / 3 || !simplify(job))
            return false;
        size = measure(job);
    }
    double over = saved_error, under = terraces->error, enough = INFINITY, tried = enough;
    for (int n = 0; n < BISECTIONS && over < under && (double)size < FULL_ENOUGH * (double)target;
         n++) {
        if (!redo_round(job, saved_error, tried = (over + under) / 2))
            return false;
        size_t found = measure(job);
        if (found > target) {
            over = tried;
        } else {
            under = enough = tried;
            size = found;
        }
    }
    return (tried == enough || redo_round(job, saved_error, enough)) && encode(job, target);
}

bool trc_encode_merged(trc_region_merger *flattener, trc_exact_encoder *exact,
                       const trc_plane *frame, const trc_merge_request *request, trc_buffer *out,
                       int32_t *reconstruction) {
    flattening job = {flattener, exact, frame, request, out, reconstruction};
    size_t allowed = request->bytes ? request->bytes : request->byte_limit;
    if ((int64_t)frame->highest - frame->lowest >= SPAN ||
        (allowed && survey_frame(frame).corners / CORNERS_PER_BYTE > allowed) ||
        !start(flattener, frame))
        return false;
    return request->bytes ? meet_size(&job) : meet_error(&job);
}
