/* Finds regions as runs of equal labels, and prices each border by the corners that it makes. */
#include "encoder/synthesis/graph.h"

#include <math.h>

static int32_t root_of(trc_run *runs, int32_t i) {
    while (runs[i].region != i)
        i = runs[i].region = runs[runs[i].region].region;
    return i;
}

static int label_of(const trc_region_map *map, const trc_run *r) {
    return map->labels[r->y * map->pitch + r->x];
}

static bool find_runs(trc_region_graph *g) {
    trc_region_map *map = g->map;
    trc_buffer_clear(&map->runs);
    for (int32_t y = 0, above = 0; y < map->height; y++) {
        if (!trc_buffer_reserve(&map->runs, (size_t)map->width * sizeof(trc_run)))
            return false;
        trc_run *runs = g->runs = (trc_run *)map->runs.data;
        const int16_t *row = map->labels + y * map->pitch;
        int32_t first = g->run_count;
        for (int32_t x = 0, end; x < map->width; x = end) {
            for (end = x + 1; row[end] == row[x];)
                end++;
            int32_t i = g->run_count++;
            runs[i] = (trc_run){x, y, end - x, i, TRC_NONE};
            for (; above < first && runs[above].x < end; above++) {
                if (label_of(map, &runs[above]) == row[x]) {
                    int32_t a = root_of(runs, above), b = root_of(runs, i);
                    runs[trc_max(a, b)].region = trc_min(a, b);
                }
                if (runs[above].x + runs[above].count > end)
                    break;
            }
        }
        above = first;
        map->runs.size = (size_t)g->run_count * sizeof(trc_run);
    }
    return true;
}

static void add_run(const trc_region_graph *g, int32_t i) {
    trc_run *r = &g->runs[i];
    trc_region *to = &g->regions[r->region];
    trc_ramp_sums sums = trc_sums_of_run(g->map, r->x, r->y, r->count);
    to->sums = trc_add_sums(to->sums, &sums);
    to->run_count++;
    to->area += r->count;
    r->next = to->first;
    to->first = i;
}

static bool find_regions(trc_region_graph *g) {
    trc_buffer *memory = &g->map->regions;
    /* A run's link is to an earlier one, which has its region's number by then. */
    for (int32_t i = 0; i < g->run_count; i++)
        g->runs[i].region =
            g->runs[i].region == i ? g->region_count++ : g->runs[g->runs[i].region].region;
    if (!trc_buffer_reserve(memory, (size_t)g->region_count * sizeof(trc_region)))
        return false;
    g->regions = (trc_region *)memory->data;
    for (int32_t i = 0, found = 0; i < g->run_count; i++) {
        if (g->runs[i].region == found)
            g->regions[found++] = (trc_region){.first = TRC_NONE,
                                               .label = (int16_t)label_of(g->map, &g->runs[i]),
                                               .known = {TRC_NONE, TRC_NONE, TRC_NONE, TRC_NONE}};
        add_run(g, i);
    }
    for (int32_t i = 0; i < g->region_count; i++)
        g->users[g->regions[i].label]++;
    return true;
}

static void add_bits(const trc_region_graph *g, int32_t a, int32_t b, float bits) {
    int32_t low = trc_min(a, b), high = trc_max(a, b);
    uint32_t slot = ((uint32_t)low * 0x9E3779B1U + (uint32_t)high * 0x85EBCA77U) >> 5;
    trc_border *found;
    while ((found = &g->borders[slot++ & (g->slots - 1)])->b &&
           (found->a != low || found->b != high))
        ;
    *found = (trc_border){low, high, found->bits + bits, 0, 0};
}

/* Credits each pair of regions that touch at a corner with what joining them would save there. */
static void price_corner(const trc_region_graph *g, int x, int y, const int32_t around[4]) {
    static const int PAIRS[4][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}};
    float bits = trc_corner_bits(x, y, around[0], around[1], around[2], around[3]);
    for (int i = 0; i < 4; i++) {
        int32_t a = around[PAIRS[i][0]], b = around[PAIRS[i][1]], joined[4];
        bool counted = a == b || (a | b) < 0;
        for (int j = 0; j < i; j++) {
            int32_t c = around[PAIRS[j][0]], d = around[PAIRS[j][1]];
            counted |= (a == c && b == d) || (a == d && b == c);
        }
        if (counted)
            continue;
        for (int j = 0; j < 4; j++)
            joined[j] = around[j] == b ? a : around[j];
        add_bits(g, a, b, bits - trc_corner_bits(x, y, joined[0], joined[1], joined[2], joined[3]));
    }
}

/* Walks the line between each two rows, from one end of a run to the next. */
static bool price_borders(trc_region_graph *g) {
    const trc_region_map *map = g->map;
    /* A planar map has under three borders for each region. */
    for (g->slots = 16; g->slots < 4 * (uint64_t)g->region_count;)
        g->slots *= 2;
    if (!trc_buffer_reserve(&g->map->borders, g->slots * sizeof(trc_border)))
        return false;
    g->borders = memset(map->borders.data, 0, g->slots * sizeof(trc_border));
    const trc_run *upper = g->runs, *lower = g->runs;
    for (int y = 0; y <= map->height; y++) {
        int32_t around[4] = {TRC_NONE, TRC_NONE, TRC_NONE, TRC_NONE};
        for (int x = 0, end; x <= map->width; x = end) {
            bool has_upper = y > 0 && x < map->width, has_lower = y < map->height && x < map->width;
            around[0] = around[1];
            around[2] = around[3];
            around[1] = has_upper ? upper->region : TRC_NONE;
            around[3] = has_lower ? lower->region : TRC_NONE;
            price_corner(g, x, y, around);
            end = trc_min(has_upper ? upper->x + upper->count : map->width + 1,
                          has_lower ? lower->x + lower->count : map->width + 1);
            if (has_upper && has_lower && around[1] != around[3] && end > x + 1)
                add_bits(g, around[1], around[3],
                         (float)(end - x - 1) * trc_corner_bits(x, y, 0, 0, 1, 1));
            upper += has_upper && upper->x + upper->count == end;
            lower += has_lower && lower->x + lower->count == end;
        }
    }
    return true;
}

float trc_own_bits(const trc_region_graph *g, const trc_region *r) {
    return trc_ramp_bits(&g->map->ramps[r->label]) / (float)trc_max(g->users[r->label], 1);
}

int trc_propose(const trc_region_graph *g, trc_ramp ramp) {
    g->map->ramps[TRC_TRIAL] = ramp;
    return trc_is_flat(&ramp)
               ? (int)trc_clamp(ramp.origin >> TRC_RAMP_BITS, 0, g->map->levels.count - 1)
               : TRC_TRIAL;
}

int trc_adopt(trc_region_graph *g, trc_ramp ramp) {
    int label = trc_propose(g, ramp);
    if (label != TRC_TRIAL)
        return label;
    for (label = TRC_FIRST_RAMP; label < TRC_TRIAL && g->users[label];)
        label++;
    g->map->ramps[label] = ramp;
    g->users[label] = 1;
    return label < TRC_TRIAL ? label : TRC_NONE;
}

float trc_rise(const trc_region_graph *g, const trc_region *r, int label, float max) {
    enum { MIN_SAMPLE = 8 };
    static const float STANDARD_ERRORS = 1.5F;
    if (label == r->label)
        return 0;
    int32_t first_stride = 1;
    while (2 * first_stride <= r->run_count / MIN_SAMPLE)
        first_stride *= 2;
    float sum = 0, squares = 0, count = 0;
    /* Each pass doubles the sample, with the runs halfway between those that it has. */
    for (int32_t stride = first_stride;; stride /= 2) {
        int32_t mask = stride == first_stride ? stride - 1 : 2 * stride - 1;
        for (int32_t i = r->first, index = 0; i != TRC_NONE; i = g->runs[i].next, index++) {
            if ((index & mask) != (stride & mask))
                continue;
            float rise = trc_try_label(g->map, g->runs[i].x, g->runs[i].y, g->runs[i].count, label);
            sum += rise;
            squares += rise * rise;
            count++;
        }
        if (stride == 1)
            return sum;
        float scale = (float)r->run_count / count;
        float variance = fmaxf(squares - sum * sum / count, 0) * scale * (scale - 1);
        if (scale * sum - STANDARD_ERRORS * sqrtf(variance) > max)
            return scale * sum;
    }
}

void trc_paint(const trc_region_graph *g, trc_region *r, int label) {
    for (int32_t i = label == r->label ? TRC_NONE : r->first; i != TRC_NONE; i = g->runs[i].next)
        trc_set_label(g->map, g->runs[i].x, g->runs[i].y, g->runs[i].count, label);
    r->label = (int16_t)label;
}

bool trc_find_regions(trc_region_graph *g, trc_region_map *map) {
    *g = (trc_region_graph){.map = map};
    return find_runs(g) && g->runs && find_regions(g) && price_borders(g);
}
