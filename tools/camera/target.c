/* Checks that two cameras say enough to render from one to the other. */
#include "tools/camera/target.h"

#include "tools/camera/camera.h"
#include "tools/camera/geometry.h"
#include "tools/runtime/message.h"

#include <math.h>

terrace_stream_info camera_at_frame(const terrace_stream_info *info,
                                    const terrace_frame_tags *tags) {
    terrace_stream_info posed = *info;
    if (tags->has_pose) {
        posed.camera.has_pose = true;
        posed.camera.pose = tags->pose;
    }
    return posed;
}

bool camera_can_project(const char *path, const terrace_camera *camera) {
    if (!camera->has_intrinsics)
        return cli_usage("%s: the depth's intrinsics are unknown; give --camera or --intrinsics",
                         path);
    return camera->meaning != TERRACE_MEANING_UNKNOWN ||
           cli_usage("%s: what the depth's values mean is unknown; give --unit, or --znear and "
                     "--zfar",
                     path);
}

bool camera_read_target(const char *spec, const terrace_stream_info *info, terrace_camera *target) {
    terrace_stream_info read = {.format = info->format};
    if (!camera_read(spec, &read))
        return false;
    if (camera_is_equirectangular(info) || camera_is_equirectangular(&read))
        return cli_usage("%s: only 'terrace render' takes an equirectangular view; give --shift",
                         spec);
    if (!camera_can_project(spec, &info->camera))
        return false;
    *target = read.camera;
    if (target->has_pose && !info->camera.has_pose)
        return cli_usage("%s: has a pose and the depth has none; give the depth's --camera", spec);
    if (!target->has_pose) {
        target->has_pose = info->camera.has_pose;
        target->pose = info->camera.pose;
    }
    return true;
}

bool camera_typical_shift(const char *spec, const terrace_stream_info *info,
                          const terrace_camera *target, const io_image *depth, double *shift) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < image_pixels(depth); i++) {
        double sample = image_sample(depth, i);
        if (isfinite(sample) && (sample != 0 || info->format.holes == TERRACE_HOLES_NONE)) {
            sum += sample;
            count++;
        }
    }
    *shift = camera_shift(info, target, count > 0 ? sum / count : 1);
    return (isfinite(*shift) && *shift > 1e-9) ||
           cli_usage("%s: stands where the depth's camera does; name another view", spec);
}
