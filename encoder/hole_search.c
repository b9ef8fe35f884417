/* A descent on the mask's coded cost. Each pixel has a pattern: itself and its context in the
 * adaptive mask coder, common/contours/raster.c. The patterns' counts give their costs in bits, and
 * so the gain of any change. A move flips a run along an outline, or a patch that differs from the
 * previous mask. It is kept if it saves more than lambda bits for each pixel that it changes, and
 * lambda falls from sweep to sweep until the budget is spent. */
#include "encoder/hole_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A pattern's bits. The ten after the first are the pixel's neighbours, as TAPS lists them. */
enum {
    HOLE = 1,
    TAP_COUNT = 11,
    WAS_HOLE = 1 << TAP_COUNT, /* in the previous mask */
    PATTERNS = 2 * WAS_HOLE,
    OUTSIDE = PATTERNS /* the frame, where nothing costs bits */
};

static const struct {
    int x, y;
} TAPS[TAP_COUNT] = {{0, 0},  {-1, 0}, {-2, 0},  {-2, -1}, {-1, -1}, {0, -1},
                     {1, -1}, {2, -1}, {-1, -2}, {0, -2},  {1, -2}};

/* A pixel's flags. Its trc_hole_ruling is 0 until a move first comes to it. */
enum { RULING = 3, CHANGED = 4, VISITED = 8 };

enum {
    MARGIN = 2,   /* pixels round the frame, so that taps need no test */
    MAX_RUN = 32, /* pixels; a longer run seldom pays */
    MAX_PATCH = 256,
    SWEEPS = 8,
    SPENT_PARTS = 50, /* the budget counts as spent once less than one of so many parts is left */

    BIT = 64,               /* costs are in these parts of a bit */
    FIRST_LAMBDA = 6 * BIT, /* it halves with each sweep */
    JOINING_COST = 3 * BIT, /* of the boundary and the samples that a filled pixel then needs */
    SAMPLE_COST = 4 * BIT,  /* of a filled pixel, in lossless coding */
    FLICKER_COST = BIT / 6 /* of differing from the previous mask; it trades bytes for steadiness */
};

/* The coder learns each context anew in each frame. A pixel pays this many bits for that, over the
 * square root of its context's count, which draws the mask towards few and common shapes. */
#define LEARNING_BITS 4.0F

struct trc_hole_search {
    int width, height;
    ptrdiff_t stride;
    size_t cells; /* with the margin */
    uint16_t *patterns;
    uint8_t *flags;
    uint32_t *seeds; /* the pixels near an outline, or that differ from the previous mask */
    size_t seed_count;
    int16_t costs[2 * PATTERNS];

    const trc_hole_rules *rules;
    bool predicted;
    int lambda;
    ptrdiff_t budget; /* pixels that may still change */
};

trc_hole_search *trc_hole_search_create(int width, int height) {
    trc_hole_search *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->width = width;
    s->height = height;
    s->stride = width + 2 * MARGIN;
    s->cells = (size_t)s->stride * (size_t)(height + 2 * MARGIN + 1);
    s->patterns = malloc(s->cells * sizeof *s->patterns);
    s->flags = malloc(s->cells);
    s->seeds = malloc(s->cells * sizeof *s->seeds);
    if (s->patterns && s->flags && s->seeds)
        return s;
    trc_hole_search_destroy(s);
    return NULL;
}

void trc_hole_search_destroy(trc_hole_search *search) {
    if (!search)
        return;
    free(search->patterns);
    free(search->flags);
    free(search->seeds);
    free(search);
}

static ptrdiff_t row_start(const trc_hole_search *s, int y) {
    return (y + MARGIN) * s->stride + MARGIN;
}

/* ---- Patterns and their costs ---- */

/* The flags' array first serves as a copy of the mask that has a margin. */
static void make_patterns(trc_hole_search *s, const uint8_t *holes, const uint8_t *previous) {
    size_t width = (size_t)s->width;
    ptrdiff_t stride = s->stride;
    memset(s->flags, 0, s->cells);
    for (int y = 0; y < s->height; y++)
        memcpy(s->flags + row_start(s, y), holes + (size_t)y * width, width);
    for (size_t i = 0; i < s->cells; i++)
        s->patterns[i] = OUTSIDE;
    for (int y = 0; y < s->height; y++) {
        const uint8_t *restrict mask = s->flags + row_start(s, y);
        uint16_t *restrict row = s->patterns + row_start(s, y);
        for (ptrdiff_t x = 0; x < (ptrdiff_t)width; x++) {
            uint16_t pattern = 0;
#pragma GCC unroll 11
            for (int t = 0; t < TAP_COUNT; t++)
                pattern |= (uint16_t)(mask[x + TAPS[t].y * stride + TAPS[t].x] << t);
            row[x] = pattern;
        }
        for (size_t x = 0; previous && x < width; x++)
            row[x] |= (uint16_t)(previous[(size_t)y * width + x] * WAS_HOLE);
    }
    memset(s->flags, 0, s->cells);
}

/* Also lists the seeds. Most pixels lie inside holes or far from them, and go four at a time. */
static void count_patterns(trc_hole_search *s, uint32_t counts[2 * PATTERNS]) {
    const uint64_t each_of_four = UINT64_C(0x0001000100010001);
    unsigned inside = s->predicted ? PATTERNS - 1 : WAS_HOLE - 1;
    uint32_t valid = 0, holes = 0;
    size_t seeds = 0;
    for (size_t i = 0; i + 4 <= s->cells; i += 4) {
        uint64_t four;
        memcpy(&four, s->patterns + i, sizeof four);
        if (four == 0) {
            valid += 4;
        } else if (four == inside * each_of_four) {
            holes += 4;
        } else {
            for (size_t at = i; at < i + 4; at++) {
                unsigned pattern = s->patterns[at];
                counts[pattern]++;
                s->seeds[seeds] = (uint32_t)at;
                seeds += pattern != 0 && pattern != inside && pattern < OUTSIDE;
            }
        }
    }
    s->seed_count = seeds;
    counts[0] += valid;
    counts[inside] += holes;
}

static bool flickers(unsigned pattern) {
    return !(pattern & HOLE) != !(pattern & WAS_HOLE);
}

static void price_patterns(trc_hole_search *s) {
    uint32_t counts[2 * PATTERNS] = {0};
    count_patterns(s, counts);
    for (unsigned p = 0; p < PATTERNS; p++) {
        float own = (float)counts[p] + 0.5F, context = own + (float)counts[p ^ HOLE] + 0.5F;
        float bits = log2f(context / own) + LEARNING_BITS / sqrtf(context);
        s->costs[p] = (int16_t)((int)(BIT * bits) + (s->predicted && flickers(p)) * FLICKER_COST);
    }
}

/* ---- Moves ---- */

/* Returns the change in cost. */
static inline int flip(trc_hole_search *s, ptrdiff_t at) {
    int change = 0;
    ptrdiff_t stride = s->stride;
    uint16_t *patterns = s->patterns + at;
#pragma GCC unroll 11
    for (int t = 0; t < TAP_COUNT; t++) {
        uint16_t *pattern = patterns - TAPS[t].y * stride - TAPS[t].x;
        change -= s->costs[*pattern];
        *pattern ^= (uint16_t)(1 << t);
        change += s->costs[*pattern];
    }
    s->flags[at] ^= CHANGED;
    return change;
}

static inline bool is_free(trc_hole_search *s, ptrdiff_t at) {
    if (s->patterns[at] & OUTSIDE)
        return false;
    if (!(s->flags[at] & RULING))
        s->flags[at] |= (uint8_t)trc_rule_on(s->rules, (int)(at % s->stride) - MARGIN,
                                             (int)(at / s->stride) - MARGIN);
    return (s->flags[at] & RULING) != TRC_MUST_STAY;
}

/* Flips as many of the first of these pixels as pays best. */
static void try_move(trc_hole_search *s, const ptrdiff_t *pixels, int count) {
    int cost = 0, best_cost = 0, best_count = 0;
    ptrdiff_t budget = s->budget;
    for (int i = 0; i < count; i++) {
        int flags = s->flags[pixels[i]], spent = flags & CHANGED ? -1 : 1;
        int price = s->lambda + ((flags & RULING) == TRC_JOINS_SURFACES ? JOINING_COST : 0);
        bool fills = !(s->patterns[pixels[i]] & HOLE) != !(flags & CHANGED);
        price += s->rules->exact && fills ? SAMPLE_COST : 0;
        budget -= spent;
        cost += flip(s, pixels[i]) + spent * price;
        if (cost < best_cost && budget >= 0) {
            best_cost = cost;
            best_count = i + 1;
            s->budget = budget;
        }
    }
    while (count > best_count)
        flip(s, pixels[--count]);
}

/* Whether the pixel has this value, and the one `across` from it has the other. */
static inline bool borders(const trc_hole_search *s, ptrdiff_t at, ptrdiff_t across, int hole) {
    return (s->patterns[at] & (OUTSIDE | HOLE)) == hole &&
           (s->patterns[at + across] & HOLE) != hole;
}

/* Moves a straight piece of outline by one pixel, if the piece starts here. */
static void try_run(trc_hole_search *s, ptrdiff_t at, ptrdiff_t along, ptrdiff_t across) {
    int hole = s->patterns[at] & HOLE, count = 0;
    if (borders(s, at - along, across, hole))
        return;
    ptrdiff_t pixels[MAX_RUN];
    for (; count < MAX_RUN && borders(s, at, across, hole) && is_free(s, at); at += along)
        pixels[count++] = at;
    try_move(s, pixels, count);
}

/* Tries both sides of the crack between a pixel and the one `back` before it, if there is one. */
static inline void try_crack(trc_hole_search *s, ptrdiff_t at, ptrdiff_t along, ptrdiff_t back) {
    if (!((s->patterns[at] ^ s->patterns[at - back]) & HOLE))
        return;
    try_run(s, at, along, -back);
    try_run(s, at - back, along, back);
}

/* Returns a patch to the previous mask: the connected pixels that differ from it as the seed does.
 */
static void try_patch(trc_hole_search *s, ptrdiff_t seed) {
    const ptrdiff_t steps[] = {1, -1, s->stride, -s->stride};
    int kind = s->patterns[seed] & (HOLE | WAS_HOLE), count = 1;
    ptrdiff_t pixels[MAX_PATCH];
    pixels[0] = seed;
    s->flags[seed] |= VISITED;
    for (int i = 0; i < count; i++)
        for (int n = 0; n < 4 && count < MAX_PATCH; n++) {
            ptrdiff_t at = pixels[i] + steps[n];
            if ((s->patterns[at] & (HOLE | WAS_HOLE)) == kind && !(s->flags[at] & VISITED) &&
                is_free(s, at)) {
                s->flags[at] |= VISITED;
                pixels[count++] = at;
            }
        }
    try_move(s, pixels, count);
}

/* Runs go rightward and downward if `way` is 1, and back if it is -1. */
static void sweep(trc_hole_search *s, ptrdiff_t way) {
    for (size_t i = 0; s->predicted && i < s->seed_count; i++) {
        ptrdiff_t at = s->seeds[i];
        if (flickers(s->patterns[at]) && !(s->flags[at] & VISITED) && is_free(s, at))
            try_patch(s, at);
    }
    for (size_t i = 0; i < s->seed_count; i++) {
        ptrdiff_t at = s->seeds[i];
        s->flags[at] &= (uint8_t)~VISITED;
        try_crack(s, at, way, s->stride);
        try_crack(s, at, way * s->stride, 1);
    }
}

/* ---- The frame ---- */

/* The previous mask costs next to nothing, and keeps a still scene's frames repeats. */
static bool may_repeat(const trc_hole_rules *rules, const uint8_t *previous, size_t budget) {
    const uint8_t *holes = rules->source.holes;
    for (int y = 0; y < rules->source.height; y++)
        for (int x = 0; x < rules->source.width; x++)
            if (*holes++ != *previous++ &&
                (budget-- == 0 || trc_rule_on(rules, x, y) == TRC_MUST_STAY))
                return false;
    return true;
}

void trc_search_holes(trc_hole_search *search, const trc_hole_rules *rules, const uint8_t *previous,
                      size_t budget, uint8_t *holes) {
    trc_hole_search *s = search;
    if (previous && may_repeat(rules, previous, budget)) {
        memcpy(holes, previous, trc_plane_pixels(&rules->source));
        return;
    }
    s->rules = rules;
    s->predicted = previous != NULL;
    s->budget = (ptrdiff_t)budget;
    make_patterns(s, rules->source.holes, previous);
    for (int i = 0; i < SWEEPS && s->budget > (ptrdiff_t)budget / SPENT_PARTS; i++) {
        s->lambda = FIRST_LAMBDA >> i;
        price_patterns(s);
        sweep(s, i % 2 ? -1 : 1);
    }
    for (int y = 0; y < s->height; y++) {
        const uint16_t *row = s->patterns + row_start(s, y);
        for (int x = 0, width = s->width; x < width; x++)
            *holes++ = row[x] & HOLE;
    }
}
