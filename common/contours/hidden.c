/* Continues a writer's boundaries through small holes. A reader drops cracks beside a hole, so
 * they are hidden; but a few of them cost less than a new start, which has no history. */
#include <stdlib.h>
#include <string.h>

#include "common/contours/corners.h"

enum { MAX_LENGTH = 8, SIDE = 2 * MAX_LENGTH + 1, MIDDLE = SIDE * SIDE / 2 };
static const int LOCAL_STEPS[TRC_HEADINGS] = {1, SIDE, -1, -SIDE};

/* The corners round one end of a boundary. */
typedef struct {
    const trc_corners *corners;
    uint16_t *end;
    uint8_t distances[SIDE * SIDE]; /* 1 + the path length from `end`; 0 if not reached */
} window;

static uint16_t *corner_at(const window *v, int index) {
    return v->end + (index / SIDE - MAX_LENGTH) * v->corners->stride + (index % SIDE - MAX_LENGTH);
}

static bool is_end(const trc_corners *corners, const uint16_t *corner) {
    unsigned source = trc_source_headings(corners, corner);
    return source && !(source & (source - 1));
}

/* Searches breadth first along hidden cracks for another end. Returns MIDDLE if there is none. */
static int find_other_end(window *v) {
    int16_t queue[SIDE * SIDE] = {MIDDLE};
    memset(v->distances, 0, sizeof v->distances);
    v->distances[MIDDLE] = 1;
    for (int next = 0, count = 1; next < count && v->distances[queue[next]] <= MAX_LENGTH; next++) {
        const uint16_t *from = corner_at(v, queue[next]);
        for (unsigned rest = trc_hidden_headings(*from); rest; rest &= rest - 1) {
            int heading = __builtin_ctz(rest), index = queue[next] + LOCAL_STEPS[heading];
            const uint16_t *to = from + v->corners->steps[heading];
            if (v->distances[index] || *to & TRC_CORNER_SETTLED)
                continue;
            if (is_end(v->corners, to)) {
                v->distances[index] = v->distances[queue[next]] + 1;
                return index;
            }
            if (!trc_source_headings(v->corners, to)) {
                v->distances[index] = v->distances[queue[next]] + 1;
                queue[count++] = (int16_t)index;
            }
        }
    }
    return MIDDLE;
}

/* Adds the cracks of the shortest path back that keeps nearest to a straight line. */
static void join(const window *v, int index) {
    int x = index % SIDE - MAX_LENGTH, y = index / SIDE - MAX_LENGTH;
    while (index != MIDDLE) {
        uint16_t *corner = corner_at(v, index);
        int best = 0, min_deviation = INT16_MAX;
        for (unsigned rest = trc_hidden_headings(*corner); rest; rest &= rest - 1) {
            int heading = __builtin_ctz(rest), to = index + LOCAL_STEPS[heading];
            int deviation = abs((to % SIDE - MAX_LENGTH) * y - (to / SIDE - MAX_LENGTH) * x);
            if (to >= 0 && to < SIDE * SIDE && v->distances[to] + 1 == v->distances[index] &&
                deviation < min_deviation)
                min_deviation = deviation, best = heading;
        }
        corner[best >= TRC_WEST ? v->corners->steps[best] : 0] |=
            (uint16_t)(1 << (TRC_CORNER_SOURCE_SHIFT + (best & 1)));
        index += LOCAL_STEPS[best];
    }
}

static void continue_end(const trc_corners *corners, uint16_t *corner) {
    if (!(*corner & TRC_CORNER_HOLES) || !is_end(corners, corner))
        return;
    window v;
    v.corners = corners;
    v.end = corner;
    join(&v, find_other_end(&v));
}

void trc_corners_add_hidden(trc_corners *corners) {
    for (uint16_t *corner = corners->origin; (corner = trc_next_source_corner(corners, corner));
         corner++) {
        continue_end(corners, corner);
        continue_end(corners, corner + 1);
        continue_end(corners, corner + corners->stride);
    }
}
