/* The ranges and ticks of a plot's two axes. */
#ifndef RDCURVE_AXES_H
#define RDCURVE_AXES_H

#include "tools/rdcurve/curve.h"

enum { MAX_TICKS = 256 };

typedef struct {
    double min, max;
    bool logarithmic;
    struct {
        double value;
        bool named;
    } ticks[MAX_TICKS];
    int tick_count;
} plot_axis;

/* `range` is the user's min and max; an end that is NaN is fitted to the points. PSNR is fitted to
 * the points that lie within the rate's range. */
void fit_rate_axis(const curve_set *set, const double range[2], bool logarithmic, plot_axis *axis);
void fit_psnr_axis(const curve_set *set, const double range[2], const plot_axis *rate,
                   plot_axis *axis);

/* 0 at the axis's min and 1 at its max. */
double axis_position(const plot_axis *axis, double value);
bool axis_holds(const plot_axis *axis, double value);

#endif
