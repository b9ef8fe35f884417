// The table of levels that ranks stand for.
#include "tests/plain/exact/parts.h"

static integer *read_gaps(message *m, integer first, integer top, integer hi) {
    model changes[16] = {0}, returns[4] = {0};
    number_model differences = {0};
    integer *level = ALLOCATE(integer, top + 1);
    level[0] = first;
    integer gap = 1, other = 2, history = 0;
    for (integer r = 1; r <= top; r++) {
        bool changed = adaptive(m, &changes[history & 15], 250);
        if (changed) {
            integer new_gap = adaptive(m, &returns[history & 3], 250)
                                  ? other
                                  : u32(gap + unfold(u32(read_number(m, &differences) + 1)));
            other = gap;
            gap = new_gap;
        }
        require(gap != 0 && level[r - 1] + gap <= hi, "a gap between levels is impossible");
        level[r] = level[r - 1] + gap;
        history = (history << 1 | changed) & 15;
    }
    return level;
}

level_table read_levels(message *m, integer lo, integer hi, integer pixels) {
    level_table levels = {0};
    number_model steps = {0};
    levels.first = lo + uniform(m, hi - lo);
    levels.top = uniform(m, hi - levels.first);
    levels.spacing = read_number(m, &steps);
    if (levels.spacing > 0) {
        // top * spacing may not fit 64 signed bits.
        require(levels.top <= (hi - levels.first) / levels.spacing, "the levels leave their range");
    } else {
        require(levels.top < 65536 + pixels, "there are too many levels");
        levels.list = read_gaps(m, levels.first, levels.top, hi);
    }
    return levels;
}

integer level_of(const level_table *levels, integer rank) {
    return levels->list ? levels->list[rank] : levels->first + rank * levels->spacing;
}

integer nearest_rank(const level_table *levels, integer sample) {
    integer low = 0, high = levels->top;
    while (low < high) {
        integer r = (low + high) / 2;
        if (sample - level_of(levels, r) <= level_of(levels, r + 1) - sample)
            high = r;
        else
            low = r + 1;
    }
    return low;
}
