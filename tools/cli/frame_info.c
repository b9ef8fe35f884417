/* A frame's description with the command line's camera laid over it. */
#include "tools/cli/frame_info.h"

#include "tools/camera/camera.h"
#include "tools/io/description.h"
#include "tools/runtime/message.h"

#include <math.h>

bool apply_camera_and_holes(const camera_options *camera, const source_options *input,
                            terrace_stream_info *info) {
    bool was_inverse = info->camera.meaning == TERRACE_MEANING_INVERSE;
    if (!camera_options_apply(camera, info))
        return false;
    /* Such files mostly hold 16-bit values, so the type does not tell which stands for znear. */
    if (!was_inverse && info->camera.meaning == TERRACE_MEANING_INVERSE &&
        sample_is_wide(info->format.type) && !input->bits)
        return cli_usage("the range of inverse depth in %s samples is unclear; give --bits, such "
                         "as 16",
                         sample_type_name(info->format.type));
    if (camera->file && !input->holes_given && camera_zero_is_far(camera->file, &info->format))
        info->format.holes = TERRACE_HOLES_NONE;
    return true;
}

bool frame_info_update(frame_info *info, const source_frame *frame) {
    if (info->stated.format.width && same_description(&info->stated, &frame->info))
        return true;
    info->stated = info->applied = frame->info;
    return apply_camera_and_holes(info->camera, info->input, &info->applied);
}

void assume_unknown_camera(terrace_stream_info *info) {
    terrace_camera *camera = &info->camera;
    if (!camera->has_intrinsics) {
        camera->fx = camera->fy = info->format.width / (2 * tan(M_PI / 6));
        camera->cx = (info->format.width - 1) / 2.0;
        camera->cy = (info->format.height - 1) / 2.0;
    }
    if (camera->meaning == TERRACE_MEANING_UNKNOWN) {
        camera->meaning = TERRACE_MEANING_LINEAR;
        camera->unit = 1;
    }
}
