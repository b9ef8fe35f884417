/* Sums the errors of decoded samples, and counts the holes that changed. */
#ifndef TERRACE_COMPARE_ERRORS_H
#define TERRACE_COMPARE_ERRORS_H

#include "common/dsp/cpu.h"
#include "tools/terrace/compare_rows.h"

typedef struct {
    int64_t pixels;
    double squared, worst;
} error_sum;

/* All zeros is empty. */
typedef struct {
    bool differs;
    int64_t filled_holes, new_holes, changed_kinds;
    error_sum frame, all, edges; /* `all` is of the frames that have been ended */
    error_sum frame_kept, kept;  /* without the pixels that became holes */
    double worst_share;

    /* Errors over the square of each frame's own peak: summed, and the worst frame's mean. */
    double squared_at_peak, worst_frame_at_peak, kept_at_peak;

    io_image rows; /* scratch, which the caller frees */
} error_tally;

/* Fails for lack of memory. */
bool tally_start_frame(error_tally *tally, int width);

/* A pixel further than edge_step from one of its 8 neighbours is near an edge. */
void tally_row(error_tally *tally, const row_pair *pair, double edge_step);

void tally_end_frame(error_tally *tally, double peak);

/* The scratch rows: both sides' samples as they are stored, their errors, and a subset of those. */
enum { STORED_BEFORE, STORED_AFTER, ERRORS, SOME_ERRORS, TALLY_ROWS };

typedef struct {
    void (*add_row)(error_tally *tally, const row_pair *pair, double edge_step);
} error_kernels;
TRC_DECLARE_KERNELS(error_kernels)

#endif
