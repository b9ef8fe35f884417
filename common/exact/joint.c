/* The joint method's syntax around its tokens. */
#include "common/exact/joint.h"

#include <stdlib.h>

#include "common/entropy/integers.h"

static const trc_alphabet ALPHABET = {TRC_JOINT_CONTEXTS, TRC_JOINT_TOKENS, TRC_JOINT_SLOTS};

trc_joint *trc_joint_create(int width) {
    size_t borders = (size_t)width + 2 * (size_t)TRC_JOINT_LAG;
    return calloc(1, sizeof(trc_joint) + borders * sizeof(trc_joint_border));
}

void trc_joint_destroy(trc_joint *joint) {
    if (joint)
        trc_buffer_free(&joint->stream);
    free(joint);
}

static void code_states(trc_joint *joint, trc_coder *coder) {
    trc_integer_model model = {0};
    for (int i = 0; i < TRC_JOINT_LANES; i++) {
        uint32_t excess = trc_code_integer(coder, joint->states[i] - TRC_JOINT_FLOOR, &model);
        joint->states[i] = (TRC_JOINT_FLOOR + excess) & INT32_MAX;
    }
}

/* Moves the counts of one context's rare tokens to its escape, and returns their sum. */
static uint32_t escape_rare_tokens(uint32_t *counts, uint32_t rarity) {
    uint32_t total = 0, escapes = 0;
    for (int token = 0; token < TRC_JOINT_TOKENS; token++)
        total += counts[token];
    for (uint32_t token = 0, min = total / rarity; token < TRC_JOINT_TOKENS; token++) {
        uint32_t moved = counts[token] <= min ? counts[token] : 0;
        counts[token] -= moved;
        escapes += moved;
    }
    return counts[TRC_ESCAPE_TOKEN] = escapes;
}

/* Returns how many tokens are escaped. */
static size_t write_frequencies(trc_joint *joint, uint32_t rarity, trc_coder *coder) {
    uint32_t *counts = joint->counts[0];
    size_t escapes = 0;
    for (int n = 1; n < TRC_HISTOGRAMS; n++)
        for (int symbol = 0; symbol < TRC_JOINT_SYMBOLS; symbol++)
            counts[symbol] += joint->counts[n][symbol];
    for (int first = TRC_TOKENS; first < TRC_JOINT_SYMBOLS; first += TRC_TOKENS)
        escapes += escape_rare_tokens(counts + first, rarity);
    trc_code_frequencies(coder, &ALPHABET, counts, joint->ranges);
    for (int first = TRC_TOKENS; first < TRC_JOINT_SYMBOLS; first += TRC_TOKENS) {
        trc_slot_range escape = joint->ranges[first + TRC_ESCAPE_TOKEN] | TRC_ESCAPED;
        for (int symbol = first; symbol < first + TRC_JOINT_TOKENS; symbol++)
            joint->ranges[symbol] = counts[symbol] ? joint->ranges[symbol] : escape;
    }
    return escapes;
}

void trc_joint_write(trc_joint *joint, trc_simd simd, const trc_plane *ranks, uint32_t rarity,
                     trc_coder *coder, trc_buffer *body) {
    const trc_joint_kernels *kernels = trc_joint_kernels_for(simd);
    trc_buffer *stream = &joint->stream;
    size_t rows = (size_t)ranks->height + TRC_JOINT_LANES, start = body->size;
    trc_buffer_clear(stream);
    if (!trc_buffer_reserve(stream, rows * ((size_t)ranks->width + TRC_JOINT_LAG) * 2)) {
        body->failed = true;
        return;
    }
    memset(joint->counts, 0, sizeof joint->counts);
    trc_raw_bits bits = {.out = body};
    kernels->list_symbols(joint, ranks, &bits);
    trc_flush_raw_bits(&bits);
    trc_code_integer(coder, (uint32_t)(body->size - start), &(trc_integer_model){0});
    size_t margin = write_frequencies(joint, rarity, coder) + TRC_JOINT_STEP_BYTES;
    if (!trc_buffer_reserve(stream, margin)) {
        body->failed = true;
        return;
    }
    uint8_t *end = stream->data + stream->size + margin, *first = kernels->write_words(joint, end);
    trc_buffer_append(body, first, (size_t)(end - first));
    code_states(joint, coder);
}

terrace_status trc_joint_read(trc_joint *joint, trc_simd simd, const trc_levels *levels,
                              trc_plane *plane, trc_coder *coder, const uint8_t *body,
                              size_t size) {
    size_t bits_size = trc_code_integer(coder, 0, &(trc_integer_model){0});
    if (bits_size > size)
        return TERRACE_ERROR_DAMAGED;
    trc_code_frequencies(coder, &ALPHABET, NULL, joint->ranges);
    code_states(joint, coder);
    /* With zeros after the words, a step can read without looking for their end. */
    trc_buffer *stream = &joint->stream;
    trc_buffer_clear(stream);
    trc_buffer_append(stream, body + bits_size, size - bits_size);
    if (!trc_buffer_reserve(stream, TRC_JOINT_STEP_BYTES) || stream->failed)
        return TERRACE_ERROR_MEMORY;
    memset(stream->data + stream->size, 0, TRC_JOINT_STEP_BYTES);
    const trc_joint_kernels *kernels = trc_joint_kernels_for(simd);
    joint->levels = *levels;
    joint->levels.max_rank = levels->max_rank < UINT16_MAX ? levels->max_rank : UINT16_MAX;
    levels->list[joint->levels.max_rank + 1] = 0;
    joint->meter = coder->meter;
    kernels->fill_entries(joint);
    kernels->read(joint, plane, &(trc_raw_bits){.next = body, .end = body + bits_size});
    return TERRACE_OK;
}
