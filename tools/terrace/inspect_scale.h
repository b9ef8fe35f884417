/* Colour scales: which colour a value gets, and how the scale is labelled. */
#ifndef TERRACE_INSPECT_SCALE_H
#define TERRACE_INSPECT_SCALE_H

#include "common/terrace.h"
#include "tools/runtime/progress.h"

typedef struct {
    uint8_t red, green, blue;
} rgb_color;

typedef enum { RAMP_NONE, RAMP_RAINBOW, RAMP_SIGNED, RAMP_HEAT } color_ramp;

enum { RAMP_STOPS = 9, SCALE_TICKS = 5 };

/* `share` is clamped to between 0 and 1. Colours are linear between RAMP_STOPS even stops. */
rgb_color ramp_color(color_ramp ramp, double share);

/* The ticks are evenly spaced, from `first` to `last`, which may be the smaller. */
typedef struct {
    color_ramp ramp;
    double first, last;
    short_text ticks[SCALE_TICKS];
    const char *unit;
} color_scale;

static inline rgb_color scale_color(const color_scale *scale, double value) {
    return ramp_color(scale->ramp, (value - scale->first) / (scale->last - scale->first));
}

/* For stored values from min to max, labelled in the camera's unit. Near is red if that is known.
 */
color_scale depth_scale(const terrace_stream_info *info, double min, double max);

/* For differences between stored values, up to this size each way. */
color_scale difference_scale(const terrace_camera *camera, double size);

/* For base-2 logarithms, labelled with their powers. */
color_scale octave_scale(color_ramp ramp, int first, int last, const char *unit);

/* A difference between stored values, with its unit. */
short_text difference_text(const terrace_camera *camera, double difference);

/* The values under which these two shares of an array lie, from a sample of it. NaN is left out,
 * and an array of nothing else gives zeros. */
typedef struct {
    double min, max;
} value_range;

value_range quantiles(const double *values, size_t count, double low_share, double high_share);

#endif
