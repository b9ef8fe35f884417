/* Finds no-data markers, and the peak of what is left. */
#ifndef TRC_NODATA_H
#define TRC_NODATA_H

#include "common/picture.h"

/* Adds the markers that are plain to see in an imported plane to info->nodata, and turns them into
 * holes. Returns whether it found any; the caller must then take the fills again. */
bool trc_find_markers(trc_plane *plane, terrace_stream_info *info);

/* The peak that this plane gives a stream, or 0 if it is blank. */
double trc_stream_peak(const trc_plane *plane, terrace_sample_type type, int threads);

#endif
