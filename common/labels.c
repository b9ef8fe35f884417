/* Codes labels in raster order, as docs/format/labels.md specifies. Inside a region, a stretch of a
 * row takes one bin. Any other pixel is tested against its neighbours' labels in turn. */
#include "common/labels.h"

#include <stdlib.h>
#include <string.h>

#include "common/bitstream/bits.h"
#include "common/dsp/minmax.h"
#include "common/dsp/scan.h"
#include "common/entropy/integers.h"
#include "common/entropy/meter.h"
#include "common/network/network.h"

enum {
    NEAR = 4, /* pixels before a crack of the row above, each of which has its own bin */
    NO_LABEL = -1,
    TERMS = 5,
    CONTEXTS = 48,
    CANDIDATES = 3,
    RATE_SHIFT = 14, /* from a term's variance to its rate's index */
    RATES = 257,
    PRIOR_VARIANCE = 12 /* in those units */
};

/* A pixel's situation, by the cracks that meet at its top left corner. */
enum { INSIDE, BELOW_CRACK, AFTER_CRACK, CLOSING, FORK, SITUATIONS };
enum {
    STRETCH = SITUATIONS * CANDIDATES,
    ALIGNED,
    COPIES,
    LEVEL,
    SLOPED,
    KNOWN,
    RAMP,
    DIGITS,
    ZEROS,
    BIN_KINDS
};

/* A bin's log-odds are its kind's prior plus five terms, each picked by a context and learned. */
typedef struct {
    int32_t weight;   /* log-odds, in 2^-16 */
    int32_t variance; /* of the bins that it has seen, summed, in 2^-16 */
} term;

/* A vertical crack's history. */
typedef struct {
    uint8_t run, last_run; /* rows since its last step sideways, and between the two before */
    int8_t step;           /* that last step */
} track;

typedef struct {
    trc_coder *coder;
    trc_levels_in_use levels;
    const trc_plane *prediction;
    int width, y;
    const int16_t *wanted; /* a writer's row */
    int16_t *row, *above;
    track *tracks, *tracks_above;
    const trc_ramp *wanted_ramps;
    trc_ramp ramps[TRC_LABELS];
    int16_t known[TRC_LABELS]; /* the ramps' labels, in the order of their coding */
    int known_count;
    int32_t uses[TRC_LABELS], last_row[TRC_LABELS];
    uint16_t rates[RATES]; /* one over the variance, in 2^-16 */
    term terms[BIN_KINDS][TERMS][CONTEXTS];
} label_coder;

static int code_bin(label_coder *c, int kind, int32_t prior, const int contexts[TERMS], bool bin) {
    enum {
        SHIFT = 16 - TRC_NETWORK_BITS,
        MAX_WEIGHT = 8 << 16,
        MAX_VARIANCE = (RATES - 1) << RATE_SHIFT
    };
    int32_t sum = 0;
    for (int i = 0; i < TERMS; i++)
        sum += c->terms[kind][i][contexts[i]].weight;
    uint32_t probability = trc_logistic(prior * (TRC_NETWORK_ONE / 4) + (sum >> SHIFT));
    bin = trc_code_bit(c->coder, bin, probability);
    uint32_t error = bin ? TRC_PROBABILITY_ONE - probability : probability;
    int32_t variance = (int32_t)(probability * (TRC_PROBABILITY_ONE - probability) >> 16);
    for (int i = 0; i < TERMS; i++) {
        term *t = &c->terms[kind][i][contexts[i]];
        t->variance = trc_min(t->variance + variance, MAX_VARIANCE);
        int32_t change = (int32_t)(error * c->rates[t->variance >> RATE_SHIFT] >> 16);
        t->weight = trc_clamp32(t->weight + (bin ? change : -change), -MAX_WEIGHT, MAX_WEIGHT);
    }
    return bin;
}

/* 0, 1, 2, 3 to 4, 5 to 8 and so on, up to `max`. */
static int size_class(int size, int max) {
    return size ? trc_min(1 + trc_bit_length((uint32_t)abs(size) - 1), max) : 0;
}

/* The level nearest to the prediction at a pixel, or NO_LABEL. */
static int predicted_level(const label_coder *c, int x) {
    size_t at = (size_t)c->y * (size_t)c->width + (size_t)x;
    if (!c->prediction || c->prediction->holes[at])
        return NO_LABEL;
    int64_t rise = (int64_t)c->prediction->samples[at] - c->levels.base;
    return (int)trc_clamp((rise + c->levels.step / 2) / c->levels.step, 0, c->levels.count - 1);
}

static int level_of(const label_coder *c, const trc_ramp *ramp, int x) {
    return (int)trc_clamp(trc_ramp_at(ramp, x, c->y) >> TRC_RAMP_BITS, 0, c->levels.count - 1);
}

/* The level that a label has at a pixel, or NO_LABEL. */
static int level_at(const label_coder *c, int label, int x) {
    return label > TRC_COPY    ? level_of(c, &c->ramps[label], x)
           : label == TRC_COPY ? predicted_level(c, x)
                               : label;
}

static int distance_class(int level, int from) {
    return from == NO_LABEL ? 9 : size_class(level - from, 8);
}

static bool is_among(int label, const int *labels, int count) {
    while (count > 0 && labels[count - 1] != label)
        count--;
    return count > 0;
}

/* A pixel whose label is none of its candidates. */
typedef struct {
    int x;
    const int *candidates;
    int start, other, predicted; /* the levels there of two neighbours and of the prediction */
} newcomer;

/* Levels are tested outwards from a neighbour's. A ramp may start at any. */
static int code_level(label_coder *c, const newcomer *n, bool sloped, int wanted) {
    for (int i = 0; i < 2 * c->levels.count; i++) {
        int level = n->start + (i & 1 ? (i + 1) / 2 : -i / 2);
        if (level < 0 || level >= c->levels.count ||
            (!sloped && is_among(level, n->candidates, CANDIDATES)))
            continue;
        int uses = sloped ? 0 : c->uses[level], away = size_class(level - n->start, 8);
        int age = uses ? size_class(c->y - c->last_row[level], 8) : 9 + sloped;
        int contexts[TERMS] = {0, away, age * 4 + size_class(uses, 3),
                               distance_class(level, n->other) * 2 +
                                   ((level > n->start) == (n->other > n->start)),
                               distance_class(level, n->predicted)};
        if (code_bin(c, LEVEL, uses ? -10 : -14, contexts, level == wanted))
            return level;
    }
    return n->start;
}

/* Codes the count of a slope's binary digits, that of its trailing zeros, and the rest of it. */
static int32_t code_slope(label_coder *c, int context, int32_t wanted) {
    uint32_t size = (uint32_t)abs(wanted);
    int digits = 0, zeros;
    while (digits < TRC_SLOPE_DIGITS &&
           code_bin(c, DIGITS, digits ? 18 - 2 * digits : 2,
                    (int[TERMS]){0, digits, digits ? 0 : 1 + context}, size >> digits))
        digits++;
    if (!digits)
        return 0;
    for (zeros = digits - 1; zeros > 0; zeros--)
        if (!code_bin(c, ZEROS, 0, (int[TERMS]){0, digits - zeros}, size & ((1U << zeros) - 1)))
            break;
    int inner = trc_max(digits - zeros - 2, 0);
    size = 1U << (digits - 1) | 1U << zeros |
           trc_code_bits(c->coder, size >> (zeros + 1), inner) << (zeros + 1);
    return trc_code_bits(c->coder, wanted < 0, 1) ? -(int32_t)size : (int32_t)size;
}

/* The origin follows from the ramp's value at this pixel. */
static trc_ramp code_ramp(label_coder *c, const newcomer *n, trc_ramp wanted) {
    enum { SHIFT = TRC_RAMP_BITS - TRC_PHASE_BITS, PHASES = 1 << TRC_PHASE_BITS };
    trc_ramp ramp = {0};
    for (int axis = 0; axis < 2; axis++)
        ramp.slopes[axis] = code_slope(c, axis + (ramp.slopes[0] != 0), wanted.slopes[axis]);
    int64_t value = trc_ramp_at(&wanted, n->x, c->y) >> SHIFT;
    int64_t level = code_level(c, n, true, level_of(c, &wanted, n->x));
    if (level == 0 || level == c->levels.count - 1)
        level += trc_unfold(
            trc_code_golomb(c->coder, trc_fold((int32_t)((value >> TRC_PHASE_BITS) - level)), 0));
    value =
        level * PHASES + trc_code_bits(c->coder, (uint32_t)(value & (PHASES - 1)), TRC_PHASE_BITS);
    ramp.origin = (value - (trc_ramp_at(&ramp, n->x, c->y) >> SHIFT)) * (1 << SHIFT);
    return ramp;
}

/* Tests the known ramps, the latest first. Returns NO_LABEL if it is none of them. */
static int code_known_ramp(label_coder *c, const newcomer *n, int wanted) {
    if (!c->known_count || !code_bin(c, KNOWN, -2, (int[TERMS]){0}, c->uses[wanted] > 0))
        return NO_LABEL;
    for (int i = c->known_count - 1; i >= 0; i--) {
        int label = c->known[i], age = size_class(c->y - c->last_row[label], 8);
        int contexts[TERMS] = {0, age, distance_class(level_at(c, label, n->x), n->start)};
        if (!is_among(label, n->candidates, CANDIDATES) &&
            code_bin(c, RAMP, -4 - age, contexts, label == wanted))
            return label;
    }
    return NO_LABEL;
}

static int code_new_label(label_coder *c, int x, const int candidates[CANDIDATES], int wanted) {
    if (c->prediction && !is_among(TRC_COPY, candidates, CANDIDATES) &&
        code_bin(c, COPIES, -4, (int[TERMS]){0}, wanted == TRC_COPY))
        return TRC_COPY;
    newcomer n = {x, candidates, trc_max(level_at(c, candidates[0], x), 0),
                  level_at(c, candidates[candidates[1] != NO_LABEL ? 1 : 2], x),
                  predicted_level(c, x)};
    if (!code_bin(c, SLOPED, -6, (int[TERMS]){0, candidates[0] > TRC_COPY}, wanted > TRC_COPY))
        return code_level(c, &n, false, wanted);
    int label = code_known_ramp(c, &n, wanted);
    if (label != NO_LABEL || c->known_count == TRC_LABELS - TRC_FIRST_RAMP)
        return trc_max(label, 0);
    /* A writer keeps its own numbers, since labels are only compared. */
    label = c->wanted ? wanted : TRC_FIRST_RAMP + c->known_count;
    c->known[c->known_count++] = (int16_t)label;
    c->ramps[label] = code_ramp(c, &n, c->wanted ? c->wanted_ramps[label] : (trc_ramp){0});
    return label;
}

/* The column of the first crack after x in the row above, or the width. */
static int next_crack(const label_coder *c, int x) {
    return (int)trc_run_end(c->above, x + 1, c->width, c->above[x]);
}

static int track_context(track t) {
    return (size_class(t.run, 5) - (t.run > 0)) * 9 +
           (1 + (t.run > t.last_run) - (t.run < t.last_run)) * 3 + 1 + (t.step > 0) - (t.step < 0);
}

/* Where a row's scan stands. */
typedef struct {
    int x, ahead; /* the pixel, and next_crack of it */
    int behind;   /* where the horizontal crack that reaches it began */
} cursor;

/* `differs` says that the pixel is known not to continue its region. */
static int code_pixel(label_coder *c, cursor at, bool differs) {
    /* In quarters: the log-odds that the first candidate fails, and that each other one holds. */
    static const int8_t PRIORS[SITUATIONS][CANDIDATES] = {
        {-22, 0, 6}, {-14, 4, 0}, {-10, 8, -2}, {-10, 0, 0}, {-2, 4, 0}};
    int x = at.x, north = c->above[x], west = x ? c->row[x - 1] : north;
    int corner = x ? c->above[x - 1] : north, wanted = c->wanted ? c->wanted[x] : 0;
    int situation = west == north     ? (corner == north ? INSIDE : CLOSING)
                    : corner == west  ? BELOW_CRACK
                    : corner == north ? AFTER_CRACK
                                      : FORK;
    int first = situation == AFTER_CRACK ? west : north, second = west + north - first;
    int beyond = at.ahead < c->width ? c->above[at.ahead] : NO_LABEL;
    int candidates[CANDIDATES] = {first, second == first ? NO_LABEL : second,
                                  beyond == west ? NO_LABEL : beyond};
    track t = c->tracks_above[situation == INSIDE        ? at.ahead
                              : situation == AFTER_CRACK ? at.behind
                                                         : x];
    int ahead = beyond == NO_LABEL ? 0 : size_class(at.ahead - x, 5);
    int length = situation == INSIDE ? at.ahead - x : situation == BELOW_CRACK ? 0 : x - at.behind;
    int match = !t.step ? 0 : 2 + (length > abs(t.step)) - (length < abs(t.step));
    int contexts[TERMS] = {0, trc_alignment(x) * 5 + trc_alignment(c->y), track_context(t),
                           size_class(length, 7) * 4 + match,
                           (ahead * 2 + (beyond == west)) * 3 +
                               (west == TRC_COPY ? 1 : 2 * (north == TRC_COPY))};
    int aligned = (situation == BELOW_CRACK ? 0 : trc_alignment(x)) +
                  (situation == AFTER_CRACK ? 0 : trc_alignment(c->y));
    if (!differs && !code_bin(c, situation * CANDIDATES,
                              PRIORS[situation][0] + (situation < CLOSING) * 2 * aligned, contexts,
                              wanted != first))
        return first;
    for (int i = 1; i < CANDIDATES; i++)
        if (candidates[i] != NO_LABEL &&
            code_bin(c, situation * CANDIDATES + i,
                     PRIORS[situation][i] - (situation == INSIDE ? 2 * ahead : 0), contexts,
                     wanted == candidates[i]))
            return candidates[i];
    return code_new_label(c, x, candidates, wanted);
}

/* Codes the first pixel from x up to `end` that differs from the one above it; `end` if none does.
 * Its alignment comes first, and then its place among the multiples of that. */
static int code_stretch(label_coder *c, int x, int end) {
    int change = c->wanted ? (int)trc_run_end(c->wanted, x, end, c->above[x]) : x;
    int length = size_class(end - x, 12), aligned = trc_alignment(c->y);
    int contexts[TERMS] = {0, aligned, length, end == c->width, c->above[x] == TRC_COPY};
    if (!code_bin(c, STRETCH, c->y ? -30 + length + 3 * aligned : 0, contexts, change < end))
        return end;
    int shift = 0;
    for (; shift < TRC_MAX_ALIGNMENT; shift++) {
        int multiples = ((end - 1) >> (shift + 1)) - ((x - 1) >> (shift + 1));
        if (!multiples || !code_bin(c, ALIGNED, 4, (int[TERMS]){0, shift, aligned, length, 0},
                                    trc_alignment(change) > shift))
            break;
    }
    int first = ((x - 1) >> shift) + 1, last = (end - 1) >> shift, stride = 1;
    if (shift < TRC_MAX_ALIGNMENT && (first | 1) <= last) {
        first |= 1;
        stride = 2;
    }
    uint32_t index = trc_code_uniform(c->coder, (uint32_t)(((change >> shift) - first) / stride),
                                      (uint32_t)((last - first) / stride));
    return (first + (int)index * stride) << shift;
}

/* Records the crack before a pixel whose label differs from the last one's. */
static void start_run(label_coder *c, cursor at) {
    int x = at.x, label = c->row[x], from = x;
    if (c->above[x] == c->above[x - 1])
        from = c->above[x] == label                                 ? at.behind
               : at.ahead < c->width && c->above[at.ahead] == label ? at.ahead
                                                                    : c->width;
    track t = c->tracks_above[from];
    c->tracks[x] = from == x ? (track){(uint8_t)trc_min(t.run + 1, UINT8_MAX), t.last_run, t.step}
                   : t.run   ? (track){1, t.run, (int8_t)trc_clamp32(x - from, -64, 64)}
                             : (track){1, 0, 0};
}

static void code_row(label_coder *c) {
    cursor at = {0};
    memset(c->tracks, 0, ((size_t)c->width + 1) * sizeof *c->tracks);
    for (; at.x < c->width; at.x++) {
        at.ahead = at.ahead > at.x ? at.ahead : next_crack(c, at.x);
        bool agrees = at.x == 0 || c->row[at.x - 1] == c->above[at.x - 1], differs = false;
        int end = at.ahead < c->width ? at.ahead - NEAR : c->width;
        if (agrees && at.x > 0 && at.x < end && c->above[at.x] == c->above[at.x - 1]) {
            int change = code_stretch(c, at.x, end);
            trc_charge(c->coder, change < end ? change : at.x, c->y, change < end ? 1 : end - at.x,
                       1);
            memcpy(c->row + at.x, c->above + at.x, (size_t)(change - at.x) * sizeof *c->row);
            differs = change < end;
            if ((at.x = change) == c->width)
                break;
        }
        at.behind = agrees ? at.x : at.behind;
        int label = c->row[at.x] = (int16_t)code_pixel(c, at, differs);
        trc_charge(c->coder, at.x, c->y, 1, 1);
        if (at.x > 0 && label == c->row[at.x - 1])
            continue;
        if (at.x > 0)
            start_run(c, at);
        c->uses[label] += label != c->above[at.x];
        c->last_row[label] = c->y;
    }
}

static inline int32_t sample_of(const label_coder *c, const trc_plane *frame, int level) {
    return (int32_t)trc_clamp(c->levels.base + level * (int64_t)c->levels.step, frame->lowest,
                              frame->highest);
}

static void write_samples(const label_coder *c, const trc_plane *frame) {
    ptrdiff_t width = c->width, start = c->y * width;
    int32_t *samples = frame->samples + start, lowest = frame->lowest, highest = frame->highest;
    for (ptrdiff_t x = 0, end; x < width; x = end) {
        int16_t label = c->row[x];
        end = trc_run_end(c->row, x + 1, width, label);
        int32_t level = sample_of(c, frame, label);
        if (label == TRC_COPY)
            for (; x < end; x++)
                samples[x] = trc_clamp32(c->prediction->samples[start + x], lowest, highest);
        for (; label > TRC_COPY && x < end; x++)
            samples[x] = sample_of(c, frame, level_of(c, &c->ramps[label], (int)x));
        for (; x < end; x++)
            samples[x] = level;
    }
    const uint8_t *holes = frame->holes + start;
    for (ptrdiff_t x = trc_scan(holes, 0, width, UINT8_MAX); x < width; x++)
        samples[x] = holes[x] ? 0 : samples[x];
}

bool trc_code_labels(trc_coder *coder, const trc_label_picture *picture,
                     const trc_plane *prediction, const trc_plane *frame, trc_buffer *memory) {
    size_t width = (size_t)frame->width;
    size_t size = sizeof(label_coder) + 2 * (width + 1) * (sizeof(int16_t) + sizeof(track));
    if (!trc_buffer_reserve(memory, size))
        return false;
    label_coder *c = memset(memory->data, 0, size);
    trc_levels_in_use given = picture ? picture->levels : (trc_levels_in_use){0, 1, 1};
    c->levels.base = trc_code_golomb(coder, given.base, 5);
    c->levels.step = 1 + trc_code_golomb(coder, given.step - 1, 0);
    c->levels.count = 1 + (int)trc_code_bits(coder, (uint32_t)given.count - 1, 8);
    for (int i = 0; i < RATES; i++)
        c->rates[i] = (uint16_t)((1 << (32 - RATE_SHIFT)) / (i + PRIOR_VARIANCE));
    c->coder = coder;
    c->prediction = prediction;
    c->wanted_ramps = picture ? picture->ramps : NULL;
    c->width = frame->width;
    int16_t *rows = (int16_t *)(c + 1);
    track *tracks = (track *)(rows + 2 * width);
    for (size_t x = 0; x < width; x++)
        rows[width + x] = prediction ? TRC_COPY : 0;
    for (c->y = 0; c->y < frame->height; c->y++) {
        size_t odd = (size_t)c->y & 1;
        c->row = rows + odd * width;
        c->above = rows + !odd * width;
        c->tracks = tracks + odd * (width + 1);
        c->tracks_above = tracks + !odd * (width + 1);
        c->wanted = picture ? picture->labels + c->y * picture->pitch : NULL;
        code_row(c);
        write_samples(c, frame);
    }
    return true;
}
