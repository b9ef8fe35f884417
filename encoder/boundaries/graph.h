/* The corners of a frame's pixels and the cracks that join them, and the stages that choose among
 * those cracks. Gains and costs are in bits. */
#ifndef TRC_BOUNDARY_GRAPH_H
#define TRC_BOUNDARY_GRAPH_H

#include "common/contours/history.h"
#include "common/dsp/minmax.h"
#include "common/dsp/scan.h"
#include "common/network/network.h"
#include "encoder/boundaries/boundaries.h"

/* The flags of corner (x, y), the top left one of that pixel. The low four are its chosen cracks,
 * by heading. */
enum {
    CORNER_CRACKS = 15,
    CORNER_ANCHOR = 16, /* touches a hole or the border */
    CORNER_SEEN = 32,   /* is in a tree */
    CORNER_PLACED = 64  /* has been straightened */
};

/* A crack has two measures, each stored as a level that is 0 for none. Its strength is its step in
 * depth, in eighths of an octave. Its net gain is the bits that it saves, minus its own. */
enum { LEVELS = 256 };
enum { UNIT_STRENGTH = 16, STRENGTHS_PER_OCTAVE = 8 };
enum { ZERO_GAIN = 128, LEVELS_PER_BIT = 12 };

/* Levels are kept in two planes: each corner's crack to the east, then to the south. Every plane
 * has a spare row before and after. */
typedef struct {
    trc_plane source;
    const float *weights; /* or NULL */
    trc_boundary_trial trial;
    trc_simd simd;
    ptrdiff_t stride, count, plane; /* corners in a row, in the frame, and with the spare rows */
    ptrdiff_t steps[TRC_HEADINGS];
    uint8_t *corners, *strengths, *net_gains;
} trc_graph;

typedef struct {
    int x, y;
} trc_point;

static inline trc_point step_from(trc_point p, int heading) {
    return (trc_point){p.x + trc_heading_x(heading), p.y + trc_heading_y(heading)};
}

static inline ptrdiff_t graph_corner(const trc_graph *graph, trc_point p) {
    return p.y * graph->stride + p.x;
}

static inline trc_point graph_point(const trc_graph *graph, ptrdiff_t corner) {
    return (trc_point){(int)(corner % graph->stride), (int)(corner / graph->stride)};
}

static inline ptrdiff_t graph_pixel(const trc_graph *graph, trc_point p) {
    return (ptrdiff_t)p.y * graph->source.width + p.x;
}

static inline bool graph_is_valid(const trc_graph *graph, trc_point pixel) {
    return pixel.x >= 0 && pixel.y >= 0 && pixel.x < graph->source.width &&
           pixel.y < graph->source.height && !graph->source.holes[graph_pixel(graph, pixel)];
}

/* The pixel ahead of a corner, on the right. */
static inline trc_point pixel_beside(trc_point corner, int heading) {
    return (trc_point){corner.x - (heading == TRC_SOUTH || heading == TRC_WEST),
                       corner.y - (heading >= TRC_WEST)};
}

/* Where the levels of the crack that leaves a corner are. */
static inline ptrdiff_t graph_crack(const trc_graph *graph, ptrdiff_t corner, int heading) {
    return corner + (heading >= TRC_WEST ? graph->steps[heading] : 0) +
           (heading & 1) * graph->plane;
}

static inline void graph_add(trc_graph *graph, ptrdiff_t corner, int heading) {
    graph->corners[corner] |= (uint8_t)(1 << heading);
    graph->corners[corner + graph->steps[heading]] |= (uint8_t)(1 << trc_opposite(heading));
}

static inline void graph_remove(trc_graph *graph, ptrdiff_t corner, int heading) {
    graph->corners[corner] &= (uint8_t) ~(1 << heading);
    graph->corners[corner + graph->steps[heading]] &= (uint8_t) ~(1 << trc_opposite(heading));
}

/* The first corner from this one on that has a crack, or else the count. */
static inline ptrdiff_t graph_next(const trc_graph *graph, ptrdiff_t corner) {
    return trc_scan(graph->corners, corner, graph->count, CORNER_CRACKS);
}

/* A region map's byte for the crack that leaves a corner; 0 unless the map has that crack and it is
 * legal in this frame. The map may be NULL. */
static inline int graph_look_up(const trc_graph *graph, const uint8_t *map, trc_point from,
                                int heading) {
    if (!map || !graph_is_valid(graph, pixel_beside(from, heading)) ||
        !graph_is_valid(graph, pixel_beside(from, (heading + 3) & 3)))
        return 0;
    int byte = map[graph_pixel(graph, heading >= TRC_WEST ? step_from(from, heading) : from)];
    return byte & (heading & 1 ? TRC_CRACK_LEFT : TRC_CRACK_UP) ? byte : 0;
}

typedef struct {
    void (*measure)(trc_graph *graph); /* fills the strengths, and marks the anchors */
    void (*weigh)(trc_graph *graph);   /* scales the strengths by the error weights */
} trc_strength_kernels;
TRC_DECLARE_KERNELS(trc_strength_kernels)

/* forest.c: selection replaces the graph's cracks with those that pay by their strengths, and
 * returns their number; `coarse` takes more, for pruning to follow. Pruning does the same by their
 * net gains. Free a forest with free. */
typedef struct trc_forest trc_forest;
trc_forest *trc_forest_create(size_t corners);
size_t trc_select_cracks(trc_forest *forest, trc_graph *graph, bool coarse);
void trc_prune_cracks(trc_forest *forest, trc_graph *graph);

/* chains.c: moves the cracks for rate and distortion, by a beam search of this width, and fills the
 * net gains. Free a straightener with free. */
typedef struct trc_straightener trc_straightener;
void trc_straighten_all(trc_straightener *straightener, trc_graph *graph, int beam);

/* gaps.c: extends open ends to nearby boundaries and holes. */
void trc_close_gaps(trc_graph *graph);

/* The base-2 log-odds of each of a contour's TRC_WAYS, from its history alone. */
extern const trc_network trc_boundary_rate;

#endif
