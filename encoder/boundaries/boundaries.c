/* Runs the stages that choose boundaries: select, straighten, prune and close gaps. */
#include "encoder/boundaries/boundaries.h"

#include <math.h>
#include <stdlib.h>

#include "encoder/boundaries/chain.h"

struct trc_boundaries {
    trc_graph graph;
    uint8_t *memory;
    trc_forest *forest;
    trc_straightener *straightener;
};

/* The sample coder's memory grows with the cracks, and only noise would have more than these. A
 * coarse selection may take several times more, since pruning follows. */
enum { PIXELS_PER_CRACK = 8, ANY_FRAME_CRACKS = 1 << 15, COARSE_EXCESS = 3 };

trc_boundaries *trc_boundaries_create(int width, int height) {
    enum { PLANES = 5 };
    trc_boundaries *b = calloc(1, sizeof *b);
    if (!b)
        return NULL;
    ptrdiff_t stride = (ptrdiff_t)width + 1, count = stride * (height + 1),
              plane = count + 2 * stride;
    b->memory = calloc((size_t)plane, PLANES);
    b->forest = trc_forest_create((size_t)count);
    b->straightener = trc_straightener_create();
    if (!b->memory || !b->forest || !b->straightener) {
        trc_boundaries_destroy(b);
        return NULL;
    }
    b->graph = (trc_graph){.simd = trc_simd_best(),
                           .stride = stride,
                           .count = count,
                           .plane = plane,
                           .steps = {1, stride, -1, -stride},
                           .corners = b->memory + stride,
                           .strengths = b->memory + plane + stride,
                           .net_gains = b->memory + 3 * plane + stride};
    return b;
}

void trc_boundaries_destroy(trc_boundaries *boundaries) {
    if (!boundaries)
        return;
    free(boundaries->memory);
    free(boundaries->forest);
    free(boundaries->straightener);
    free(boundaries);
}

void trc_boundaries_analyse(trc_boundaries *boundaries, const trc_plane *source) {
    boundaries->graph.source = *source;
    boundaries->graph.weights = NULL;
    trc_strength_kernels_for(boundaries->graph.simd)->measure(&boundaries->graph);
}

void trc_boundaries_weigh(trc_boundaries *boundaries, const float *weights) {
    boundaries->graph.weights = weights;
    if (weights)
        trc_strength_kernels_for(boundaries->graph.simd)->weigh(&boundaries->graph);
}

static size_t write_cracks(const trc_graph *graph, uint8_t *restrict cracks) {
    size_t count = 0;
    int width = graph->source.width;
    for (int y = 0; y < graph->source.height; y++, cracks += width) {
        const uint8_t *corners = graph->corners + y * graph->stride;
        uint32_t in_row = 0;
        for (int x = 0; x < width; x++) {
            uint8_t left = corners[x] >> TRC_SOUTH & 1, up = corners[x] >> TRC_EAST & 1;
            cracks[x] = (uint8_t)(left * TRC_CRACK_LEFT + up * TRC_CRACK_UP);
            in_row += (uint8_t)(left + up);
        }
        count += in_row;
    }
    return count;
}

/* Returns how many cracks it wrote, or SIZE_MAX if there would be far more than `max`. */
static size_t run_stages(trc_boundaries *boundaries, size_t max, uint8_t *cracks) {
    trc_graph *graph = &boundaries->graph;
    int beam = graph->trial.beam;
    if (trc_select_cracks(boundaries->forest, graph, beam > 0) > COARSE_EXCESS * max)
        return SIZE_MAX;
    if (beam > 0) {
        trc_straighten_all(boundaries->straightener, graph, beam);
        /* The second pruning sees the ends that the first left open. */
        trc_prune_cracks(boundaries->forest, graph);
        trc_prune_cracks(boundaries->forest, graph);
    }
    trc_close_gaps(graph);
    return write_cracks(graph, cracks);
}

size_t trc_boundaries_choose(trc_boundaries *boundaries, const trc_boundary_trial *trial,
                             uint8_t *cracks) {
    const double min = 0.01; /* keeps every cost finite */
    trc_graph *graph = &boundaries->graph;
    graph->trial = *trial;
    graph->trial.step = fmax(trial->step, min);
    graph->trial.threshold = fmax(trial->threshold, min);
    size_t max = ANY_FRAME_CRACKS + trc_plane_pixels(&graph->source) / PIXELS_PER_CRACK, count;
    while ((count = run_stages(boundaries, max, cracks)) > max)
        graph->trial.threshold *= 2;
    return count;
}
