/* Sums a row's errors, as doubles. The loops have no branches, so are vectorised. */
#include "tools/terrace/compare_errors.h"

#include <math.h>

enum { LANES = 8 }; /* partial sums, which every SIMD level adds in the same order */

static double *scratch_row(const error_tally *tally, int index) {
    return (double *)tally->rows.data + (size_t)index * (size_t)tally->rows.width;
}

static void count_holes(error_tally *tally, const row_pair *pair) {
    const double *before = scratch_row(tally, STORED_BEFORE),
                 *after = scratch_row(tally, STORED_AFTER);
    const double *original = pair->original.here, *decoded = pair->decoded.here;
    int filled = 0, opened = 0, changed = 0, width = pair->width;
    for (int x = 0; x < width; x++) {
        int was = is_number(original[x]), is = is_number(decoded[x]);
        filled += is > was;
        opened += was > is;
        changed +=
            !(was | is) & (before[x] != after[x]) & (is_number(before[x]) | is_number(after[x]));
    }
    tally->filled_holes += filled;
    tally->new_holes += opened;
    tally->changed_kinds += changed;
}

/* Fills the rows of errors, with 0 where a pixel does not count. A valid sample that became zero
 * has an error, even where zero is a hole. */
static void find_errors(error_tally *tally, const row_pair *pair, double step,
                        double *restrict errors, double *restrict edge_errors) {
    const double *above = pair->original.above, *here = pair->original.here;
    const double *below = pair->original.below, *decoded = pair->decoded.here;
    const double *after = scratch_row(tally, STORED_AFTER);
    int pixels = 0, kept = 0, edges = 0, width = pair->width;
    for (int x = 0; x < width; x++) {
        int near = 0, counts = is_number(here[x]) & (is_number(decoded[x]) | (after[x] == 0));
        for (int i = -1; i <= 1; i++)
            near |= (fabs(above[x + i] - here[x]) > step) | (fabs(here[x + i] - here[x]) > step) |
                    (fabs(below[x + i] - here[x]) > step);
        pixels += counts;
        kept += is_number(here[x]) & is_number(decoded[x]);
        edges += counts & near;
        double error = fabs(after[x] - here[x]);
        errors[x] = counts ? error : 0;
        edge_errors[x] = counts & near ? error : 0;
    }
    tally->frame.pixels += pixels;
    tally->frame_kept.pixels += kept;
    tally->edges.pixels += edges;
}

/* Numbers that are not negative are in the order of their bits, whose maximum is vectorised. */
static double max_of(const double *values, int width, double max) {
    int64_t greatest, bits;
    memcpy(&greatest, &max, sizeof max);
    for (int x = 0; x < width; x++) {
        memcpy(&bits, values + x, sizeof bits);
        greatest = bits > greatest ? bits : greatest;
    }
    memcpy(&max, &greatest, sizeof max);
    return max;
}

static void add_errors(error_sum *sum, const double *errors, int width) {
    double partial[LANES] = {0};
    int x = 0;
    for (; x + LANES <= width; x += LANES)
        for (int i = 0; i < LANES; i++)
            partial[i] += errors[x + i] * errors[x + i];
    for (; x < width; x++)
        sum->squared += errors[x] * errors[x];
    for (int i = 0; i < LANES; i++)
        sum->squared += partial[i];
    sum->worst = max_of(errors, width, sum->worst);
}

static void sum_errors(error_tally *tally, const row_pair *pair) {
    const double *errors = scratch_row(tally, ERRORS), *before = scratch_row(tally, STORED_BEFORE);
    const double *decoded = pair->decoded.here;
    double *restrict part = scratch_row(tally, SOME_ERRORS);
    int width = pair->width;
    add_errors(&tally->frame, errors, width);
    add_errors(&tally->edges, part, width);
    for (int x = 0; x < width; x++) {
        double error = errors[x];
        part[x] = is_number(decoded[x]) ? error : 0;
    }
    add_errors(&tally->frame_kept, part, width);
    for (int x = 0; x < width; x++) {
        double share = errors[x] / fabs(before[x]);
        part[x] = errors[x] > 0 ? share : 0;
    }
    tally->worst_share = max_of(part, width, tally->worst_share);
}

/* Widening a float may change the bits of a NaN, so rows of one type are compared as stored. */
static bool rows_are_identical(const row_pair *pair, const double *before, const double *after) {
    const io_image *a = pair->original_frame, *b = pair->decoded_frame;
    size_t stride = image_stride(a), offset = (size_t)pair->y * stride;
    return a->type == b->type
               ? !memcmp((const char *)a->data + offset, (const char *)b->data + offset, stride)
               : same_bits(before, after, pair->width);
}

static void add_row(error_tally *tally, const row_pair *pair, double edge_step) {
    double *before = scratch_row(tally, STORED_BEFORE), *after = scratch_row(tally, STORED_AFTER);
    image_row_as_doubles(pair->original_frame, pair->y, before);
    image_row_as_doubles(pair->decoded_frame, pair->y, after);
    find_errors(tally, pair, edge_step, scratch_row(tally, ERRORS),
                scratch_row(tally, SOME_ERRORS));
    if (rows_are_identical(pair, before, after))
        return;
    tally->differs = true;
    count_holes(tally, pair);
    sum_errors(tally, pair);
}

const error_kernels TRC_KERNEL(error_kernels) = {add_row};
