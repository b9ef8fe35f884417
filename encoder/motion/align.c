/* Aligns two depth maps by Gauss-Newton steps with robust weights, from coarse to fine. */
#include "encoder/motion/align.h"

#include <math.h>

#define EDGE_BLUR 0.15 /* the expected error in an edge's position, in a level's pixels */

enum {
    FINE_PAIRS = 1500, /* taken from the first level; more are slower and steadier */
    COARSE_PAIRS = 400,
    FAST_DIVISOR = 3, /* a fast alignment takes this many times fewer */
    PAIR_DISTANCE = 2
};

/* A motion, ready to apply to pixels counted from the frame's centre. */
typedef struct {
    double rows[3][4]; /* times (x, y, 1, 1/z) */
    double offset;
    bool inverse;
} warp;

typedef struct {
    double x, y, value;
} point;

static inline warp make_warp(const trc_rigid_motion *motion) {
    const double *axis = motion->values + TRC_ROTATION;
    double norm = axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
    double focal = exp(motion->values[TRC_LOG_FOCAL]);
    warp w = {.offset = motion->values[TRC_OFFSET], .inverse = motion->inverse};
    for (int i = 0; i < 3; i++) {
        double scale = i < 2 ? focal : 1;
        for (int j = 0; j < 3; j++) {
            double rest = i == j ? 1 - norm : (j == (i + 1) % 3 ? -2 : 2) * axis[3 - i - j];
            w.rows[i][j] =
                (2 * axis[i] * axis[j] + rest) / (1 + norm) * scale / (j < 2 ? focal : 1);
        }
        w.rows[i][3] = motion->values[TRC_TRANSLATION + i] * scale;
    }
    return w;
}

static inline point apply(const warp *w, point p) {
    double depth = p.value + w->offset, moved[3];
    depth = depth < 1 ? 1 : depth;
    double inverse_depth = w->inverse ? depth : 1 / depth;
    for (int i = 0; i < 3; i++)
        moved[i] = w->rows[i][0] * p.x + w->rows[i][1] * p.y + w->rows[i][2] +
                   w->rows[i][3] * inverse_depth;
    double inverse_z = 1 / moved[2];
    return (point){moved[0] * inverse_z, moved[1] * inverse_z,
                   p.value + depth * ((w->inverse ? inverse_z : moved[2]) - 1)};
}

/* How the source differs from a moved point, and its slopes there, per pixel of the frame. */
typedef struct {
    double difference, slope_x, slope_y;
    double edge_variance; /* the squared difference that an edge's blur explains */
} match;

static inline bool compare(const trc_mipmaps *maps, const trc_mip_level *l, point p, match *m) {
    double per_pixel = 1.0 / l->scale;
    double x = (p.x + maps->width * 0.5) * per_pixel - 0.5;
    double y = (p.y + maps->height * 0.5) * per_pixel - 0.5;
    if (!(x >= 0 && x < l->width - 1 && y >= 0 && y < l->height - 1))
        return false;
    const float *top = l->source + (int)y * l->width + (int)x, *bottom = top + l->width;
    x -= (int)x;
    y -= (int)y;
    double upper = top[0] + x * (top[1] - top[0]), lower = bottom[0] + x * (bottom[1] - bottom[0]);
    double across = (1 - y) * (top[1] - top[0]) + y * (bottom[1] - bottom[0]), down = lower - upper;
    *m = (match){upper + y * down - p.value, across * per_pixel, down * per_pixel,
                 EDGE_BLUR * EDGE_BLUR * (across * across + down * down)};
    return !isnan(m->difference);
}

/* Goes over a level at an even stride, by pairs of valid points a little apart. */
typedef struct {
    int at, stride, turn;
} sweep;

static inline sweep start_sweep(const trc_mipmaps *maps, const trc_mip_level *l) {
    int pairs = (l == maps->levels ? FINE_PAIRS : COARSE_PAIRS) / (maps->fast ? FAST_DIVISOR : 1);
    int stride = l->width * l->height / pairs | 1;
    while (stride > 1 && l->width % stride == 0)
        stride += 2;
    return (sweep){-1, stride, 0};
}

static inline point point_at(const trc_mipmaps *maps, const trc_mip_level *l, int x, int y) {
    return (point){(x + 0.5) * l->scale - maps->width * 0.5,
                   (y + 0.5) * l->scale - maps->height * 0.5, l->reference[y * l->width + x]};
}

static inline bool next_pair(const trc_mipmaps *maps, const trc_mip_level *l, sweep *s,
                             point pair[2]) {
    while ((s->at += s->stride) < l->width * (l->height - PAIR_DISTANCE)) {
        int x = s->at % l->width, y = s->at / l->width;
        int other = x + (s->turn++ % 2 ? PAIR_DISTANCE : -PAIR_DISTANCE);
        if (other < 0 || other >= l->width)
            continue;
        pair[0] = point_at(maps, l, x, y);
        pair[1] = point_at(maps, l, other, y + PAIR_DISTANCE);
        if (!isnan(pair[0].value) && !isnan(pair[1].value))
            return true;
    }
    return false;
}

enum { N = TRC_MOTION_PARAMETERS, MAX_ITERATIONS = 6 };

#define CONVERGED 0.02 /* a step that moves the view by less, in a level's pixels, is the last */
#define DAMPING 1e-4   /* keeps directions that the scene does not show from wandering */
#define LENS_PRIOR 0.3 /* the weight, for each pair, that holds the focal length and offset */
#define NOISE_SHARE                                                                                \
    0.25             /* of the noise is added to each residual, so that no logarithm is infinite */
#define EPSILON 1e-5 /* the finite-difference step, in a parameter's scale */

/* An error that a pair of points shares is cheap to code, since one coarse sample corrects it for
 * many pixels. So a pair's residuals count by their sum and, more heavily, by their contrast. */
enum { SUM, CONTRAST, TERMS };
static const double TERM_WEIGHTS[TERMS] = {0.25, 1}, TERM_SIGNS[TERMS] = {1, -1};

/* Pairs that find no match raise the cost in proportion. */
double trc_alignment_cost(const trc_mipmaps *maps, const trc_rigid_motion *motion, bool fine) {
    const trc_mip_level *l = &maps->levels[fine ? 0 : maps->level_count - 1];
    warp w = make_warp(motion);
    double cost = 0, pairs = 0, matches = 0, noise = maps->noise * maps->noise;
    point pair[2];
    for (sweep s = start_sweep(maps, l); next_pair(maps, l, &s, pair);) {
        pairs++;
        match a, b;
        if (!compare(maps, l, apply(&w, pair[0]), &a) || !compare(maps, l, apply(&w, pair[1]), &b))
            continue;
        for (int term = 0; term < TERMS; term++) {
            double difference = a.difference + TERM_SIGNS[term] * b.difference;
            cost += TERM_WEIGHTS[term] *
                    log2f((float)(1 + difference * difference /
                                          (noise + a.edge_variance + b.edge_variance)));
        }
        matches++;
    }
    return matches < TRC_MIN_PAIRS || matches < pairs / 4 ? INFINITY
                                                          : cost * pairs / matches / matches;
}

/* The normal equations, with the right side in the last column. */
typedef struct {
    double sums[N][N + 1];
    double pairs;
} equations;

/* Parameters are stepped in these units, which give each about the same effect on the view. */
static void parameter_scales(const trc_mipmaps *maps, const trc_rigid_motion *motion,
                             double scales[N]) {
    double depth = fmax(maps->mean + motion->values[TRC_OFFSET], 1);
    for (int i = 0; i < N; i++)
        scales[i] = 1;
    for (int i = 0; i < 3; i++)
        scales[TRC_TRANSLATION + i] = motion->inverse ? 1 / depth : depth;
    scales[TRC_OFFSET] = depth;
}

/* A motion, and the same with each of the first `count` parameters perturbed. */
typedef struct {
    warp plain, perturbed[N];
    int count;
} perturbations;

/* One row of the system: the residual's derivative by each parameter, then minus the residual. */
static inline bool linearize(const trc_mipmaps *maps, const trc_mip_level *l,
                             const perturbations *n, point p, double row[N + 1],
                             double *edge_variance) {
    point moved = apply(&n->plain, p);
    match m;
    if (!compare(maps, l, moved, &m))
        return false;
    for (int i = 0; i < n->count; i++) {
        point q = apply(&n->perturbed[i], p);
        row[i] =
            (m.slope_x * (q.x - moved.x) + m.slope_y * (q.y - moved.y) - (q.value - moved.value)) *
            (1 / EPSILON);
    }
    row[N] = -m.difference;
    *edge_variance += m.edge_variance;
    return true;
}

/* Builds the normal equations with Cauchy weights of scale `sigmas`, and updates those to the
 * geometric means of the residuals. */
static equations accumulate(const trc_mipmaps *maps, const trc_mip_level *l,
                            const trc_rigid_motion *motion, const double scales[N], int count,
                            double sigmas[TERMS]) {
    perturbations n = {.plain = make_warp(motion), .count = count};
    for (int i = 0; i < count; i++) {
        trc_rigid_motion other = *motion;
        other.values[i] += EPSILON * scales[i];
        n.perturbed[i] = make_warp(&other);
    }
    equations e = {0};
    double logarithms[TERMS] = {0}, a[N + 1] = {0}, b[N + 1] = {0};
    point pair[2];
    for (sweep s = start_sweep(maps, l); next_pair(maps, l, &s, pair);) {
        double edge_variance = 0, row[N + 1];
        if (!linearize(maps, l, &n, pair[0], a, &edge_variance) ||
            !linearize(maps, l, &n, pair[1], b, &edge_variance))
            continue;
        for (int term = 0; term < TERMS; term++) {
            for (int i = 0; i <= N; i++)
                row[i] = a[i] + TERM_SIGNS[term] * b[i];
            double weight = TERM_WEIGHTS[term] /
                            (sigmas[term] * sigmas[term] + edge_variance + row[N] * row[N]);
            for (int i = 0; i < count; i++)
                for (int j = i; j <= N; j++)
                    e.sums[i][j] += weight * row[i] * row[j];
            logarithms[term] += logf((float)(fabs(row[N]) + maps->noise * NOISE_SHARE));
        }
        e.pairs++;
    }
    for (int term = 0; term < TERMS && e.pairs; term++)
        sigmas[term] = exp(logarithms[term] / e.pairs);
    return e;
}

/* Gaussian elimination on the upper triangle of a positive definite system. */
static bool solve(equations *e, int count, double step[N]) {
    for (int i = 0; i < count; i++) {
        if (!(e->sums[i][i] > 0))
            return false;
        for (int j = i + 1; j < count; j++)
            for (int k = j; k <= N; k++)
                e->sums[j][k] -= e->sums[i][j] / e->sums[i][i] * e->sums[i][k];
    }
    for (int i = count; i-- > 0;) {
        step[i] = e->sums[i][N];
        for (int j = i + 1; j < count; j++)
            step[i] -= e->sums[i][j] * step[j];
        step[i] /= e->sums[i][i];
        if (!(fabs(step[i]) < 1))
            return false;
    }
    return true;
}

/* Holds the focal length and the offset near where they started, and damps the rest. */
static void add_priors(equations *e, const trc_rigid_motion *motion, const trc_rigid_motion *start,
                       const double scales[N], bool knows_focal) {
    for (int i = 0; i < TRC_LOG_FOCAL; i++)
        e->sums[i][i] += DAMPING * e->sums[i][i] + e->pairs;
    for (int i = TRC_LOG_FOCAL; i < N; i++) {
        double pull = (i == TRC_LOG_FOCAL && knows_focal ? 1e9 : LENS_PRIOR) * e->pairs;
        e->sums[i][i] += pull;
        e->sums[i][N] += pull * (start->values[i] - motion->values[i]) / scales[i];
    }
}

void trc_align(const trc_mipmaps *maps, trc_rigid_motion *motion, bool knows_focal,
               bool knows_offset) {
    const trc_rigid_motion start = *motion;
    double scales[N], sigma = fmax(maps->noise, maps->mean / 100);
    double sigmas[TERMS] = {sigma, sigma};
    parameter_scales(maps, motion, scales);
    int lens = motion->inverse && !knows_offset ? N : knows_focal ? TRC_LOG_FOCAL : TRC_OFFSET;
    for (int index = maps->level_count; index-- > 0;) {
        const trc_mip_level *l = &maps->levels[index];
        int count = index < 2 ? lens : TRC_LOG_FOCAL; /* coarse levels do not show the lens */
        for (int steps = 0; steps < MAX_ITERATIONS; steps++) {
            equations e = accumulate(maps, l, motion, scales, count, sigmas);
            add_priors(&e, motion, &start, scales, knows_focal);
            double step[N], largest = 0;
            if (e.pairs < TRC_MIN_PAIRS || !solve(&e, count, step))
                break;
            for (int i = 0; i < count; i++) {
                motion->values[i] += step[i] * scales[i];
                largest = i < TRC_LOG_FOCAL ? fmax(largest, fabs(step[i])) : largest;
            }
            if (largest * maps->width < CONVERGED * l->scale)
                break;
        }
    }
}
