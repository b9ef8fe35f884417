/* Keeps the coarse map of where contours are. */
#include "common/contours/cells.h"

#include <stdlib.h>

enum { SIDE = TRC_CELL_SIDE, RADIUS = TRC_MAX_PROXIMITY };

bool trc_cells_allocate(trc_cells *cells, int width, int height) {
    cells->columns = width / SIDE + 1;
    cells->rows = height / SIDE + 1;
    cells->stride = cells->columns + RADIUS;
    cells->size = (size_t)cells->stride * (size_t)(cells->rows + 2 * RADIUS + 1);
    cells->memory = malloc(3 * cells->size);
    if (!cells->memory)
        return false;
    cells->traced = cells->memory + RADIUS * cells->stride + RADIUS;
    cells->predicted = cells->traced + cells->size;
    cells->proximity = cells->predicted + cells->size;
    return true;
}

void trc_cells_mark(trc_cells *cells, ptrdiff_t cell) {
    static const uint8_t ACROSS[2 * RADIUS] = {1, 2, 3, 4, 5, 6, 7, 8, 7, 6, 5, 4, 3, 2, 1, 0};
    uint8_t *first = cells->proximity + cell - (RADIUS - 1);
    ptrdiff_t stride = cells->stride;

    for (int y = 1 - RADIUS; y < RADIUS; y++) {
        uint8_t row[2 * RADIUS], max = ACROSS[y + RADIUS - 1];
        memcpy(row, first + y * stride, sizeof row);
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
        for (int x = 0; x < 2 * RADIUS; x++) {
            uint8_t proximity = ACROSS[x] < max ? ACROSS[x] : max;
            row[x] = row[x] > proximity ? row[x] : proximity;
        }
        memcpy(first + y * stride, row, sizeof row);
    }
}

static void load_cell(trc_cells *cells, ptrdiff_t cell, const uint16_t *corner, ptrdiff_t stride) {
    int predicted = 0, rim = 0;
    for (int y = 0; y < SIDE; y++, corner += stride)
        for (int x = 0; x < SIDE; x++) {
            int holes = corner[x] & TRC_CORNER_HOLES;
            predicted += (corner[x] & TRC_CORNER_PREDICTED) != 0;
            rim |= holes && holes != TRC_CORNER_HOLES;
        }
    cells->predicted[cell] = (uint8_t)predicted;
    if (predicted || rim)
        trc_cells_mark(cells, cell);
}

void trc_cells_reset(trc_cells *cells, const trc_corners *corners) {
    memset(cells->memory, 0, 3 * cells->size);
    for (ptrdiff_t y = 0; y < cells->rows; y++)
        for (ptrdiff_t x = 0; x < cells->columns; x++) {
            const uint16_t *corner = corners->origin + SIDE * (y * corners->stride + x);
            uint64_t any = 0, row;
            for (int i = 0; i < SIDE; i++) {
                memcpy(&row, corner + i * corners->stride, sizeof row);
                any |= row;
            }
            if (any & TRC_FOUR_CORNERS * (TRC_CORNER_PREDICTED | TRC_CORNER_HOLES))
                load_cell(cells, y * cells->stride + x, corner, corners->stride);
        }
}
