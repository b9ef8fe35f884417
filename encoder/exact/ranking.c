/* Builds level tables: from a histogram where the samples span 16 bits, and else by sorting. */
#include "encoder/exact/ranking.h"

#include <stdlib.h>
#include <string.h>

#include "common/exact/lanes.h"
#include "encoder/exact/bounds.h"

enum {
    NARROW = TRC_HISTOGRAM_SIZE,
    COUNT_PERIOD = 5, /* pixels to each one counted; all are marked as used */
    RADIX_BITS = 11,
    THIN_SUPPORT = 6, /* pixels a level, under which a gap may be chance */
    MIN_SUPPORT = 8,  /* pixels a level, on average, that repay listing wide samples */

    NEARBY = 4,       /* levels on each side that say what spacing and support a gap has */
    WIDEST_FILL = 64, /* in levels; a wider gap lies between surfaces, and closing it is harmless */
};

/* A level that some pixel needs. */
typedef struct {
    int32_t value;
    uint32_t support; /* in pixels */
    uint32_t rank;    /* in the finished table */
} needed_level;

struct trc_ranker {
    trc_buffer needed, order;
    uint8_t used[NARROW + 1]; /* the last entry takes the holes */
    uint32_t counts[NARROW + 1];
    int32_t rank_of[NARROW + 1];
};

typedef struct {
    const trc_plane *frame;
    const trc_exact_request *request;
    trc_ranker *ranker;
    int32_t *ranks;
    int32_t min, max; /* of the valid samples */
    needed_level *needed;
    size_t count;
} ranking;

trc_ranker *trc_ranker_create(void) {
    return calloc(1, sizeof(trc_ranker));
}

void trc_ranker_destroy(trc_ranker *ranker) {
    if (!ranker)
        return;
    trc_buffer_free(&ranker->needed);
    trc_buffer_free(&ranker->order);
    free(ranker);
}

static uint32_t gap_after(const ranking *job, size_t n) {
    return (uint32_t)job->needed[n + 1].value - (uint32_t)job->needed[n].value;
}

/* How many levels' worth the gap after level n should span. Among thinly used levels a wide gap is
 * chance, and closing it would bend the surfaces that cross it. */
static uint32_t parts_of_gap(const ranking *job, size_t n) {
    uint32_t gap = gap_after(job, n), spacing = gap;
    if (gap == 1)
        return 1;
    size_t from = n > NEARBY ? n - NEARBY : 0;
    uint64_t below = 0, above = 0;
    for (size_t k = from; k <= n + NEARBY && k + 1 < job->count; k++) {
        spacing = gap_after(job, k) < spacing ? gap_after(job, k) : spacing;
        below += k <= n ? job->needed[k].support : 0;
        above += k >= n ? job->needed[k + 1].support : 0;
    }
    uint32_t support = (uint32_t)((below < above ? below : above) / (NEARBY + 1));
    uint32_t interval = job->request->min ? 1 : 2 * job->request->max_error + 1;
    spacing = spacing > interval ? spacing : interval;
    uint32_t parts = (uint32_t)(((uint64_t)gap + spacing / 4) / spacing);
    return support < THIN_SUPPORT && parts > 1 && parts <= WIDEST_FILL ? parts : 1;
}

static void make_table(ranking *job, trc_levels *levels) {
    size_t size = 0;
    for (size_t n = 0; n < job->count; n++) {
        uint32_t parts = n + 1 < job->count ? parts_of_gap(job, n) : 1;
        parts = size + parts + job->count - n <= trc_max_levels(trc_plane_pixels(job->frame))
                    ? parts
                    : 1;
        job->needed[n].rank = (uint32_t)size;
        levels->list[size++] = job->needed[n].value;
        for (uint64_t part = 1; part < parts; part++)
            levels->list[size++] =
                trc_add(job->needed[n].value, (int32_t)(gap_after(job, n) * part / parts));
    }
    levels->first = levels->list[0];
    levels->max_rank = (uint32_t)size - 1;
    levels->spacing = size > 1 ? (uint32_t)trc_sub(levels->list[1], levels->list[0]) : 1;
    for (size_t n = 2; n < size && levels->spacing; n++)
        if ((uint32_t)trc_sub(levels->list[n], levels->list[n - 1]) != levels->spacing)
            levels->spacing = 0;
}

static bool reserve_levels(ranking *job, size_t count) {
    trc_buffer *memory = &job->ranker->needed;
    bool reserved = trc_buffer_reserve(memory, (count + 1) * sizeof(needed_level));
    job->needed = (needed_level *)(void *)memory->data;
    return reserved;
}

/* Leaves each pixel's index in the histogram in job->ranks. */
static void make_histogram(ranking *job) {
    int32_t *offsets = job->ranks;
    uint8_t *used = job->ranker->used;
    size_t pixels = trc_plane_pixels(job->frame);
    trc_ranking_kernels_for(trc_simd_best())->find_offsets(job->frame, job->min, offsets);
#pragma GCC unroll 8
    for (size_t i = 0; i < pixels; i++)
        used[offsets[i]] = 1;
    for (size_t i = 0; i < pixels; i += COUNT_PERIOD)
        job->ranker->counts[offsets[i]] += COUNT_PERIOD;
}

/* Each level takes the lowest value still without one, and all that the bound lets it share. */
static void cover_histogram(ranking *job, int32_t span) {
    trc_ranker *ranker = job->ranker;
    int32_t bound = job->request->max_error < NARROW ? (int32_t)job->request->max_error : NARROW;
    for (int32_t low = 0; low <= span; low++) {
        if (!ranker->used[low])
            continue;
        int32_t high = low;
        uint32_t support = 0;
        for (int32_t value = low; value <= trc_min(low + 2 * bound, span); value++) {
            high = ranker->used[value] ? value : high;
            support += ranker->counts[value];
            ranker->rank_of[value] = (int32_t)job->count;
        }
        job->needed[job->count++] = (needed_level){job->min + (low + high) / 2, support, 0};
        low = high;
    }
}

static bool rank_narrow(ranking *job, trc_levels *levels) {
    trc_ranker *ranker = job->ranker;
    int32_t span = job->max - job->min;
    if (!reserve_levels(job, (size_t)span + 1))
        return false;
    memset(ranker->used, 0, (size_t)span + 1);
    memset(ranker->counts, 0, ((size_t)span + 1) * sizeof *ranker->counts);
    ranker->used[0] = 1;
    make_histogram(job);
    cover_histogram(job, span);
    make_table(job, levels);
    for (int32_t value = 0; value <= span; value++)
        if (ranker->used[value])
            ranker->rank_of[value] = (int32_t)job->needed[ranker->rank_of[value]].rank;
    int32_t *ranks = job->ranks;
#pragma GCC unroll 8
    for (size_t i = 0, pixels = trc_plane_pixels(job->frame); i < pixels; i++)
        ranks[i] = ranker->rank_of[ranks[i]];
    return true;
}

static int32_t allowed_min(const ranking *job, size_t i) {
    return trc_allowed_min(job->frame, job->request, i);
}

static int32_t allowed_max(const ranking *job, size_t i) {
    return trc_allowed_max(job->frame, job->request, i);
}

static uint32_t sort_key(const ranking *job, size_t i) {
    return (uint32_t)trc_sub(allowed_max(job, i), job->min);
}

/* Lists the valid pixels by the upper ends of their intervals, and returns their count. The radix
 * sort's other array is job->ranks. */
static size_t sort_pixels(const ranking *job, uint32_t *order) {
    enum { DIGITS = 1 << RADIX_BITS, MAX_PASSES = 3 };
    uint32_t starts[MAX_PASSES][DIGITS + 1] = {0}, key_bits = 0;
    size_t count = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(job->frame); i < pixels; i++) {
        if (job->frame->holes[i])
            continue;
        uint32_t key = sort_key(job, i);
        for (int pass = 0; pass < MAX_PASSES; pass++)
            starts[pass][(key >> pass * RADIX_BITS) % DIGITS + 1]++;
        key_bits |= key;
        order[count++] = (uint32_t)i;
    }
    uint32_t *from = order, *to = (uint32_t *)job->ranks;
    for (int pass = 0; pass < MAX_PASSES && key_bits >> pass * RADIX_BITS; pass++) {
        for (int digit = 0; digit < DIGITS; digit++)
            starts[pass][digit + 1] += starts[pass][digit];
        for (size_t n = 0; n < count; n++)
            to[starts[pass][(sort_key(job, from[n]) >> pass * RADIX_BITS) % DIGITS]++] = from[n];
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    memmove(order, from, count * sizeof *order);
    return count;
}

/* Intervals in order of their upper ends share a level while they overlap. The level is the value
 * in the overlap that lies nearest the middle of their samples. */
static void cover_intervals(ranking *job, const uint32_t *order, size_t count) {
    for (size_t n = 0, first = 0; n < count; first = n) {
        int32_t min = INT32_MIN, max = allowed_max(job, order[n]);
        int32_t low = INT32_MAX, high = INT32_MIN;
        for (; n < count && allowed_min(job, order[n]) <= max; n++) {
            min = trc_max(min, allowed_min(job, order[n]));
            low = trc_min(low, job->frame->samples[order[n]]);
            high = trc_max(high, job->frame->samples[order[n]]);
            job->ranks[order[n]] = (int32_t)job->count;
        }
        int32_t level = trc_clamp32((int32_t)(((int64_t)low + high) / 2), min, max);
        job->needed[job->count++] = (needed_level){level, (uint32_t)(n - first), 0};
    }
}

/* With a level for nearly every pixel, a list costs more than it saves. */
static void rank_evenly(ranking *job, trc_levels *levels) {
    uint32_t bits = 0;
    for (size_t n = 0; n < job->count; n++)
        bits |= (uint32_t)job->needed[n].value;
    int zeros = bits ? __builtin_ctz(bits) : 0;
    /* Ranks then end in as many zeros as their samples, which the neural method exploits. */
    int32_t rounded = job->min & -NARROW;
    levels->first = rounded >= job->frame->lowest ? rounded : job->min;
    uint32_t first = (uint32_t)levels->first;
    levels->spacing = UINT32_C(1) << zeros;
    levels->max_rank = ((uint32_t)job->max - first) >> zeros;
    for (size_t i = 0; i < trc_plane_pixels(job->frame); i++)
        job->ranks[i] = (int32_t)(((uint32_t)job->frame->samples[i] - first) >> zeros);
}

static bool rank_wide(ranking *job, trc_levels *levels) {
    size_t pixels = trc_plane_pixels(job->frame);
    if (!trc_buffer_reserve(&job->ranker->order, pixels * sizeof(uint32_t)) ||
        !reserve_levels(job, pixels))
        return false;
    uint32_t *order = (uint32_t *)(void *)job->ranker->order.data;
    size_t count = sort_pixels(job, order);
    cover_intervals(job, order, count);
    if (trc_is_lossless(job->request) && job->count > count / MIN_SUPPORT) {
        rank_evenly(job, levels);
        return true;
    }
    make_table(job, levels);
    for (size_t i = 0; i < pixels; i++)
        job->ranks[i] = job->frame->holes[i] ? 0 : (int32_t)job->needed[job->ranks[i]].rank;
    return true;
}

bool trc_rank(trc_ranker *ranker, const trc_plane *frame, const trc_exact_request *request,
              trc_levels *levels, int32_t *ranks) {
    ranking job = {.frame = frame, .request = request, .ranker = ranker};
    job.ranks = ranks;
    trc_ranking_kernels_for(trc_simd_best())->find_range(frame, &job.min, &job.max);
    uint32_t span = (uint32_t)job.max - (uint32_t)job.min;
    if (span && (request->min || span >= NARROW))
        return rank_wide(&job, levels);
    return rank_narrow(&job, levels);
}

void trc_rank_multiples(trc_plane *plane, uint32_t step, trc_levels *levels) {
    int32_t min, max;
    trc_ranking_kernels_for(trc_simd_best())->find_range(plane, &min, &max);
    levels->first = min;
    levels->spacing = step;
    levels->max_rank = (uint32_t)trc_sub(max, min) / step;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++)
        plane->samples[i] = (int32_t)((uint32_t)trc_sub(plane->samples[i], min) / step);
}
