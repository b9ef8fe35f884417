// What a key packet says of its view.
#include "tests/plain/stream_fields.h"

#include <math.h>

static integer read_side(fields *f) {
    return read_flag(f) ? 16 * (1 + read_g(f, 6, 4095)) : 1 + read_g(f, 9, 65534);
}

static void judge_pose(const pose *p) {
    for (int i = 0; i < POSE_ENTRIES; i++)
        require(isfinite(p->entries[i]), "a pose is not finite");
}

pose read_optional_pose(fields *f) {
    pose p = {.present = read_flag(f)};
    for (int i = 0; p.present && i < POSE_ENTRIES; i++)
        p.entries[i] = read_real(f);
    judge_pose(&p);
    return p;
}

void judge_camera(const stream_fields *s) {
    const double *v = s->camera;
    for (int i = 0; i < CAMERA_VALUES; i++)
        require(i == ZFAR ? !isnan(v[i]) : isfinite(v[i]), "a camera value is not finite");
    judge_pose(&s->camera_pose);
    require(!s->has_intrinsics || (v[FX] != 0 && v[FY] != 0), "a focal length is 0");
    require(s->meaning != 2 || (v[ZNEAR] != 0 && v[ZFAR] != 0 && v[ZNEAR] != v[ZFAR]),
            "znear and zfar are impossible");
}

static void read_camera_flags(fields *f, stream_fields *s) {
    s->has_intrinsics = read_flag(f);
    s->meaning = read_u(f, 2);
    s->world_z = read_flag(f);
}

static double read_peak(fields *f) {
    double peak = read_real(f);
    require(isfinite(peak) && peak >= 0, "the peak is impossible");
    return peak;
}

stream_fields read_stream_fields(fields *f, integer version) {
    stream_fields s = {0};
    s.width = read_side(f);
    s.height = read_side(f);
    s.type = read_u(f, 2);
    if (s.type == TYPE_I16) {
        require(version == 2, "the type is unknown");
        s.type += read_g(f, 0, 2);
    }
    s.hole_rule = read_u(f, 1);
    s.maximum = read_flag(f) ? read_u(f, 16) : 0;
    require(s.maximum <= (is_mapped(s.type) ? 0 : ranks_of(s.type).highest),
            "the maximum does not suit the type");
    if (read_flag(f)) {
        read_camera_flags(f, &s);
        for (int i = 0; i < CAMERA_VALUES; i++)
            s.camera[i] = read_real(f);
        s.camera_pose = read_optional_pose(f);
        judge_camera(&s);
    }
    if (read_flag(f)) {
        s.fps_numerator = read_unsigned(f);
        s.fps_denominator = read_unsigned(f);
        require(s.fps_numerator <= UINT32_MAX && s.fps_denominator <= UINT32_MAX &&
                    (s.fps_numerator == 0) == (s.fps_denominator == 0),
                "the frame rate is impossible");
    }
    s.peak = s.type == TYPE_U8 && read_flag(f) ? 255 : read_peak(f);
    return s;
}

static void read_changes(fields *f, double *numbers, int count) {
    if (!read_flag(f))
        for (int i = 0; i < count; i++)
            if (!read_flag(f))
                numbers[i] = read_real(f);
}

stream_fields read_later_stream_fields(fields *f, stream_fields first) {
    stream_fields s = first;
    read_camera_flags(f, &s);
    read_changes(f, s.camera, CAMERA_VALUES);
    s.camera_pose.present = read_flag(f);
    if (s.camera_pose.present) {
        read_changes(f, s.camera_pose.entries, ROTATION_ENTRIES);
        read_changes(f, s.camera_pose.entries + ROTATION_ENTRIES, POSE_ENTRIES - ROTATION_ENTRIES);
    } else {
        s.camera_pose = (pose){0};
    }
    if (!read_flag(f))
        s.peak = read_peak(f);
    return s;
}
