/* Which pixels approximate holes may change, and what a changed pixel holds. */
#include "encoder/hole_rules.h"

#include "common/dsp/minmax.h"
#include "common/sample_type.h"

/* In pixels, along rows, columns or diagonals. Longer reaches save bytes, and move outlines more.
 */
enum {
    RIM = 2,          /* from a hole to the pixels that are no anchors */
    ANCHOR_REACH = 5, /* from a pixel that becomes a hole to its anchor */
    FILL_REACH = 3,   /* from a filled pixel to the one that it copies */
    MAX_NEAREST = 8 * FILL_REACH
};

/* Two samples lie on one surface if they differ by at most this share of the first. */
#define SAME_SURFACE 0.03
/* A hole parts two surfaces if the samples beside it differ by more than this share. */
#define OTHER_SURFACE 0.06

/* The pixels within some reach of one, as far as they lie in the frame. The ends are included. */
typedef struct {
    int left, right, top, bottom;
} window;

static window window_at(const trc_plane *plane, int x, int y, int reach) {
    return (window){trc_max(x - reach, 0), trc_min(x + reach, plane->width - 1),
                    trc_max(y - reach, 0), trc_min(y + reach, plane->height - 1)};
}

static size_t index_of(const trc_plane *plane, int x, int y) {
    return (size_t)y * (size_t)plane->width + (size_t)x;
}

static void merge(uint8_t *restrict into, const uint8_t *restrict from, int count) {
    for (int i = 0; i < count; i++)
        into[i] |= from[i];
}

void trc_find_anchors(const trc_hole_rules *rules, uint8_t *scratch) {
    const trc_plane *plane = &rules->source;
    int width = plane->width;
    for (int y = 0; y < plane->height; y++) {
        window near = window_at(plane, 0, y, RIM);
        memset(scratch, 0, (size_t)width);
        for (int row = near.top; row <= near.bottom; row++)
            merge(scratch, plane->holes + index_of(plane, 0, row), width);
        uint8_t *rim = memcpy(rules->rim + index_of(plane, 0, y), scratch, (size_t)width);
        for (int shift = 1; shift <= RIM && shift < width; shift++) {
            merge(rim, scratch + shift, width - shift);
            merge(rim + shift, scratch, width - shift);
        }
    }
}

static double value_at(const trc_hole_rules *rules, size_t at) {
    return trc_value_of_rank(rules->type, rules->source.samples[at]);
}

/* Whole numbers that differ by one are always close. */
static bool are_close(const trc_hole_rules *rules, double a, double b, double share) {
    double apart = fabs(a - b);
    return apart <= share * fabs(a) || (rules->type != TERRACE_F32 && apart <= 1);
}

static bool has_anchor(const trc_hole_rules *rules, int x, int y) {
    const trc_plane *plane = &rules->source;
    double value = value_at(rules, index_of(plane, x, y));
    window near = window_at(plane, x, y, ANCHOR_REACH);
    for (int row = near.top; row <= near.bottom; row++)
        for (size_t at = index_of(plane, near.left, row); at <= index_of(plane, near.right, row);
             at++)
            if (!rules->rim[at] && are_close(rules, value, value_at(rules, at), SAME_SURFACE))
                return true;
    return false;
}

/* Lists the nearest pixels that are holes if this one is valid, or the reverse, and counts them. */
static int list_nearest_others(const trc_plane *plane, int x, int y, size_t found[MAX_NEAREST]) {
    uint8_t hole = plane->holes[index_of(plane, x, y)];
    int count = 0;
    for (int reach = 1; reach <= FILL_REACH && !count; reach++) {
        window near = window_at(plane, x, y, reach);
        for (int row = near.top; row <= near.bottom; row++)
            for (size_t at = index_of(plane, near.left, row);
                 at <= index_of(plane, near.right, row); at++)
                if (plane->holes[at] != hole)
                    found[count++] = at;
    }
    return count;
}

trc_hole_ruling trc_rule_on(const trc_hole_rules *rules, int x, int y) {
    const trc_plane *plane = &rules->source;
    size_t at = index_of(plane, x, y), found[MAX_NEAREST];
    if (!plane->holes[at])
        return rules->rim[at] && has_anchor(rules, x, y) ? TRC_MAY_CHANGE : TRC_MUST_STAY;
    int count = list_nearest_others(plane, x, y, found);
    for (int i = 1; i < count; i++)
        if (!are_close(rules, value_at(rules, found[0]), value_at(rules, found[i]), OTHER_SURFACE))
            return TRC_JOINS_SURFACES;
    return count ? TRC_MAY_CHANGE : TRC_MUST_STAY;
}

/* The median follows the surface that most of the neighbours lie on, and passes over outliers. */
size_t trc_donor_of(const trc_hole_rules *rules, int x, int y) {
    const int32_t *samples = rules->source.samples;
    size_t found[MAX_NEAREST] = {0};
    int count = list_nearest_others(&rules->source, x, y, found);
    for (int i = 1; i < count; i++) {
        size_t at = found[i];
        int place = i;
        for (; place > 0 && samples[found[place - 1]] > samples[at]; place--)
            found[place] = found[place - 1];
        found[place] = at;
    }
    return found[count / 2];
}
