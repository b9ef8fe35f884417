/* The analysis of a frame: its samples as integers, their bounds, its segments and its weights. */
#include "encoder/source.h"

#include "common/steps.h"
#include "encoder/analysis/floats.h"
#include "encoder/analysis/integers.h"
#include "encoder/settings.h"

terrace_status trc_map_source(trc_tools *tools, trc_source *source, trc_quality quality,
                              double usual_error) {
    const terrace_format *format = &tools->info->format;
    trc_picture *picture = &source->picture;
    bool floats = format->type == TERRACE_F32;
    trc_float_map map = {0};
    source->avoided = trc_is_mapped(format->type) ? (trc_markers){0} : source->markers;
    if (floats && quality.absolute > 0) {
        map = trc_choose_float_map(&picture->plane, &quality, usual_error, &source->markers);
    } else if (trc_is_mapped(format->type) && quality.absolute > 0) {
        map = trc_choose_integer_map(&picture->plane, format->type, &quality, usual_error);
        source->avoided = trc_apply_integer_map(picture, format, &map, &source->markers);
    }
    source->unit = map.linear ? trc_float_map_spacing(&map) : 1;
    source->squared_error = quality.squared_error / source->unit / source->unit;
    source->bounds = (trc_bounds){.max_error = (uint32_t)fmin(quality.absolute, UINT32_MAX)};
    if (quality.absolute == 0)
        return TERRACE_OK;
    int32_t *min = NULL, *max = NULL;
    if (floats ? trc_quality_is_bounded(&quality)
               : trc_needs_intervals(&picture->plane, &quality, &source->avoided)) {
        if (!(min = trc_pool_take(&tools->pool, TRC_WORD_PLANE)) ||
            !(max = trc_pool_take(&tools->pool, TRC_WORD_PLANE)))
            return TERRACE_ERROR_MEMORY;
        source->bounds = (trc_bounds){UINT32_MAX, min, max};
    }
    if (floats)
        trc_apply_float_map(picture, format, &map, &quality, min, max);
    else if (min)
        trc_integer_intervals(&picture->plane, (double)map.origin, &quality, &source->avoided, min,
                              max);
    if (trc_is_mapped(format->type))
        trc_picture_take_fills(picture, format, source->image);
    return TERRACE_OK;
}

static terrace_status narrow(trc_tools *tools, trc_source *source) {
    const trc_plane *plane = &source->picture.plane;
    source->narrow = trc_surface_view(plane);
    if (trc_suits_surfaces(plane))
        return TERRACE_OK;
    int32_t *samples = source->narrow.samples = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    int shift = trc_surface_shift(plane);
    for (size_t i = 0, pixels = samples ? trc_plane_pixels(plane) : 0; i < pixels; i++)
        samples[i] =
            plane->holes[i] ? 0 : (int32_t)(((int64_t)plane->samples[i] - plane->lowest) >> shift);
    return samples ? TERRACE_OK : TERRACE_ERROR_MEMORY;
}

static void clear_slice_borders(uint8_t *cracks, const trc_plane *plane, int slices) {
    for (int slice = 1; slice < slices; slice++)
        for (int x = 0; x < plane->width; x++)
            cracks[trc_slice_offset(plane, slices, slice) + (size_t)x] &= TRC_CRACK_LEFT;
}

/* The paper's profile uses its regions as they are. The default profile is only offered them, and
 * where it has time and no colour, the creases between planes. */
static terrace_status segment(trc_tools *tools, trc_source *source, terrace_error *error) {
    trc_pool *pool = &tools->pool;
    bool paper = tools->settings->profile == TERRACE_PROFILE_PAPER;
    terrace_segment_settings settings = tools->settings->segmentation;
    if (settings.method == TERRACE_METHOD_AUTO && !paper && !source->image->color)
        settings.method = TERRACE_METHOD_PLANES;
    int32_t *scratch[2] = {trc_pool_take(pool, TRC_WORD_PLANE),
                           trc_pool_take(pool, TRC_WORD_PLANE)};
    uint16_t *labels = trc_pool_take(pool, TRC_WORD_PLANE);
    uint8_t *cracks = source->segment_cracks = trc_pool_take(pool, TRC_BYTE_PLANE);
    if (!scratch[0] || !scratch[1] || !labels || !cracks ||
        !TRC_ENSURE(tools->segmenter, trc_segmenter_create(tools->info, tools->settings->threads)))
        return TERRACE_ERROR_MEMORY;
    int regions;
    TRC_TRY(trc_segment_frame(tools->segmenter, &settings, tools->info, source->image, scratch,
                              labels, &regions, error));
    if (paper)
        trc_labels_to_cracks(labels, &source->narrow, cracks);
    else
        trc_segment_offer(tools->segmenter, labels, &source->narrow, cracks);
    if (tools->large)
        clear_slice_borders(cracks, &source->narrow, tools->slices);
    trc_pool_give(pool, scratch[0]);
    trc_pool_give(pool, scratch[1]);
    trc_pool_give(pool, labels);
    return TERRACE_OK;
}

terrace_status trc_analyse_source(trc_tools *tools, trc_source *source, terrace_error *error) {
    if (source->narrow.samples)
        return TERRACE_OK;
    TRC_TRY(narrow(tools, source));
    return !source->synthesis && trc_wants_segments(tools->settings, source->image->color)
               ? segment(tools, source, error)
               : TERRACE_OK;
}

terrace_status trc_model_source(trc_tools *tools, trc_source *source) {
    if (source->synthesis || !trc_tunes_for_synthesis(tools->settings) ||
        !trc_suits_surfaces(&source->picture.plane))
        return TERRACE_OK;
    if (!trc_synthesis_start(&tools->synthesis, tools->scene, tools->settings, &source->picture))
        return TERRACE_ERROR_MEMORY;
    source->synthesis = &tools->synthesis;
    return TERRACE_OK;
}

trc_errors trc_source_errors(const trc_tools *tools, const trc_source *source,
                             const int32_t *decoded) {
    const trc_picture *picture = &source->picture;
    if (decoded == picture->plane.samples &&
        trc_float_maps_match(&picture->map, &(trc_float_map){0}))
        return (trc_errors){0};
    terrace_sample_type type = tools->info->format.type;
    return trc_measure(&(trc_distortion){&picture->plane, .synthesis = source->synthesis,
                                         .map = trc_is_mapped(type) ? &picture->map : NULL,
                                         source->image, &source->markers, type},
                       decoded);
}

void trc_release_source(trc_tools *tools, trc_source *source) {
    if (!trc_suits_surfaces(&source->picture.plane))
        trc_pool_give(&tools->pool, source->narrow.samples);
    trc_pool_give(&tools->pool, source->segment_cracks);
    trc_pool_give(&tools->pool, source->bounds.min);
    trc_pool_give(&tools->pool, source->bounds.max);
}
