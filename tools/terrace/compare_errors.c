/* Pools the errors of rows over each frame, and those of frames over the run. */
#include "tools/terrace/compare_errors.h"

#include <math.h>

bool tally_start_frame(error_tally *tally, int width) {
    tally->frame = tally->frame_kept = (error_sum){0};
    return image_allocate(&tally->rows, width, TALLY_ROWS, 1, SAMPLE_F64);
}

void tally_row(error_tally *tally, const row_pair *pair, double edge_step) {
    error_kernels_for(trc_simd_best())->add_row(tally, pair, edge_step);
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
