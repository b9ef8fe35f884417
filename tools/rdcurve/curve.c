/* Curves, and Bjontegaard's deltas by piecewise cubic Hermite interpolation. */
#include "tools/rdcurve/curve.h"

#include "tools/runtime/message.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

rd_curve *curves_add(curve_set *set, const char *name) {
    if (set->count == MAX_CURVES) {
        cli_fail("'%s': a report holds at most %d codecs; leave some out", name, MAX_CURVES);
        return NULL;
    }
    rd_curve *curve = &set->curves[set->count++];
    snprintf(curve->name, sizeof curve->name, "%s", name);
    return curve;
}

bool curve_add_point(rd_curve *curve, rd_point point) {
    if (curve->count == MAX_POINTS) {
        image_free(&point.view);
        return cli_fail("'%s': a curve holds at most %d points; leave some out", curve->name,
                        MAX_POINTS);
    }
    int place = curve->count++;
    for (; place > 0 && point_size(&curve->points[place - 1]) > point_size(&point); place--)
        curve->points[place] = curve->points[place - 1];
    curve->points[place] = point;
    return true;
}

bool curves_complete_rates(curve_set *set) {
    double bytes = 0, bpp = 0;
    bool lacks_bytes = false, lacks_bpp = false;
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (const rd_point *point = curve->points; point < curve->points + curve->count; point++) {
            lacks_bytes |= isnan(point->bytes);
            lacks_bpp |= isnan(point->bpp);
            if (!isnan(point->bytes + point->bpp)) {
                bytes += point->bytes;
                bpp += point->bpp;
            }
        }
    }
    if (bpp == 0) {
        set->in_bytes = lacks_bpp;
        return !(lacks_bytes && lacks_bpp) ||
               cli_fail(
                   "--add: some points have only bytes and others only bpp; give one row both");
    }
    for (rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        int count = curve->count;
        curve->count = 0; /* adding the points again sorts them */
        for (int i = 0; i < count; i++) {
            rd_point point = curve->points[i];
            point.bytes = isnan(point.bytes) ? point.bpp * bytes / bpp : point.bytes;
            point.bpp = isnan(point.bpp) ? point.bytes * bpp / bytes : point.bpp;
            if (fabs(point.bytes * bpp / bytes - point.bpp) > bpp_tolerance(point.bpp))
                return cli_fail("--add: '%s' has %.0f bytes at %g bpp, unlike the other points; "
                                "give points that were measured on the same frames",
                                curve->name, point.bytes, point.bpp);
            curve_add_point(curve, point);
        }
    }
    return true;
}

const rd_curve *curves_find(const curve_set *set, const char *name) {
    for (int i = 0; i < set->count; i++)
        if (strcasecmp(set->curves[i].name, name) == 0)
            return &set->curves[i];
    return NULL;
}

void curves_free(curve_set *set) {
    for (int i = 0; i < set->count; i++)
        for (int j = 0; j < set->curves[i].count; j++)
            image_free(&set->curves[i].points[j].view);
}

/* x and y both rise strictly. */
typedef struct {
    double x[MAX_POINTS], y[MAX_POINTS];
    int count;
} knots;

/* Leaves out exact points, and those that another beats in both size and quality. */
static knots curve_knots(const rd_curve *curve, bool rate_is_x) {
    knots out = {0};
    double *rates = rate_is_x ? out.x : out.y, *qualities = rate_is_x ? out.y : out.x;
    for (int i = 0; i < curve->count; i++) {
        double rate = log(point_size(&curve->points[i])), quality = curve->points[i].psnr;
        if (!isfinite(quality) || (out.count && quality <= qualities[out.count - 1]))
            continue;
        out.count -= out.count && rate <= rates[out.count - 1];
        rates[out.count] = rate;
        qualities[out.count++] = quality;
    }
    return out;
}

/* Fritsch and Butland's slope, which keeps the curve rising; at the ends, a parabola's. */
static double slope_at(const knots *k, int i) {
    if (k->count == 2)
        return (k->y[1] - k->y[0]) / (k->x[1] - k->x[0]);
    int middle = i == 0 ? 1 : i == k->count - 1 ? i - 1 : i;
    double before = k->x[middle] - k->x[middle - 1], after = k->x[middle + 1] - k->x[middle];
    double entering = (k->y[middle] - k->y[middle - 1]) / before;
    double leaving = (k->y[middle + 1] - k->y[middle]) / after;
    double bend = (leaving - entering) / (before + after);
    if (i != middle)
        return fmax(0, i == 0 ? entering - before * bend : leaving + after * bend);
    return 3 * (before + after) /
           ((2 * after + before) / entering + (after + 2 * before) / leaving);
}

/* The integral from the first knot to x. */
static double area_to(const knots *k, double x) {
    double area = 0;
    for (int i = 0; i + 1 < k->count && k->x[i] < x; i++) {
        double width = k->x[i + 1] - k->x[i], t = fmin(1, (x - k->x[i]) / width);
        double rise = k->y[i + 1] - k->y[i];
        double start = width * slope_at(k, i), end = width * slope_at(k, i + 1);
        double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
        area += width * t * (k->y[i] + t * (start / 2 + t * (square / 3 + t * cube / 4)));
    }
    return area;
}

static double mean_gap(const rd_curve *curve, const rd_curve *anchor, bool rate_is_x) {
    knots a = curve_knots(curve, rate_is_x), b = curve_knots(anchor, rate_is_x);
    if (a.count < 2 || b.count < 2)
        return NAN;
    double low = fmax(a.x[0], b.x[0]), high = fmin(a.x[a.count - 1], b.x[b.count - 1]);
    if (!(low < high))
        return NAN;
    return (area_to(&a, high) - area_to(&a, low) - area_to(&b, high) + area_to(&b, low)) /
           (high - low);
}

double bd_ratio(const rd_curve *curve, const rd_curve *anchor) {
    return exp(mean_gap(curve, anchor, false));
}

double bd_psnr(const rd_curve *curve, const rd_curve *anchor) {
    return mean_gap(curve, anchor, true);
}
