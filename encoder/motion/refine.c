/* Corrects the map between two views by a pattern search. Calibration is rarely true to a fraction
 * of a pixel, and an edge that lands one pixel off has to be coded again. So the search scores
 * points on the reference's edges, and others on a grid for what is further off. */
#include "encoder/motion/refine.h"

#include <math.h>

#include "encoder/motion/rig.h"

enum {
    PIVOTS = 3, /* none, the depth of the whole frame, and that of its edges */
    GRID_POINTS = 500,
    GRID_TOLERANCE =
        128, /* a point of the grid misses by one part in this many, beyond the noise */
    EDGE_POINTS = 1500,
    FAST_SHARE = 4, /* a fast search takes one in this many */
    MAX_SHIFT = 64, /* in steps of a coefficient, as are the next two */
    SCAN_STEPS = 4,
    MAX_STEPS = 8,   /* of a move after the scan; larger ones trade the background for the edges */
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
    for (int i = 0; i < max; i++) {
        /* The golden ratio spreads the points evenly over a frame of any shape. */
        int x = (int)(fmod(i * 0.618034, 1) * plane->width),
            y = (int)((int64_t)i * plane->height / max);
        ptrdiff_t at = (ptrdiff_t)y * plane->width + x;
        if (plane->holes[at])
            continue;
        double depth = fmax(plane->samples[at] + s->best.offset, 1);
        s->points[s->count++] =
            (point){x, y, plane->samples[at], (float)(noise + depth / GRID_TOLERANCE), false};
    }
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

/* The mean q of the points from `first` on. */
static double mean_q(const search *s, int first) {
    double sum = 0, unit = ldexp(1, s->best.depth_bits);
    for (int i = first; i < s->count; i++) {
        double depth = fmax(s->points[i].sample + s->best.offset, 1);
        sum += s->best.linear ? unit / depth : depth / unit;
    }
    return sum / fmax(s->count - first, 1);
}

/* Moves the view along an axis. With a pivot, it changes the parallax instead, and leaves the
 * points of that q where they are. */
static bool try_move(search *s, int axis, double pivot, int steps) {
    trc_view_warp warp = s->best;
    int32_t *row = warp.matrix[axis];
    double change = ldexp(steps, warp.precision);
    if (pivot > 0)
        row[3] = trc_round_coefficient(row[3] - change / pivot, warp.precision);
    row[2] = trc_round_coefficient(row[2] + change, warp.precision);
    return try_warp(s, &warp);
}

/* Edges give a narrow minimum, which a descent from far off would miss. Of shifts that land on the
 * same pixels, the smallest wins, since it interpolates the samples where the cameras say. */
static void scan_shifts(search *s, int axis) {
    trc_view_warp warp = s->best;
    int32_t start = warp.matrix[axis][2];
    for (int steps = 1; steps <= MAX_SHIFT; steps += trc_min(steps, SCAN_STEPS))
        for (int sign = -1; sign <= 1; sign += 2) {
            warp.matrix[axis][2] =
                trc_round_coefficient(start + ldexp(sign * steps, warp.precision), warp.precision);
            try_warp(s, &warp);
        }
}

static void descend(search *s, const double pivots[PIVOTS]) {
    int axes = trc_warp_is_rectified(&s->best) ? 1 : 2;
    for (int axis = 0; axis < axes; axis++)
        scan_shifts(s, axis);
    for (int steps = MAX_STEPS; steps > 0; steps /= 2)
        for (int move = 0; move < PIVOTS * axes; move++) {
            int axis = move / PIVOTS, repeats = 0;
            double pivot = pivots[move % PIVOTS];
            while (repeats++ < MAX_REPEATS &&
                   (try_move(s, axis, pivot, steps) || try_move(s, axis, pivot, -steps)))
                continue;
        }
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
    add_grid(s, (GRID_POINTS + (job->lossless ? 2 * EDGE_POINTS : 0)) / share,
             1 + 2 * job->tolerance);
    double pivots[PIVOTS] = {0, mean_q(s, 0)};
    int grid_count = s->count;
    if (!job->lossless)
        add_edges(s, job->reference, EDGE_POINTS / share / 2 * 2);
    s->cost = cost_of(s, warp);
    pivots[2] = mean_q(s, grid_count);
    descend(s, pivots);
    *warp = s->best;
    free(s);
    return true;
}
