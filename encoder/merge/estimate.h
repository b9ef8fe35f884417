/* Estimates from a sample of a frame's two-by-two blocks whether region merging will pay. */
#ifndef TRC_ENCODER_MERGE_ESTIMATE_H
#define TRC_ENCODER_MERGE_ESTIMATE_H

#include "common/plane.h"

enum { TRC_MAX_MERGED_SPAN = 1 << 16 }; /* a frame's range is under this */

/* Whether the frame is piecewise constant, without which merging never wins. */
bool trc_merging_suits(const trc_plane *frame);

/* Whether the frame has few enough corners that merging may win in this many bytes. */
bool trc_merging_may_fit(const trc_plane *frame, size_t bytes);

/* The logarithm of the merged frame's size over an intra surface's, when both have this squared
 * error in all. It is closest near 0, and infinite if merging does not suit the frame. */
double trc_merged_size_ratio(const trc_plane *frame, double squared_error);

#endif
