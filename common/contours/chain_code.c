/* Codes each contour as the distance in raster order to its first corner, then as a chain of moves.
 */
#include "common/contours/chain_code.h"

#include "common/bitstream/bits.h"
#include "common/dsp/minmax.h"
#include "common/entropy/meter.h"

enum {
    MEMORY = 60,
    GAP_LENGTH_BITS = 5,
    SHAPE_CONTEXTS = 224,  /* for a corner with all ways open, by the runs that led to it */
    BLOCKED_CONTEXTS = 48, /* for a corner beside a hole or a settled corner */
    RAGGED = 128 /* the raggedness of a chain with a quick repeated turn in one move of 32 */
};

/* Whether a corner has no crack yet, one, or more. */
enum { STARTING, PASSING, MEETING, ARRIVALS };

typedef struct {
    trc_bit_model more, gap_lengths[1 << GAP_LENGTH_BITS];
    trc_bit_model single[1 << TRC_WAYS][SHAPE_CONTEXTS + BLOCKED_CONTEXTS][TRC_WAYS];
    trc_bit_model multiple[ARRIVALS][1 << TRC_WAYS];
} contexts;

typedef struct {
    uint16_t *corner;
    int heading, last_turn; /* 1 right, -1 left */
    int runs[3];            /* lengths of straight runs, the current one first */
    int raggedness;
} chain;

typedef struct {
    const trc_corners *corners;
    trc_coder coder;
    const uint16_t *start; /* corners before it are settled, though not marked */
    contexts contexts;
    int branch_count;
    struct {
        uint32_t position; /* from the start */
        uint8_t heading;
    } branches[TRC_MAX_BRANCHES];
} chain_coder;

/* This coder orders the ways by likelihood: straight, the other turn, the same turn. */
static inline int heading_of(const chain *c, int way) {
    return (c->heading + (way == 0 ? 0 : way == 1 ? -c->last_turn : c->last_turn)) & 3;
}

/* Turns a set of headings into a set of ways. */
static inline unsigned ways_among(const chain *c, unsigned headings) {
    return (headings >> heading_of(c, 0) & 1) | (headings >> heading_of(c, 1) & 1) << 1 |
           (headings >> heading_of(c, 2) & 1) << 2;
}

static inline int shape_context(const chain *c) {
    int run = c->runs[0], excess = run - c->runs[2];
    int context = trc_min(run, 4) + (run > 7) + (run > 20);
    context = context << 2 | ((c->runs[1] > 1) + (c->runs[1] > 2) + (c->runs[1] > 3));
    context = context << 2 | ((excess > -2) + (excess > -1) + (excess > 0));
    return context << 1 | (c->raggedness > RAGGED);
}

/* Returns the headings of the corner's new cracks. A bin for each way says whether it is the single
 * new crack, as one usually is. If none is, a second bin for each says whether it is a crack. */
static inline unsigned code_corner(chain_coder *k, const chain *c) {
    unsigned before_start = (c->corner - k->corners->stride < k->start) << TRC_NORTH |
                            (c->corner == k->start) << TRC_WEST;
    unsigned open = ways_among(c, trc_open_headings(k->corners, c->corner) & ~before_start);
    unsigned source = trc_coder_writes(&k->coder)
                          ? ways_among(c, trc_source_headings(k->corners, c->corner)) & open
                          : 0;
    unsigned known = *c->corner & TRC_CORNER_CRACKS;
    int arrival = (known != 0) + ((known & (known - 1)) != 0);
    bool at_hole = *c->corner & TRC_CORNER_HOLES;
    int context = open == 7 && !at_hole ? shape_context(c)
                                        : SHAPE_CONTEXTS + (2 * arrival + at_hole) * 8 + (int)open;
    trc_bit_model *single =
        k->contexts.single[ways_among(c, *c->corner >> TRC_CORNER_PREDICTED_SHIFT)][context];
    for (int way = 0; way < TRC_WAYS; way++)
        if (open >> way & 1 &&
            trc_code_adaptive(&k->coder, source == 1U << way, single + way, MEMORY))
            return 1U << heading_of(c, way);
    unsigned found = 0;
    for (int way = 0, earlier = 0; way < TRC_WAYS; way++) {
        trc_bit_model *multiple = &k->contexts.multiple[arrival][(1 << way) + earlier];
        if (open >> way & 1 && trc_code_adaptive(&k->coder, source >> way & 1, multiple, MEMORY)) {
            earlier |= 1 << way;
            found |= 1U << heading_of(c, way);
        }
    }
    return found;
}

static inline void move(const chain_coder *k, chain *c, int heading) {
    int turn = (heading - c->heading) & 3, last_turn = 2 - turn;
    int ragged = (last_turn == c->last_turn) & (c->runs[0] <= 2);
    c->raggedness += (ragged * 32 * RAGGED - c->raggedness) >> 5;
    if (turn) {
        c->last_turn = last_turn;
        c->runs[2] = c->runs[1];
        c->runs[1] = c->runs[0];
        c->runs[0] = 0;
    }
    c->runs[0]++;
    c->heading = heading;
    c->corner += k->corners->steps[heading];
}

/* Goes straight on if it can, and leaves any other cracks for later. */
static inline int take_branch(chain_coder *k, const chain *c, unsigned found) {
    int taken = found >> c->heading & 1 ? c->heading : __builtin_ctz(found);
    for (found ^= 1U << taken; found && k->branch_count < TRC_MAX_BRANCHES; found &= found - 1) {
        k->branches[k->branch_count].position = (uint32_t)(c->corner - k->start);
        k->branches[k->branch_count++].heading = (uint8_t)__builtin_ctz(found);
    }
    return taken;
}

static void code_contour(chain_coder *k, uint16_t *start) {
    k->start = start;
    chain c = {start, TRC_EAST, .last_turn = 1};
    for (;;) {
        unsigned found = code_corner(k, &c);
        ptrdiff_t at = c.corner - k->corners->origin, stride = k->corners->stride;
        if (trc_is_metered(&k->coder))
            trc_charge(&k->coder, (int)(at % stride), (int)(at / stride), 1, 1);
        trc_settle_corner(k->corners, c.corner, found);
        if (found)
            move(k, &c, take_branch(k, &c, found));
        while (*c.corner & TRC_CORNER_SETTLED) {
            if (k->branch_count == 0)
                return;
            int last = --k->branch_count;
            c = (chain){start + k->branches[last].position, k->branches[last].heading,
                        .last_turn = 1};
            move(k, &c, c.heading);
        }
    }
}

/* Codes the gap's bit length by a binary tree of contexts, then its lower bits in bypass. */
static uint32_t code_gap(chain_coder *k, uint32_t gap) {
    int node = 1, length = trc_bit_length(gap);
    for (int bit = GAP_LENGTH_BITS; bit-- > 0;)
        node = 2 * node + trc_code_adaptive(&k->coder, length >> bit & 1,
                                            &k->contexts.gap_lengths[node], MEMORY);
    length = node - (1 << GAP_LENGTH_BITS);
    return length ? 1U << (length - 1) | trc_code_bits(&k->coder, gap, length - 1) : 0;
}

/* The position in raster order, from `from` on, of a writer's next start; or -1. */
static int64_t find_start(const trc_corners *corners, int64_t from) {
    int64_t across = corners->width + 1;
    uint16_t *corner = corners->origin + from / across * corners->stride + from % across;
    for (; (corner = trc_next_source_corner(corners, corner)); corner++)
        if (!(*corner & TRC_CORNER_SETTLED)) {
            ptrdiff_t offset = corner - corners->origin;
            return offset / corners->stride * across + offset % corners->stride;
        }
    return -1;
}

static void reset_contexts(contexts *m) {
    static const trc_bit_model SINGLE[TRC_WAYS] = {{0, 1}, {20000, 2}, {10000, 1}};
    memset(m, 0, sizeof *m);
    for (int predicted = 0; predicted < 1 << TRC_WAYS; predicted++)
        for (int context = 0; context < SHAPE_CONTEXTS + BLOCKED_CONTEXTS; context++)
            memcpy(m->single[predicted][context], SINGLE, sizeof SINGLE);
}

/* The coder is copied, and all calls are inlined, so that its state can stay in registers. */
__attribute__((flatten)) void trc_code_chains(const trc_corners *corners, trc_coder *coder) {
    chain_coder k;
    k.corners = corners;
    k.coder = *coder;
    k.branch_count = 0;
    reset_contexts(&k.contexts);
    int64_t across = corners->width + 1, end = across * (corners->height + 1);
    for (int64_t position = 0; position < end; position++) {
        int64_t next = trc_coder_writes(coder) ? find_start(corners, position) : -1;
        if (!trc_code_adaptive(&k.coder, next >= 0, &k.contexts.more, MEMORY))
            break;
        position += code_gap(&k, (uint32_t)(next - position));
        if (position >= end)
            break;
        uint16_t *start = corners->origin + position / across * corners->stride + position % across;
        if (!(*start & TRC_CORNER_SETTLED))
            code_contour(&k, start);
    }
    *coder = k.coder;
}
