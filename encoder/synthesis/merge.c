/* Region merging by rendered error. Regions are found as runs of equal labels, each border is
 * priced by the corners that it would save, and the best merges are made first. */
#include <math.h>
#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "encoder/synthesis/regions.h"

/* What a region costs besides its corners. */
#define REGION_BITS 4.0F
/* A large region's true cost is not looked up where the quadratic model puts it so many times over
 * what could be saved. */
#define HOPELESS 8.0F
/* What a label costs less for each doubling of the regions that have it. */
#define FAMILIAR_BITS 0.7F

/* A large region is not tried with the label of one that is smaller by over MAX_AREA_RATIO. */
enum { NONE = -1, SMALL_REGION = 32, MAX_AREA_RATIO = 8, REMEMBERED = 4 };

typedef struct {
    int32_t x, y, count;
    int32_t region; /* while regions are being found, an earlier run of the same one */
    int32_t next;   /* in its region */
} run;

typedef struct {
    int32_t first, area;
    int16_t label;
    bool changed, kept; /* in this round: it has a new label, or another region took its label */
    float weight, sum;  /* of the quadratic model, in levels */
    int16_t known[REMEMBERED], tried;
    float known_costs[REMEMBERED];
} region;

typedef struct {
    int32_t a, b; /* a < b; both are 0 in an empty slot */
    float bits, gain;
    int32_t label;
} border;

typedef struct {
    trc_region_map *map;
    run *runs;
    region *regions;
    border *borders;
    int32_t run_count, region_count;
    uint32_t slots;
} round_state;

static int32_t root_of(run *runs, int32_t i) {
    while (runs[i].region != i)
        i = runs[i].region = runs[runs[i].region].region;
    return i;
}

static int label_of(const trc_region_map *map, const run *r) {
    return map->labels[r->y * map->pitch + r->x];
}

static bool find_runs(round_state *s) {
    trc_region_map *map = s->map;
    trc_buffer_clear(&map->runs);
    for (int32_t y = 0, above = 0; y < map->height; y++) {
        if (!trc_buffer_reserve(&map->runs, (size_t)map->width * sizeof(run)))
            return false;
        run *runs = s->runs = (run *)map->runs.data;
        const int16_t *row = map->labels + y * map->pitch;
        int32_t first = s->run_count;
        for (int32_t x = 0, end; x < map->width; x = end) {
            for (end = x + 1; row[end] == row[x];)
                end++;
            int32_t i = s->run_count++;
            runs[i] = (run){x, y, end - x, i, NONE};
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
        map->runs.size = (size_t)s->run_count * sizeof(run);
    }
    return true;
}

static void add_run(const round_state *s, int32_t i) {
    const trc_region_map *map = s->map;
    run *r = &s->runs[i];
    region *to = &s->regions[r->region];
    size_t at = (size_t)r->y * (size_t)map->width + (size_t)r->x;
    float weight = 0, sum = 0, step = (float)map->levels.step;
    for (size_t end = at + (size_t)r->count; at < end; at++) {
        weight += map->model->weights[at];
        sum += map->model->weights[at] * map->model->targets[at];
    }
    float scale = (float)map->model->scale * step;
    to->weight += weight * scale * step;
    to->sum += (sum - weight * (float)map->levels.base) * scale;
    to->area += r->count;
    r->next = to->first;
    to->first = i;
}

static bool find_regions(round_state *s) {
    trc_buffer *memory = &s->map->regions;
    /* A run's link is to an earlier one, which has its region's number by then. */
    for (int32_t i = 0; i < s->run_count; i++)
        s->runs[i].region =
            s->runs[i].region == i ? s->region_count++ : s->runs[s->runs[i].region].region;
    if (!trc_buffer_reserve(memory, (size_t)s->region_count * sizeof(region)))
        return false;
    s->regions = (region *)memory->data;
    for (int32_t i = 0, found = 0; i < s->run_count; i++) {
        if (s->runs[i].region == found)
            s->regions[found++] = (region){.first = NONE,
                                           .label = (int16_t)label_of(s->map, &s->runs[i]),
                                           .known = {NONE, NONE, NONE, NONE}};
        add_run(s, i);
    }
    return true;
}

static void add_bits(const round_state *s, int32_t a, int32_t b, float bits) {
    int32_t low = trc_min(a, b), high = trc_max(a, b);
    uint32_t slot = ((uint32_t)low * 0x9E3779B1U + (uint32_t)high * 0x85EBCA77U) >> 5;
    border *found;
    while ((found = &s->borders[slot++ & (s->slots - 1)])->b &&
           (found->a != low || found->b != high))
        ;
    *found = (border){low, high, found->bits + bits, 0, 0};
}

/* Credits each pair of regions that touch at a corner with what joining them would save there. */
static void price_corner(const round_state *s, int x, int y, const int32_t around[4]) {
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
        add_bits(s, a, b, bits - trc_corner_bits(x, y, joined[0], joined[1], joined[2], joined[3]));
    }
}

/* Walks the line between each two rows, from one end of a run to the next. */
static bool price_borders(round_state *s) {
    const trc_region_map *map = s->map;
    /* A planar map has under three borders for each region. */
    for (s->slots = 16; s->slots < 4 * (uint64_t)s->region_count;)
        s->slots *= 2;
    if (!trc_buffer_reserve(&s->map->borders, s->slots * sizeof(border)))
        return false;
    s->borders = memset(map->borders.data, 0, s->slots * sizeof(border));
    const run *upper = s->runs, *lower = s->runs;
    for (int y = 0; y <= map->height; y++) {
        int32_t around[4] = {NONE, NONE, NONE, NONE};
        for (int x = 0, end; x <= map->width; x = end) {
            bool has_upper = y > 0 && x < map->width, has_lower = y < map->height && x < map->width;
            around[0] = around[1];
            around[2] = around[3];
            around[1] = has_upper ? upper->region : NONE;
            around[3] = has_lower ? lower->region : NONE;
            price_corner(s, x, y, around);
            end = trc_min(has_upper ? upper->x + upper->count : map->width + 1,
                          has_lower ? lower->x + lower->count : map->width + 1);
            if (has_upper && has_lower && around[1] != around[3] && end > x + 1)
                add_bits(s, around[1], around[3],
                         (float)(end - x - 1) * trc_corner_bits(x, y, 0, 0, 1, 1));
            upper += has_upper && upper->x + upper->count == end;
            lower += has_lower && lower->x + lower->count == end;
        }
    }
    return true;
}

static float modelled_rise(const region *r, int label) {
    if (label == TRC_COPY || r->label == TRC_COPY || r->area <= SMALL_REGION)
        return 0;
    return (float)(label - r->label) * ((float)(label + r->label) * r->weight - 2 * r->sum);
}

/* How much the error rises if the region takes this label. */
static float rise(const round_state *s, const region *r, int label) {
    float sum = 0;
    for (int32_t i = label == r->label ? NONE : r->first; i != NONE; i = s->runs[i].next)
        sum += trc_try_label(s->map, s->runs[i].x, s->runs[i].y, s->runs[i].count, label);
    return sum;
}

/* The same, as it was when this round first asked. */
static float remembered_rise(const round_state *s, region *r, int label) {
    for (int i = 0; i < REMEMBERED; i++)
        if (r->known[i] == label)
            return r->known_costs[i];
    r->tried = (r->tried + 1) % REMEMBERED;
    r->known[r->tried] = (int16_t)label;
    return r->known_costs[r->tried] = rise(s, r, label);
}

static void paint(const round_state *s, region *r, int label) {
    for (int32_t i = label == r->label ? NONE : r->first; i != NONE; i = s->runs[i].next)
        trc_set_label(s->map, s->runs[i].x, s->runs[i].y, s->runs[i].count, label);
    r->label = (int16_t)label;
}

static int mean_level(const round_state *s, float sum, float weight) {
    return (int)fminf(fmaxf(sum / weight + 0.5F, 0), (float)(s->map->levels.count - 1));
}

/* Walks from the region's label in each direction, until some levels in a row bring nothing. */
static void relabel(const round_state *s, region *r, const float *label_bits) {
    enum { PATIENCE = 2 };
    int start = r->label == TRC_COPY ? mean_level(s, r->sum, r->weight) : r->label, best = r->label;
    float min = label_bits[best] * s->map->lambda;
    for (int way = -1; way <= 1; way += 2) {
        for (int label = start + (way > 0), misses = 0;
             label >= 0 && label < s->map->levels.count && misses < PATIENCE + (way < 0);
             label += way) {
            float cost = rise(s, r, label) + label_bits[label] * s->map->lambda;
            misses = cost < min ? 0 : misses + 1;
            best = cost < min ? label : best;
            min = fminf(cost, min);
        }
    }
    if (s->map->predicted && rise(s, r, TRC_COPY) + label_bits[TRC_COPY] * s->map->lambda < min)
        best = TRC_COPY;
    paint(s, r, best);
}

static void relabel_all(const round_state *s) {
    float bits[TRC_COPY + 1] = {0};
    for (int32_t i = 0; i < s->region_count; i++)
        bits[s->regions[i].label]++;
    for (int label = 0; label <= TRC_COPY; label++)
        bits[label] = -FAMILIAR_BITS * log2f(bits[label] + 0.5F);
    for (int32_t i = 0; i < s->region_count; i++)
        relabel(s, &s->regions[i], bits);
}

static float saving_of(const round_state *s, const border *b) {
    return s->map->lambda * (b->bits + REGION_BITS);
}

/* Tries each region with the other's label. */
static void weigh_border(const round_state *s, border *b) {
    region *pair[2] = {&s->regions[b->a], &s->regions[b->b]};
    for (int i = 0; i < 2; i++) {
        int label = pair[!i]->label;
        if (modelled_rise(pair[i], label) > HOPELESS * saving_of(s, b) ||
            (pair[i]->area > SMALL_REGION &&
             pair[i]->area > (int64_t)MAX_AREA_RATIO * pair[!i]->area))
            continue;
        float gain = saving_of(s, b) - remembered_rise(s, pair[i], label);
        b->label = gain > b->gain ? label : b->label;
        b->gain = fmaxf(gain, b->gain);
    }
}

static int by_falling_gain(const void *left, const void *right) {
    const border *a = left, *b = right;
    return a->gain != b->gain ? (a->gain < b->gain) - (a->gain > b->gain)
           : a->a != b->a     ? a->a - b->a
                              : a->b - b->b;
}

static bool may_take(const region *r, int label) {
    return !r->changed && (label == r->label || !r->kept);
}

double trc_merge_regions(trc_region_map *map, bool relabels) {
    round_state s = {.map = map};
    if (!find_runs(&s) || !find_regions(&s) || !price_borders(&s))
        return -1;
    if (relabels)
        relabel_all(&s);
    size_t count = 0, merges = 0;
    for (uint32_t slot = 0; slot < s.slots; slot++) {
        if (!s.borders[slot].b)
            continue;
        weigh_border(&s, &s.borders[slot]);
        if (s.borders[slot].gain > 0)
            s.borders[count++] = s.borders[slot];
    }
    qsort(s.borders, count, sizeof *s.borders, by_falling_gain);
    for (const border *b = s.borders; b < s.borders + count && !trc_met_quota(map); b++) {
        region *pair[2] = {&s.regions[b->a], &s.regions[b->b]};
        if (!may_take(pair[0], b->label) || !may_take(pair[1], b->label) ||
            rise(&s, pair[0], b->label) + rise(&s, pair[1], b->label) > saving_of(&s, b))
            continue;
        for (int i = 0; i < 2; i++) {
            *(pair[i]->label == b->label ? &pair[i]->kept : &pair[i]->changed) = true;
            paint(&s, pair[i], b->label);
        }
        merges++;
        map->quota -= b->bits + REGION_BITS;
    }
    return (double)merges / s.region_count;
}
