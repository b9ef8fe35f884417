/* Reads a scene's views as luma and disparity. */
#ifndef TRC_SYNTHESIS_VIEWS_H
#define TRC_SYNTHESIS_VIEWS_H

#include "encoder/synthesis/viewer.h"

/* Of the view's valid stored values; 0 if it has none. */
double trc_mean_value(const trc_scene_view *view);

/* Fills those of `out`'s arrays that are not NULL. */
void trc_read_view(const trc_scene_view *view, depth_law law, trc_source_view *out);

/* Writes the disparity of samples that have the picture's holes and float map. */
void trc_to_disparity(const trc_picture *picture, terrace_sample_type type, depth_law law,
                      const int32_t *samples, float *disparity);

/* The share of its partners' points at which the current view has the same depth; 0 without any. */
double trc_views_agreement(const trc_scene *scene, const terrace_settings *settings);

#endif
