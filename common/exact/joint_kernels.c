/* The joint method's scan, in both directions. */
#include <math.h>

#include "common/entropy/meter.h"
#include "common/exact/joint_blocks.h"
#include "common/exact/joint_model.h"
#include "common/exact/joint_rans.h"

enum {
    LANES = TRC_JOINT_LANES,
    SKEW = TRC_JOINT_SKEW,
    REACH = 2 * SKEW, /* steps back to the farthest neighbour */
    RING = 8,         /* steps kept */
    FIRST_LARGE_TOKEN = TRC_FIRST_ERROR_TOKEN + TRC_DIRECT_TOKENS
};

static const trc_joint_border UNVISITED = {.hole = -1};

typedef struct {
    trc_joint_step ring[RING];
    trc_joint_block steps, rows;
    uint32_t states[LANES];
    int16_t inside[LANES]; /* flags of the lanes that lie in the plane */
    trc_joint *joint;
    trc_plane stripe;
    int top, x; /* of lane 0 */
    trc_raw_bits *bits;
    const uint8_t *next_word;
} scan;

/* ---- Steps ---- */

TRC_INLINE void load_border(trc_joint_step *step, const trc_joint_border *border) {
    memcpy(&TRC_LANE(step->rank, -2), border->ranks, sizeof border->ranks);
    TRC_LANE(step->hole, -1) = border->hole;
    TRC_LANE(step->error, -1) = border->error;
    TRC_LANE(step->mean_error, -1) = border->mean_error;
}

TRC_INLINE void store_border(const trc_joint_step *step, trc_joint_border *border) {
    memcpy(border->ranks, &TRC_LANE(step->rank, LANES - 2), sizeof border->ranks);
    border->hole = TRC_LANE(step->hole, LANES - 1);
    border->error = TRC_LANE(step->error, LANES - 1);
    border->mean_error = TRC_LANE(step->mean_error, LANES - 1);
}

TRC_INLINE void write_step(scan *s, trc_joint_step *step, const trc_joint_estimate *e,
                           const int16_t *ranks, const int16_t *holes) {
    uint16_t symbols[LANES], folded[LANES];
    int16_t large[LANES];
    TRC_EACH_JOINT_LANE(i) {
        int16_t negated = trc_negate_if16(trc_sub16(e->centre[i], ranks[i]), e->flip[i]);
        folded[i] = (uint16_t)((2 * negated ^ negated >> 15) & ~holes[i]);
        large[i] = trc_flag16(folded[i] >= TRC_DIRECT_TOKENS);
        symbols[i] = (uint16_t)(e->context[i] * TRC_TOKENS + folded[i] +
                                (TRC_FIRST_ERROR_TOKEN & ~holes[i]));
        trc_joint_record(step, e, i, ranks[i], holes[i]);
    }
    trc_buffer *stream = &s->joint->stream;
    uint16_t *listed = memcpy(stream->data + stream->size, symbols, sizeof symbols);
    stream->size += sizeof symbols;
    TRC_EACH_OF(i, trc_joint_mask_of(large))
        listed[i] = (uint16_t)(symbols[i] - folded[i] + trc_write_large(s->bits, folded[i]));
}

static void charge(const scan *s, size_t lane, double bits) {
    trc_meter_add(s->joint->meter, s->x - SKEW * (int)lane, s->top + (int)lane, 1, 1, bits);
}

/* Charges each lane for the token that it is about to read. */
static void charge_tokens(const scan *s, const int16_t *contexts) {
    for (size_t i = 0; i < LANES; i++) {
        uint32_t slot = (uint32_t)contexts[i] * TRC_JOINT_SLOTS + s->states[i] % TRC_JOINT_SLOTS;
        charge(s, i, TRC_JOINT_SLOT_BITS - log2(s->joint->entries[slot] >> TRC_ENTRY_FREQUENCY));
    }
}

/* Replaces escapes by their tokens, and the tokens of large errors by the folded error plus
 * TRC_FIRST_ERROR_TOKEN. */
static void read_rare_tokens(scan *s, uint64_t lanes, int16_t *tokens, int16_t *holes) {
    TRC_EACH_OF(i, lanes) {
        uint32_t token = (uint32_t)tokens[i];
        if (token == TRC_ESCAPE_TOKEN) {
            token = (uint32_t)trc_min(*s->next_word++, TRC_JOINT_TOKENS - 1);
            holes[i] = trc_flag16(token < TRC_FIRST_ERROR_TOKEN);
        }
        if (s->joint->meter)
            charge(s, i,
                   8 * (tokens[i] == TRC_ESCAPE_TOKEN) +
                       (token < FIRST_LARGE_TOKEN
                            ? 0
                            : trc_raw_bits_of(token - TRC_FIRST_ERROR_TOKEN)));
        if (token >= FIRST_LARGE_TOKEN)
            token = trc_read_large(s->bits, token - TRC_FIRST_ERROR_TOKEN) + TRC_FIRST_ERROR_TOKEN;
        tokens[i] = (int16_t)token;
    }
}

TRC_INLINE void read_step(scan *s, trc_joint_step *step, const trc_joint_estimate *e,
                          int16_t *ranks, int16_t *holes) {
    int16_t tokens[LANES], rare[LANES];
    const trc_buffer *stream = &s->joint->stream;
    const uint8_t *end = stream->data + stream->size;
    if (__builtin_expect(s->joint->meter != NULL, 0))
        charge_tokens(s, e->context);
    s->next_word = trc_decode_tokens(s->joint->entries, s->states, e->context,
                                     s->next_word < end ? s->next_word : end, tokens);
    TRC_EACH_JOINT_LANE(i) {
        holes[i] = trc_flag16(tokens[i] == TRC_HOLE_TOKEN);
        rare[i] = (int16_t)(trc_flag16(tokens[i] == TRC_ESCAPE_TOKEN) |
                            trc_flag16(tokens[i] >= FIRST_LARGE_TOKEN));
    }
    uint64_t lanes = trc_joint_mask_of(rare);
    if (lanes)
        read_rare_tokens(s, lanes, tokens, holes);
    TRC_EACH_JOINT_LANE(i) {
        uint16_t folded = (uint16_t)(tokens[i] - TRC_FIRST_ERROR_TOKEN);
        int16_t negated = (int16_t)(folded >> 1 ^ -(folded & 1));
        ranks[i] = trc_sub16(e->centre[i], trc_negate_if16(negated, e->flip[i]));
        trc_joint_record(step, e, i, ranks[i], holes[i]);
    }
}

/* Marks the lanes that enter and leave the plane when lane 0 comes to x. */
TRC_INLINE void move_edges(scan *s, int x) {
    if (x % SKEW == 0 && x < SKEW * s->stripe.height)
        s->inside[x / SKEW] = -1;
    if (x >= s->stripe.width)
        s->inside[(x - s->stripe.width) / SKEW] = 0;
}

TRC_INLINE void code_step(scan *s, bool writing, int t) {
    trc_joint_step *past[REACH + 1];
    TRC_UNROLLED
    for (int n = 0; n <= REACH; n++)
        past[n] = &s->ring[(unsigned)(t - n) % RING];
    s->x = TRC_JOINT_FIRST_X + t;
    trc_joint_estimate estimate;
    load_border(past[0], &s->joint->borders[t + TRC_JOINT_LAG]);
    trc_joint_predict(past, s->inside, &estimate);
    move_edges(s, s->x + 1);
    size_t at = (size_t)t % TRC_BLOCK_STEPS * LANES;
    if (writing)
        write_step(s, past[0], &estimate, s->steps.ranks + at, s->steps.holes + at);
    else
        read_step(s, past[0], &estimate, s->steps.ranks + at, s->steps.holes + at);
    store_border(past[0], &s->joint->borders[t]);
}

/* ---- The plane ---- */

static void count_symbols(trc_joint *joint, size_t from) {
    for (size_t at = from; at < joint->stream.size; at += LANES * sizeof(uint16_t)) {
        const uint16_t *symbols = (const void *)(joint->stream.data + at);
        TRC_UNROLLED
        for (int i = 0; i < LANES; i++)
            joint->counts[i % TRC_HISTOGRAMS][symbols[i]]++;
    }
}

/* Makes the steps before step t unvisited, but for the rows of the stripe above. */
static void forget_steps(scan *s, int t) {
    for (int n = t - REACH; n < t; n++) {
        trc_joint_step *step = memset(&s->ring[(unsigned)n % RING], 0, sizeof *step);
        memset(&step->hole, 0xff, sizeof step->hole);
        load_border(step, &s->joint->borders[n + TRC_JOINT_LAG]);
    }
}

/* Returns how many steps the stripe has. */
static int start_stripe(scan *s, const trc_plane *plane, int top) {
    size_t offset = (size_t)top * (size_t)plane->width;
    s->top = top;
    s->stripe = (trc_plane){plane->width, trc_min(plane->height - top, LANES),
                            .samples = plane->samples + offset, .holes = plane->holes + offset};
    for (int t = 0; !top && t < plane->width + 2 * TRC_JOINT_LAG; t++)
        s->joint->borders[t] = UNVISITED;
    forget_steps(s, 0);
    return plane->width + SKEW * s->stripe.height;
}

static void skip_steps(scan *s, int first, int end) {
    forget_steps(s, end);
    for (int t = first; t < end; t++) {
        s->joint->borders[t] = UNVISITED;
        move_edges(s, TRC_JOINT_FIRST_X + t + 1);
    }
}

static void list_symbols(trc_joint *joint, const trc_plane *ranks, trc_raw_bits *bits) {
    scan s = {.joint = joint, .bits = bits};
    for (int top = 0; top < ranks->height; top += LANES) {
        for (int first = 0, steps = start_stripe(&s, ranks, top); first < steps;
             first += TRC_BLOCK_STEPS) {
            int end = trc_min(first + TRC_BLOCK_STEPS, steps);
            bool skipped = trc_load_block(&s.stripe, first, &s.rows);
            trc_put_raw_bits(bits, skipped, 1);
            if (skipped) {
                skip_steps(&s, first, end);
                continue;
            }
            size_t listed = joint->stream.size;
            trc_transpose_block(&s.rows, LANES, &s.steps);
            for (int t = first; t < end; t++)
                code_step(&s, true, t);
            count_symbols(joint, listed);
        }
    }
}

/* A step spends much of its time waiting for the one before, so the last block's rows are stored
 * between the steps of this one. After the last block comes an empty one. */
static void read_stripe(scan *s, int steps) {
    const trc_joint_block *rows = NULL;
    for (int first = 0; first < steps + TRC_BLOCK_STEPS; first += TRC_BLOCK_STEPS) {
        int end = trc_min(first + TRC_BLOCK_STEPS, steps);
        bool skipped = first >= steps || trc_get_raw_bits(s->bits, 1);
        if (skipped)
            skip_steps(s, first, end);
        for (int n = 0; n < TRC_BLOCK_STEPS; n++) {
            if (!skipped && first + n < end)
                code_step(s, false, first + n);
            for (int lane = n; lane < s->stripe.height; lane += TRC_BLOCK_STEPS)
                trc_store_row(rows, &s->joint->levels, first - TRC_BLOCK_STEPS, lane, &s->stripe);
        }
        rows = skipped ? NULL : &s->rows;
        if (!skipped)
            trc_transpose_block(&s->steps, TRC_BLOCK_STEPS, &s->rows);
    }
}

static void read_plane(trc_joint *joint, const trc_plane *plane, trc_raw_bits *bits) {
    scan s = {.joint = joint, .bits = bits, .next_word = joint->stream.data};
    memcpy(s.states, joint->states, sizeof s.states);
    for (int top = 0; top < plane->height; top += LANES)
        read_stripe(&s, start_stripe(&s, plane, top));
}

/* ---- rANS ---- */

TRC_INLINE int last_lane(uint64_t mask) {
    return LANES - 1 - __builtin_clzll(mask);
}

/* rANS encodes backwards, so a step's escapes come before its words, and both from the last lane.
 */
static uint8_t *write_words(trc_joint *joint, uint8_t *end) {
    uint32_t states[LANES];
    TRC_EACH_JOINT_LANE(i)
    states[i] = TRC_JOINT_FLOOR;
    const uint16_t *first = (const void *)joint->stream.data;
    for (const uint16_t *symbols = first + joint->stream.size / sizeof *first; symbols > first;) {
        trc_slot_range ranges[LANES];
        uint16_t words[LANES];
        symbols -= LANES;
        for (uint64_t left = trc_find_ranges(joint, symbols, ranges); left;
             left ^= UINT64_C(1) << last_lane(left))
            *--end = (uint8_t)(symbols[last_lane(left)] % TRC_TOKENS);
        end = trc_put_words(trc_encode_tokens(states, ranges, words), words, end);
    }
    memcpy(joint->states, states, sizeof states);
    return end;
}

static void fill_entries(trc_joint *joint) {
    uint32_t *entries = joint->entries;
    for (int first = 0; first < TRC_JOINT_SYMBOLS; first += TRC_TOKENS) {
        for (uint32_t token = 0; token < TRC_JOINT_TOKENS; token++) {
            uint32_t frequency = joint->ranges[first + token] >> 16;
            uint32_t entry = frequency << TRC_ENTRY_FREQUENCY | token;
            /* Whole vectors are written, and the next token overwrites the excess. */
            for (uint32_t offset = 0; offset < frequency; offset += TRC_LANES)
                TRC_EACH_LANE(i)
                    (entries + offset)[i] = entry + ((offset + (uint32_t)i) << TRC_ENTRY_OFFSET);
            entries += frequency;
        }
    }
}

const trc_joint_kernels TRC_KERNEL(trc_joint_kernels) = {list_symbols, write_words, fill_entries,
                                                         read_plane};
