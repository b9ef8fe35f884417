/* Sums errors a row at a time, as doubles. Most loops here have no branches, so are vectorised. */
#include "tools/terrace/compare_errors.h"

#include <math.h>

/* The scratch rows: both sides' samples as they are stored, and how each pixel counts. */
enum { STORED_BEFORE, STORED_AFTER, COUNTED, ROW_COUNT };
enum { UNCOUNTED, ORDINARY, NEAR_EDGE };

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

/* A valid sample that became zero has an error, even where zero is a hole. */
static void count_pixels(error_tally *tally, const row_pair *pair, double step) {
    const double *above = pair->original.above, *here = pair->original.here;
    const double *below = pair->original.below, *decoded = pair->decoded.here;
    const double *after = scratch_row(tally, STORED_AFTER);
    double *restrict counted = scratch_row(tally, COUNTED);
    int pixels = 0, kept = 0, edges = 0, width = pair->width;
    for (int x = 0; x < width; x++) {
        int near = 0, counts = is_number(here[x]) & (is_number(decoded[x]) | (after[x] == 0));
        for (int i = -1; i <= 1; i++)
            near |= (fabs(above[x + i] - here[x]) > step) | (fabs(here[x + i] - here[x]) > step) |
                    (fabs(below[x + i] - here[x]) > step);
        pixels += counts;
        kept += is_number(here[x]) & is_number(decoded[x]);
        edges += counts & near;
        counted[x] = (counts + (counts & near));
    }
    tally->frame.pixels += pixels;
    tally->frame_kept.pixels += kept;
    tally->edges.pixels += edges;
}

static void add_error(error_sum *sum, double error) {
    sum->squared += error * error;
    sum->worst = error > sum->worst ? error : sum->worst;
}

/* The sums are copied to locals, which the compiler can keep in registers. */
static void sum_errors(error_tally *tally, const row_pair *pair) {
    const double *before = scratch_row(tally, STORED_BEFORE);
    const double *after = scratch_row(tally, STORED_AFTER), *counted = scratch_row(tally, COUNTED);
    error_sum frame = tally->frame, kept = tally->frame_kept, edges = tally->edges;
    double worst_share = tally->worst_share;
    for (int x = 0; x < pair->width; x++) {
        if (counted[x] == UNCOUNTED)
            continue;
        double error = fabs(after[x] - before[x]);
        add_error(&frame, error);
        if (is_number(pair->decoded.here[x]))
            add_error(&kept, error);
        if (counted[x] == NEAR_EDGE)
            add_error(&edges, error);
        if (error > worst_share * fabs(before[x]))
            worst_share = error / fabs(before[x]);
    }
    tally->frame = frame;
    tally->frame_kept = kept;
    tally->edges = edges;
    tally->worst_share = worst_share;
}

bool tally_start_frame(error_tally *tally, int width) {
    tally->frame = tally->frame_kept = (error_sum){0};
    return image_allocate(&tally->rows, width, ROW_COUNT, 1, SAMPLE_F64);
}

/* Widening a float may change the bits of a NaN, so rows of one type are compared as stored. */
static bool rows_are_identical(const row_pair *pair, const double *before, const double *after) {
    const io_image *a = pair->original_frame, *b = pair->decoded_frame;
    size_t stride = image_stride(a), offset = (size_t)pair->y * stride;
    return a->type == b->type
               ? !memcmp((const char *)a->data + offset, (const char *)b->data + offset, stride)
               : same_bits(before, after, pair->width);
}

void tally_row(error_tally *tally, const row_pair *pair, double edge_step) {
    double *before = scratch_row(tally, STORED_BEFORE), *after = scratch_row(tally, STORED_AFTER);
    image_row_as_doubles(pair->original_frame, pair->y, before);
    image_row_as_doubles(pair->decoded_frame, pair->y, after);
    count_pixels(tally, pair, edge_step);
    if (rows_are_identical(pair, before, after))
        return;
    tally->differs = true;
    count_holes(tally, pair);
    sum_errors(tally, pair);
}

static void add_sum(error_sum *all, const error_sum *frame) {
    all->pixels += frame->pixels;
    all->squared += frame->squared;
    all->worst = fmax(all->worst, frame->worst);
}

void tally_end_frame(error_tally *tally, double peak) {
    const error_sum *frame = &tally->frame;
    add_sum(&tally->all, frame);
    add_sum(&tally->kept, &tally->frame_kept);
    if (frame->squared == 0)
        return;
    double at_peak = frame->squared / (peak * peak);
    tally->squared_at_peak += at_peak;
    tally->kept_at_peak += tally->frame_kept.squared / (peak * peak);
    tally->worst_frame_at_peak = fmax(tally->worst_frame_at_peak, at_peak / (double)frame->pixels);
}
