/* The figure. */
#ifndef RDCURVE_PLOT_H
#define RDCURVE_PLOT_H

#include "tools/rdcurve/canvas.h"
#include "tools/rdcurve/curve.h"

typedef struct {
    const canvas_format *format;
    const char *title;
    enum { AXIS_LOG, AXIS_LINEAR } rate_axis;
    double rate_range[2], psnr_range[2]; /* min and max; NaN is fitted to the points */
} plot_options;

bool write_plot(FILE *file, const curve_set *set, const plot_options *options);

/* 0xRRGGBB of the set's curve at this place. */
unsigned curve_color(int index);

#endif
