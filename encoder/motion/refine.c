/* Corrects the map between two views by a pattern search. Calibration is rarely true to a fraction
 * of a pixel, and an edge that lands one pixel off has to be coded again. So the search scores
 * points on the reference's edges, and others on a grid for what is further off. */
#include "encoder/motion/refine.h"

#include <math.h>

#include "encoder/motion/rig.h"

enum {
    GRID_POINTS = 500,
    EDGE_POINTS = 1500,
    FAST_SHARE = 4,  /* a fast search takes one in this many */
    MAX_STEPS = 64,  /* of a coefficient, in the search's first move */
    MAX_REPEATS = 4, /* of a move at one size */
};

/* A move must lower the cost to this share, so that noise alone does not pay for its bits. */
#define MAX_COST_RATIO 0.997

/* A pixel of the reference. Beyond an edge, the nearer surface must not be seen. */
typedef struct {
    int32_t x, y, sample;
    float tolerance; /* a larger difference is another surface */
    bool beyond;
} point;

typedef struct {
    const trc_plane *reference, *source;
    trc_view_warp best;
    double cost;
    double mean_q;
    int count;
    point points[GRID_POINTS + 2 * EDGE_POINTS];
    trc_point_run run;
} search;

static bool is_edge(const trc_picture *picture, const trc_view *view, ptrdiff_t at,
                    ptrdiff_t back) {
    const trc_plane *plane = &picture->plane;
    return !plane->holes[at] && !plane->holes[at - back] &&
           !trc_is_same_surface(view, plane->samples[at - back], plane->samples[at]);
}

static void add_edge(search *s, const trc_view *view, ptrdiff_t at, ptrdiff_t back) {
    const int32_t *samples = s->reference->samples;
    ptrdiff_t width = s->reference->width;
    ptrdiff_t near = trc_is_nearer(view, samples[at], samples[at - back]) ? at : at - back;
    ptrdiff_t far = 2 * at - back - near;
    float tolerance = (float)abs(samples[near] - samples[far]) / 2;
    s->points[s->count++] =
        (point){(int32_t)(near % width), (int32_t)(near / width), samples[near], tolerance, false};
    s->points[s->count++] =
        (point){(int32_t)(far % width), (int32_t)(far / width), samples[near], tolerance, true};
}

/* Takes every edge until the room is used up, then drops half of them and takes half as many. */
static void add_edges(search *s, const trc_picture *reference, int max) {
    trc_view view = {.near_sign = s->best.linear ? -1 : 1, .offset = s->best.offset};
    ptrdiff_t width = s->reference->width, first = s->count, seen = 0, spacing = 1;
    for (ptrdiff_t y = 1; y < s->reference->height; y += 2)
        for (ptrdiff_t at = y * width + 1; at < (y + 1) * width; at++)
            for (int axis = 0; axis < 2; axis++) {
                if (!is_edge(reference, &view, at, axis ? width : 1) || seen++ & (spacing - 1))
                    continue;
                if (s->count == first + 2 * max) {
                    for (ptrdiff_t i = 0; i < max; i++)
                        s->points[first + i] = s->points[first + 2 * i - i % 2];
                    s->count = (int)first + max;
                    spacing *= 2;
                }
                add_edge(s, &view, at, axis ? width : 1);
            }
}

static void add_grid(search *s, int max, double noise) {
    const trc_plane *plane = s->reference;
    double sum = 0, unit = ldexp(1, s->best.depth_bits);
    for (int i = 0; i < max; i++) {
        /* The golden ratio spreads the points evenly over a frame of any shape. */
        int x = (int)(fmod(i * 0.618034, 1) * plane->width),
            y = (int)((int64_t)i * plane->height / max);
        ptrdiff_t at = (ptrdiff_t)y * plane->width + x;
        if (plane->holes[at])
            continue;
        double depth = fmax(plane->samples[at] + s->best.offset, 1);
        s->points[s->count++] =
            (point){x, y, plane->samples[at], (float)(noise + depth / 64), false};
        sum += s->best.linear ? unit / depth : depth / unit;
    }
    s->mean_q = sum / fmax(s->count, 1);
}

/* About how many points miss. One that leaves the view or meets a hole counts as a miss, less a
 * little, so that the search neither seeks nor shuns that. */
static double cost_of(search *s, const trc_view_warp *warp) {
    static const float UNKNOWN_COST = 0.75F;
    const trc_view_warp_kernels *kernels = trc_view_warp_kernels_for(TRC_SIMD_NONE);
    trc_point_run *run = &s->run;
    float cost = 0;
    run->count = 1;
    for (const point *p = s->points; p < s->points + s->count; p++) {
        run->x = p->x;
        run->y = p->y;
        run->samples[0] = p->sample;
        kernels->project(warp, s->reference, run);
        int32_t at = run->targets[0];
        if (at < 0 || s->source->holes[at]) {
            cost += UNKNOWN_COST / (p->beyond ? 2 : 1);
            continue;
        }
        float error = fabsf((float)run->samples[0] / (1 << TRC_SUBPIXEL_BITS) -
                            (float)s->source->samples[at]) /
                      p->tolerance;
        float miss = trc_minf(error * error, 1);
        cost += p->beyond ? 1 - miss : miss;
    }
    return cost;
}

static bool try_warp(search *s, const trc_view_warp *warp) {
    double cost = cost_of(s, warp);
    if (!(cost < MAX_COST_RATIO * s->cost))
        return false;
    s->best = *warp;
    s->cost = cost;
    return true;
}

/* Moves the view along an axis. A change of parallax leaves the mean depth where it is. */
static bool try_move(search *s, int axis, bool parallax, int steps) {
    trc_view_warp warp = s->best;
    int32_t *row = warp.matrix[axis];
    double change = ldexp(steps, warp.precision);
    if (parallax)
        row[3] = trc_round_coefficient(row[3] + change / s->mean_q, warp.precision);
    row[2] = trc_round_coefficient(row[2] + (parallax ? -change : change), warp.precision);
    return try_warp(s, &warp);
}

static void descend(search *s, int max_steps) {
    int axes = trc_warp_is_rectified(&s->best) ? 1 : 2;
    for (int steps = max_steps; steps > 0; steps /= 2)
        for (int move = 0; move < 2 * axes; move++)
            for (int i = 0; i < MAX_REPEATS && (try_move(s, move / 2, move % 2, steps) ||
                                                try_move(s, move / 2, move % 2, -steps));
                 i++)
                continue;
}

bool trc_refine_warp(trc_view_warp *warp, const trc_predict_job *job) {
    search *s = malloc(sizeof *s);
    if (!s)
        return false;
    s->reference = &job->reference->plane;
    s->source = job->source;
    s->best = *warp;
    s->count = 0;
    int share = job->fast ? FAST_SHARE : 1;
    add_grid(s, GRID_POINTS / share, 1 + 2 * job->tolerance);
    add_edges(s, job->reference, EDGE_POINTS / share / 2 * 2);
    s->cost = cost_of(s, warp);
    descend(s, MAX_STEPS);
    *warp = s->best;
    free(s);
    return true;
}
