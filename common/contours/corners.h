/* The grid of pixel corners on which contours are coded. A crack is the edge between two pixels,
 * and joins two corners. A contour is a connected set of cracks. */
#ifndef TRC_CONTOURS_CORNERS_H
#define TRC_CONTOURS_CORNERS_H

#include <stdbool.h>
#include <stddef.h>

#include "common/contours/history.h"
#include "common/dsp/cpu.h"

/* A corner's bit fields. Corner (x, y) is the top left one of pixel (x, y). A field of cracks is a
 * set of headings. In the field of pixels, each heading stands for the pixel ahead on its right. */
enum {
    TRC_CORNER_CRACKS = 15, /* coded so far */
    TRC_CORNER_PREDICTED_SHIFT = 4,
    TRC_CORNER_PREDICTED = 15 << TRC_CORNER_PREDICTED_SHIFT,
    /* For a region map: holes and pixels outside the frame. For a hole mask: predicted holes. */
    TRC_CORNER_HOLES_SHIFT = 8,
    TRC_CORNER_HOLES = 15 << TRC_CORNER_HOLES_SHIFT,
    TRC_CORNER_SOURCE_SHIFT = 12, /* the cracks to be written, east and south only */
    TRC_CORNER_SOURCE = 3 << TRC_CORNER_SOURCE_SHIFT,
    TRC_CORNER_SETTLED = 1 << 15 /* no more cracks will meet here */
};

enum {
    TRC_CORNER_MARGIN = 12
}; /* settled corners on every side, so that windows need no clipping */

/* The depth of the stack of branches. Any more are dropped, and found again as new starts. */
enum { TRC_MAX_BRANCHES = 4096 };

typedef struct {
    int width, height; /* in pixels */
    trc_simd simd;
    ptrdiff_t stride, steps[TRC_HEADINGS];
    uint16_t *memory, *origin; /* the grid's start and its corner (0, 0); NULL between messages */
    uint16_t *own_memory; /* only for a frame so small that the grid outgrows a scratch plane */
    uint8_t *rows;        /* two rows of pixels, with one more at each end */
} trc_corners;

/* Multiplies a corner's bits to test four corners at once. */
#define TRC_FOUR_CORNERS UINT64_C(0x0001000100010001)

/* The headings of the cracks to be written. */
static inline unsigned trc_source_headings(const trc_corners *corners, const uint16_t *corner) {
    unsigned west = corner[-1] >> (TRC_CORNER_SOURCE_SHIFT + TRC_EAST) & 1U;
    unsigned north = corner[-corners->stride] >> (TRC_CORNER_SOURCE_SHIFT + TRC_SOUTH) & 1U;
    return (*corner >> TRC_CORNER_SOURCE_SHIFT & 3U) | west << TRC_WEST | north << TRC_NORTH;
}

/* The headings whose cracks would lie beside a hole, where a region map's reader drops them. */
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

/* The first corner from this one on with a source crack to its east or south, or NULL. */
uint16_t *trc_next_source_corner(const trc_corners *corners, uint16_t *corner);

/* Free it whether or not this succeeds. */
bool trc_corners_allocate(trc_corners *corners, int width, int height);
void trc_corners_free(trc_corners *corners);

/* Lays the grid out in `scratch`, a plane of samples, until trc_corners_detach. */
void trc_corners_attach(trc_corners *corners, int32_t *scratch);
void trc_corners_detach(trc_corners *corners);

/* Adds hidden source cracks that join the ends of boundaries across small holes. */
void trc_corners_add_hidden(trc_corners *corners);

typedef struct {
    /* Fills the grid from region maps or, if `holes` is NULL, from the outlines of hole masks.
     * `source` is NULL for a reader, and `predicted` may be. An outline separates holes from valid
     * pixels and from the outside, so it is made of closed loops. */
    void (*load)(const trc_corners *corners, const uint8_t *source, const uint8_t *holes,
                 const uint8_t *predicted);
    void (*store_regions)(const trc_corners *corners, uint8_t *cracks);
    /* Toggles each pixel of a row of a mask that has a coded crack above it in row y of the grid.
     */
    void (*toggle_row)(const trc_corners *corners, int y, uint8_t *mask);
} trc_corner_kernels;
TRC_DECLARE_KERNELS(trc_corner_kernels)

#endif
