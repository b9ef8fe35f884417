/* Imitates estimated depth. */
#include "tools/train/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "tools/scene/field.h"

bool estimate_from(trc_plane *plane, const trc_plane *shading, unsigned short random[3]) {
    size_t pixels = trc_plane_pixels(plane), width = (size_t)plane->width;
    float *memory = calloc(pixels, 2 * sizeof *memory), mean = 1;
    if (!memory)
        return false;
    field depth = {plane->width, plane->height, memory, memory + pixels};
    for (size_t i = 0; i < pixels; i++) {
        depth.at[i] = !plane->holes[i] || i <= width ? (float)plane->samples[i]
                                                     : (depth.at[i - 1] + depth.at[i - width]) / 2;
        mean += depth.at[i] / (float)pixels;
    }
    field_blur(&depth, (float)(0.5 + 2 * erand48(random) * erand48(random)));
    float leak = (float)(0.5 * pow(0.1, erand48(random))) * mean / 255;
    for (size_t i = 0; i < pixels; i++)
        depth.at[i] += leak * (float)shading->samples[i];
    field_blur(&depth, (float)(0.4 + 1.6 * erand48(random) * erand48(random)));
    plane->lowest = 0;
    plane->highest = UINT16_MAX;
    for (size_t i = 0; i < pixels; i++) {
        plane->samples[i] = (int32_t)fminf(depth.at[i] / mean * 20000, UINT16_MAX);
        plane->holes[i] = 0;
    }
    free(memory);
    return true;
}

void estimate_drift(trc_plane *plane, unsigned short random[3]) {
    double mean = 0, waves[2][4];
    size_t pixels = trc_plane_pixels(plane);
    for (size_t i = 0; i < pixels; i++)
        mean += plane->samples[i] / (double)pixels;
    double size = (mean + 1) * 0.03 * pow(0.1, erand48(random));
    for (int w = 0; w < 2; w++) {
        waves[w][0] = 14 * (erand48(random) - 0.5) / plane->width;
        waves[w][1] = 14 * (erand48(random) - 0.5) / plane->width;
        waves[w][2] = (2 + 8 * erand48(random)) / (mean + 1);
        waves[w][3] = 7 * erand48(random);
    }
    int32_t *sample = plane->samples;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++, sample++) {
            double moved = *sample;
            for (int w = 0; w < 2; w++)
                moved += size * sinf((float)(waves[w][0] * x + waves[w][1] * y +
                                             waves[w][2] * *sample + waves[w][3]));
            *sample = *sample ? (int32_t)trc_clamp(lrint(moved), 1, plane->highest) : 0;
        }
}
