/* Takes the chosen cracks chain by chain, and estimates what each saves the samples. */
#include <math.h>

#include "encoder/boundaries/chain.h"
#include "encoder/segment/segment.h"

/* The constants here were fitted to the bytes of whole packets at equal PSNR. */

/* A side's depth lies this far from its first pixel to its second, clear of a mixed edge. */
static const float OUTER_SHARE = 0.6F;
/* Shares of three things are subtracted from a step: the slope beside it, the roughness there, and
 * its change along the boundary. Steps in noise and on soft edges save little. */
static const float SLOPE_SHARE = 0.2F;
static const float ROUGHNESS_SHARE = 0.2F;
static const float CHANGE_SHARE = 0.08F;
/* What a step at the threshold saves, and what any crack costs the samples. */
static const float THRESHOLD_SAVING = 0.95F;
static const float CRACK_COST = 0.1F;
static const float OFFERED_GAIN = 0.3F;
static const float CREASE_GAIN = 2;

static bool is_crease(const trc_graph *graph, trc_point from, int heading) {
    return graph_look_up(graph, graph->trial.offered, from, heading) & TRC_OFFER_CREASE;
}

float trc_offered_gain(const trc_graph *graph, trc_point from, int heading) {
    if (!graph_look_up(graph, graph->trial.offered, from, heading))
        return 0;
    return is_crease(graph, from, heading) ? CREASE_GAIN : OFFERED_GAIN;
}

enum { SIDE_PIXELS = 3 };

/* The depths on the right of a crack. The last repeats where the surface ends sooner. */
static void depths_beside(const trc_graph *graph, trc_point corner, int heading, float *depths) {
    int away = (heading + 1) & 3;
    trc_point pixel = pixel_beside(corner, heading);
    depths[0] = (float)graph->source.samples[graph_pixel(graph, pixel)];
    bool open = true;
    for (int i = 1; i < SIDE_PIXELS; i++) {
        pixel = step_from(pixel, away);
        corner = step_from(corner, away);
        open = open && graph_is_valid(graph, pixel) &&
               !(graph->corners[graph_corner(graph, corner)] >> heading & 1);
        depths[i] = open ? (float)graph->source.samples[graph_pixel(graph, pixel)] : depths[i - 1];
    }
}

static float weight_across(const trc_graph *graph, trc_point corner, int heading) {
    if (!graph->weights)
        return 1;
    return (graph->weights[graph_pixel(graph, pixel_beside(corner, heading))] +
            graph->weights[graph_pixel(graph, pixel_beside(corner, (heading + 3) & 3))]) /
           2;
}

static void estimate_savings(const trc_graph *graph, trc_chain *chain) {
    float steps[MAX_CHAIN], roughness[MAX_CHAIN];
    for (int i = 0; i < chain->length; i++) {
        trc_link *link = &chain->links[i];
        float r[SIDE_PIXELS], l[SIDE_PIXELS];
        depths_beside(graph, chain->points[i], link->heading, r);
        depths_beside(graph, chain->points[i + 1], trc_opposite(link->heading), l);
        link->right = r[0] + OUTER_SHARE * (r[1] - r[0]);
        link->left = l[0] + OUTER_SHARE * (l[1] - l[0]);
        steps[i] = r[0] - l[0] - SLOPE_SHARE * (r[1] - r[0] + l[0] - l[1]);
        roughness[i] =
            fabsf(r[1] - r[0]) + fabsf(l[1] - l[0]) + fabsf(r[2] - r[1]) + fabsf(l[2] - l[1]);
    }
    float per_threshold = (float)(1 / (graph->trial.step * graph->trial.threshold));
    for (int i = 0; i < chain->length; i++) {
        trc_link *link = &chain->links[i];
        float before = steps[i - (i > 0)], after = steps[i + (i + 1 < chain->length)];
        float step = fabsf(before + steps[i] + after) / 3 - ROUGHNESS_SHARE * roughness[i] -
                     CHANGE_SHARE * fabsf(before - after);
        float ratio = step > 0 ? step * per_threshold : 0;
        float energy = ratio * ratio * weight_across(graph, chain->points[i], link->heading);
        link->saving = THRESHOLD_SAVING * energy - CRACK_COST +
                       trc_offered_gain(graph, chain->points[i], link->heading);
        link->pinned = is_crease(graph, chain->points[i], link->heading);
    }
}

/* Whether a chain passes through a corner: it is not an end or a fork, and has not been placed. */
static bool is_interior(uint8_t flags) {
    unsigned cracks = flags & CORNER_CRACKS, rest = cracks & (cracks - 1);
    return !(flags & CORNER_PLACED) && rest && !(rest & (rest - 1));
}

/* Straightens the chain that leaves a corner, in as many pieces as its length needs. */
static void straighten_from(trc_straightener *straightener, trc_graph *graph, int beam,
                            trc_point at, int heading) {
    trc_chain chain;
    for (bool more = true; more;) {
        graph->corners[graph_corner(graph, at)] |= CORNER_PLACED;
        chain.points[0] = at;
        for (chain.length = 0; more && chain.length < MAX_CHAIN;) {
            chain.links[chain.length].heading = heading;
            chain.points[++chain.length] = at = step_from(at, heading);
            uint8_t flags = graph->corners[graph_corner(graph, at)];
            more = is_interior(flags);
            heading = more ? __builtin_ctz(flags & ~(1U << trc_opposite(heading))) : heading;
        }
        estimate_savings(graph, &chain);
        trc_straighten(straightener, graph, &chain, beam);
    }
}

void trc_straighten_all(trc_straightener *straightener, trc_graph *graph, int beam) {
    memset(graph->net_gains - graph->stride, 0, 2 * (size_t)graph->plane);
    /* First from the ends and forks; then, for the loops that are left, from anywhere. */
    for (int loops = 0; loops < 2; loops++)
        for (ptrdiff_t corner = 0; (corner = graph_next(graph, corner)) < graph->count; corner++) {
            if (is_interior(graph->corners[corner]) != loops)
                continue;
            for (int heading = 0; heading < TRC_HEADINGS; heading++)
                if (graph->corners[corner] >> heading & 1 &&
                    !graph->net_gains[graph_crack(graph, corner, heading)])
                    straighten_from(straightener, graph, beam, graph_point(graph, corner), heading);
        }
}
