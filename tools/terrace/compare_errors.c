/* Sums errors a row at a time, as floats. Most loops here have no branches, so are vectorised. */
#include "tools/terrace/compare_errors.h"

#include <math.h>

/* The scratch rows: both sides' samples as they are stored, and how each pixel counts. */
enum { STORED_BEFORE, STORED_AFTER, COUNTED, ROW_COUNT };
enum { UNCOUNTED, ORDINARY, NEAR_EDGE };

static float *scratch_row(const error_tally *tally, int index) {
    return (float *)tally->rows.data + (size_t)index * (size_t)tally->rows.width;
}

static void count_holes(error_tally *tally, const row_pair *pair) {
    const float *before = scratch_row(tally, STORED_BEFORE),
                *after = scratch_row(tally, STORED_AFTER);
    const float *original = pair->original.here, *decoded = pair->decoded.here;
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
static void count_pixels(error_tally *tally, const row_pair *pair, float step) {
    const float *above = pair->original.above, *here = pair->original.here;
    const float *below = pair->original.below, *decoded = pair->decoded.here;
    const float *after = scratch_row(tally, STORED_AFTER);
    float *restrict counted = scratch_row(tally, COUNTED);
    int pixels = 0, kept = 0, edges = 0, width = pair->width;
    for (int x = 0; x < width; x++) {
        int near = 0, counts = is_number(here[x]) & (is_number(decoded[x]) | (after[x] == 0));
        for (int i = -1; i <= 1; i++)
            near |= (fabsf(above[x + i] - here[x]) > step) | (fabsf(here[x + i] - here[x]) > step) |
                    (fabsf(below[x + i] - here[x]) > step);
        pixels += counts;
        kept += is_number(here[x]) & is_number(decoded[x]);
        edges += counts & near;
        counted[x] = (float)(counts + (counts & near));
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
    const float *before = scratch_row(tally, STORED_BEFORE);
    const float *after = scratch_row(tally, STORED_AFTER), *counted = scratch_row(tally, COUNTED);
    error_sum frame = tally->frame, kept = tally->frame_kept, edges = tally->edges;
    double worst_share = tally->worst_share;
    for (int x = 0; x < pair->width; x++) {
        if (counted[x] == UNCOUNTED)
            continue;
        double error = fabs((double)after[x] - before[x]);
        add_error(&frame, error);
        if (is_number(pair->decoded.here[x]))
            add_error(&kept, error);
        if (counted[x] == NEAR_EDGE)
            add_error(&edges, error);
        if (error > worst_share * fabsf(before[x]))
            worst_share = error / fabsf(before[x]);
    }
    tally->frame = frame;
    tally->frame_kept = kept;
    tally->edges = edges;
    tally->worst_share = worst_share;
}

bool tally_start_frame(error_tally *tally, int width) {
    tally->frame = tally->frame_kept = (error_sum){0};
    return image_allocate(&tally->rows, width, ROW_COUNT, 1, TERRACE_F32);
}

void tally_row(error_tally *tally, const row_pair *pair, float edge_step) {
    float *before = scratch_row(tally, STORED_BEFORE), *after = scratch_row(tally, STORED_AFTER);
    image_row_as_floats(pair->original_frame, pair->y, before);
    image_row_as_floats(pair->decoded_frame, pair->y, after);
    count_pixels(tally, pair, edge_step);
    if (same_bits(before, after, pair->width))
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
