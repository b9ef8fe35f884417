/* Codes touch-ups in raster order: a flag for each pixel, then a sign and a size. */
#include "common/sparse_residual.h"

#include <math.h>
#include <stdlib.h>

#include "common/picture.h"

enum {
    JUMP = 2,        /* units of difference from which a neighbour is on another surface */
    HOLE_REACH = 32, /* how far the next valid pixel in a row is sought */
    LARGEST = 16,    /* units in one change */
    MEMORY = 60      /* of the models of signs and sizes */
};

enum { INSIDE, FAR_SIDE, NEAR_SIDE, PLACES }; /* of a jump in the pixel's row */
enum { SLOPES = 3, CROWDS = 3 };

/* No change is made for less than this many bits' worth, and each further unit costs about that. */
#define FEWEST_BITS 3
#define UNIT_BITS 1.5F

/* How often a flag was set. Flags are rare, so they are counted and not tracked. */
typedef struct {
    uint32_t set, seen;
} tally;

typedef struct {
    trc_coder *coder;
    const trc_plane *plane;
    const int32_t *changes; /* of the pixels before this one */
    const trc_sparse_residual_job *job;
    int64_t unit;
    tally flags[PLACES][SLOPES][CROWDS];
    trc_bit_model signs[2][3][3], larger[2];
} walk;

typedef struct {
    int place;
    int slope;  /* neighbours on the same surface that differ */
    int pull;   /* toward them: -1, 0 or 1 */
    int crowd;  /* changes next to it; the one above counts twice */
    int follow; /* their sign */
} surroundings;

static inline int sign_of(int64_t value) {
    return (value > 0) - (value < 0);
}

/* Holes in a row are mostly the shadow of a silhouette, so they are looked across. */
static inline int64_t rise_along_row(const trc_plane *plane, size_t at, int x, int way) {
    for (int i = way; abs(i) <= HOLE_REACH && x + i >= 0 && x + i < plane->width; i += way)
        if (!plane->holes[at + i])
            return (int64_t)plane->samples[at + i] - plane->samples[at];
    return 0;
}

static inline surroundings survey(const walk *w, int x, int y) {
    const trc_plane *plane = w->plane;
    ptrdiff_t width = plane->width;
    size_t at = (size_t)y * width + x;
    int64_t here = plane->samples[at], jump = JUMP * w->unit, pull = 0;
    int64_t rises[4] = {
        rise_along_row(plane, at, x, -1), rise_along_row(plane, at, x, 1),
        y > 0 && !plane->holes[at - width] ? plane->samples[at - width] - here : 0,
        y + 1 < plane->height && !plane->holes[at + width] ? plane->samples[at + width] - here : 0};
    surroundings s = {0};
    s.place = rises[0] <= -jump || rises[1] <= -jump ? NEAR_SIDE
              : rises[0] >= jump || rises[1] >= jump ? FAR_SIDE
                                                     : INSIDE;
    for (int i = 0; i < 4; i++) {
        bool gentle = llabs(rises[i]) < jump;
        s.slope += gentle && rises[i];
        pull += gentle ? rises[i] : 0;
    }
    s.slope = s.slope < SLOPES ? s.slope : SLOPES - 1;
    s.pull = sign_of(pull);

    const int32_t *change = w->changes + at;
    int left = x > 0, right = x + 1 < width;
    int follow = left ? sign_of(change[-1]) : 0, touching = follow != 0;
    for (int i = -left; y > 0 && i <= right; i++) {
        follow += sign_of(change[i - width]);
        touching += (change[i - width] != 0) * (i ? 1 : 2);
    }
    s.crowd = touching < CROWDS ? touching : CROWDS - 1;
    s.follow = sign_of(follow);
    return s;
}

static uint32_t flag_probability(const tally *t, surroundings s) {
    uint64_t prior = s.crowd ? 4 : s.place == NEAR_SIDE ? 16 : 128;
    return 1 + (uint32_t)((TRC_PROBABILITY_ONE - 2) * ((uint64_t)t->set + 1) / (t->seen + prior));
}

static float bits_of(uint32_t probability, bool bit) {
    return TRC_PROBABILITY_BITS -
           log2f((float)(bit ? probability : TRC_PROBABILITY_ONE - probability));
}

/* The writer's change at a pixel, in units. */
static int64_t choose(const walk *w, size_t at, uint32_t flag, const trc_bit_model *sign) {
    const trc_sparse_residual_job *job = w->job;
    int64_t error = (int64_t)job->source[at] - w->plane->samples[at];
    float whole = (float)error * (float)error;
    if (job->weights[at] * whole <= FEWEST_BITS * job->bit_price ||
        llabs(error) > job->largest_error)
        return 0;
    int64_t size = trc_clamp((llabs(error) + w->unit / 2) / w->unit, 0, LARGEST);
    float left = (float)(llabs(error) - size * w->unit);
    float bits = bits_of(flag, true) - bits_of(flag, false) +
                 bits_of(trc_bit_model_probability(sign), error < 0) +
                 UNIT_BITS * (float)(size - 1);
    bool pays =
        job->weights[at] * (whole - left * left) > job->bit_price * fmaxf(bits, FEWEST_BITS);
    return pays ? sign_of(error) * size : 0;
}

static int32_t code_pixel(walk *w, int x, int y) {
    surroundings s = survey(w, x, y);
    if (s.place == INSIDE && !s.slope && !s.crowd)
        return 0; /* the middle of a terrace is seldom wrong, and has no flag */
    tally *t = &w->flags[s.place][s.slope][s.crowd];
    trc_bit_model *sign = &w->signs[s.place != INSIDE][s.pull + 1][s.follow + 1];
    uint32_t probability = flag_probability(t, s);
    int64_t units = w->job ? choose(w, (size_t)y * w->plane->width + x, probability, sign) : 0;
    bool set = trc_code_bit(w->coder, units != 0, probability);
    t->set += set;
    t->seen++;
    if (!set)
        return 0;
    bool negative = trc_code_adaptive(w->coder, units < 0, sign, MEMORY);
    int size = 1;
    while (size < LARGEST &&
           trc_code_adaptive(w->coder, llabs(units) > size, &w->larger[size > 1], MEMORY))
        size++;
    int64_t here = w->plane->samples[(size_t)y * w->plane->width + x];
    return (int32_t)(trc_clamp(here + (negative ? -size : size) * w->unit, w->plane->lowest,
                               w->plane->highest) -
                     here);
}

void trc_code_sparse_residual(trc_coder *coder, const trc_plane *plane, int32_t *touched,
                              const trc_sparse_residual_job *job) {
    walk w = {.coder = coder, .plane = plane, .changes = touched, .job = job};
    w.unit = 1 + (uint16_t)trc_code_golomb(coder, job ? (uint32_t)job->unit - 1 : 0, 0);
    size_t at = 0;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++, at++)
            touched[at] = plane->holes[at] ? 0 : code_pixel(&w, x, y);
    for (size_t i = 0; i < at; i++)
        touched[i] += plane->samples[i];
}
