/* Walks the pyramid from the top, and sends each node the calm way or to the network. */
#include "common/pyramid/walk.h"

#include <endian.h>
#include <string.h>

enum { BUSY_GRADES = 2 /* what a coded neighbour adds to a grade */ };

typedef struct {
    uint32_t seen, flagged;
} tally;

typedef struct {
    trc_walk walk;
    int skip_grade;
    tally tallies[TRC_GRADES]; /* of this level */
    uint8_t *grades;
    uint8_t *busy, *busy_above; /* the cells with a nonzero index; one spare at either end */
} row_walk;

/* Codes which of `count` calm nodes in a row is the first to need the network. Returns count if
 * none does. */
static int code_flag(row_walk *r, int32_t node, int count, int grade) {
    trc_walk *walk = &r->walk;
    if (!walk->coded)
        return count;
    tally *t = &r->tallies[grade];
    /* Half a flag in advance, at a rate that doubles with each grade. */
    uint64_t odds = ((uint64_t)t->flagged * 2 + 1) * (uint64_t)count * (TRC_PROBABILITY_ONE / 2) /
                    ((uint64_t)t->seen + (512U >> grade));
    uint32_t probability = (uint32_t)trc_clamp((int64_t)odds, 1, TRC_PROBABILITY_ONE * 3 / 4);
    int first = walk->chooser ? walk->chooser->flag(walk->chooser, walk->level->index, node, count,
                                                    probability)
                              : count;
    if (!trc_code_bit(walk->coder, first < count, probability)) {
        t->seen += (uint32_t)count;
        return count;
    }
    int at = 0;
    while (at + 1 < count &&
           !trc_code_bit(walk->coder, first == at, (uint32_t)(TRC_PROBABILITY_ONE / (count - at))))
        at++;
    t->seen += (uint32_t)at + 1;
    t->flagged++;
    return at;
}

static int raise_grade(const row_walk *r, int x, int grade) {
    bool busy = r->busy[x - 1] | r->busy_above[x - 1] | r->busy_above[x] | r->busy_above[x + 1];
    grade += busy ? BUSY_GRADES : 0;
    return grade < TRC_GRADES ? grade : TRC_GRADES - 1;
}

/* How many bytes are zero in both rows from here on, within the longest run. */
static int count_zeros(const uint8_t *first, const uint8_t *second) {
    int count = 0;
    for (uint64_t a, b; count + 8 < TRC_LONGEST_RUN; count += 8) {
        memcpy(&a, first + count, sizeof a);
        memcpy(&b, second + count, sizeof b);
        if (a | b)
            return count + __builtin_ctzll(le64toh(a | b)) / 8;
    }
    return count;
}

/* Splits the nodes of a cell that is, or lies beside one that is, walled. */
static void split_walled(row_walk *r, int x, int32_t cell) {
    trc_walk *walk = &r->walk;
    trc_nodes nodes = trc_nodes_in(walk->level, cell);
    for (int32_t node = nodes.begin; node < nodes.end; node++) {
        trc_visit visit;
        trc_visit_start(&visit, walk, node);
        if (!visit.body.mass)
            continue;
        int grade = r->skip_grade < 0 ? 0 : raise_grade(r, x, trc_visit_glance(&visit, walk));
        visit.flagged = grade <= r->skip_grade;
        if (!visit.flagged || code_flag(r, node, 1, grade) == 0)
            r->busy[x] |= trc_code_details(walk, &visit);
        if (walk->coded && walk->level->index > 1)
            trc_code_twins(walk, &visit);
        trc_visit_settle(&visit, walk);
    }
}

/* Splits the plain cell at x, and with it any run of the calmest. Returns how many cells. */
static int split_plain(row_walk *r, int x, int32_t cell) {
    int grade = raise_grade(r, x, r->grades[x]), count = 1, at = 0;
    bool calm = grade <= r->skip_grade;
    if (calm && grade == 0)
        count += count_zeros(r->grades + x + 1, r->busy_above + x + 2);
    if (calm && (at = code_flag(r, cell, count, grade)) == count)
        return count;
    trc_visit visit;
    trc_visit_start(&visit, &r->walk, cell + at);
    visit.flagged = calm;
    r->busy[x + at] = trc_code_details(&r->walk, &visit);
    trc_visit_settle(&visit, &r->walk);
    return at + 1;
}

static void split_level(row_walk *r) {
    const trc_level *level = r->walk.level;
    uint8_t empty = r->walk.pyramid->shape.bridged ? 0xFF : TRC_HOLE;
    size_t width = (size_t)level->width;
    memset(r->tallies, 0, sizeof r->tallies);
    memset(r->busy - 1, 0, width + 2);
    for (int y = 0; y < level->height; y++) {
        uint8_t *recycled = r->busy_above;
        r->busy_above = r->busy;
        r->busy = recycled;
        memset(r->busy - 1, 0, width + 2);
        trc_predict_row(&r->walk, y, r->grades);
        for (int x = 0; x < level->width;) {
            int32_t cell = y * level->width + x;
            if (r->grades[x] != TRC_UNGRADED) {
                x += split_plain(r, x, cell);
                continue;
            }
            if (level->walls[cell] != empty)
                split_walled(r, x, cell);
            x++;
        }
    }
}

static void enter_level(trc_walk *walk, int k, bool coded) {
    trc_pyramid *pyramid = walk->pyramid;
    walk->level = &pyramid->shape.levels[k];
    walk->coarse = pyramid->values.levels[k];
    walk->fine = pyramid->values.levels[k - 1];
    walk->coded = coded;
    int32_t mass = 1 << 2 * (k < 15 ? k - 1 : 14);
    trc_split_of_masses(&walk->plain_split, (int32_t[]){mass, mass, mass, mass}, walk->step);
    if (k > 1)
        memset(pyramid->traces.levels[k - 1], 0,
               (size_t)trc_node_count(walk->level - 1) * sizeof(int32_t));
    if (pyramid->predicted) {
        int32_t *restrict changes = pyramid->changes.levels[k];
        const int32_t *reference = pyramid->reference.levels[k], *values = walk->coarse;
        for (int32_t node = 0, count = trc_node_count(walk->level); node < count; node++)
            changes[node] = values[node] - reference[node];
    }
}

static void round_to_samples(const trc_plane *frame, int shift) {
    int32_t *restrict samples = frame->samples, half = 1 << shift >> 1;
    const uint8_t *holes = frame->holes;
    for (size_t i = 0, pixels = trc_plane_pixels(frame); i < pixels; i++)
        samples[i] = (int32_t)(((uint32_t)samples[i] + (uint32_t)half) >> shift) & (holes[i] - 1);
}

TRC_WIDEN(round_to_samples, (const trc_plane *frame, int shift), (frame, shift))

void trc_code_pyramid(trc_pyramid *pyramid, trc_coder *coder, const trc_samples_header *header,
                      trc_chooser *chooser, const trc_plane *frame) {
    int shift = trc_value_shift(frame), top = pyramid->shape.top;
    size_t row = (size_t)frame->width + TRC_ROW_PADDING;
    row_walk r = {.walk = {.pyramid = pyramid,
                           .coder = coder,
                           .chooser = chooser,
                           .step = trc_step_of(header->step_code),
                           .low = frame->lowest << shift,
                           .high = frame->highest << shift,
                           .shift = shift},
                  .grades = pyramid->rows,
                  .busy = pyramid->rows + row + 1,
                  .busy_above = pyramid->rows + 2 * row + 1};
    if (top)
        memset(pyramid->traces.levels[top], 0,
               (size_t)trc_node_count(&pyramid->shape.levels[top]) * sizeof(int32_t));
    trc_code_roots(&r.walk, top);
    for (int k = top; k > 0; k--) {
        enter_level(&r.walk, k, k > header->finest);
        /* A coarse node is one of few, and what it gains passes to all below it. */
        r.skip_grade = header->skip_grade - (k > 1 ? k : 0);
        split_level(&r);
        trc_code_roots(&r.walk, k - 1);
    }
    TRC_WIDEST(pyramid->shape.simd, round_to_samples)(frame, shift);
}
