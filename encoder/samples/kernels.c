/* The sample encoders' vectorised loops. */
#include "encoder/samples/kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* About what coding a small detail costs, with the error that it leaves, and how that grows with
 * each step of its magnitude. */
static const float INDEX_COST = 0.5F, GROWTH_COST = 0.1F;

static int32_t measure_cells(const int32_t *targets, int shift, const int32_t *values,
                             ptrdiff_t width, int count, int32_t *restrict errors) {
    int32_t max = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        ptrdiff_t up = 2 * i, down = up + width;
        int32_t a = (targets[up] << shift) - values[up],
                b = (targets[up + 1] << shift) - values[up + 1];
        int32_t c = (targets[down] << shift) - values[down],
                d = (targets[down + 1] << shift) - values[down + 1];
        errors[i] = trc_max(abs(a - d) + abs(b - c), abs(a + d - b - c));
        max = trc_max(max, errors[i]);
    }
    return max;
}

static inline void add_costs(const int32_t *targets, const int32_t *reference, const uint8_t *flags,
                             ptrdiff_t count, float per_step, float *restrict skipped,
                             float *restrict coded) {
    enum { MAX_ERROR = 16 }; /* steps: a larger error would cost the sum its precision */
    for (ptrdiff_t x = 0; x < count; x++) {
        int32_t error = (targets[x] - (reference ? reference[x] : 0)) &
                        (int8_t)(flags[x] & TRC_NO_DETAIL ? 0 : -1);
        float steps = trc_minf(fabsf((float)error) * per_step, MAX_ERROR);
        skipped[x] += steps * steps;
        coded[x] += trc_minf(steps * steps, INDEX_COST + GROWTH_COST * steps);
    }
}

static void measure_tiles(const trc_tile_row *row, const int32_t *targets, const int32_t *reference,
                          trc_column_costs costs) {
    const trc_lattice *lattice = row->lattice;
    memset(costs.skipped, 0, (size_t)(lattice->evens + TRC_TILE) * sizeof(float));
    memset(costs.coded, 0, (size_t)(lattice->evens + TRC_TILE) * sizeof(float));
    for (ptrdiff_t y = 2 * row->y; y < 2 * (row->y + row->height); y += 2)
        for (int d = 0; d < TRC_SUBBANDS && y + (d != TRC_HL) < lattice->height; d++) {
            ptrdiff_t at = y * lattice->pitch + row->offsets[d];
            add_costs(targets + at, reference ? reference + at : NULL,
                      trc_flags_of_row(lattice, y) + row->flag_offsets[d],
                      d == TRC_LH ? lattice->evens : lattice->odds, 1 / (float)row->steps[d],
                      costs.skipped, costs.coded);
        }
}

const trc_samples_kernels TRC_KERNEL(trc_samples_kernels) = {measure_cells, measure_tiles};
