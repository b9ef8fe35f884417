/* No-data markers: stored values that stand for holes. */
#ifndef TRC_MARKERS_H
#define TRC_MARKERS_H

#include "common/plane.h"
#include "common/terrace.h"

/* Each value is a rank, as an imported plane holds it, or else a mapped sample. */
typedef struct {
    int count;
    int32_t values[TERRACE_MAX_NODATA + 1]; /* with room for zero */
} trc_markers;

/* Whether each of info's markers is a finite value of its sample type. If not, says which. */
terrace_status trc_check_nodata(const terrace_stream_info *info, terrace_error *error);

/* Those of a stream info that passed the check. */
trc_markers trc_markers_of(const terrace_stream_info *info);

bool trc_is_marker(const trc_markers *markers, int32_t value);

/* Turns the samples that are markers into holes. */
void trc_mask_markers(const trc_markers *markers, trc_plane *plane);

/* Moves each valid sample that equals a marker to the nearest value in range that does not. */
void trc_avoid_markers(const trc_markers *markers, trc_plane *plane);

#endif
