/* The joint method, which codes holes and 16-bit ranks in one scan. It is the fast method cut down
 * until every value fits 16 bits and a token takes one table look-up, on a wavefront of 64 lanes.
 * The body is the raw bits, and then the rANS words with the escaped tokens among them. */
#ifndef TRC_EXACT_JOINT_H
#define TRC_EXACT_JOINT_H

#include "common/exact/frequencies.h"
#include "common/exact/lanes.h"
#include "common/exact/levels.h"
#include "common/exact/tokens.h"
#include "common/plane.h"
#include "common/terrace.h"

enum {
    TRC_JOINT_LANES = 64,
    TRC_JOINT_SKEW = 2, /* pixels by which a row lags the one above */
    TRC_JOINT_LAG = TRC_JOINT_SKEW * TRC_JOINT_LANES,
    TRC_JOINT_CONTEXTS = 90, /* context 0 is for lanes outside the plane */
    TRC_JOINT_SYMBOLS = TRC_JOINT_CONTEXTS * TRC_TOKENS,
    TRC_JOINT_SLOT_BITS = 10,
    TRC_JOINT_SLOTS = 1 << TRC_JOINT_SLOT_BITS,
    TRC_JOINT_FLOOR = 1 << 15, /* states lie from here to 2^31, so that they are signed numbers */
    TRC_JOINT_STEP_BYTES = 3 * TRC_JOINT_LANES, /* the most words and escapes that a step has */
    /* A token that is this much rarer than its context is cheaper escaped than with a slot. */
    TRC_JOINT_RARITY = 3 * TRC_JOINT_SLOTS
};

/* The tokens of errors, as tokens.h has them, follow these two. */
enum { TRC_HOLE_TOKEN, TRC_ESCAPE_TOKEN, TRC_FIRST_ERROR_TOKEN, TRC_JOINT_TOKENS = 42 };

/* A reader's entry for a slot has the token in its low byte, and above that these two fields. */
enum { TRC_ENTRY_OFFSET = 8, TRC_ENTRY_FREQUENCY = 20 };

/* Set in a writer's range for a token that is escaped; the rest is the escape's range. */
enum { TRC_ESCAPED = 1 << 15 };

#define TRC_EACH_JOINT_LANE(i) TRC_EACH_LANE_OF(i, TRC_JOINT_LANES)

/* What the next stripe needs of a step: its last lane, and the rank of the lane before. */
typedef struct {
    int16_t ranks[2], hole, error, mean_error;
} trc_joint_border;

/* Working memory for planes of one width. */
typedef struct {
    trc_slot_range ranges[TRC_JOINT_SYMBOLS];
    uint32_t states[TRC_JOINT_LANES];
    /* Writing: 16 bits for each lane of each step. Reading: the words, and then zeros. */
    trc_buffer stream;
    trc_levels levels;      /* reading */
    const trc_meter *meter; /* reading; or NULL */
    union {
        uint32_t counts[TRC_HISTOGRAMS][TRC_JOINT_SYMBOLS];                 /* writing */
        uint32_t entries[TRC_JOINT_CONTEXTS * TRC_JOINT_SLOTS + TRC_LANES]; /* reading */
    };
    trc_joint_border borders[]; /* one for each step of a stripe, and TRC_JOINT_LAG more */
} trc_joint;

trc_joint *trc_joint_create(int width);
void trc_joint_destroy(trc_joint *joint);

/* Ranks must be under 2^16. An encoder gives TRC_JOINT_RARITY for `rarity`. */
void trc_joint_write(trc_joint *joint, trc_simd simd, const trc_plane *ranks, uint32_t rarity,
                     trc_coder *coder, trc_buffer *body);
/* Fills the plane's holes and samples. It writes one entry past a list of levels. */
terrace_status trc_joint_read(trc_joint *joint, trc_simd simd, const trc_levels *levels,
                              trc_plane *plane, trc_coder *coder, const uint8_t *body, size_t size);

typedef struct {
    /* Writes the raw bits, and lists and counts the symbols. */
    void (*list_symbols)(trc_joint *joint, const trc_plane *ranks, trc_raw_bits *bits);
    /* Codes the listed symbols into bytes that end at `end`, and returns where they begin. They may
     * overwrite the symbols if `end` is past them by a byte for each escape and a step's bytes. */
    uint8_t *(*write_words)(trc_joint *joint, uint8_t *end);
    void (*fill_entries)(trc_joint *joint);
    void (*read)(trc_joint *joint, const trc_plane *plane, trc_raw_bits *bits);
} trc_joint_kernels;
TRC_DECLARE_KERNELS(trc_joint_kernels)

#endif
