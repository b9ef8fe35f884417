/* The wavefront at the start of a stripe and at the plane's edges. */
#include "common/exact/wavefront.h"

enum { MARGIN = TRC_SKEW * TRC_ABOVE - 4 * TRC_FIRST_STEP /* steps kept before step 0 */ };

size_t trc_wavefront_steps(int width) {
    return (size_t)width + MARGIN + 2 * (size_t)TRC_STRIPE_LAG;
}

trc_wavefront trc_wavefront_over(trc_step *memory, trc_plane ranks, bool writing) {
    return (trc_wavefront){memory + MARGIN, ranks.width + TRC_STRIPE_LAG, .ranks = ranks,
                           .writing = writing};
}

void trc_start_stripe(trc_wavefront *front, int top) {
    const trc_plane *ranks = &front->ranks;
    front->top = top;
    front->inside_end = top + TRC_LANES <= ranks->height ? ranks->width : 0;
    trc_step unvisited = {0};
    for (int i = 0; i < TRC_STEP_ROWS; i++)
        unvisited.age[i] = TRC_MAX_AGE;
    for (int t = -MARGIN; !top && t < front->end + TRC_STRIPE_LAG; t++)
        front->steps[t] = unvisited;
    /* Sixteen streams at once outrun the processor's own prefetching. */
    size_t end = (size_t)trc_min(top + TRC_LANES, ranks->height) * (size_t)ranks->width;
    for (size_t i = (size_t)top * (size_t)ranks->width; i < end; i += TRC_CACHE_LINE)
        __builtin_prefetch(ranks->holes + i);
    for (int t = -MARGIN; t < TRC_FIRST_STEP; t++)
        trc_copy_rows_above(front->steps + t);
    for (int t = TRC_FIRST_STEP; t < TRC_FIRST_STEP + TRC_LOOKAHEAD; t++)
        trc_load_edge_step(front, t);
}

/* The lanes of step t that lie inside the plane run from the first up to, but not with, the end. */
static int first_lane(const trc_wavefront *front, int t) {
    return t < front->ranks.width ? 0 : (t - front->ranks.width) / TRC_SKEW + 1;
}

static int end_lane(const trc_wavefront *front, int t) {
    int rows = trc_min(front->ranks.height - front->top, TRC_LANES);
    return t < 0 ? 0 : trc_min(t / TRC_SKEW + 1, rows);
}

void trc_load_edge_step(const trc_wavefront *front, int t) {
    if (t >= front->end)
        return;
    for (int i = 0; i < TRC_LANES; i++)
        TRC_HERE(front->steps + t, age, i) = 1;
    trc_load_lanes(front, t, first_lane(front, t), end_lane(front, t));
}

void trc_store_edge_step(const trc_wavefront *front, int t) {
    trc_store_lanes(front, t, first_lane(front, t), end_lane(front, t));
}
