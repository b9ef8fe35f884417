/* What `terrace info` says of a stream's format and camera, and of their changes along it. */
#include "tools/terrace/info_stream.h"

#include "tools/io/image.h"

#include <stdio.h>
#include <string.h>

void info_print_pose(report *out, const terrace_pose *pose) {
    report_numbers(out, "rotation", pose->rotation, 9);
    report_numbers(out, "position", pose->position, 3);
}

static void print_if_known(report *out, const char *key, double number) {
    if (number != 0)
        report_number(out, key, number);
    else
        report_either(out, key, "null", "unknown");
}

static void print_camera(report *out, const terrace_camera *camera) {
    static const char *const meanings[] = {"unknown", "linear", "inverse", "disparity"};
    report_text(out, "meaning", meanings[camera->meaning]);
    if (out->json || camera->meaning != TERRACE_MEANING_INVERSE)
        print_if_known(out, "unit", camera->unit);
    if (camera->meaning == TERRACE_MEANING_INVERSE) {
        report_number(out, "znear", camera->znear);
        report_number(out, "zfar", camera->zfar);
    }
    if (camera->meaning == TERRACE_MEANING_DISPARITY) {
        report_number(out, "baseline", camera->baseline);
        report_number(out, "disparity_offset", camera->disparity_offset);
    }
    if (camera->world_z)
        report_flag(out, "world_z", true);
    if (camera->has_intrinsics) {
        report_open(out, "intrinsics");
        report_number(out, "fx", camera->fx);
        report_number(out, "fy", camera->fy);
        report_number(out, "cx", camera->cx);
        report_number(out, "cy", camera->cy);
        if (camera->skew != 0)
            report_number(out, "skew", camera->skew);
        report_close(out);
    } else {
        report_either(out, "intrinsics", "null", "unknown");
    }
    if (camera->has_pose)
        info_print_pose(out, &camera->pose);
}

void info_print_stream(report *out, const terrace_stream_info *stream, double peak) {
    const terrace_format *format = &stream->format;
    report_count(out, "width", format->width);
    report_count(out, "height", format->height);
    report_text(out, "type", traits_of(format->type)->dtype);
    if (format->type != TERRACE_F32)
        report_count(
            out, "max_value",
            image_max_value(&(io_image){.type = format->type, .max_value = format->max_value}));
    report_text(out, "holes", format->holes == TERRACE_HOLES_ZERO ? "zero" : "none");
    print_if_known(out, "fps",
                   stream->fps_numerator ? (double)stream->fps_numerator / stream->fps_denominator
                                         : 0);
    info_print_view(out, stream, peak);
}

void info_print_view(report *out, const terrace_stream_info *stream, double peak) {
    if (peak > 0)
        report_number(out, "peak", peak);
    print_camera(out, &stream->camera);
    if (stream->projection == TERRACE_PROJECTION_EQUIRECTANGULAR) {
        report_text(out, "projection", "equirectangular");
        report_numbers(out, "longitude_range", stream->longitude_range, 2);
        report_numbers(out, "latitude_range", stream->latitude_range, 2);
    }
}

/* ---- Changes ---- */

static bool same_numbers(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool same_meaning(const terrace_camera *a, const terrace_camera *b) {
    return a->meaning == b->meaning && a->znear == b->znear && a->zfar == b->zfar &&
           a->baseline == b->baseline && a->disparity_offset == b->disparity_offset &&
           a->world_z == b->world_z;
}

static bool same_intrinsics(const terrace_camera *a, const terrace_camera *b) {
    return a->has_intrinsics == b->has_intrinsics && a->fx == b->fx && a->fy == b->fy &&
           a->cx == b->cx && a->cy == b->cy && a->skew == b->skew;
}

static bool same_pose(const terrace_camera *a, const terrace_camera *b) {
    return a->has_pose == b->has_pose && same_numbers(a->pose.rotation, b->pose.rotation, 9) &&
           same_numbers(a->pose.position, b->pose.position, 3);
}

stream_difference info_compare_streams(const terrace_stream_info *a, const terrace_stream_info *b) {
    const struct {
        const char *name;
        bool same;
    } fields[] = {
        {"size", a->format.width == b->format.width && a->format.height == b->format.height},
        {"type", a->format.type == b->format.type},
        {"max_value", a->format.max_value == b->format.max_value},
        {"holes", a->format.holes == b->format.holes},
        {"fps", (uint64_t)a->fps_numerator * b->fps_denominator ==
                        (uint64_t)b->fps_numerator * a->fps_denominator &&
                    !a->fps_numerator == !b->fps_numerator},
        {"meaning", same_meaning(&a->camera, &b->camera)},
        {"unit", a->camera.unit == b->camera.unit},
        {"intrinsics", same_intrinsics(&a->camera, &b->camera)},
        {"pose", same_pose(&a->camera, &b->camera)},
        {"projection", a->projection == b->projection &&
                           same_numbers(a->longitude_range, b->longitude_range, 2) &&
                           same_numbers(a->latitude_range, b->latitude_range, 2)}};
    stream_difference names = {""};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        size_t length = strlen(names.text);
        if (!fields[i].same)
            snprintf(names.text + length, sizeof names.text - length, "%s%s", length ? ", " : "",
                     fields[i].name);
    }
    return names;
}
