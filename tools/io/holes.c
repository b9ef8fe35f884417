/* Which samples of a frame are holes. */
#include "tools/io/holes.h"

#include <float.h>

bool add_marker(terrace_stream_info *info, double value) {
    if (is_marker(info, value))
        return true;
    if (info->nodata_count == TERRACE_MAX_NODATA)
        return false;
    info->nodata[info->nodata_count++] = value;
    return true;
}

/* Each loop is free of branches, so that the compiler vectorises it. */
void row_with_nan_holes(const terrace_stream_info *info, const io_image *depth, int y,
                        double *row) {
    int width = depth->width;
    double zero = info->format.holes == TERRACE_HOLES_ZERO ? 0 : NAN;
    image_row_as_doubles(depth, y, row);
    for (int x = 0; x < width; x++)
        row[x] = ((fabs(row[x]) <= DBL_MAX) & (row[x] != zero)) ? row[x] : NAN;
    for (int i = 0; i < info->nodata_count; i++) {
        double marker = info->nodata[i];
        for (int x = 0; x < width; x++)
            row[x] = row[x] != marker ? row[x] : NAN;
    }
}
