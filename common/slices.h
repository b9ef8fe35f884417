/* A large frame's sections are coded as independent slices of rows, so that threads
 * can share them. The frame and the effort set how many; the thread count never does. */
#ifndef TRC_SLICES_H
#define TRC_SLICES_H

#include "common/bitstream/packet.h"
#include "common/plane.h"

enum { TRC_MAX_SLICE_BITS = 6, TRC_MAX_SLICES = 1 << TRC_MAX_SLICE_BITS };

/* Of the slice's first pixel. `slices` is at most the height. */
size_t trc_slice_offset(const trc_plane *plane, int slices, int slice);
trc_plane trc_slice_of(const trc_plane *plane, int slices, int slice);

/* No two calls at a time have the same `worker`, which is under both the slices and the threads. */
typedef terrace_status trc_slice_work(void *job, int slice, int worker);

/* Calls `work` once for each slice, on up to `threads` threads, and returns the first failure. */
terrace_status trc_run_slices(int slices, int threads, trc_slice_work *work, void *job);

/* For plain loops whose result does not depend on where the rows are cut: calls `work` on runs of
 * rows that cover the frame, side by side if it is large. */
typedef void trc_row_work(void *job, int first, int end);
void trc_run_rows(int width, int height, int threads, trc_row_work *work, void *job);

/* Where a worker keeps the working memory for this slice. It has one place for each of the two
 * heights that slices can have. The whole frame has the last, since it is used beside the slices.
 */
enum { TRC_SLICE_SLOTS = 2 * TRC_MAX_SLICES + 1 };

static inline int trc_slice_slot(const trc_plane *slice, int slices, int worker) {
    return slices == 1 ? TRC_SLICE_SLOTS - 1 : 2 * worker + slice->height % 2;
}

/* A section of slices is the sizes of all but the last, then each in turn; or, if all are empty,
 * nothing. Splitting fails if the sizes do not fit. */
void trc_join_slices(const trc_buffer *parts, int slices, trc_buffer *section);
bool trc_split_slices(trc_bytes section, int slices, trc_bytes *parts);

#endif
