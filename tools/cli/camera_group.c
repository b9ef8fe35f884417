/* The shared options that describe the camera. */
#include "tools/cli/groups.h"

#include "tools/camera/camera.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdint.h>

#define CAMERA(field) offsetof(camera_options, field)

static bool parse_intrinsics(const cli_option *option, const char *text, void *field) {
    terrace_camera *camera = field;
    double values[4];
    if (!cli_scan_numbers(text, ',', values, 4) || values[0] == 0 || values[1] == 0)
        return cli_reject(option, text, "fx,fy,cx,cy in pixels, such as 525,525,319.5,239.5");
    camera->has_intrinsics = true;
    camera->fx = values[0];
    camera->fy = values[1];
    camera->cx = values[2];
    camera->cy = values[3];
    return true;
}

/* A number or a fraction: units are often quoted as 1/5000, and rates as 30000/1001. */
static bool scan_fraction(const char *text, double parts[2]) {
    if (!cli_scan_numbers(text, '/', parts, 2) && !cli_scan_numbers(text, ':', parts, 2)) {
        parts[1] = 1;
        if (!cli_scan_numbers(text, 0, parts, 1))
            return false;
    }
    return parts[0] > 0 && parts[1] > 0 && isnormal(parts[0] / parts[1]);
}

static bool parse_unit(const cli_option *option, const char *text, void *field) {
    double parts[2];
    if (!scan_fraction(text, parts))
        return cli_reject(option, text, "metres per stored unit, such as 0.001 or 1/5000");
    *(double *)field = parts[0] / parts[1];
    return true;
}

static bool parse_plane(const cli_option *option, const char *text, void *field) {
    double *distance = field;
    return (cli_scan_numbers(text, 0, distance, 1) && *distance != 0) ||
           cli_reject(option, text, "a distance other than 0");
}

static bool parse_fps(const cli_option *option, const char *text, void *field) {
    enum { MAX_DECIMALS = 6 };
    double parts[2];
    bool scanned = scan_fraction(text, parts);
    for (int i = 0; scanned && i < MAX_DECIMALS &&
                    fabs(parts[0] - round(parts[0])) + fabs(parts[1] - round(parts[1])) > 1e-7;
         i++) {
        parts[0] *= 10;
        parts[1] *= 10;
    }
    if (!scanned || fmin(parts[0], parts[1]) < 0.5 || fmax(parts[0], parts[1]) > INT32_MAX)
        return cli_reject(option, text, "frames a second, such as 30, 29.97 or 30000/1001");
    for (int i = 0; i < 2; i++)
        ((uint32_t *)field)[i] = (uint32_t)lround(parts[i]);
    return true;
}

cli_group cli_camera_group(camera_options *options) {
    static const cli_option table[] = {
        {"intrinsics", "fx,fy,cx,cy",
         "in pixels; without them, segmentation assumes a 60 degree view", parse_intrinsics,
         .offset = CAMERA(camera)},
        {"camera", "FILE[:NAME]", "an MSR, VSRS, MIV, ROS, Open3D or Middlebury camera file",
         cli_text, .offset = CAMERA(file)},
        {"unit", "METRES", "per stored unit, such as 0.001 or 1/5000", parse_unit,
         .offset = CAMERA(camera.unit)},
        {"znear", "Z", "of MPEG inverse depth: the distance of the largest value", parse_plane,
         .offset = CAMERA(camera.znear)},
        {"zfar", "Z", "and the distance of 0", parse_plane, .offset = CAMERA(camera.zfar)},
        {"fps", "RATE", "frames a second, such as 30 or 30000/1001", parse_fps,
         .offset = CAMERA(fps)},
        {0}};
    *options = (camera_options){0};
    return (cli_group){"Camera", table, options};
}

static bool apply_range(const terrace_camera *given, terrace_camera *camera) {
    if (given->unit != 0)
        return cli_usage(
            "--unit is for linear depth, and --znear and --zfar are for inverse depth; "
            "give one or the other");
    camera->meaning = TERRACE_MEANING_INVERSE;
    camera->unit = 0;
    camera->znear = given->znear != 0 ? given->znear : camera->znear;
    camera->zfar = given->zfar != 0 ? given->zfar : camera->zfar;
    if (camera->znear == 0 || camera->zfar == 0)
        return cli_usage("--znear and --zfar go together; give both");
    return camera->znear != camera->zfar || cli_usage("--znear and --zfar must differ");
}

/* A disparity's unit depends on how the picture was stored, which its camera file cannot know. */
static bool yield_to_file(const char *file, const terrace_format *format, terrace_camera *given) {
    camera_entry entry;
    bool was_muted = cli_mute(true), done = camera_read_entry(file, format, &entry);
    cli_mute(was_muted);
    if (!done)
        return cli_fail("%s", cli_last_failure());
    terrace_meaning meaning = entry.camera.meaning;
    if (entry.camera.has_intrinsics || entry.projection == TERRACE_PROJECTION_EQUIRECTANGULAR)
        given->has_intrinsics = false;
    if (meaning == TERRACE_MEANING_INVERSE || meaning == TERRACE_MEANING_LINEAR)
        given->unit = given->znear = given->zfar = 0;
    return true;
}

bool camera_options_apply(const camera_options *options, terrace_stream_info *info) {
    terrace_camera single = options->camera, *given = &single, *camera = &info->camera;
    if (options->file && (!camera_read(options->file, info) ||
                          (options->shared && !yield_to_file(options->file, &info->format, given))))
        return false;
    if (options->fps[0]) {
        info->fps_numerator = options->fps[0];
        info->fps_denominator = options->fps[1];
    }
    if (given->has_intrinsics && info->projection == TERRACE_PROJECTION_EQUIRECTANGULAR)
        return cli_usage(
            "the camera is equirectangular, and has no intrinsics; leave out --intrinsics");
    if (given->has_intrinsics) {
        camera->has_intrinsics = true;
        camera->fx = given->fx;
        camera->fy = given->fy;
        camera->cx = given->cx;
        camera->cy = given->cy;
        camera->skew = 0;
    }
    if (given->znear != 0 || given->zfar != 0)
        return apply_range(given, camera);
    if (given->unit != 0) {
        camera->unit = given->unit;
        camera->znear = camera->zfar = 0;
        if (camera->meaning != TERRACE_MEANING_DISPARITY)
            camera->meaning = TERRACE_MEANING_LINEAR;
    }
    return true;
}
