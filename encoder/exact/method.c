/* Tells the kinds of frame apart by a sample of their pixels. */
#include "encoder/exact/method.h"

#include "common/exact/lanes.h"
#include "encoder/exact/bounds.h"

enum {
    SAMPLING = 61, /* pixels to each one looked at */
    /* Thresholds for the share of pixels that differ from the one to the left or above. */
    QUIET_PERCENT = 20,
    STEPPED_PERCENT = 12,
    RISER_PERCENT = 5, /* of the valid pixels, in a staircase */
    /* A staircase is noisy if so many of its pixels jump, and so few of its high jumps are risers.
     */
    NOISY_JUMP_PERCENT = 47,
    NOISY_RISER_PERCENT = 55,
    NOISY_TRAINING = 4,
    STAIRCASE_TRAINING = 2
};

static trc_frame_kind kind_of(const trc_plane *ranks, const trc_levels *levels) {
    size_t width = (size_t)ranks->width, pixels = trc_plane_pixels(ranks), changes = 0, jumps = 0;
    for (size_t i = width; i < pixels; i += SAMPLING) {
        const int32_t *rank = ranks->samples + i;
        if (ranks->holes[i])
            continue;
        changes += *rank != rank[-1] || *rank != *(rank - width);
        jumps += trc_abs(trc_sub(*rank, rank[-1])) > 1;
    }
    size_t percent = 100 * changes * SAMPLING / pixels;
    bool sparse = !levels->spacing && trc_levels_span(levels) > UINT8_MAX &&
                  levels->max_rank <= trc_levels_span(levels) / 2;
    if (sparse && percent >= STEPPED_PERCENT && 3 * jumps < changes)
        return TRC_FRAME_STEPPED;
    return percent < QUIET_PERCENT ? TRC_FRAME_QUIET : TRC_FRAME_DENSE;
}

typedef enum { NO_STAIRCASE, NOISY_STAIRCASE, STAIRCASE } staircase_kind;

/* In a staircase, surfaces are plateaus that lie several levels apart, as when a camera's
 * disparities are rectified or registered. A riser is a high jump beside a flat pair of pixels. */
static staircase_kind staircase_of(const trc_plane *ranks) {
    size_t valid = 0, jumps = 0, high_jumps = 0, risers = 0;
    for (size_t i = 2; i + 1 < trc_plane_pixels(ranks); i += SAMPLING) {
        const uint8_t *hole = ranks->holes + i;
        const int32_t *rank = ranks->samples + i;
        if (hole[-2] | hole[-1] | hole[0] | hole[1])
            continue;
        int32_t height = trc_abs(trc_sub(rank[0], rank[-1]));
        valid++;
        jumps += height > 1;
        high_jumps += height > 2;
        risers += height > 2 && (rank[-2] == rank[-1] || rank[0] == rank[1]);
    }
    if (100 * risers <= RISER_PERCENT * valid)
        return NO_STAIRCASE;
    return 100 * jumps > NOISY_JUMP_PERCENT * valid &&
                   100 * risers < NOISY_RISER_PERCENT * high_jumps
               ? NOISY_STAIRCASE
               : STAIRCASE;
}

trc_exact_mode trc_choose_method(const trc_exact_request *request, const trc_plane *ranks,
                                 const trc_levels *levels, bool residual) {
    trc_frame_kind kind = kind_of(ranks, levels);
    trc_exact_mode mode = request->preset->modes[kind];
    mode.residual = residual;
    if (kind != TRC_FRAME_DENSE || mode.method != TRC_EXACT_SMALL || !mode.training || residual ||
        !trc_is_lossless(request))
        return mode;
    /* Only the large perceptron has enough neighbours and contexts to learn which plateau comes
     * next. Noise leaves it less to gain for its time. */
    staircase_kind staircase = staircase_of(ranks);
    if (staircase == STAIRCASE)
        return (trc_exact_mode){.method = TRC_EXACT_LARGE, .training = STAIRCASE_TRAINING};
    if (staircase == NOISY_STAIRCASE)
        mode.training = trc_max(mode.training, NOISY_TRAINING);
    return mode;
}
