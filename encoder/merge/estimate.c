/* Counts of cracks and corners, and what they say about region merging. */
#include "encoder/merge/estimate.h"

#include <math.h>

enum {
    SAMPLING = 13, /* pixels to each one sampled */
    /* With more corners than this for each byte allowed, transform coding always wins. */
    CORNERS_PER_BYTE = 11
};

#define HIGH_CORNER 5.0 /* times the RMS error; a lower corner counts by its fourth power */

/* Scaled up to the whole frame. */
typedef struct {
    double valid, flat, corners, cracks;
    double high_corners;
} block_counts;

static block_counts count_blocks(const trc_plane *frame, double mean_squared_error) {
    size_t width = (size_t)frame->width, pixels = trc_plane_pixels(frame);
    size_t period = pixels > 100000 ? SAMPLING : 1, valid = 0, flat = 0, corners = 0, cracks = 0;
    double scale = 1 / (HIGH_CORNER * HIGH_CORNER * mean_squared_error), high = 0;
    for (size_t i = width + 1; i < pixels; i += period) {
        if (frame->holes[i] | frame->holes[i - 1] | frame->holes[i - width] |
            frame->holes[i - width - 1])
            continue;
        int64_t here = frame->samples[i], west = frame->samples[i - 1];
        int64_t north = frame->samples[i - width], corner = frame->samples[i - width - 1];
        bool rows = here == west && north == corner, columns = here == north && west == corner;
        valid++;
        flat += rows && columns;
        cracks += (size_t)(here != west) + (here != north);
        if (rows || columns)
            continue;
        double twist = (double)(here - west - north + corner);
        double height = twist * twist * scale;
        corners++;
        high += height < 1 ? height * height : 1;
    }
    return (block_counts){(double)(valid * period), (double)(flat * period),
                          (double)(corners * period), (double)(cracks * period),
                          high * (double)period};
}

static bool suits(const trc_plane *frame, block_counts found) {
    return (int64_t)frame->highest - frame->lowest < TRC_MAX_MERGED_SPAN &&
           found.flat > found.valid / 2 && found.corners < found.valid / 5;
}

bool trc_merging_suits(const trc_plane *frame) {
    return suits(frame, count_blocks(frame, INFINITY));
}

bool trc_merging_may_fit(const trc_plane *frame, size_t bytes) {
    return count_blocks(frame, INFINITY).corners / CORNERS_PER_BYTE <= (double)bytes;
}

/* Labels pay for every crack, however low. A surface passes smoothly over the low ones, and pays
 * for corners that are high beside its error. The weights are a least-squares fit to generated
 * scenes of four looks and to Middlebury's training scenes, from 42 to 62 dB. */
double trc_merged_size_ratio(const trc_plane *frame, double squared_error) {
    uint32_t valid = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        valid += !frame->holes[i];
    block_counts found = count_blocks(frame, fmax(squared_error, 1) / fmax(valid, 1));
    if (!suits(frame, found))
        return INFINITY;
    double blocks = found.valid;
    double fit = 0.549 * log(found.cracks / (2 * blocks) + 1e-5) -
                 0.339 * log(found.high_corners / blocks + 1e-4) + 0.178;
    /* Straight cracks are nearly free, so a surface gains at most by the corners that it omits. */
    return fmin(fit, log((found.corners + 1) / (found.high_corners + 1)));
}
