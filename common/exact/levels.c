/* The level table's syntax. */
#include "common/exact/levels.h"

#include <stdlib.h>

#include "common/exact/numbers.h"

enum { GAP_MEMORY = 250 };

bool trc_levels_init(trc_levels *levels, size_t pixels) {
    *levels = (trc_levels){.list = malloc(trc_most_levels(pixels) * sizeof *levels->list)};
    return levels->list != NULL;
}

void trc_levels_free(trc_levels *levels) {
    free(levels->list);
    levels->list = NULL;
}

/* Gaps mostly repeat, or alternate between two sizes in a pattern that rounding sets. */
static bool code_list(trc_coder *coder, trc_levels *levels, int32_t highest) {
    trc_bit_model changes[16] = {0}, returns[4] = {0};
    trc_number_model differences = {0};
    uint32_t last = 1, other = 2, history = 0;
    levels->list[0] = levels->first;
    for (uint32_t rank = 1; rank <= levels->top; rank++) {
        uint32_t below = (uint32_t)levels->list[rank - 1];
        uint32_t gap = trc_coder_writes(coder) ? (uint32_t)levels->list[rank] - below : 0;
        int changed = trc_code_adaptive(coder, gap != last, &changes[history & 15], GAP_MEMORY);
        if (changed) {
            if (trc_code_adaptive(coder, gap == other, &returns[history & 3], GAP_MEMORY)) {
                gap = other;
            } else {
                uint32_t folded = trc_fold((int32_t)(gap - last)) - 1;
                gap = last + (uint32_t)trc_unfold(trc_code_number(coder, folded, &differences) + 1);
            }
            other = last;
            last = gap;
        }
        if (!last || last > (uint32_t)highest - below)
            return false;
        levels->list[rank] = (int32_t)(below + last);
        history = history << 1 | (uint32_t)changed;
    }
    return true;
}

bool trc_levels_code(trc_coder *coder, trc_levels *levels, const trc_plane *plane) {
    uint32_t base = (uint32_t)plane->lowest, span = (uint32_t)plane->highest - base;
    uint32_t offset = trc_code_uniform(coder, (uint32_t)levels->first - base, span);
    levels->first = (int32_t)(base + offset);
    span -= offset;
    levels->top = trc_code_uniform(coder, levels->top, span);
    levels->step = trc_code_number(coder, levels->step, &(trc_number_model){0});
    if (levels->step)
        return (uint64_t)levels->top * levels->step <= span;
    return levels->top < trc_most_levels(trc_plane_pixels(plane)) &&
           code_list(coder, levels, plane->highest);
}

static uint32_t nearest_rank(const trc_levels *levels, int32_t value) {
    uint32_t low = 0, high = levels->top;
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
