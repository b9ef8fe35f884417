/* Which modes are worth trying on a frame. */
#include "encoder/modes/modes.h"
#include "encoder/settings.h"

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
            modes[count++] = trc_mode_merged;
        if (compete && !pass->byte_target)
            modes[count++] = trc_mode_lossless;
    }
    return count;
}
