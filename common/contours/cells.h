/* A coarse map of where contours are, in cells of 4x4 corners. It is the context for new starts. */
#ifndef TRC_CONTOURS_CELLS_H
#define TRC_CONTOURS_CELLS_H

#include "common/contours/corners.h"

enum {
    TRC_CELL_SIDE = 4,
    TRC_CELL_CORNERS = TRC_CELL_SIDE * TRC_CELL_SIDE,
    TRC_MAX_PROXIMITY = 8 /* of a cell with a contour; it falls by one for each cell away */
};

/* The arrays have margins of TRC_MAX_PROXIMITY cells. */
typedef struct {
    int columns, rows;
    ptrdiff_t stride;
    size_t size;
    uint8_t *memory;
    uint8_t *traced;    /* how many corners have been visited */
    uint8_t *predicted; /* how many have predicted cracks */
    uint8_t *proximity; /* to a contour, traced or predicted, or to a hole's rim */
} trc_cells;

/* Free `memory` afterwards. */
bool trc_cells_allocate(trc_cells *cells, int width, int height);
void trc_cells_reset(trc_cells *cells, const trc_corners *corners);
/* Gives a cell the highest proximity, and raises that of the cells around it. */
void trc_cells_mark(trc_cells *cells, ptrdiff_t cell);

static inline void trc_cells_visit(trc_cells *cells, int x, int y) {
    ptrdiff_t cell = y / TRC_CELL_SIDE * cells->stride + x / TRC_CELL_SIDE;
    cells->traced[cell]++;
    if (cells->proximity[cell] < TRC_MAX_PROXIMITY)
        trc_cells_mark(cells, cell);
}

#endif
