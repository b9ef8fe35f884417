/* Fits the axes to the points, and puts ticks at round numbers. */
#include "tools/rdcurve/axes.h"

#include <math.h>

enum { MAX_STEPS = 9 }; /* between the ticks of a linear axis */

#define TOLERANCE 1e-6 /* of the axis's length, for values that are meant to be at an end */
#define PSNR_MARGIN 0.2
/* These are in decades of a logarithmic axis. */
#define RATE_MARGIN 0.06
#define MIN_FITTED_SPAN 0.9
#define MIN_SPAN_FOR_DECADES 0.7 /* a shorter axis has the ticks of a linear one */
#define MAX_SPAN_FOR_DIGITS 3.0  /* a longer axis names only the powers of ten */

double axis_position(const plot_axis *axis, double value) {
    return axis->logarithmic ? log(value / axis->min) / log(axis->max / axis->min)
                             : (value - axis->min) / (axis->max - axis->min);
}

bool axis_holds(const plot_axis *axis, double value) {
    return fabs(axis_position(axis, value) - 0.5) <= 0.5 + TOLERANCE;
}

static void add_tick(plot_axis *axis, double value, bool named) {
    if (axis->tick_count < MAX_TICKS && axis_holds(axis, value)) {
        axis->ticks[axis->tick_count].value = value;
        axis->ticks[axis->tick_count++].named = named;
    }
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double span) {
    double power = pow(10, floor(log10(span / MAX_STEPS))), digit = span / MAX_STEPS / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void add_linear_ticks(plot_axis *axis, double step) {
    for (int i = 0; i < MAX_TICKS; i++)
        add_tick(axis, step * (floor(axis->min / step) + i), true);
}

/* A fitted end gives way to a given one that lies beyond it. */
static void set_range(plot_axis *axis, const double range[2], double min, double max) {
    axis->min = !isnan(range[0]) ? range[0] : min >= range[1] ? range[1] / 2 : min;
    axis->max = !isnan(range[1]) ? range[1] : max <= axis->min ? 2 * axis->min + 1 : max;
}

void fit_rate_axis(const curve_set *set, const double range[2], bool logarithmic, plot_axis *axis) {
    double min = INFINITY, max = 0;
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (int i = 0; i < curve->count; i++) {
            min = fmin(min, point_rate(&curve->points[i]));
            max = fmax(max, point_rate(&curve->points[i]));
        }
    }
    if (min > max)
        min = max = 1;
    *axis = (plot_axis){.logarithmic = logarithmic};
    double margin = pow(10, fmax(RATE_MARGIN, (MIN_FITTED_SPAN - log10(max / min)) / 2));
    if (logarithmic)
        set_range(axis, range, min / margin, max * margin);
    else
        set_range(axis, range, 0, round_step(max) * (floor(max / round_step(max)) + 1));
    double span = logarithmic ? log10(axis->max / axis->min) : 0;
    if (span < MIN_SPAN_FOR_DECADES) {
        add_linear_ticks(axis, round_step(axis->max - axis->min));
        return;
    }
    for (int decade = (int)floor(log10(axis->min)); pow(10, decade - 1) < axis->max; decade++)
        for (int digit = 1; digit < 10; digit++)
            add_tick(axis, digit * pow(10, decade),
                     digit == 1 || (span < MAX_SPAN_FOR_DIGITS && (digit == 2 || digit == 5)));
}

void fit_psnr_axis(const curve_set *set, const double range[2], const plot_axis *rate,
                   plot_axis *axis) {
    double min = INFINITY, max = -INFINITY;
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (const rd_point *point = curve->points; point < curve->points + curve->count; point++) {
            if (isfinite(point->psnr) && axis_holds(rate, point_rate(point))) {
                min = fmin(min, point->psnr);
                max = fmax(max, point->psnr);
            }
        }
    }
    if (min > max)
        min = max = 50;
    *axis = (plot_axis){0};
    set_range(axis, range, min - PSNR_MARGIN, max + PSNR_MARGIN);
    double step = round_step(axis->max - axis->min);
    set_range(axis, range, step * floor(axis->min / step), step * ceil(axis->max / step));
    add_linear_ticks(axis, step);
}
