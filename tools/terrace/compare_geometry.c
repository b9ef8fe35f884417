/* Pools the damage to shapes over a run. */
#include "tools/terrace/compare_geometry.h"

int mark_flying_pixels(const row_pair *pair, double step, uint8_t *marks) {
    return geometry_kernels_for(trc_simd_best())->mark_flying(pair, step, marks);
}

bool geometry_start_frame(geometry_tally *tally, const row_pair *pair, bool has_next) {
    tally->has_last_errors = tally->last_errors.data != NULL;
    return image_allocate(&tally->marks, pair->width, 1, 1, TERRACE_U8) &&
           image_allocate(&tally->scratch, pair->width, 1, 1, TERRACE_F32) &&
           (!has_next || image_allocate(&tally->last_errors, pair->width,
                                        pair->original_frame->height, 1, TERRACE_F32));
}

void geometry_row(geometry_tally *tally, const row_pair *pair, double step) {
    geometry_kernels_for(trc_simd_best())->add_row(tally, pair, step);
}

void geometry_free(geometry_tally *tally) {
    image_free(&tally->last_errors);
    image_free(&tally->marks);
    image_free(&tally->scratch);
}

double mean_normal_error_degrees(const geometry_tally *tally) {
    return tally->normals ? tally->angles / (double)tally->normals * 180 / M_PI : 0;
}

double rms_flicker(const geometry_tally *tally) {
    return tally->changes ? sqrt(tally->squared_changes / (double)tally->changes) : 0;
}
