/* Models of a surface's error and size. Their constants are least-squares fits, in logarithms, to
 * the training scenes and to generated ones, at effort 2. */
#include "encoder/surface/details.h"

#include <math.h>

#include "common/samples_header.h"

/* The weight of the cells of one level, and the energy, in squared steps, at which their curve
 * bends. */
typedef struct {
    double weight, knee;
} term;

/* Small details of the two finest levels are lost, and stand for those of coarser levels too. */
static const term LOST[2] = {{5.45, 0.16}, {1.53, 0.147}};
/* An edge, counted at level 3, leaves an error along it. */
static const term EDGES = {0.917, 41};
/* Rounding to whole samples restores details of up to about this energy at level 1. */
static const double ROUNDED_ENERGY = 0.337;
/* A cell's bytes grow with the logarithm of its energy above the knee. */
static const term BYTES[TRC_DETAIL_LEVELS] = {
    {0.065, 0.021}, {0, 1}, {0.054, 0.057}, {0.14, 0.117}};

static double square(double value) {
    return value * value;
}

static double error_of_cell(int level, double energy, double squared_step) {
    double ratio = energy / squared_step;
    if (level < 2)
        return LOST[level].weight * energy / (1 + square(ratio / LOST[level].knee)) * energy /
               (energy + ROUNDED_ENERGY * (1 + 3 * level));
    return level == 2 ? EDGES.weight * squared_step / (1 + square(EDGES.knee / ratio)) : 0;
}

static double bytes_of_cell(int level, double energy, double squared_step) {
    return BYTES[level].weight * log2(1 + square(energy / squared_step / BYTES[level].knee)) / 2;
}

static double estimate_usage(const trc_surface_job *job, const trc_detail_histogram *histogram,
                             double step) {
    /* Beside the effort that was fitted. */
    static const double WAVELET_ERROR = 1.08, STRAIGHTENED_ERROR = 0.88, WAVELET_BYTES = 1.3;
    const trc_search_preset *preset = &job->preset->search;
    bool sized = job->goal.kind == TRC_GOAL_BYTES, wavelet = preset->skip_grade == TRC_WAVELET;
    double total = 0, octave = ldexp(1, -2 * trc_value_shift(job->distortion.source));
    for (int bin = 0; bin < TRC_ENERGY_BINS; bin++) {
        for (int level = 0; level < TRC_DETAIL_LEVELS; level++)
            if (histogram->counts[level][bin] > 0)
                total += histogram->counts[level][bin] *
                         (sized ? bytes_of_cell : error_of_cell)(
                             level, octave * (bin % 2 ? 1.75 : 1.25), step * step);
        octave *= 1 + bin % 2;
    }
    if (sized)
        return total * (wavelet ? WAVELET_BYTES : 1) / job->goal.target;
    return total *
           (wavelet        ? WAVELET_ERROR
            : preset->beam ? STRAIGHTENED_ERROR
                           : 1) /
           job->goal.target;
}

double trc_estimate_step(const trc_surface_job *job, int32_t *scratch) {
    enum { HALVINGS = 9 };
    static const double MIN_STEP = 0.1, MIN_OVER_RMS = 3, MAX_OVER_RMS = 60;
    const trc_plane *source = job->distortion.source;
    trc_detail_histogram histogram;
    trc_detail_kernels_for(trc_simd_best())->count(source, scratch, &histogram);
    bool sized = job->goal.kind == TRC_GOAL_BYTES;
    double rms = fmax(sqrt(job->goal.target / (double)trc_plane_pixels(source)), MIN_STEP);
    double fine = sized ? MIN_STEP : MIN_OVER_RMS * rms;
    double coarse = sized ? source->highest + 1.0 : MAX_OVER_RMS * rms;
    for (int i = 0; i < HALVINGS; i++) {
        double step = sqrt(fine * coarse);
        *((estimate_usage(job, &histogram, step) > 1) == sized ? &fine : &coarse) = step;
    }
    return sqrt(fine * coarse);
}
