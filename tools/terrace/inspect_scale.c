/* Colour scales: their ramps, their ranges and their labels. */
#include "tools/terrace/inspect_scale.h"

#include "tools/camera/geometry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* No ramp holds black or a dark grey, which mark holes. */
/* clang-format off */
static const rgb_color RAMPS[][RAMP_STOPS] = {
    [RAMP_RAINBOW] = {{150, 20, 20}, {225, 70, 25}, {250, 150, 40}, {235, 215, 60}, {140, 225, 90},
                      {45, 205, 165}, {50, 160, 235}, {65, 100, 220}, {70, 45, 140}},
    [RAMP_SIGNED] = {{20, 60, 140}, {45, 105, 185}, {105, 160, 215}, {180, 210, 235}, {248, 248, 246},
                     {248, 205, 175}, {235, 140, 100}, {205, 70, 50}, {145, 15, 30}},
    [RAMP_HEAT] = {{25, 20, 80}, {65, 25, 120}, {110, 30, 135}, {160, 45, 125}, {205, 65, 100},
                   {238, 105, 65}, {250, 160, 50}, {252, 210, 85}, {255, 250, 190}}};
/* clang-format on */

static uint8_t mix(uint8_t from, uint8_t to, double share) {
    return (uint8_t)(from + (to - from) * share + 0.5);
}

rgb_color ramp_color(color_ramp ramp, double share) {
    double position = (share > 0 ? share < 1 ? share : 1 : 0) * (RAMP_STOPS - 1);
    int stop = position < RAMP_STOPS - 1 ? (int)position : RAMP_STOPS - 2;
    rgb_color from = RAMPS[ramp][stop], to = RAMPS[ramp][stop + 1];
    position -= stop;
    return (rgb_color){mix(from.red, to.red, position), mix(from.green, to.green, position),
                       mix(from.blue, to.blue, position)};
}

/* ---- Labels ---- */

static double tick_value(const color_scale *scale, int tick) {
    return scale->first + (scale->last - scale->first) * tick / (SCALE_TICKS - 1);
}

/* With enough digits to tell numbers apart that differ by `spacing`. */
static short_text number_text(double number, double spacing) {
    enum { MIN_DIGITS = 3, MAX_DIGITS = 10 };
    double whole = floor(log10(fabs(number))) + 1;
    double needed = fmax(whole - floor(log10(fabs(spacing))), whole <= MAX_DIGITS ? whole : 0);
    short_text label;
    snprintf(label.text, sizeof label.text, "%.*g", (int)fmin(fmax(needed, MIN_DIGITS), MAX_DIGITS),
             number);
    return label;
}

color_scale depth_scale(const terrace_stream_info *info, double min, double max) {
    const terrace_camera *camera = &info->camera;
    if (max <= min)
        max = min + fmax(1, fabs(min) / 100);
    bool disparity = camera->meaning == TERRACE_MEANING_DISPARITY;
    bool has_distance = camera->meaning && (!disparity || camera->baseline * camera->fx != 0);
    bool near_is_large = disparity || camera->meaning == TERRACE_MEANING_INVERSE;
    color_scale scale = {RAMP_RAINBOW, near_is_large ? max : min, near_is_large ? min : max,
                         .unit = "stored units"};
    if (camera->meaning) /* The range of inverse depth is in the cameras' unit, which is not stated.
                          */
        scale.unit = !has_distance   ? "pixels of disparity"
                     : near_is_large ? "z, in the camera's unit"
                                     : "metres";
    double numbers[SCALE_TICKS];
    for (int i = 0; i < SCALE_TICKS; i++) {
        double value = tick_value(&scale, i);
        numbers[i] = has_distance ? depth_distance(camera_depth_law(info), value)
                     : disparity  ? value * camera->unit
                                  : value;
    }
    for (int i = 0; i < SCALE_TICKS; i++)
        scale.ticks[i] = number_text(numbers[i], numbers[i] - numbers[i ? i - 1 : 1]);
    return scale;
}

/* What one stored unit of difference is called, and how many of those it is. */
static const char *difference_unit(const terrace_camera *camera, double *factor) {
    bool linear = camera->meaning == TERRACE_MEANING_LINEAR,
         disparity = camera->meaning == TERRACE_MEANING_DISPARITY;
    *factor = linear ? 1000 * camera->unit : disparity ? camera->unit : 1;
    return linear ? "mm" : disparity ? "pixels" : "stored units";
}

color_scale difference_scale(const terrace_camera *camera, double size) {
    double factor;
    size = size > 0 ? size : 1;
    color_scale scale = {RAMP_SIGNED, -size, size, .unit = difference_unit(camera, &factor)};
    for (int i = 0; i < SCALE_TICKS; i++)
        scale.ticks[i] = number_text(tick_value(&scale, i) * factor, size * factor);
    return scale;
}

short_text difference_text(const terrace_camera *camera, double difference) {
    double factor;
    const char *unit = difference_unit(camera, &factor);
    short_text label;
    snprintf(label.text, sizeof label.text, "%.17s %s",
             number_text(difference * factor, INFINITY).text, unit);
    return label;
}

color_scale octave_scale(color_ramp ramp, int first, int last, const char *unit) {
    color_scale scale = {ramp, first, last, .unit = unit};
    for (int i = 0; i < SCALE_TICKS; i++) {
        double octave = tick_value(&scale, i);
        snprintf(scale.ticks[i].text, sizeof scale.ticks[i].text, "%s%g", octave < 0 ? "1/" : "",
                 exp2(fabs(octave)));
    }
    return scale;
}

/* ---- Ranges ---- */

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

value_range quantiles(const double *values, size_t count, double low_share, double high_share) {
    enum { MAX_SAMPLE = 8192 };
    double sample[MAX_SAMPLE];
    size_t numbers = 0, taken = 0;
    for (size_t i = 0; i < count; i++)
        numbers += !isnan(values[i]);
    size_t stride =
        (numbers / MAX_SAMPLE + 1) | 1; /* An even one might visit only a few columns. */
    for (size_t i = 0, wait = 0; i < count; i++)
        if (!isnan(values[i]) && wait-- == 0) {
            sample[taken++] = values[i];
            wait = stride - 1;
        }
    if (!taken)
        return (value_range){0};
    qsort(sample, taken, sizeof *sample, compare_values);
    return (value_range){sample[lround(low_share * (double)(taken - 1))],
                         sample[lround(high_share * (double)(taken - 1))]};
}
