/* One round of region merging. It finds the regions from runs of equal labels, estimates each
 * border's bits, and removes first the borders that add the least distortion for each bit. */
#include "encoder/merge/label_map.h"

/* A border's estimated bits: for each pixel edge, for each straight segment, and in any case. */
#define CRACK_BITS 0.1F
#define SEGMENT_BITS 2.2F
#define BORDER_BITS 3.0F

/* A run of equal labels in a row. Runs form a union-find forest, whose roots stand for regions. */
typedef struct {
    int32_t start, parent;
    int32_t label;
    trc_moments moments;
} run;

typedef struct {
    int32_t regions[2];
    float bits;
    float ratio; /* the distortion that removing it adds, for each bit */
} border;

typedef struct {
    trc_label_map *map;
    trc_border_memory *memory;
    run *runs; /* the last one only marks the end */
    int32_t count;
    border *borders;
    int32_t border_count;
    int32_t *table; /* open hash of borders, holding each one's index plus 1 */
    uint32_t mask;
} merging;

static int32_t region_of(run *runs, int32_t n) {
    while (runs[n].parent != n)
        n = runs[n].parent = runs[runs[n].parent].parent;
    return n;
}

static void join(run *runs, int32_t a, int32_t b, int32_t label) {
    int32_t kept = trc_min(a, b), gone = trc_max(a, b);
    runs[gone].parent = kept;
    runs[kept].moments = trc_add_moments(runs[kept].moments, runs[gone].moments);
    runs[kept].label = label;
}

static bool find_runs(merging *job) {
    const trc_label_map *map = job->map;
    trc_buffer *runs = &job->memory->runs;
    trc_buffer_clear(runs);
    job->count = 0;
    for (int32_t at = 0; at < map->size; job->count++) {
        run found = {at, job->count, map->labels[at], {0, 0}};
        at = (int32_t)trc_run_end(map->labels, at + 1, map->size, map->labels[at]);
        if (found.label >= 0)
            found.moments = trc_line_moments(map, found.start, 1, at - found.start);
        trc_buffer_append(runs, &found, sizeof found);
    }
    trc_buffer_append(runs, &(run){.start = (int32_t)map->size}, sizeof(run));
    job->runs = (run *)(void *)runs->data;
    return !runs->failed;
}

static void add_bits(merging *job, int32_t a, int32_t b, float bits) {
    a = region_of(job->runs, a);
    b = region_of(job->runs, b);
    int32_t low = trc_min(a, b), high = trc_max(a, b);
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

/* Visits each pair of runs that touch from above: to join them, or else to count their border's
 * bits. */
static void walk_runs(merging *job, bool counting) {
    run *runs = job->runs;
    const int16_t *labels = job->map->labels;
    int32_t pitch = (int32_t)job->map->pitch, upper = 0;
    for (int32_t n = 1; n < job->count; n++) {
        int32_t from = runs[n].start - pitch, to = runs[n + 1].start - pitch, label = runs[n].label;
        if (label < 0)
            continue;
        if (counting && runs[n - 1].label >= 0) {
            bool goes_on = labels[from] == label && labels[from - 1] == runs[n - 1].label;
            add_bits(job, n - 1, n, CRACK_BITS + (goes_on ? 0 : SEGMENT_BITS));
        }
        while (runs[upper + 1].start <= from)
            upper++;
        for (int32_t k = upper; runs[k].start < to; k++) {
            int32_t first = trc_max(runs[k].start, from);
            int32_t end = trc_min(runs[k + 1].start, to);
            if (counting && runs[k].label >= 0 && runs[k].label != label)
                add_bits(job, k, n, CRACK_BITS * (float)(end - first) + SEGMENT_BITS);
            if (!counting && runs[k].label == label && region_of(runs, k) != region_of(runs, n))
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
    trc_border_memory *memory = job->memory;
    if (!trc_buffer_reserve(&memory->borders, 3 * regions * sizeof(border)) ||
        !trc_buffer_reserve(&memory->table, slots * sizeof(int32_t)))
        return false;
    job->borders = (border *)(void *)memory->borders.data;
    job->table = memset(memory->table.data, 0, slots * sizeof(int32_t));
    job->mask = (uint32_t)slots - 1;
    walk_runs(job, true);
    return true;
}

/* Finds the best label for two regions as one. Returns the distortion that it adds. */
static double merged_label(const trc_label_map *map, const run *a, const run *b, int32_t *label) {
    trc_moments both = trc_add_moments(a->moments, b->moments);
    int32_t best = a->moments.weight > b->moments.weight ? a->label : b->label;
    int32_t step = both.sum > map->levels[best] * both.weight ? 1 : -1;
    while (best + step >= 0 && best + step < map->level_count &&
           trc_relabel_distortion(map, both, best, best + step) < 0)
        best += step;
    *label = best;
    return trc_label_distortion(map, both, best) - trc_label_distortion(map, a->moments, a->label) -
           trc_label_distortion(map, b->moments, b->label);
}

static bool goes_before(const border *a, const border *b) {
    if (a->ratio != b->ratio)
        return a->ratio < b->ratio;
    return a->regions[0] != b->regions[0] ? a->regions[0] < b->regions[0]
                                          : a->regions[1] < b->regions[1];
}

/* Puts a border in a min-heap, at or below the vacant place `at`. */
static void sift_down(border *heap, int32_t count, int32_t at, border moving) {
    while (at < count / 2) {
        int32_t child = 2 * at + 1;
        child += child + 1 < count && goes_before(heap + child + 1, heap + child);
        if (!goes_before(heap + child, &moving))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moving;
}

static void merge_cheapest(merging *job) {
    trc_label_map *map = job->map;
    run *runs = job->runs;
    int32_t label, cheap = 0;
    for (int32_t n = 0; n < job->border_count; n++) {
        border next = job->borders[n];
        next.ratio =
            (float)merged_label(map, runs + next.regions[0], runs + next.regions[1], &label) /
            next.bits;
        if (next.ratio < map->lambda)
            job->borders[cheap++] = next;
    }
    /* A heap, because qsort allocates. */
    border *heap = job->borders;
    for (int32_t n = cheap / 2; n-- > 0;)
        sift_down(heap, cheap, n, heap[n]);
    while (cheap-- > 0) {
        border next = heap[0];
        sift_down(heap, cheap, 0, heap[cheap]);
        int32_t a = region_of(runs, next.regions[0]), b = region_of(runs, next.regions[1]);
        double distortion = merged_label(map, runs + a, runs + b, &label);
        if (a != b && distortion < map->lambda * next.bits && trc_spend_distortion(map, distortion))
            join(runs, a, b, label);
    }
}

bool trc_remove_borders(trc_label_map *map, trc_border_memory *memory) {
    merging job = {.map = map, .memory = memory};
    if (!find_runs(&job))
        return false;
    walk_runs(&job, false);
    if (!find_borders(&job))
        return false;
    merge_cheapest(&job);
    for (int32_t n = 0; n < job.count; n++) {
        int16_t label = (int16_t)job.runs[region_of(job.runs, n)].label;
        if (map->labels[job.runs[n].start] != label)
            for (int32_t at = job.runs[n].start; at < job.runs[n + 1].start; at++)
                map->labels[at] = label;
    }
    return true;
}
