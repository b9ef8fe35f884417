/* No-data markers. */
#include "common/markers.h"

#include "common/error.h"
#include "common/float_map.h"
#include "common/rows.h"

static bool is_sample(terrace_sample_type type, double value) {
    return value >= trc_type_min(type) && value <= trc_type_max(type) &&
           (type == TERRACE_F32 || value == floor(value));
}

terrace_status trc_check_nodata(const terrace_stream_info *info, terrace_error *error) {
    if ((unsigned)info->nodata_count > TERRACE_MAX_NODATA)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "there are %d no-data markers, and a stream can have %d",
                        info->nodata_count, TERRACE_MAX_NODATA);
    for (int i = 0; i < info->nodata_count; i++)
        if (!is_sample(info->format.type, info->nodata[i]))
            return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                            "the no-data marker %.10g is not a finite value of the sample type",
                            info->nodata[i]);
    return TERRACE_OK;
}

trc_markers trc_markers_of(const terrace_stream_info *info) {
    trc_markers markers = {.count = info->nodata_count};
    for (int i = 0; i < markers.count; i++)
        markers.values[i] = trc_rank_of_value(info->format.type, info->nodata[i]);
    return markers;
}

bool trc_is_marker(const trc_markers *markers, int32_t value) {
    for (int i = 0; i < markers->count; i++)
        if (markers->values[i] == value)
            return true;
    return false;
}

void trc_mask_markers(const trc_markers *markers, trc_plane *plane) {
    for (int i = 0; i < markers->count; i++)
        trc_row_kernels_for(trc_simd_best())->mask_value(plane, markers->values[i]);
}

/* The higher one wins a tie. If the whole range is markers, the value stays. */
static int32_t nearest_other(const trc_markers *markers, const trc_plane *plane, int32_t value) {
    for (int32_t distance = 1; distance <= markers->count; distance++) {
        if (value + distance <= plane->highest && !trc_is_marker(markers, value + distance))
            return value + distance;
        if (value - distance >= plane->lowest && !trc_is_marker(markers, value - distance))
            return value - distance;
    }
    return value;
}

void trc_avoid_markers(const trc_markers *markers, trc_plane *plane) {
    for (int i = 0; i < markers->count; i++)
        trc_row_kernels_for(trc_simd_best())
            ->replace_value(plane, markers->values[i],
                            nearest_other(markers, plane, markers->values[i]));
}
