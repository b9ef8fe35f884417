/* The level table's syntax. */
#include "common/exact/levels.h"

#include "common/entropy/integers.h"

enum { GAP_MEMORY = 250 };

/* Gaps mostly repeat, or alternate between two sizes in a pattern that rounding sets. */
static bool code_list(trc_coder *coder, trc_levels *levels, int32_t highest) {
    trc_bit_model changes[16] = {0}, returns[4] = {0};
    trc_integer_model differences = {0};
    uint32_t current = 1, previous = 2, history = 0;
    levels->list[0] = levels->first;
    for (uint32_t rank = 1; rank <= levels->max_rank; rank++) {
        uint32_t below = (uint32_t)levels->list[rank - 1];
        uint32_t gap = trc_coder_writes(coder) ? (uint32_t)levels->list[rank] - below : 0;
        int changed = trc_code_adaptive(coder, gap != current, &changes[history & 15], GAP_MEMORY);
        if (changed) {
            if (trc_code_adaptive(coder, gap == previous, &returns[history & 3], GAP_MEMORY)) {
                gap = previous;
            } else {
                uint32_t folded = trc_fold((int32_t)(gap - current)) - 1;
                gap = current +
                      (uint32_t)trc_unfold(trc_code_integer(coder, folded, &differences) + 1);
            }
            previous = current;
            current = gap;
        }
        if (!current || current > (uint32_t)highest - below)
            return false;
        levels->list[rank] = (int32_t)(below + current);
        history = history << 1 | (uint32_t)changed;
    }
    return true;
}

bool trc_levels_code(trc_coder *coder, trc_levels *levels, const trc_plane *plane) {
    uint32_t base = (uint32_t)plane->lowest, span = (uint32_t)plane->highest - base;
    uint32_t offset = trc_code_uniform(coder, (uint32_t)levels->first - base, span);
    levels->first = (int32_t)(base + offset);
    span -= offset;
    levels->max_rank = trc_code_uniform(coder, levels->max_rank, span);
    levels->spacing = trc_code_integer(coder, levels->spacing, &(trc_integer_model){0});
    if (levels->spacing)
        return (uint64_t)levels->max_rank * levels->spacing <= span;
    return levels->max_rank < trc_max_levels(trc_plane_pixels(plane)) &&
           code_list(coder, levels, plane->highest);
}

static uint32_t nearest_rank(const trc_levels *levels, int32_t value) {
    uint32_t low = 0, high = levels->max_rank;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (2 * (int64_t)value >
            (int64_t)trc_level_value(levels, middle) + trc_level_value(levels, middle + 1))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void trc_levels_rank(const trc_levels *levels, const trc_plane *plane, int32_t *ranks) {
    int32_t value = levels->first, rank = 0;
    for (size_t i = 0, pixels = trc_plane_pixels(plane); i < pixels; i++) {
        if (!plane->holes[i] && plane->samples[i] != value) {
            value = plane->samples[i];
            rank = (int32_t)nearest_rank(levels, value);
        }
        ranks[i] = rank;
    }
}
