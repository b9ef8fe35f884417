/* Measures each crack's strength: an edge detector for steps in depth. */
#include "encoder/boundaries/graph.h"

#define INLINE static inline __attribute__((always_inline))

/* How much of the slope on each side comes off a step. */
static const float SLOPE_SHARE = 0.55F;
/* The share kept of a step beside a greater one. This soft non-maximum suppression leads a boundary
 * round a flying pixel. */
static const float NON_MAXIMUM_SHARE = 0.75F;

/* A float's exponent and first three bits are its logarithm in eighths of an octave. */
INLINE int32_t eighths_of(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 20) - 127 * STRENGTHS_PER_OCTAVE;
}

INLINE uint8_t as_level(int32_t level) {
    return (uint8_t)trc_clamp32(level, 0, LEVELS - 1);
}

/* The strength of a step between two others: what the slope on either side does not explain. Masks
 * stand in for branches, so that it vectorises. */
INLINE uint8_t strength_of(int32_t before, int32_t step, int32_t after) {
    int32_t sign = step >> 31;
    before = (before ^ sign) - sign, step = (step ^ sign) - sign, after = (after ^ sign) - sign;
    float slope = (float)(trc_max(before, 0) + trc_max(after, 0));
    float non_maximum = (float)((step <= before) | (step < after));
    float excess =
        ((float)step - SLOPE_SHARE * slope) * (1 - (1 - NON_MAXIMUM_SHARE) * non_maximum);
    return as_level(eighths_of(excess) + UNIT_STRENGTH);
}

/* Measures `count` cracks, each between a pixel and the one `across` before it. The outer pixels
 * lie `back` before that one and `on` after this one: 0 where the frame ends. */
INLINE void measure_run(const trc_plane *source, ptrdiff_t first, ptrdiff_t count, ptrdiff_t back,
                        ptrdiff_t across, ptrdiff_t on, uint8_t *restrict strengths) {
    const int32_t *c = source->samples + first, *b = c - across, *a = b - back, *d = c + on;
    const uint8_t *hc = source->holes + first, *hb = hc - across, *ha = hb - back, *hd = hc + on;
    uint8_t missing = !back | !on;
    for (ptrdiff_t i = 0; i < count; i++)
        missing |= ha[i] | hb[i] | hc[i] | hd[i];
    for (ptrdiff_t i = 0; !missing && i < count; i++)
        strengths[i] = strength_of(b[i] - a[i], c[i] - b[i], d[i] - c[i]);
    for (ptrdiff_t i = 0; missing && i < count; i++) {
        /* A side that is missing is taken to slope as the other does. */
        int32_t has_before = (ha[i] | !back) - 1, has_after = (hd[i] | !on) - 1;
        int32_t before = (b[i] - a[i]) & has_before, after = (d[i] - c[i]) & has_after;
        strengths[i] =
            strength_of(before | (after & ~has_before), (c[i] - b[i]) & ((hb[i] | hc[i]) - 1),
                        after | (before & ~has_after));
    }
}

/* The same in batches, most of which have no hole. The last overlaps the one before, which is
 * faster than a partial batch. */
INLINE void measure_row(const trc_plane *source, ptrdiff_t first, ptrdiff_t count, ptrdiff_t back,
                        ptrdiff_t across, ptrdiff_t on, uint8_t *restrict strengths) {
    enum { BATCH = 64 };
    if (count < BATCH) {
        measure_run(source, first, count, back, across, on, strengths);
        return;
    }
    for (ptrdiff_t next = 0; next < count; next += BATCH) {
        ptrdiff_t at = next + BATCH < count ? next : count - BATCH;
        measure_run(source, first + at, BATCH, back, across, on, strengths + at);
    }
}

static void mark_anchors(trc_graph *graph) {
    ptrdiff_t width = graph->source.width, height = graph->source.height;
    memset(graph->corners - graph->stride, CORNER_ANCHOR, (size_t)graph->plane);
    for (ptrdiff_t y = 1; y < height; y++) {
        const uint8_t *below = graph->source.holes + y * width, *above = below - width;
        uint8_t *restrict corners = graph->corners + y * graph->stride;
        for (ptrdiff_t x = 1; x < width; x++)
            corners[x] = (above[x - 1] | above[x] | below[x - 1] | below[x]) * CORNER_ANCHOR;
    }
}

static void measure(trc_graph *graph) {
    mark_anchors(graph);
    const trc_plane *source = &graph->source;
    ptrdiff_t width = source->width, height = source->height;
    for (ptrdiff_t y = 0; y < height; y++) {
        uint8_t *east = graph->strengths + y * graph->stride, *south = east + graph->plane;
        ptrdiff_t row = y * width;
        if (y > 0)
            measure_row(source, row, width, y > 1 ? width : 0, width, y + 1 < height ? width : 0,
                        east);
        if (width > 1)
            measure_run(source, row + 1, 1, 0, 1, width > 2, south + 1);
        if (width > 2) {
            measure_row(source, row + 2, width - 3, 1, 1, 1, south + 2);
            measure_run(source, row + width - 1, 1, 1, 1, 0, south + width - 1);
        }
    }
}

static void weigh_run(const float *weights, ptrdiff_t across, ptrdiff_t count,
                      uint8_t *restrict strengths) {
    /* A step counts by the root of the mean weight beside it. */
    for (ptrdiff_t i = 0; i < count; i++) {
        int32_t change = eighths_of((weights[i] + weights[i - across]) / 2) / 2;
        strengths[i] = as_level(strengths[i] + (strengths[i] ? change : 0));
    }
}

static void weigh(trc_graph *graph) {
    ptrdiff_t width = graph->source.width;
    for (ptrdiff_t y = 0; y < graph->source.height; y++) {
        uint8_t *east = graph->strengths + y * graph->stride;
        if (y > 0)
            weigh_run(graph->weights + y * width, width, width, east);
        weigh_run(graph->weights + y * width + 1, 1, width - 1, east + graph->plane + 1);
    }
}

const trc_strength_kernels TRC_KERNEL(trc_strength_kernels) = {measure, weigh};
