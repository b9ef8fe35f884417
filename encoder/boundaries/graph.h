/* The corners of a frame's pixels and the cracks that join them, and the stages that choose among
 * those cracks. Gains and costs are in bits. */
#ifndef TRC_BOUNDARY_GRAPH_H
#define TRC_BOUNDARY_GRAPH_H

#include <string.h>

#include "common/contours/history.h"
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

/* A crack has two levels, each 0 for none. Its strength is its step in depth, in eighths of an
 * octave; its worth is what it gains, net of its own bits. */
enum { LEVELS = 256 };
enum { UNIT_STRENGTH = 16, STRENGTHS_PER_OCTAVE = 8 };
enum { NO_WORTH = 128, WORTH_PER_BIT = 12 };

/* Levels are kept in two planes: each corner's crack to the east, then to the south. Every plane
 * has a spare row before and after. */
typedef struct {
    trc_plane source;
    const float *weights; /* or NULL */
    trc_boundary_trial trial;
    trc_simd simd;
    ptrdiff_t stride, count, plane; /* corners in a row, in the frame, and with the spare rows */
    ptrdiff_t steps[TRC_HEADINGS];
    uint8_t *corners, *strengths, *worths;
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

static inline void graph_join(trc_graph *graph, ptrdiff_t corner, int heading) {
    graph->corners[corner] |= (uint8_t)(1 << heading);
    graph->corners[corner + graph->steps[heading]] |= (uint8_t)(1 << trc_opposite(heading));
}

static inline void graph_part(trc_graph *graph, ptrdiff_t corner, int heading) {
    graph->corners[corner] &= (uint8_t) ~(1 << heading);
    graph->corners[corner + graph->steps[heading]] &= (uint8_t) ~(1 << trc_opposite(heading));
}

/* The first corner from this one on that has a crack, or else the count. */
static inline ptrdiff_t graph_next(const trc_graph *graph, ptrdiff_t corner) {
    for (uint64_t eight; corner + 8 <= graph->count; corner += 8) {
        memcpy(&eight, graph->corners + corner, sizeof eight);
        if (eight & UINT64_C(0x0101010101010101) * CORNER_CRACKS)
            break;
    }
    while (corner < graph->count && !(graph->corners[corner] & CORNER_CRACKS))
        corner++;
    return corner;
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

/* steps.c: fills the strengths and marks the anchors; scales the strengths by the weights. */
void trc_measure_steps(trc_graph *graph);
void trc_weigh_steps(trc_graph *graph);

/* forest.c: joins the cracks that pay by their strengths, or by their worths. `roughly` takes more,
 * for a later pruning. Each clears the cracks before, and the first says how many it joined. Free a
 * forest with free. */
typedef struct trc_forest trc_forest;
trc_forest *trc_forest_create(size_t corners);
size_t trc_select_cracks(trc_forest *forest, trc_graph *graph, bool roughly);
void trc_prune_cracks(trc_forest *forest, trc_graph *graph);

/* chains.c: moves the cracks for rate and distortion, trying `beam` paths side by side, and fills
 * the worths. Free a straightener with free. */
typedef struct trc_straightener trc_straightener;
void trc_straighten_all(trc_straightener *straightener, trc_graph *graph, int beam);

/* gaps.c */
void trc_close_gaps(trc_graph *graph);

/* The base-2 logarithms of the odds that a contour goes on, again and the other way, from its trail
 * alone. */
extern const trc_network trc_boundary_rate;

#endif
