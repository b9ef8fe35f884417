/* Weighted least-squares planes w = a x + b y + c, from sums that can be added together. */
#ifndef TRC_SEGMENT_FIT_H
#define TRC_SEGMENT_FIT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t count;
    double weight, x, y, w, xx, xy, yy, xw, yw, ww;
} trc_moments;

typedef struct {
    double a, b, c;
} trc_fit;

static inline void trc_moments_add(trc_moments *m, double x, double y, double w, double weight) {
    m->count++;
    m->weight += weight;
    m->x += weight * x;
    m->y += weight * y;
    m->w += weight * w;
    m->xx += weight * x * x;
    m->xy += weight * x * y;
    m->yy += weight * y * y;
    m->xw += weight * x * w;
    m->yw += weight * y * w;
    m->ww += weight * w * w;
}

static inline trc_moments trc_moments_join(const trc_moments *m, const trc_moments *n) {
    return (trc_moments){m->count + n->count, m->weight + n->weight, m->x + n->x,   m->y + n->y,
                         m->w + n->w,         m->xx + n->xx,         m->xy + n->xy, m->yy + n->yy,
                         m->xw + n->xw,       m->yw + n->yw,         m->ww + n->ww};
}

static inline double trc_fit_at(const trc_fit *fit, double x, double y) {
    return fit->a * x + fit->b * y + fit->c;
}

static inline trc_fit trc_fit_difference(const trc_fit *first, const trc_fit *second) {
    return (trc_fit){first->a - second->a, first->b - second->b, first->c - second->c};
}

/* Whether the line on which the plane is zero passes within `radius` of (x, y). */
static inline bool trc_fit_crosses_zero(const trc_fit *fit, double x, double y, double radius) {
    return fabs(trc_fit_at(fit, x, y)) < radius * sqrt(fit->a * fit->a + fit->b * fit->b);
}

/* Needs one point at least. Points on a line give the plane that is level across it. */
static inline trc_fit trc_fit_plane(const trc_moments *m) {
    const double ridge = 1e-5; /* squared pixels */
    double share = 1 / m->weight, x = m->x * share, y = m->y * share, w = m->w * share;
    double xx = m->xx * share - x * x + ridge, yy = m->yy * share - y * y + ridge;
    double xy = m->xy * share - x * y, xw = m->xw * share - x * w, yw = m->yw * share - y * w;
    double inverse = 1 / (xx * yy - xy * xy);
    double a = (xw * yy - yw * xy) * inverse, b = (yw * xx - xw * xy) * inverse;
    return (trc_fit){a, b, w - a * x - b * y};
}

/* The mean of the points' weighted squared distances in w from a plane. */
static inline double trc_fit_error(const trc_moments *m, const trc_fit *fit) {
    double a = fit->a, b = fit->b, c = fit->c;
    double sum = m->ww + a * (a * m->xx + 2 * (b * m->xy + c * m->x - m->xw)) +
                 b * (b * m->yy + 2 * (c * m->y - m->yw)) + c * (c * m->weight - 2 * m->w);
    return sum > 0 ? sum / m->count : 0;
}

#endif
