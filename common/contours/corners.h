/* The corners of a frame's pixels, with all that is known at each while contours are traced. */
#ifndef TRC_CORNERS_H
#define TRC_CORNERS_H

#include <stdbool.h>
#include <stddef.h>

#include "common/contours/trail.h"
#include "common/dsp/cpu.h"

/* A corner's bits. Corner (x, y) is the top left one of pixel (x, y). Cracks go by heading, and
 * pixels by the heading that has them ahead on its right. */
enum {
    TRC_CORNER_CRACKS = 15, /* coded so far */
    TRC_CORNER_PREDICTED_SHIFT = 4,
    TRC_CORNER_PREDICTED = 15 << TRC_CORNER_PREDICTED_SHIFT,
    /* Under a region map, holes and what is outside the frame; under an outline, foreseen holes. */
    TRC_CORNER_HOLES_SHIFT = 8,
    TRC_CORNER_HOLES = 15 << TRC_CORNER_HOLES_SHIFT,
    TRC_CORNER_TRUTH_SHIFT = 12, /* a writer's cracks to the east and south */
    TRC_CORNER_TRUTH = 3 << TRC_CORNER_TRUTH_SHIFT,
    TRC_CORNER_SETTLED = 1 << 15 /* no more cracks will meet here */
};

enum { TRC_CORNER_MARGIN = 12 }; /* settled corners on every side, for windows to look at */

/* Forks that wait to be followed. Any more are dropped, and are found again as starts. */
enum { TRC_MOST_BRANCHES = 4096 };

typedef struct {
    int width, height; /* in pixels */
    trc_simd simd;
    ptrdiff_t stride, steps[TRC_HEADINGS];
    size_t count;
    uint16_t *origin, *memory; /* in use */
    uint16_t *own_memory;
    uint8_t *rows; /* scratch: two rows of pixels, with one more at each end */
} trc_corners;

/* Multiplies a corner's bits to test four corners at once. */
#define TRC_CORNER_LANES UINT64_C(0x0001000100010001)

/* These two are sets of headings: a writer's cracks, and those of a region map that lie beside a
 * hole. */
static inline unsigned trc_true_headings(const trc_corners *corners, const uint16_t *corner) {
    unsigned west = corner[-1] >> (TRC_CORNER_TRUTH_SHIFT + TRC_EAST) & 1U;
    unsigned north = corner[-corners->stride] >> (TRC_CORNER_TRUTH_SHIFT + TRC_SOUTH) & 1U;
    return (*corner >> TRC_CORNER_TRUTH_SHIFT & 3U) | west << TRC_WEST | north << TRC_NORTH;
}

static inline unsigned trc_hidden_headings(uint16_t corner) {
    unsigned holes = corner >> TRC_CORNER_HOLES_SHIFT & 15U;
    return (holes | holes << 1 | holes >> 3) & 15;
}

/* The headings in which a crack may yet be coded. */
static inline unsigned trc_open_headings(const trc_corners *corners, const uint16_t *corner) {
    unsigned shut = 0;
    for (int heading = 0; heading < TRC_HEADINGS; heading++)
        shut |= (unsigned)(corner[corners->steps[heading]] / TRC_CORNER_SETTLED) << heading;
    return ~shut & 15;
}

/* Gives a corner its last cracks, and marks their other ends. */
static inline void trc_settle_corner(const trc_corners *corners, uint16_t *corner,
                                     unsigned headings) {
    *corner |= (uint16_t)(headings | TRC_CORNER_SETTLED);
    for (; headings; headings &= headings - 1) {
        int heading = __builtin_ctz(headings);
        corner[corners->steps[heading]] |= (uint16_t)(1 << trc_opposite(heading));
    }
}

/* The first corner from this one on with a writer's crack to its east or south, or NULL. */
uint16_t *trc_next_true_corner(const trc_corners *corners, uint16_t *corner);

/* Free it whether or not this succeeds. */
bool trc_corners_allocate(trc_corners *corners, int width, int height);
/* Until the next such call, works in these samples of a plane of its size, if they are enough. */
void trc_corners_borrow(trc_corners *corners, int32_t *idle);
void trc_corners_free(trc_corners *corners);

/* `truth` is NULL for a reader, and `predicted` may be. An outline parts holes from valid pixels
 * and from the outside, so it is made of closed loops. */
void trc_corners_set_regions(trc_corners *corners, const uint8_t *truth, const uint8_t *holes,
                             const uint8_t *predicted);
void trc_corners_set_outline(trc_corners *corners, const uint8_t *truth, const uint8_t *predicted);

/* Joins the ends of a writer's boundaries across small holes. */
void trc_corners_add_hidden(trc_corners *corners);

void trc_corners_get_regions(const trc_corners *corners, uint8_t *cracks);
void trc_corners_get_holes(const trc_corners *corners, uint8_t *holes);

#endif
