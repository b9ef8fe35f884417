/* Which modes are worth trying on a frame. */
#include "encoder/merge/label_map.h"
#include "encoder/modes/modes.h"
#include "encoder/settings.h"

/* Where the logarithm of their estimated ratio is under this, both a surface and merged regions are
 * coded. That is one frame in eight of those that merging suits. */
#define CLOSE_RATIO 0.15

/* Only a frame that merging is sure to code can do without a surface. A prediction helps a surface
 * by more than the estimate knows, and the wavelet is quicker than merging. */
static bool merging_will_win(const trc_pass *pass) {
    const trc_preset *preset = pass->tools->preset;
    const trc_plane *plane = &pass->source->picture.plane;
    if (preset->modes > TRC_LIKELY_MODES || preset->search.skip_grade == TRC_WAVELET ||
        pass->source->synthesis || pass->tools->settings->grid || pass->prediction)
        return false;
    bool decides = preset->modes == TRC_ONE_MODE && preset->search.depth > TRC_SEARCH_FAST;
    return !pass->byte_target && pass->squared_error > 0 &&
           !trc_bounds_are_set(&pass->source->bounds) &&
           (int64_t)plane->highest - plane->lowest < TRC_MAX_LABELS &&
           trc_merged_size_ratio(plane, pass->squared_error) < (decides ? 0 : -CLOSE_RATIO);
}

/* This comes after the surface, which finds the error that a byte target allows. */
static terrace_status merge_unless_beaten(trc_pass *pass, trc_candidate *candidate) {
    double error = pass->byte_target ? pass->surface_error : pass->squared_error;
    bool beaten = pass->tools->preset->modes == TRC_LIKELY_MODES && !pass->source->synthesis &&
                  !pass->broke_bounds &&
                  trc_merged_size_ratio(&pass->source->picture.plane, error) > CLOSE_RATIO;
    return beaten ? TERRACE_OK : trc_mode_merged(pass, candidate);
}

int trc_list_modes(const trc_pass *pass, trc_mode *modes[TRC_MAX_MODES]) {
    const terrace_settings *settings = pass->tools->settings;
    const trc_bounds *bounds = &pass->source->bounds;
    bool compete = pass->tools->preset->modes > TRC_ONE_MODE, any_grid = !settings->grid;
    int count = 0;
    if (pass->fits_exactly && pass->byte_target && trc_forces_jpeg2000(settings))
        modes[count++] = trc_mode_lossless;
    if (trc_forces_jpeg2000(settings)) {
        modes[count++] = trc_mode_jpeg2000;
    } else if (trc_has_only_bounds(pass)) {
        modes[count++] =
            compete || trc_bounds_are_exact(bounds) ? trc_mode_bounded : trc_mode_smooth;
        if (compete && !trc_bounds_are_exact(bounds)) {
            modes[count++] = trc_mode_base_layer;
            modes[count++] = trc_mode_lossless;
        }
    } else if (merging_will_win(pass)) {
        modes[count++] = trc_mode_merged;
        if (compete)
            modes[count++] = trc_mode_lossless;
    } else {
        /* Fast presets do not expect a frame to fit exactly when the last one did not. */
        if (pass->byte_target && (compete || pass->step_hint == 0 || pass->fits_exactly))
            modes[count++] = trc_mode_lossless;
        bool for_views = pass->source->synthesis && pass->byte_target;
        if (for_views && any_grid && pass->tools->preset->label_growth > 0)
            modes[count++] = trc_mode_labels;
        modes[count++] = settings->grid > 1 ? trc_mode_jpeg2000 : trc_mode_surface;
        if (pass->tools->preset->modes == TRC_ALL_MODES && any_grid)
            modes[count++] = trc_mode_jpeg2000;
        if (compete && any_grid)
            modes[count++] = trc_mode_base_layer;
        if (trc_bounds_are_set(bounds))
            modes[count++] = trc_mode_bounded;
        if (compete && any_grid && !for_views)
            modes[count++] = merge_unless_beaten;
        if (compete && !pass->byte_target)
            modes[count++] = trc_mode_lossless;
    }
    return count;
}
