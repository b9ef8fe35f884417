/* Codes each piece of contour as the distance to its first corner, then as a chain of moves. */
#include "common/contours/counted.h"

#include <string.h>

#include "common/bitstream/bits.h"

enum {
    MEMORY = 60,
    GAP_LENGTH_BITS = 5,
    SHAPES = 224,   /* contexts of a corner in the open, by the runs that led to it */
    OBSTACLES = 48, /* and of one by a hole or a settled corner */
    RAGGED = 128    /* a chain that turns the same way twice in over a 32nd of its moves */
};

/* Whether a corner has no crack yet, one, or more. */
enum { STARTING, PASSING, MEETING, ARRIVALS };

typedef struct {
    trc_bit_model more, gap_lengths[1 << GAP_LENGTH_BITS];
    trc_bit_model only[1 << TRC_WAYS][SHAPES + OBSTACLES][TRC_WAYS];
    trc_bit_model each[ARRIVALS][1 << TRC_WAYS];
} models;

typedef struct {
    uint16_t *corner;
    int heading, hand; /* the last turn: 1 right, -1 left */
    int runs[3];       /* lengths of straight runs, the present one first */
    int raggedness;
} chain;

typedef struct {
    const trc_corners *corners;
    trc_coder coder;
    const uint16_t *start; /* corners before it are settled, though not marked */
    models models;
    int branch_count;
    struct {
        uint32_t place; /* from the start */
        uint8_t heading;
    } branches[TRC_MOST_BRANCHES];
} counted;

/* Straight on, the other way from the last turn, and the same way again: the likeliest first. */
static inline int heading_of(const chain *c, int way) {
    return (c->heading + (way == 0 ? 0 : way == 1 ? -c->hand : c->hand)) & 3;
}

/* Turns a set of headings into a set of ways. */
static inline unsigned ways_among(const chain *c, unsigned headings) {
    return (headings >> heading_of(c, 0) & 1) | (headings >> heading_of(c, 1) & 1) << 1 |
           (headings >> heading_of(c, 2) & 1) << 2;
}

static inline int shape_of(const chain *c) {
    int run = c->runs[0], excess = run - c->runs[2];
    int shape = (run < 4 ? run : 4) + (run > 7) + (run > 20);
    shape = shape << 2 | ((c->runs[1] > 1) + (c->runs[1] > 2) + (c->runs[1] > 3));
    shape = shape << 2 | ((excess > -2) + (excess > -1) + (excess > 0));
    return shape << 1 | (c->raggedness > RAGGED);
}

/* Returns the headings of the corner's new cracks. */
static inline unsigned code_corner(counted *k, const chain *c) {
    unsigned open = trc_open_headings(k->corners, c->corner);
    open &= ~((c->corner - k->corners->stride < k->start) << TRC_NORTH | (c->corner == k->start)
                                                                             << TRC_WEST);
    open = ways_among(c, open);
    unsigned truth = trc_coder_writes(&k->coder)
                         ? ways_among(c, trc_true_headings(k->corners, c->corner)) & open
                         : 0;
    unsigned known = *c->corner & TRC_CORNER_CRACKS;
    int arrival = (known != 0) + ((known & (known - 1)) != 0);
    bool at_hole = *c->corner & TRC_CORNER_HOLES;
    int shape =
        open == 7 && !at_hole ? shape_of(c) : SHAPES + (2 * arrival + at_hole) * 8 + (int)open;
    trc_bit_model *only =
        k->models.only[ways_among(c, *c->corner >> TRC_CORNER_PREDICTED_SHIFT)][shape];
    for (int way = 0; way < TRC_WAYS; way++)
        if (open >> way & 1 && trc_code_adaptive(&k->coder, truth == 1U << way, only + way, MEMORY))
            return 1U << heading_of(c, way);
    unsigned found = 0;
    for (int way = 0, earlier = 0; way < TRC_WAYS; way++) {
        trc_bit_model *each = &k->models.each[arrival][(1 << way) + earlier];
        if (open >> way & 1 && trc_code_adaptive(&k->coder, truth >> way & 1, each, MEMORY)) {
            earlier |= 1 << way;
            found |= 1U << heading_of(c, way);
        }
    }
    return found;
}

static inline void move(const counted *k, chain *c, int heading) {
    int turn = (heading - c->heading) & 3, hand = 2 - turn;
    int ragged = (hand == c->hand) & (c->runs[0] <= 2);
    c->raggedness += (ragged * 32 * RAGGED - c->raggedness) >> 5;
    if (turn) {
        c->hand = hand;
        c->runs[2] = c->runs[1];
        c->runs[1] = c->runs[0];
        c->runs[0] = 0;
    }
    c->runs[0]++;
    c->heading = heading;
    c->corner += k->corners->steps[heading];
}

/* Goes straight on if it can, and leaves any other cracks for later. */
static inline int fork_paths(counted *k, const chain *c, unsigned found) {
    int taken = found >> c->heading & 1 ? c->heading : __builtin_ctz(found);
    for (found ^= 1U << taken; found && k->branch_count < TRC_MOST_BRANCHES; found &= found - 1) {
        k->branches[k->branch_count].place = (uint32_t)(c->corner - k->start);
        k->branches[k->branch_count++].heading = (uint8_t)__builtin_ctz(found);
    }
    return taken;
}

static void code_piece(counted *k, uint16_t *start) {
    k->start = start;
    chain c = {start, TRC_EAST, .hand = 1};
    for (;;) {
        unsigned found = code_corner(k, &c);
        trc_settle_corner(k->corners, c.corner, found);
        if (found)
            move(k, &c, fork_paths(k, &c, found));
        while (*c.corner & TRC_CORNER_SETTLED) {
            if (k->branch_count == 0)
                return;
            int last = --k->branch_count;
            c = (chain){start + k->branches[last].place, k->branches[last].heading, .hand = 1};
            move(k, &c, c.heading);
        }
    }
}

/* Its length in bits by a tree of models, then its bits below the top one. */
static uint32_t code_gap(counted *k, uint32_t gap) {
    int node = 1, length = trc_bit_length(gap);
    for (int bit = GAP_LENGTH_BITS; bit-- > 0;)
        node = 2 * node + trc_code_adaptive(&k->coder, length >> bit & 1,
                                            &k->models.gap_lengths[node], MEMORY);
    length = node - (1 << GAP_LENGTH_BITS);
    return length ? 1U << (length - 1) | trc_code_bits(&k->coder, gap, length - 1) : 0;
}

/* The place in raster order, from `from` on, of a writer's next start; or -1. */
static int64_t find_start(const trc_corners *corners, int64_t from) {
    int64_t across = corners->width + 1;
    uint16_t *corner = corners->origin + from / across * corners->stride + from % across;
    for (; (corner = trc_next_true_corner(corners, corner)); corner++)
        if (!(*corner & TRC_CORNER_SETTLED)) {
            ptrdiff_t offset = corner - corners->origin;
            return offset / corners->stride * across + offset % corners->stride;
        }
    return -1;
}

static void prime(models *m) {
    static const trc_bit_model ONLY[TRC_WAYS] = {{0, 1}, {20000, 2}, {10000, 1}};
    memset(m, 0, sizeof *m);
    for (int predicted = 0; predicted < 1 << TRC_WAYS; predicted++)
        for (int shape = 0; shape < SHAPES + OBSTACLES; shape++)
            memcpy(m->only[predicted][shape], ONLY, sizeof ONLY);
}

static void code_pieces(const trc_corners *corners, trc_coder *coder) {
    counted k;
    k.corners = corners;
    k.coder = *coder;
    k.branch_count = 0;
    prime(&k.models);
    int64_t across = corners->width + 1, end = across * (corners->height + 1);
    for (int64_t place = 0; place < end; place++) {
        int64_t next = trc_coder_writes(coder) ? find_start(corners, place) : -1;
        if (!trc_code_adaptive(&k.coder, next >= 0, &k.models.more, MEMORY))
            break;
        place += code_gap(&k, (uint32_t)(next - place));
        if (place >= end)
            break;
        uint16_t *start = corners->origin + place / across * corners->stride + place % across;
        if (!(*start & TRC_CORNER_SETTLED))
            code_piece(&k, start);
    }
    *coder = k.coder;
}
TRC_WIDEN(code_pieces, (const trc_corners *corners, trc_coder *coder), (corners, coder))

void trc_code_counted(const trc_corners *corners, trc_coder *coder) {
    TRC_WIDEST(corners->simd, code_pieces)(corners, coder);
}
