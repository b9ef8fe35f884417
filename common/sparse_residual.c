/* Codes the sparse residual in raster order: a flag for each pixel, then a sign and a magnitude. */
#include "common/sparse_residual.h"

#include <math.h>
#include <stdlib.h>

#include "common/dsp/minmax.h"
#include "common/entropy/meter.h"

enum {
    JUMP = 2,        /* units of difference from which a neighbour is on another surface */
    HOLE_REACH = 32, /* how far the next valid pixel in a row is sought */
    MAX_UNITS = 16,  /* in one change */
    MEMORY = 60      /* of the context models of signs and magnitudes */
};

enum { INSIDE, FAR_SIDE, NEAR_SIDE, PLACES }; /* of a jump in the pixel's row */
enum { SLOPES = 3, NEARBY_CLASSES = 3 };

/* A writer charges a change at least MIN_BITS, and UNIT_BITS for each unit after the first. */
#define MIN_BITS 3
#define UNIT_BITS 1.5F

/* Set flags are rare, so exact counts model them better than a moving average would. */
typedef struct {
    uint32_t set, seen;
} flag_count;

typedef struct {
    trc_coder *coder;
    const trc_plane *plane;
    const int32_t *changes; /* of the pixels before this one */
    const trc_sparse_residual_job *job;
    int64_t unit;
    flag_count flags[PLACES][SLOPES][NEARBY_CLASSES];
    trc_bit_model signs[2][3][3], larger[2];
} residual_coder;

typedef struct {
    int place;
    int slope;       /* neighbours on the same surface that differ */
    int slope_sign;  /* of the sum of their differences */
    int nearby;      /* changes next to it; the one above counts twice */
    int nearby_sign; /* their sign */
} context;

static inline int sign_of(int64_t value) {
    return (value > 0) - (value < 0);
}

/* Holes in a row are mostly the shadow of a silhouette, so the search crosses them. */
static inline int64_t rise_along_row(const trc_plane *plane, size_t at, int x, int direction) {
    for (int i = direction; abs(i) <= HOLE_REACH && x + i >= 0 && x + i < plane->width;
         i += direction)
        if (!plane->holes[at + i])
            return (int64_t)plane->samples[at + i] - plane->samples[at];
    return 0;
}

static inline context context_at(const residual_coder *c, int x, int y) {
    const trc_plane *plane = c->plane;
    ptrdiff_t width = plane->width;
    size_t at = (size_t)y * width + x;
    int64_t here = plane->samples[at], jump = JUMP * c->unit, sum = 0;
    int64_t rises[4] = {
        rise_along_row(plane, at, x, -1), rise_along_row(plane, at, x, 1),
        y > 0 && !plane->holes[at - width] ? plane->samples[at - width] - here : 0,
        y + 1 < plane->height && !plane->holes[at + width] ? plane->samples[at + width] - here : 0};
    context s = {0};
    s.place = rises[0] <= -jump || rises[1] <= -jump ? NEAR_SIDE
              : rises[0] >= jump || rises[1] >= jump ? FAR_SIDE
                                                     : INSIDE;
    for (int i = 0; i < 4; i++) {
        bool gentle = llabs(rises[i]) < jump;
        s.slope += gentle && rises[i];
        sum += gentle ? rises[i] : 0;
    }
    s.slope = trc_min(s.slope, SLOPES - 1);
    s.slope_sign = sign_of(sum);

    const int32_t *change = c->changes + at;
    int left = x > 0, right = x + 1 < width;
    int signs = left ? sign_of(change[-1]) : 0, count = signs != 0;
    for (int i = -left; y > 0 && i <= right; i++) {
        signs += sign_of(change[i - width]);
        count += (change[i - width] != 0) * (i ? 1 : 2);
    }
    s.nearby = trc_min(count, NEARBY_CLASSES - 1);
    s.nearby_sign = sign_of(signs);
    return s;
}

static uint32_t flag_probability(const flag_count *t, context s) {
    uint64_t prior = s.nearby ? 4 : s.place == NEAR_SIDE ? 16 : 128;
    return 1 + (uint32_t)((TRC_PROBABILITY_ONE - 2) * ((uint64_t)t->set + 1) / (t->seen + prior));
}

static float bits_of(uint32_t probability, bool bit) {
    return TRC_PROBABILITY_BITS -
           log2f((float)(bit ? probability : TRC_PROBABILITY_ONE - probability));
}

/* The writer's change at a pixel, in units. */
static int64_t choose(const residual_coder *c, size_t at, uint32_t flag,
                      const trc_bit_model *sign) {
    const trc_sparse_residual_job *job = c->job;
    int64_t error = (int64_t)job->source[at] - c->plane->samples[at];
    float whole = (float)error * (float)error;
    if (job->weights[at] * whole <= MIN_BITS * job->lambda || llabs(error) > job->max_error)
        return 0;
    int64_t size = trc_clamp((llabs(error) + c->unit / 2) / c->unit, 0, MAX_UNITS);
    float left = (float)(llabs(error) - size * c->unit);
    float bits = bits_of(flag, true) - bits_of(flag, false) +
                 bits_of(trc_bit_model_probability(sign), error < 0) +
                 UNIT_BITS * (float)(size - 1);
    bool pays = job->weights[at] * (whole - left * left) > job->lambda * fmaxf(bits, MIN_BITS);
    return pays ? sign_of(error) * size : 0;
}

static int32_t code_pixel(residual_coder *c, int x, int y) {
    context s = context_at(c, x, y);
    if (s.place == INSIDE && !s.slope && !s.nearby)
        return 0; /* the middle of a constant region is seldom wrong, and has no flag */
    flag_count *t = &c->flags[s.place][s.slope][s.nearby];
    trc_bit_model *sign = &c->signs[s.place != INSIDE][s.slope_sign + 1][s.nearby_sign + 1];
    uint32_t probability = flag_probability(t, s);
    int64_t units = c->job ? choose(c, (size_t)y * c->plane->width + x, probability, sign) : 0;
    bool set = trc_code_bit(c->coder, units != 0, probability);
    t->set += set;
    t->seen++;
    if (!set)
        return 0;
    bool negative = trc_code_adaptive(c->coder, units < 0, sign, MEMORY);
    int size =
        1 + trc_code_unary(c->coder, (int)llabs(units) - 1, MAX_UNITS - 1, c->larger, 2, MEMORY);
    int64_t here = c->plane->samples[(size_t)y * c->plane->width + x];
    return (int32_t)(trc_clamp(here + (negative ? -size : size) * c->unit, c->plane->lowest,
                               c->plane->highest) -
                     here);
}

void trc_code_sparse_residual(trc_coder *coder, const trc_plane *plane, int32_t *changed,
                              const trc_sparse_residual_job *job) {
    residual_coder c = {.coder = coder, .plane = plane, .changes = changed, .job = job};
    c.unit = 1 + (uint16_t)trc_code_golomb(coder, job ? (uint32_t)job->unit - 1 : 0, 0);
    size_t at = 0;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++, at++) {
            changed[at] = plane->holes[at] ? 0 : code_pixel(&c, x, y);
            trc_charge(coder, x, y, 1, 1);
        }
    for (size_t i = 0; i < at; i++)
        changed[i] += plane->samples[i];
}
