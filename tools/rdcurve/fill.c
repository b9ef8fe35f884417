/* Fills holes smoothly from their edges, by solving Laplace's equation from coarse to fine. */
#include "tools/rdcurve/fill.h"

#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>

/* Gauss-Seidel iterations at each scale. Few are needed, since the coarser scale gives the start.
 */
enum { SWEEPS = 12 };

static void relax(float *samples, const bool *holes, int width, int height) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            float *at = samples + (size_t)y * width + x;
            if (holes[at - samples])
                *at = (at[x ? -1 : 0] + at[x + 1 < width] + at[y ? -width : 0] +
                       at[y + 1 < height ? width : 0]) /
                      4;
        }
    }
}

static void halve(const float *samples, int width, int height, float *coarse) {
    for (int y = 0; y < height; y += 2) {
        for (int x = 0; x < width; x += 2) {
            float sum = 0, count = 0;
            for (int v = y; v < y + 2 && v < height; v++) {
                for (int u = x; u < x + 2 && u < width; u++) {
                    float sample = samples[(size_t)v * width + u];
                    sum += isnan(sample) ? 0 : sample;
                    count += isnan(sample) ? 0 : 1;
                }
            }
            *coarse++ = count > 0 ? sum / count : NAN;
        }
    }
}

/* Replaces each NaN so that the image is smooth there. */
static bool fill_smoothly(float *samples, int width, int height) {
    size_t pixels = (size_t)width * height, first = 0;
    while (first < pixels && !isnan(samples[first]))
        first++;
    if (first == pixels)
        return true;
    if (pixels == 1) {
        samples[0] = 0;
        return true;
    }
    int coarse_width = (width + 1) / 2, coarse_height = (height + 1) / 2;
    float *coarse = calloc((size_t)coarse_width * coarse_height, sizeof *coarse);
    bool *holes = calloc(pixels, sizeof *holes);
    bool ok = coarse && holes;
    if (ok) {
        halve(samples, width, height, coarse);
        ok = fill_smoothly(coarse, coarse_width, coarse_height);
    } else {
        cli_out_of_memory();
    }
    for (size_t i = first; ok && i < pixels; i++) {
        holes[i] = isnan(samples[i]);
        if (holes[i])
            samples[i] = coarse[i / width / 2 * coarse_width + i % width / 2];
    }
    for (int sweep = 0; ok && sweep < SWEEPS; sweep++)
        relax(samples, holes, width, height);
    free(coarse);
    free(holes);
    return ok;
}

void scale_add_frame(sample_scale *scale, const terrace_stream_info *info, const io_image *depth) {
    for (size_t i = 0; i < image_pixels(depth); i++) {
        double sample = image_sample(depth, i);
        if (!is_hole(info, sample)) {
            scale->min = sample < scale->min ? sample : scale->min;
            scale->max = sample > scale->max ? sample : scale->max;
        }
    }
}

bool fill_frame(const terrace_stream_info *info, const io_image *depth, sample_scale scale,
                io_image *filled) {
    if (!image_allocate(filled, depth->width, depth->height, 1, TERRACE_F32))
        return false;
    float *samples = filled->data;
    for (size_t i = 0; i < image_pixels(depth); i++) {
        double sample = image_sample(depth, i);
        samples[i] = is_hole(info, sample) ? NAN : (float)((sample - scale.min) / scale.step);
    }
    return fill_smoothly(samples, depth->width, depth->height);
}
