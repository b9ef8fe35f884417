/* Codes where contours start. */
#ifndef TRC_CONTOURS_STARTS_H
#define TRC_CONTOURS_STARTS_H

#include "common/contours/walk.h"

/* A start network has an output for each corner of a cell: the base-2 logarithm of the odds of a
 * start there, against none in the cell. */
enum { TRC_START_INPUTS = 240 };

/* Codes each start and walks its contour. `row` is scratch of width + 2 * TRC_CELL_SIDE bytes. */
void trc_code_contours(const trc_trace_job *job, trc_walker *walker, uint8_t *row);

enum { TRC_ODDS_BITS = 20 }; /* fractional bits of odds */

typedef struct {
    /* Writes the inputs from the corners around a cell's first, and returns where they end. */
    int16_t *(*features)(const uint16_t *first, ptrdiff_t stride, int16_t *inputs);
    /* Turns the outputs into odds, with 0 for corners outside the set `open`. Returns their sum. */
    uint64_t (*odds)(const int16_t *outputs, unsigned open, uint32_t *odds);
} trc_start_kernels;
TRC_DECLARE_KERNELS(trc_start_kernels)

#endif
