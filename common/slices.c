/* Slices of rows: where they lie, how a section holds them, and the threads that work on them. */
#include "common/slices.h"

#include <pthread.h>
#include <stdatomic.h>

#include "common/bitstream/bits.h"

enum {
    MAX_SIZE_BYTES = 8,
    LEAST_RUN_PIXELS = 1 << 19 /* a plain loop does fewer sooner than a thread is started */
};

static int first_row(const trc_plane *plane, int slices, int slice) {
    return plane->height * slice / slices;
}

size_t trc_slice_offset(const trc_plane *plane, int slices, int slice) {
    return (size_t)first_row(plane, slices, slice) * (size_t)plane->width;
}

trc_plane trc_slice_of(const trc_plane *plane, int slices, int slice) {
    trc_plane part = *plane;
    part.height = first_row(plane, slices, slice + 1) - first_row(plane, slices, slice);
    part.samples += trc_slice_offset(plane, slices, slice);
    part.holes += trc_slice_offset(plane, slices, slice);
    return part;
}

typedef struct {
    int slices;
    trc_slice_work *work;
    void *job;
    atomic_int next, workers;
    terrace_status results[TRC_MAX_SLICES];
} crew;

static void *take_slices(void *argument) {
    crew *shared = argument;
    int worker = shared->workers++;
    for (int slice = shared->next++; slice < shared->slices; slice = shared->next++)
        shared->results[slice] = shared->work(shared->job, slice, worker);
    return NULL;
}

terrace_status trc_run_slices(int slices, int threads, trc_slice_work *work, void *job) {
    crew shared = {.slices = slices, .work = work, .job = job};
    pthread_t helpers[TRC_MAX_SLICES];
    int started = 0;
    /* A thread that cannot be started leaves its slices to the others. */
    while (started + 1 < threads && started + 1 < slices &&
           !pthread_create(&helpers[started], NULL, take_slices, &shared))
        started++;
    take_slices(&shared);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    for (int slice = 0; slice < slices; slice++)
        if (shared.results[slice])
            return shared.results[slice];
    return TERRACE_OK;
}

typedef struct {
    int64_t height;
    int slices;
    trc_row_work *work;
    void *job;
} row_job;

static terrace_status take_rows(void *argument, int slice, int worker) {
    (void)worker;
    const row_job *rows = argument;
    rows->work(rows->job, (int)(rows->height * slice / rows->slices),
               (int)(rows->height * (slice + 1) / rows->slices));
    return TERRACE_OK;
}

void trc_run_rows(int width, int height, int threads, trc_row_work *work, void *job) {
    int slices = (int)trc_clamp((int64_t)width * height / LEAST_RUN_PIXELS, 1, TRC_MAX_SLICES);
    trc_run_slices(slices, threads, take_rows, &(row_job){height, slices, work, job});
}

void trc_join_slices(const trc_buffer *parts, int slices, trc_buffer *section) {
    uint8_t sizes[TRC_MAX_SLICES * MAX_SIZE_BYTES] = {0};
    trc_bits bits = {.out = sizes, .size = sizeof sizes};
    size_t total = parts[slices - 1].size;
    for (int slice = 0; slice + 1 < slices; slice++)
        total += trc_bits_unsigned(&bits, parts[slice].size);
    trc_buffer_append(section, sizes, total ? trc_bits_bytes(&bits) : 0);
    for (int slice = 0; slice < slices; slice++)
        trc_buffer_append(section, parts[slice].data, parts[slice].size);
}

bool trc_split_slices(trc_bytes section, int slices, trc_bytes *parts) {
    trc_bits bits = {.in = section.data, .size = section.size};
    for (int slice = 0; slice + 1 < slices; slice++)
        parts[slice].size = section.size ? trc_bits_unsigned(&bits, 0) : 0;
    size_t at = trc_bits_bytes(&bits);
    for (int slice = 0; slice < slices; slice++) {
        if (slice + 1 == slices)
            parts[slice].size = section.size - at;
        if (parts[slice].size > section.size - at)
            return false;
        parts[slice].data = section.data + at;
        at += parts[slice].size;
    }
    return !bits.failed;
}
