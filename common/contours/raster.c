/* Scans a hole mask with its last few rows packed into bits. */
#include "common/contours/raster.h"

#include <stdlib.h>
#include <string.h>

#include "common/contours/mixer.h"
#include "common/dsp/minmax.h"
#include "common/entropy/meter.h"

enum {
    ROWS = TRC_MIXER_ROWS,
    CENTRE = TRC_MIXER_CENTRE,
    PREDICTED_ROWS = 3,
    OCTAVES = 32,
    MEMORY = 60
};

typedef struct {
    trc_bit_model interrupted[OCTAVES], from_end, octaves[2][OCTAVES];
} run_model;

struct trc_raster {
    int width, height;
    size_t row_bytes;
    trc_coder *coder;
    bool mixed;

    /* Pixel x of a row is its bit CENTRE + x. rows[0] is the one that a writer is coding. */
    uint8_t *rows[ROWS], *predicted[PREDICTED_ROWS];
    uint8_t *edges; /* where the two rows above and the predicted row are not uniform */

    trc_bit_model pixels[1 << 11];
    run_model runs[2]; /* of valid pixels, and of holes */
    trc_mixer mixer;
    uint8_t memory[];
};

enum { BIT_ROWS = ROWS + PREDICTED_ROWS + 1 };

trc_raster *trc_raster_create(int width, int height) {
    size_t row_bytes = ((size_t)width + CENTRE) / 8 + 24;
    trc_raster *r = malloc(sizeof *r + BIT_ROWS * row_bytes);
    if (!r)
        return NULL;
    r->width = width;
    r->height = height;
    r->row_bytes = row_bytes;
    for (size_t i = 0; i < ROWS; i++)
        r->rows[i] = r->memory + i * row_bytes;
    for (size_t i = 0; i < PREDICTED_ROWS; i++)
        r->predicted[i] = r->memory + (ROWS + i) * row_bytes;
    r->edges = r->memory + (BIT_ROWS - 1) * row_bytes;
    return r;
}

static inline uint64_t little_endian(uint64_t word) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

static inline uint64_t load(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return little_endian(word);
}

/* At least 57 bits of a row, with pixel x at bit CENTRE. */
static inline uint64_t around(const uint8_t *row, int x) {
    return load(row + (unsigned)x / 8) >> (unsigned)x % 8;
}

static void pack(const uint8_t *pixels, int width, uint8_t *row) {
    row += CENTRE / 8;
    int x = 0;
    for (; x + 8 <= width; x += 8)
        *row++ = (uint8_t)(load(pixels + x) * UINT64_C(0x0102040810204080) >> 56);
    for (*row = 0; x < width; x++)
        *row |= (uint8_t)(pixels[x] << x % 8);
}

/* The first pixel from x on whose bit is not `value`, or `end`. */
static int find_other(const uint8_t *row, int x, int end, int value) {
    for (; x < end; x += 32) {
        uint32_t others = (uint32_t)(around(row, x) >> CENTRE) ^ (0U - (uint32_t)value);
        if (others) {
            x += __builtin_ctz(others);
            break;
        }
    }
    return trc_min(x, end);
}

static void mark_edges(trc_raster *r, bool predicted) {
    for (int x = 0; x < r->width; x += 32) {
        uint64_t above = around(r->rows[1], x);
        uint64_t steps = above ^ above >> 1, changes = above ^ around(r->rows[2], x);
        if (predicted)
            changes |= above ^ around(r->predicted[1], x);
        uint64_t edges =
            steps | steps >> 1 | steps << 1 | steps << 2 | changes | changes >> 1 | changes << 1;
        edges = little_endian(edges >> CENTRE);
        memcpy(r->edges + (CENTRE + x) / 8, &edges, sizeof edges);
    }
}

static int octave_of(int count) {
    return 31 - __builtin_clz((unsigned)count);
}

/* Codes how many of `span` pixels come before one that differs. That is likelier near either end of
 * the span, where an outline is, so it is coded as an Exp-Golomb distance from the nearer end. */
static int code_run(trc_coder *coder, run_model *model, int length, int span) {
    if (!trc_code_adaptive(coder, length < span, &model->interrupted[octave_of(span)], MEMORY))
        return span;
    int from_end =
        span > 1 && trc_code_adaptive(coder, 2 * length >= span, &model->from_end, MEMORY);
    int max = (span + !from_end) / 2, distance = from_end ? span - length : length + 1;
    int octave = (int)trc_code_unary(coder, octave_of(distance), octave_of(max),
                                     model->octaves[from_end], OCTAVES, MEMORY);
    int min = 1 << octave, bits = trc_min(octave, octave_of(2 * (max - min) + 1));
    distance = trc_min(min + (int)trc_code_bits(coder, (uint32_t)(distance - min), bits), max);
    return from_end ? span - distance : distance - 1;
}

/* `left` is the row so far, as `around` would give it. */
static inline int code_pixel(trc_raster *r, uint32_t left, int x, int hole) {
    if (!r->mixed) {
        uint32_t context = trc_row_bits(left, -2, 2) |
                           trc_row_bits((uint32_t)around(r->rows[1], x), -2, 5) << 2 |
                           trc_row_bits((uint32_t)around(r->rows[2], x), -1, 3) << 7 |
                           trc_row_bits((uint32_t)around(r->predicted[1], x), 0, 1) << 10;
        return trc_code_adaptive(r->coder, hole, &r->pixels[context], MEMORY);
    }
    trc_neighbourhood all = {.rows = {left}};
    for (int i = 1; i < ROWS; i++)
        all.rows[i] = (uint32_t)around(r->rows[i], x);
    for (int i = 0; i < PREDICTED_ROWS; i++)
        all.predicted[i] = (uint32_t)around(r->predicted[i], x);
    return trc_code_mixed(&r->mixer, r->coder, &all, hole);
}

/* Appends `count` pixels of one value to the row so far. */
static uint32_t push(uint32_t left, int value, int count) {
    uint32_t all = ((UINT32_C(1) << CENTRE) - 1) * (uint32_t)value;
    return count < CENTRE ? (left ^ all) >> count ^ all : all;
}

static void code_row(trc_raster *r, uint8_t *holes, int y) {
    bool writes = trc_coder_writes(r->coder);
    int min_run = r->mixed ? 8 : 2; /* equal pixels to the left that start run mode */
    uint32_t left = 0;
    for (int x = 0; x < r->width; x++) {
        int value = (int)trc_row_bits((uint32_t)around(r->rows[1], x), 0, 1), first = x, hole;
        if (trc_row_bits((uint32_t)around(r->edges, x), 0, 1) ||
            trc_row_bits(left ^ (0U - (uint32_t)value), -min_run, min_run)) {
            hole = code_pixel(r, left, x, writes && holes[x]);
        } else {
            int end = find_other(r->edges, x, r->width, 0);
            int length = writes ? find_other(r->rows[0], x, end, value) - x : 0;
            length = code_run(r->coder, &r->runs[value], length, end - x);
            hole = x + length < end ? !value : value;
            length -= hole == value;
            if (!writes)
                memset(holes + x, value, (size_t)length);
            left = push(left, value, length);
            x += length;
        }
        if (!writes)
            holes[x] = (uint8_t)hole;
        left = push(left, hole, 1);
        trc_charge(r->coder, first, y, x + 1 - first, 1);
    }
}

/* Makes the last row the first. */
static void rotate(uint8_t **rows, size_t count) {
    uint8_t *last = rows[count - 1];
    memmove(rows + 1, rows, (count - 1) * sizeof *rows);
    rows[0] = last;
}

void trc_code_raster(trc_raster *raster, trc_coder *coder, uint8_t *holes, const uint8_t *predicted,
                     bool mixed) {
    trc_raster *r = raster;
    size_t width = (size_t)r->width;
    r->coder = coder;
    r->mixed = mixed;
    memset(r->memory, 0, BIT_ROWS * r->row_bytes);
    memset(r->pixels, 0, sizeof r->pixels);
    memset(r->runs, 0, sizeof r->runs);
    if (mixed)
        trc_mixer_reset(&r->mixer);
    if (predicted)
        pack(predicted, r->width, r->predicted[0]);
    for (int y = 0; y < r->height; y++, holes += width) {
        rotate(r->predicted, PREDICTED_ROWS);
        if (predicted)
            pack(predicted + (size_t)(y + (y + 1 < r->height)) * width, r->width, r->predicted[0]);
        mark_edges(r, predicted != NULL);
        if (trc_coder_writes(coder))
            pack(holes, r->width, r->rows[0]);
        code_row(r, holes, y);
        if (!trc_coder_writes(coder))
            pack(holes, r->width, r->rows[0]);
        rotate(r->rows, ROWS);
    }
}
