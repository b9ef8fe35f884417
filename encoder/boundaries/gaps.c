/* Closes small gaps at the ends of boundaries, through which two surfaces would share a mean. */
#include <math.h>

#include "encoder/boundaries/graph.h"

static const float BASE_GAIN = 1;     /* of closing any gap */
static const float CLOSING_GAIN = 10; /* for each quantiser step across the last crack, up to two */
static const float CRACK_COST = 2.2F; /* of each crack in the gap */
static const float RISE_GAIN = 5; /* of such a crack, if depth rises by a whole step across it */

enum { MAX_GAP = 8 };

typedef struct {
    int length;
    int headings[MAX_GAP];
    float gain; /* in bits */
} bridge;

typedef struct {
    const trc_graph *graph;
    float per_step;
    /* From a corner's own pixel: to the next corner's, and to those on the right and the left. */
    ptrdiff_t on[TRC_HEADINGS], right[TRC_HEADINGS], left[TRC_HEADINGS];
    bridge tried, best;
} gap;

/* The rise in depth from the left to the right of a crack that is not beside a hole. */
static inline float rise_across(const gap *g, const int32_t *pixel, int heading) {
    return (float)(pixel[g->right[heading]] - pixel[g->left[heading]]);
}

/* Searches depth first among paths that never double back; `allowed` is the headings left. */
static void explore(gap *g, const uint8_t *corner, const int32_t *pixel, int length, float gain,
                    unsigned allowed) {
    for (unsigned rest = allowed; rest; rest &= rest - 1) {
        int heading = __builtin_ctz(rest);
        float rise = rise_across(g, pixel, heading) * g->per_step;
        float longer = gain + (RISE_GAIN * (rise < 1 ? rise : 1) - CRACK_COST);
        if (longer <= g->best.gain - 1)
            continue;
        const uint8_t *next = corner + g->graph->steps[heading];
        g->tried.headings[length] = heading;
        if (!(*next & (CORNER_CRACKS | CORNER_ANCHOR))) {
            if (length + 1 < MAX_GAP)
                explore(g, next, pixel + g->on[heading], length + 1, longer,
                        allowed & ~(1U << trc_opposite(heading)));
        } else if (longer > g->best.gain) {
            g->best = g->tried;
            g->best.length = length + 1;
            g->best.gain = longer;
        }
    }
}

void trc_close_gaps(trc_graph *graph) {
    float step = (float)graph->trial.step;
    gap g = {.graph = graph};
    const trc_point origin = {0, 0};
    for (int heading = 0; heading < TRC_HEADINGS; heading++) {
        g.on[heading] = graph_pixel(graph, step_from(origin, heading));
        g.right[heading] = graph_pixel(graph, pixel_beside(origin, heading));
        g.left[heading] = graph_pixel(graph, pixel_beside(origin, (heading + 3) & 3));
    }
    for (ptrdiff_t corner = 0; (corner = graph_next(graph, corner)) < graph->count; corner++) {
        unsigned cracks = graph->corners[corner] & CORNER_CRACKS;
        if (cracks & (cracks - 1) || graph->corners[corner] & CORNER_ANCHOR)
            continue;
        int back = __builtin_ctz(cracks);
        const int32_t *pixel =
            graph->source.samples + graph_pixel(graph, graph_point(graph, corner));
        float rise = -rise_across(&g, pixel, back) / step;
        g.per_step = (rise < 0 ? -1 : 1) / step;
        g.best = (bridge){0};
        explore(&g, graph->corners + corner, pixel, 0,
                BASE_GAIN + CLOSING_GAIN * fminf(fabsf(rise), 2), CORNER_CRACKS ^ cracks);
        ptrdiff_t at = corner;
        for (int i = 0; i < g.best.length; at += graph->steps[g.best.headings[i++]])
            graph_add(graph, at, g.best.headings[i]);
    }
}
