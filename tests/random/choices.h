/* What a random stream may use, read from its name, and the dice that decide the rest. */
#ifndef RANDOM_CHOICES_H
#define RANDOM_CHOICES_H

#include "tools/scene/noise.h"

/* The words of a name, which hyphens join. It may also hold a size such as 300x2, `study6` for the
 * exact coder, `frames9`, `views32`, and numbers, which only change the seed. */
typedef enum {
    USE_U8,
    USE_U16,
    USE_F32,
    USE_RAW,
    USE_REPEAT,
    USE_UNIFORM, /* the exact coder's four models, in their order */
    USE_FAST,
    USE_SMALL,
    USE_LARGE,
    USE_PYRAMID,
    USE_WAVELET,
    USE_HOLES,
    USE_REGIONS,
    USE_PREDICTED,
    USE_CAMERA,
    USE_BLOCKS,
    USE_CORRECTED,
    USE_SPARSE_RESIDUAL,
    USE_RESIDUAL,
    USE_SLICES,
    USE_TAGS,    /* and all else in a header that leaves the samples alone */
    USE_NOISE,   /* in place of a section's end, or all of it */
    USE_ANY,     /* all of the above */
    USE_SPLICED, /* groups differ in size and type, and start at any frame number */
    USE_MESH,    /* nearly every crack is set */
    USE_LOUD,    /* values are noise over their whole range */
    USE_JOINT,   /* from here on, what came with version 2 */
    USE_LABELS,
    USE_I16,
    USE_I32,
    USE_U32,
    USE_VIEWS,
    USE_MARKERS, /* that valid samples avoid, and that holes return as */
    USE_ANNEX,   /* its records */
    USE_ALL,     /* these and USE_ANY */
    USE_COUNT
} use;

typedef struct {
    dice dice;
    uint64_t uses;
    int width, height, frames, views; /* 0 leaves each to the dice */
    int study;                        /* and so does -1 */
} choices;

/* Fails on an unknown word, or if no word names a way to code samples. */
bool choices_of_name(const char *name, choices *c);

/* The same with dice of their own, so that what one part draws does not move the next. */
choices choices_for_part(choices *c);

static inline bool allows(const choices *c, use what) {
    return c->uses >> what & 1;
}

/* The bits of `uses` from `first` to `last`. */
static inline uint64_t uses_from_to(use first, use last) {
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

/* Whether to use it this time. */
static inline bool takes(choices *c, use what) {
    return allows(c, what) && chance(&c->dice, allows(c, USE_ANY) ? 0.45F : 0.8F);
}

/* One of those allowed from `first` to `last`, or USE_COUNT. */
use pick(choices *c, use first, use last);

static inline bool one_in(choices *c, int count) {
    return roll(&c->dice) % (uint32_t)count == 0;
}

static inline int from_to(choices *c, int least, int most) {
    return between(&c->dice, least, most);
}

/* Up to `most`, with every length in bits about as likely, and `most` itself too. */
uint64_t any_size(choices *c, uint64_t most);
int64_t any_signed(choices *c, int64_t most);

/* How seldom a thing happens, for one_in: from `least` to hardly ever. */
int any_rarity(choices *c, int least);

#endif
