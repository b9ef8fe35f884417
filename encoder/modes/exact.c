/* The modes of the exact coder. */
#include "common/steps.h"
#include "encoder/interview.h"
#include "encoder/modes/modes.h"

/* Works in a plane from the pool, which becomes the candidate's if the samples change. */
static terrace_status encode_exact(trc_pass *pass, const trc_bounds *bounds,
                                   trc_exact_request request, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    const trc_plane *source = &pass->source->picture.plane;
    trc_buffer *section = &tools->sections[TRC_SECTION_EXACT];
    int32_t *work = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!work)
        return TERRACE_ERROR_MEMORY;
    bool sees_view = !request.force_residual && tools->preset->modes > TRC_ONE_MODE &&
                     trc_views_agree(pass->prediction, source);
    request.no_residual = sees_view && trc_bounds_are_exact(bounds);
    request.preset =
        &(sees_view ? trc_preset_variant(tools->preset, TRC_FOR_VIEWS) : tools->preset)->exact;
    request.max_error = bounds->max_error;
    request.min = bounds->min;
    request.max = bounds->max;
    request.joint = candidate->packet.coding == TRC_CODING_JOINT;
    request.spare_thread = trc_has_spare_thread(tools) ? &tools->mask.task : NULL;
    request.reconstructs = !trc_bounds_are_exact(bounds);
    terrace_status status =
        trc_encode_sliced_exact(&tools->sliced, tools->slices, source, &request, section, work);
    trc_pool_give(&tools->pool, candidate->decoded);
    candidate->decoded = request.reconstructs ? work : NULL;
    if (!request.reconstructs)
        trc_pool_give(&tools->pool, work);
    candidate->coded = !status && (!request.reconstructs || !isfinite(pass->squared_error) ||
                                   trc_measure_plane(source, work).squared <= pass->squared_error);
    candidate->packet.sliced_exact = tools->slices > 1;
    candidate->packet.sections[TRC_SECTION_EXACT] = trc_bytes_of(section);
    return status == TERRACE_ERROR_LIMIT ? TERRACE_OK : status;
}

static trc_exact_request whole_frame(const trc_pass *pass) {
    return (trc_exact_request){.prediction = trc_picture_plane(pass->prediction),
                               .byte_limit = pass->byte_limit};
}

terrace_status trc_mode_lossless(trc_pass *pass, trc_candidate *candidate) {
    return encode_exact(pass, &(trc_bounds){0}, whole_frame(pass), candidate);
}

terrace_status trc_mode_bounded(trc_pass *pass, trc_candidate *candidate) {
    return encode_exact(pass, &pass->source->bounds, whole_frame(pass), candidate);
}

terrace_status trc_enforce_bounds(trc_pass *pass, trc_candidate *candidate) {
    const trc_source *source = pass->source;
    if (trc_bounds_hold(&source->bounds, &source->picture.plane, candidate->decoded))
        return TERRACE_OK;
    trc_plane surface = source->picture.plane;
    surface.samples = candidate->decoded;
    candidate->packet.corrected = true;
    return encode_exact(pass, &source->bounds,
                        (trc_exact_request){.prediction = &surface, .force_residual = true},
                        candidate);
}

terrace_status trc_mode_merged(trc_pass *pass, trc_candidate *candidate) {
    trc_tools *tools = pass->tools;
    const trc_plane *source = &pass->source->picture.plane;
    if (pass->squared_error == 0 || !trc_merging_suits(source))
        return TERRACE_OK;
    trc_exact_encoder *exact = trc_whole_exact_encoder(&tools->sliced, source);
    candidate->decoded = trc_pool_take(&tools->pool, TRC_WORD_PLANE);
    if (!exact || !candidate->decoded ||
        !TRC_ENSURE(tools->merger, trc_region_merger_create(source->width, source->height)))
        return TERRACE_ERROR_MEMORY;
    trc_merge_request request = {.preset = &tools->preset->exact,
                                 .squared_error = pass->byte_target ? 0 : pass->squared_error,
                                 .bytes = pass->byte_target,
                                 .prediction = trc_picture_plane(pass->prediction),
                                 .byte_limit = pass->byte_target ? 0 : pass->byte_limit,
                                 .quick = tools->preset->search.depth == TRC_SEARCH_FAST};
    trc_buffer *section = &tools->sections[TRC_SECTION_EXACT];
    trc_buffer_clear(section);
    candidate->coded = trc_encode_merged(tools->merger, exact, source, &request, section,
                                         &candidate->packet.coding, candidate->decoded) &&
                       trc_bounds_hold(&pass->source->bounds, source, candidate->decoded);
    candidate->packet.sections[TRC_SECTION_EXACT] = trc_bytes_of(section);
    return section->failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}
