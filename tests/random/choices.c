/* Reads a stream's name, and draws numbers. */
#include "tests/random/choices.h"

#include <stdlib.h>
#include <string.h>

#include "common/bitstream/bits.h"

static const char *const WORDS[USE_COUNT] = {
    "u8",     "u16",    "f32",       "raw",     "repeat",   "uniform", "fast",
    "small",  "large",  "pyramid",   "quick",   "holes",    "regions", "predicted",
    "camera", "blocks", "corrected", "touched", "residual", "bands",   "tags",
    "noise",  "any",    "spliced",   "mesh",    "loud",     "joint",   "labels",
    "i16",    "i32",    "u32",       "views",   "markers",  "annex",   "all"};

static bool read_setting(const char *word, const char *key, int *value) {
    size_t length = strlen(key);
    if (strncmp(word, key, length) != 0)
        return false;
    *value = (int)strtol(word + length, NULL, 10);
    return true;
}

static bool read_word(const char *word, size_t length, choices *c) {
    for (int what = 0; what < USE_COUNT; what++)
        if (strlen(WORDS[what]) == length && !memcmp(word, WORDS[what], length)) {
            c->uses |= UINT64_C(1) << what;
            return true;
        }
    char *end;
    long number = strtol(word, &end, 10);
    if (read_setting(end, "x", &c->height)) {
        c->width = (int)number;
        return true;
    }
    return end == word + length || read_setting(word, "study", &c->study) ||
           read_setting(word, "frames", &c->frames) || read_setting(word, "views", &c->views);
}

bool choices_of_name(const char *name, choices *c) {
    *c = (choices){.study = -1};
    for (const char *at = name; *at; at++)
        c->dice.state = scramble(c->dice.state + (uint8_t)*at);
    for (size_t length; *name; name += length + (name[length] != 0)) {
        length = strcspn(name, "-");
        if (!read_word(name, length, c))
            return false;
    }
    if (allows(c, USE_ALL))
        c->uses |= uses_from_to(USE_JOINT, USE_ALL) | 1U << USE_ANY;
    if (allows(c, USE_ANY))
        c->uses |= uses_from_to(USE_U8, USE_ANY);
    if (allows(c, USE_CAMERA) || allows(c, USE_BLOCKS))
        c->uses |= 1U << USE_PREDICTED;
    return allows(c, USE_RAW) || allows(c, USE_JOINT) || allows(c, USE_LABELS) ||
           pick(c, USE_UNIFORM, USE_WAVELET) != USE_COUNT;
}

choices choices_for_part(choices *c) {
    choices part = *c;
    part.dice.state = roll(&c->dice);
    return part;
}

use pick(choices *c, use first, use last) {
    use picked = USE_COUNT;
    int seen = 0;
    for (use what = first; what <= last; what++)
        if (allows(c, what) && one_in(c, ++seen))
            picked = what;
    return picked;
}

uint64_t any_size(choices *c, uint64_t most) {
    int longest = trc_bit_length(most), length = from_to(c, 0, longest + 1);
    uint64_t bits = (uint64_t)roll(&c->dice) << 32;
    bits |= roll(&c->dice) | UINT64_C(1) << 63;
    if (!length || length > longest)
        return length ? most : 0;
    bits >>= 64 - length;
    return bits > most ? bits - most : bits;
}

int64_t any_signed(choices *c, int64_t most) {
    int64_t size = (int64_t)any_size(c, (uint64_t)most);
    return one_in(c, 2) ? size : -size;
}

int any_rarity(choices *c, int least) {
    return one_in(c, 3) ? INT32_MAX : least << from_to(c, 0, 6);
}
