/* Which samples of a frame are holes: those that are not finite, zero if the format says so, and
 * the no-data markers. */
#ifndef IO_HOLES_H
#define IO_HOLES_H

#include "tools/io/image.h"

#include <math.h>

static inline bool is_marker(const terrace_stream_info *info, double value) {
    for (int i = 0; i < info->nodata_count; i++)
        if (info->nodata[i] == value)
            return true;
    return false;
}

static inline bool is_hole(const terrace_stream_info *info, double sample) {
    return !isfinite(sample) || (sample == 0 && info->format.holes == TERRACE_HOLES_ZERO) ||
           is_marker(info, sample);
}

/* Adds a marker that the list lacks. Returns false, silently, if the list is full. */
bool add_marker(terrace_stream_info *info, double value);

/* Row y as doubles, with NaN for every hole. */
void row_with_nan_holes(const terrace_stream_info *info, const io_image *depth, int y, double *row);

#endif
