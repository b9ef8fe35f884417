/* Measures reconstructions. */
#include "encoder/distortion.h"

#include "encoder/kernels.h"

static inline trc_errors measure_mapped(terrace_sample_type type, const trc_distortion *distortion,
                                        const int32_t *decoded) {
    const trc_plane *plane = distortion->source;
    double spacing = trc_float_map_spacing(distortion->map);
    bool has_markers = distortion->markers->count > 0;
    trc_errors errors = {0};
    for (size_t y = 0, at = 0; y < (size_t)plane->height; y++) {
        for (size_t x = 0; x < (size_t)plane->width; x++, at++) {
            if (plane->holes[at])
                continue;
            double value = trc_sample_value(type, distortion->map, spacing, decoded[at]);
            double error = fabs(value - trc_stored_value(distortion->original, type, x, y));
            errors.squared += error * error;
            errors.worst = error > errors.worst ? error : errors.worst;
            if (has_markers && trc_is_marker(distortion->markers, trc_rank_of_value(type, value)))
                errors.worst = INFINITY;
        }
    }
    return errors;
}

trc_errors trc_measure(const trc_distortion *distortion, const int32_t *decoded) {
    const trc_plane *source = distortion->source;
    const trc_float_map *map = distortion->map;
    trc_errors errors = !map ? trc_frame_kernels_best()->measure(source, decoded)
                        : distortion->type == TERRACE_F32
                            ? measure_mapped(TERRACE_F32, distortion, decoded)
                            : measure_mapped(distortion->type, distortion, decoded);
    if (distortion->synthesis) {
        errors.weighted = (distortion->learns ? trc_synthesis_learn : trc_synthesis_error)(
            distortion->synthesis, decoded);
        return errors;
    }
    errors.weighted = distortion->weights ? 0 : errors.squared;
    for (size_t i = 0, pixels = distortion->weights ? trc_plane_pixels(source) : 0; i < pixels;
         i++) {
        double error = (double)decoded[i] - distortion->targets[i];
        errors.weighted += distortion->weights[i] * error * error;
    }
    return errors;
}

bool trc_meets_quality_floor(const trc_picture *decoded, const terrace_format *format,
                             const terrace_image *original, double peak) {
    static const double TOLERANCE = 0.04;
    enum { SAMPLES = 8192 /* about so many pixels are looked at */ };
    const trc_plane *plane = &decoded->plane;
    bool floats = format->type == TERRACE_F32;
    double spacing = trc_float_map_spacing(&decoded->map);
    size_t pixels = trc_plane_pixels(plane), width = (size_t)plane->width, valid = 0, off = 0;
    for (size_t at = 0; at < pixels; at += pixels / SAMPLES | 1) {
        if (plane->holes[at])
            continue;
        double value = trc_stored_value(original, format->type, at % width, at / width);
        double scale = format->holes == TERRACE_HOLES_ZERO && value > 0 ? value : peak;
        double got = trc_sample_value(format->type, &decoded->map, spacing, plane->samples[at]);
        off += fabs(got - value) > fmax(TOLERANCE * scale, !floats);
        valid++;
    }
    return 4 * off <= valid;
}
