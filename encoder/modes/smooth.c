/* Meets an error bound without staircases. The exact coder alone rounds a slope to a few levels,
 * which ruins its normals. A base layer follows the slope, and is often smaller too, but not on
 * depth that already has few levels. So both are coded, and compared by size and by slope error. */
#include <stdlib.h>

#include "common/steps.h"
#include "encoder/modes/modes.h"

enum { ROW_PERIOD = 7 /* rows to each one measured; odd, so as to meet every wavelet phase */ };

/* A candidate costs its bytes times its slope error to this power: halving the error is worth 41%
 * more bytes. */
#define SLOPE_ERROR_POWER 0.5
/* After a frame with a base layer, another may cost this much more, so that the look of a surface
 * does not change to and fro. */
#define HYSTERESIS 1.1
/* No gain in smoothness is worth more than this many times the bytes. */
#define MAX_GROWTH 1.5
/* Frames whose sizes differ by less than this factor are taken to show the same scene. */
#define ALIKE 1.2

/* Sums how far the central differences of the decoded samples are from the source's. */
static double slope_error(const trc_plane *source, const int32_t *decoded) {
    size_t width = (size_t)source->width;
    const int32_t *samples = source->samples;
    const uint8_t *holes = source->holes;
    int64_t sum = 0;
    for (int y = 1; y + 1 < source->height; y += ROW_PERIOD)
        for (size_t i = (size_t)y * width + 1, end = i + width - 2; i < end; i++) {
            size_t left = i - 1, right = i + 1, up = i - width, down = i + width;
            int64_t across =
                (int64_t)decoded[right] - samples[right] - decoded[left] + samples[left];
            int64_t along = (int64_t)decoded[down] - samples[down] - decoded[up] + samples[up];
            if (!(holes[left] | holes[right] | holes[up] | holes[down]))
                sum += llabs(across) + llabs(along);
        }
    return (double)sum;
}

static double sample_bytes(const trc_candidate *candidate) {
    size_t bytes = 0;
    for (int i = TRC_SECTION_REGIONS; i < TRC_SECTION_COUNT; i++)
        bytes += candidate->packet.sections[i].size;
    return (double)bytes;
}

static bool prefers_base_layer(const trc_pass *pass, const trc_candidate *layered,
                               const trc_candidate *stepped) {
    if (!layered->coded || !stepped->coded)
        return layered->coded;
    const trc_plane *source = &pass->source->picture.plane;
    double gain =
        (slope_error(source, stepped->decoded) + 1) / (slope_error(source, layered->decoded) + 1);
    double growth = pow(gain, SLOPE_ERROR_POWER) * (pass->step_hint > 0 ? HYSTERESIS : 1);
    return sample_bytes(layered) < fmin(growth, MAX_GROWTH) * sample_bytes(stepped);
}

static bool base_layer_lost_before(const trc_pass *pass, const trc_candidate *stepped) {
    double bytes = sample_bytes(stepped), last = (double)pass->last_bytes;
    return pass->keeps_choices && pass->step_hint == 0 &&
           fmax(bytes, last) < ALIKE * fmin(bytes, last);
}

terrace_status trc_mode_smooth(trc_pass *pass, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    const trc_plane *source = &pass->source->picture.plane;
    trc_candidate stepped = *candidate;
    /* Staircases must not win just because a smooth candidate of another pass set the limit. */
    pass->byte_limit = trc_plane_pixels(source) * sizeof *source->samples;
    TRC_TRY(trc_mode_bounded(pass, &stepped));
    if (stepped.coded && base_layer_lost_before(pass, &stepped)) {
        *candidate = stepped;
        return TERRACE_OK;
    }
    if (stepped.coded)
        pass->byte_limit = (size_t)(MAX_GROWTH * sample_bytes(&stepped));

    /* The base layer's residual takes the same section. */
    trc_buffer *exact = &tools->sections[TRC_SECTION_EXACT];
    trc_buffer_swap(exact, &tools->spare);
    TRC_TRY(trc_mode_base_layer(pass, candidate));
    trc_candidate loser = stepped;
    if (!prefers_base_layer(pass, candidate, &stepped)) {
        pass->surface_step = 0;
        trc_buffer_swap(exact, &tools->spare);
        loser = *candidate;
        *candidate = stepped;
    }
    trc_pool_give(&tools->pool, loser.decoded);
    trc_pool_give(&tools->pool, loser.cracks);
    return TERRACE_OK;
}
