/* The shared options for the encoder and its segmenters. */
#include "tools/cli/groups.h"

#include <limits.h>
#include <string.h>

#define SEGMENT(field) offsetof(terrace_segment_settings, field)
#define ENCODER(field) offsetof(terrace_settings, field)

/* The library takes zero for "from the image" and a negative for "off". */
static bool parse_prior(const cli_option *option, const char *text, void *field) {
    double *strength = field;
    if (!cli_scan_numbers(text, 0, strength, 1) || *strength < 0)
        return cli_reject(option, text, "a number of 0 or more");
    if (*strength == 0)
        *strength = -1;
    return true;
}

cli_group cli_segmentation_group(terrace_segment_settings *settings) {
    static const cli_option table[] = {
        {"clusters", "K", "k of k-means", cli_int, SEGMENT(clusters), .min = 1, .max = INT_MAX},
        {"lambda", "L", "weight of geometry against colour", cli_number, SEGMENT(lambda), .min = 0,
         .max = INT_MAX},
        {"min-region", "T", "detached pieces under T pixels join a neighbour; 0 keeps them",
         cli_int, SEGMENT(min_region), .min = 0, .max = INT_MAX},
        {"seed", "N", "the same seed gives the same regions", cli_int, SEGMENT(seed), .min = 0,
         .max = INT_MAX},
        {"max-angle", "DEGREES", "planes: between a pixel's tangent plane and its region's",
         cli_positive, .offset = SEGMENT(max_angle)},
        {"max-distance", "UNITS", "planes: between a pixel and its region's plane", cli_positive,
         .offset = SEGMENT(max_distance)},
        {"window", "N", "planes: side of the seed window, odd", cli_int, SEGMENT(window), .min = 3,
         .max = INT_MAX},
        {"seed-quality", "Q", "planes: how planar a seed's window must be, up to 1", cli_positive,
         .offset = SEGMENT(seed_quality)},
        {"zeta", "Z", "planes: strength of the surface prior; 0 is off", parse_prior,
         .offset = SEGMENT(zeta)},
        {"kappa", "K", "planes: strength of the edge prior; 0 is off", parse_prior,
         .offset = SEGMENT(kappa)},
        {"no-bayes", NULL, "planes: stop after region growing", cli_flag,
         .offset = SEGMENT(no_bayesian_stage)},
        {0}};
    return (cli_group){"Segmentation", table, settings};
}

static bool parse_segmenter(const cli_option *option, const char *text, void *field) {
    static const terrace_method methods[] = {TERRACE_METHOD_AUTO, TERRACE_METHOD_JOINT,
                                             TERRACE_METHOD_DEPTH, TERRACE_METHOD_PLANES,
                                             TERRACE_METHOD_Z};
    int place;
    if (!cli_choice(option, text, &place))
        return false;
    *(terrace_method *)field = methods[place];
    return true;
}

static bool parse_grid(const cli_option *option, const char *text, void *field) {
    const int *spacing = field;
    return cli_int(option, text, field) &&
           (!(*spacing & (*spacing - 1)) || cli_reject(option, text, "a power of two"));
}

cli_group cli_encoder_group(terrace_settings *settings) {
    static const cli_option table[] = {
        {"effort", "1..9", "1 is for live capture, 5 the default, 9 the smallest", cli_int,
         ENCODER(effort), .min = 1, .max = 9},
        {"keyint", "N",
         "longest key-frame interval; by default 32, and less if lossless prediction gains little",
         cli_int, ENCODER(keyint), .min = 1, .max = INT_MAX},
        {"peak", "P",
         "PSNR's peak: by default 255 for 8 bits, else the first frame's 99th percentile",
         cli_positive, .offset = ENCODER(peak)},
        {"profile", "best|paper",
         "paper: k-means regions, one fixed sample grid and a JPEG2000 residual", cli_choice,
         .offset = ENCODER(profile)},
        {"residual", "auto|jpeg2000",
         "auto codes the residual with JPEG2000 only when that is smaller", cli_choice,
         .offset = ENCODER(residual)},
        {"segmenter", "auto|joint|depth|planes|z", "where candidate boundaries come from",
         parse_segmenter, .offset = ENCODER(segmentation.method)},
        {"grid", "S", "finest sample spacing, a power of two (paper: 8)", parse_grid, ENCODER(grid),
         .min = 1, .max = 128},
        {"tune", "psnr|synthesis", "spend the bits on depth error or on rendered views", cli_choice,
         .offset = ENCODER(tune)},
        {"shift", "PX", "pixels that one stored unit moves a point in the farthest rendered view",
         cli_positive, .offset = ENCODER(shift)},
        {0}};
    terrace_settings_defaults(settings);
    return (cli_group){"Coding", table, settings};
}
