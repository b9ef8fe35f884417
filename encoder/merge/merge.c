/* Region merging. Regions are found from runs of equal labels, their borders are priced, and the
 * borders that hold back the least error for their bits go first. */
#include "encoder/merge/regions.h"

/* What a border costs: for each crack, for each straight piece, and for being there at all. */
#define CRACK_BITS 0.1F
#define PIECE_BITS 2.2F
#define BORDER_BITS 3.0F

/* A run of equal labels in a row. The first run of a region stands for all of it. */
typedef struct {
    int32_t start, parent;
    int32_t label, pixels;
    double sum; /* of the source's levels */
} run;

typedef struct {
    int32_t regions[2];
    float bits;
    float ratio; /* the error that removing it adds, for each bit */
} border;

typedef struct {
    trc_terraces *terraces;
    trc_merger *merger;
    run *runs; /* the last one only marks the end */
    int32_t count;
    border *borders;
    int32_t border_count;
    int32_t *table; /* open hash of borders, holding each one's index plus 1 */
    uint32_t mask;
} merging;

void trc_merger_free(trc_merger *merger) {
    trc_buffer_free(&merger->runs);
    trc_buffer_free(&merger->borders);
    trc_buffer_free(&merger->table);
}

static int32_t region_of(run *runs, int32_t n) {
    while (runs[n].parent != n)
        n = runs[n].parent = runs[runs[n].parent].parent;
    return n;
}

static void join(run *runs, int32_t a, int32_t b, int32_t label) {
    int32_t kept = a < b ? a : b, gone = a < b ? b : a;
    runs[gone].parent = kept;
    runs[kept].pixels += runs[gone].pixels;
    runs[kept].sum += runs[gone].sum;
    runs[kept].label = label;
}

static bool find_runs(merging *job) {
    const trc_terraces *terraces = job->terraces;
    trc_buffer *memory = &job->merger->runs;
    trc_buffer_clear(memory);
    job->count = 0;
    for (int32_t at = 0; at < terraces->size; job->count++) {
        run found = {at, job->count, terraces->labels[at], 0, 0};
        for (; at < terraces->size && terraces->labels[at] == found.label; at++)
            found.sum += found.label < 0 ? 0 : terraces->levels[terraces->source[at]];
        found.pixels = at - found.start;
        trc_buffer_append(memory, &found, sizeof found);
    }
    trc_buffer_append(memory, &(run){.start = (int32_t)terraces->size}, sizeof(run));
    job->runs = (run *)(void *)memory->data;
    return !memory->failed;
}

static void add_bits(merging *job, int32_t a, int32_t b, float bits) {
    a = region_of(job->runs, a);
    b = region_of(job->runs, b);
    int32_t low = a < b ? a : b, high = a < b ? b : a;
    uint32_t slot = ((uint32_t)low * 0x9e3779b1 + (uint32_t)high) * 0x85ebca6b >> 4 & job->mask;
    for (; job->table[slot]; slot = (slot + 1) & job->mask) {
        border *known = job->borders + job->table[slot] - 1;
        if (known->regions[0] == low && known->regions[1] == high) {
            known->bits += bits;
            return;
        }
    }
    job->borders[job->border_count] = (border){{low, high}, BORDER_BITS + bits, 0};
    job->table[slot] = ++job->border_count;
}

/* Visits each pair of runs that touch from above: to join them, or else to price their border. */
static void walk_runs(merging *job, bool pricing) {
    run *runs = job->runs;
    const int16_t *labels = job->terraces->labels;
    int32_t pitch = (int32_t)job->terraces->pitch, upper = 0;
    for (int32_t n = 1; n < job->count; n++) {
        int32_t from = runs[n].start - pitch, to = runs[n + 1].start - pitch, label = runs[n].label;
        if (label < 0)
            continue;
        if (pricing && runs[n - 1].label >= 0) {
            bool goes_on = labels[from] == label && labels[from - 1] == runs[n - 1].label;
            add_bits(job, n - 1, n, CRACK_BITS + (goes_on ? 0 : PIECE_BITS));
        }
        while (runs[upper + 1].start <= from)
            upper++;
        for (int32_t k = upper; runs[k].start < to; k++) {
            int32_t first = runs[k].start > from ? runs[k].start : from;
            int32_t end = runs[k + 1].start < to ? runs[k + 1].start : to;
            if (pricing && runs[k].label >= 0 && runs[k].label != label)
                add_bits(job, k, n, CRACK_BITS * (float)(end - first) + PIECE_BITS);
            if (!pricing && runs[k].label == label && region_of(runs, k) != region_of(runs, n))
                join(runs, region_of(runs, k), region_of(runs, n), label);
        }
    }
}

/* A planar map has fewer than three borders for each region. */
static bool find_borders(merging *job) {
    size_t regions = 0, slots = 64;
    for (int32_t n = 0; n < job->count; n++)
        regions += job->runs[n].parent == n;
    while (slots < 4 * regions)
        slots *= 2;
    trc_merger *merger = job->merger;
    if (!trc_buffer_reserve(&merger->borders, 3 * regions * sizeof(border)) ||
        !trc_buffer_reserve(&merger->table, slots * sizeof(int32_t)))
        return false;
    job->borders = (border *)(void *)merger->borders.data;
    job->table = memset(merger->table.data, 0, slots * sizeof(int32_t));
    job->mask = (uint32_t)slots - 1;
    walk_runs(job, true);
    return true;
}

/* A region's squared error under a label, less a constant. */
static double error_under(const trc_terraces *terraces, const run *region, int32_t label) {
    double level = terraces->levels[label];
    return level * (level * region->pixels - 2 * region->sum);
}

/* Finds the best label for two regions as one. Returns the error that it adds. */
static double merged_label(const trc_terraces *terraces, const run *a, const run *b,
                           int32_t *label) {
    run both = {.pixels = a->pixels + b->pixels, .sum = a->sum + b->sum};
    int32_t best = a->pixels > b->pixels ? a->label : b->label;
    int32_t step = both.sum > terraces->levels[best] * both.pixels ? 1 : -1;
    while (best + step >= 0 && best + step < terraces->level_count &&
           error_under(terraces, &both, best + step) < error_under(terraces, &both, best))
        best += step;
    *label = best;
    return error_under(terraces, &both, best) - error_under(terraces, a, a->label) -
           error_under(terraces, b, b->label);
}

static bool goes_before(const border *a, const border *b) {
    if (a->ratio != b->ratio)
        return a->ratio < b->ratio;
    return a->regions[0] != b->regions[0] ? a->regions[0] < b->regions[0]
                                          : a->regions[1] < b->regions[1];
}

/* Puts a border in a heap, whose first goes first, at or below the vacant place `at`. */
static void sink(border *heap, int32_t count, int32_t at, border sinking) {
    while (at < count / 2) {
        int32_t child = 2 * at + 1;
        child += child + 1 < count && goes_before(heap + child + 1, heap + child);
        if (!goes_before(heap + child, &sinking))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
}

static void remove_borders(merging *job) {
    trc_terraces *terraces = job->terraces;
    run *runs = job->runs;
    int32_t label, cheap = 0;
    for (int32_t n = 0; n < job->border_count; n++) {
        border next = job->borders[n];
        next.ratio =
            (float)merged_label(terraces, runs + next.regions[0], runs + next.regions[1], &label) /
            next.bits;
        if (next.ratio < terraces->lambda)
            job->borders[cheap++] = next;
    }
    /* A heap, because qsort allocates. */
    border *heap = job->borders;
    for (int32_t n = cheap / 2; n-- > 0;)
        sink(heap, cheap, n, heap[n]);
    while (cheap-- > 0) {
        border next = heap[0];
        sink(heap, cheap, 0, heap[cheap]);
        int32_t a = region_of(runs, next.regions[0]), b = region_of(runs, next.regions[1]);
        double error = merged_label(terraces, runs + a, runs + b, &label);
        if (a != b && error < terraces->lambda * next.bits && trc_terraces_spend(terraces, error))
            join(runs, a, b, label);
    }
}

bool trc_merge_terraces(trc_terraces *terraces, trc_merger *merger) {
    merging job = {.terraces = terraces, .merger = merger};
    if (!find_runs(&job))
        return false;
    walk_runs(&job, false);
    if (!find_borders(&job))
        return false;
    remove_borders(&job);
    for (int32_t n = 0; n < job.count; n++) {
        int16_t label = (int16_t)job.runs[region_of(job.runs, n)].label;
        if (terraces->labels[job.runs[n].start] != label)
            for (int32_t at = job.runs[n].start; at < job.runs[n + 1].start; at++)
                terraces->labels[at] = label;
    }
    return true;
}
