// A packet's header and sections.
#include "tests/plain/header.h"

#include "tests/plain/fields.h"

#include <math.h>

// The version, the model and the tool are each judged as soon as they are read.
static integer read_choice(fields *f, integer known, const char *reason) {
    integer v = read_g(f, 0, 32767);
    if (v > known)
        refuse(UNSUPPORTED, reason);
    return v;
}

static integer read_side(fields *f) {
    return read_flag(f) ? 16 * (1 + read_g(f, 6, 4095)) : 1 + read_g(f, 9, 65534);
}

static pose read_optional_pose(fields *f) {
    pose p = {.present = read_flag(f)};
    for (int i = 0; p.present && i < 12; i++) {
        p.entries[i] = read_real(f);
        require(isfinite(p.entries[i]), "a pose is not finite");
    }
    return p;
}

static void read_camera(fields *f, stream_fields *s) {
    s->has_intrinsics = read_flag(f);
    s->meaning = read_u(f, 2);
    s->world_z = read_flag(f);
    double *v = s->camera;
    for (int i = 0; i < CAMERA_VALUES; i++) {
        v[i] = read_real(f);
        require(isfinite(v[i]) || (i == ZFAR && isinf(v[i])), "a camera value is not finite");
    }
    s->camera_pose = read_optional_pose(f);
    require(!s->has_intrinsics || (v[FX] != 0 && v[FY] != 0), "a focal length is 0");
    require(s->meaning != 2 || (v[ZNEAR] != 0 && v[ZFAR] != 0 && v[ZNEAR] != v[ZFAR]),
            "znear and zfar are impossible");
}

static void read_stream_fields(fields *f, stream_fields *s) {
    s->width = read_side(f);
    s->height = read_side(f);
    s->type = read_u(f, 2);
    require(s->type <= TYPE_FLOAT, "the type is unknown");
    s->hole_rule = read_u(f, 1);
    s->maximum = read_flag(f) ? read_u(f, 16) : 0;
    require(s->type == TYPE_16 || s->maximum <= (s->type == TYPE_8 ? 255 : 0),
            "the maximum does not suit the type");
    if (read_flag(f))
        read_camera(f, s);
    if (read_flag(f)) {
        s->fps_numerator = read_unsigned(f);
        s->fps_denominator = read_unsigned(f);
        require(s->fps_numerator <= UINT32_MAX && s->fps_denominator <= UINT32_MAX &&
                    (s->fps_numerator == 0) == (s->fps_denominator == 0),
                "the frame rate is impossible");
    }
    s->peak = s->type == TYPE_8 && read_flag(f) ? 255 : read_real(f);
    require(isfinite(s->peak) && s->peak >= 0, "the peak is impossible");
}

static void read_tags(fields *f, frame_tags *t) {
    t->has_timestamp = read_flag(f);
    if (t->has_timestamp) {
        integer zeros = read_g(f, 2, 18);
        t->timestamp = read_signed(f);
        for (; zeros > 0; zeros--) {
            require(t->timestamp >= INT64_MIN / 10 && t->timestamp <= INT64_MAX / 10,
                    "the timestamp does not fit");
            t->timestamp *= 10;
        }
    }
    t->frame_pose = read_optional_pose(f);
    integer name_size = read_g(f, 0, 255);
    for (integer i = 0; i < name_size; i++)
        t->name[i] = read_u(f, 8);
    for (integer annex = read_g(f, 0, shl(1, 24)); annex > 0; annex--)
        read_u(f, 8);
}

static void read_float_fields(fields *f, header *h) {
    float_map *map = &h->map;
    map->linear = read_flag(f);
    if (map->linear) {
        map->wide = read_flag(f);
        map->step = 1 + read_g(f, 0, 4095);
        map->exponent = (integer)read_u(f, 9) - 255;
        map->origin = read_signed(f);
        require(map->origin >= -shl(1, 38) && map->origin < shl(1, 38), "the origin is too far");
    } else {
        map->dropped = read_g(f, 0, 23);
    }
    h->present[FILLS] = h->mixed_fills = read_flag(f);
    if (!h->mixed_fills && read_flag(f))
        h->fill = read_flag(f) ? read_u(f, 32) : read_u(f, 16) << 16;
}

static void read_tool_fields(fields *f, header *h) {
    h->predicted = !h->key && read_flag(f);
    h->floats = h->key ? h->stream.type == TYPE_FLOAT : read_flag(f);
    if (h->floats)
        read_float_fields(f, h);
    if (read_flag(f)) {
        h->slices = shl(2, read_g(f, 0, 5));
        h->sliced_holes = read_flag(f);
        h->sliced_surface = read_flag(f);
        h->sliced_exact = read_flag(f);
    }
    h->present[MOTION] = h->predicted && read_flag(f);
    h->present[HOLES] = read_flag(f);
    if (h->tool == TOOL_SURFACE) {
        h->present[REGIONS] = read_flag(f);
        h->present[RESIDUAL] = read_flag(f);
        h->corrected = read_flag(f);
        h->sparse_residual = h->corrected && read_flag(f);
    }
}

static void read_sections(fields *f, header *h) {
    h->present[SAMPLES] = h->tool == TOOL_SURFACE;
    h->present[EXACT] = h->tool == TOOL_EXACT || h->tool == TOOL_RAW || h->corrected;
    int last = SECTIONS - 1;
    while (last >= 0 && !h->present[last])
        last--;
    integer size[SECTIONS] = {0};
    for (int i = 0; i < last; i++)
        if (h->present[i])
            size[i] = read_g(f, 7, shl(1, 40));
    bytes rest = after_padding(f);
    for (int i = 0; i <= last; i++)
        h->section[i] = take(&rest, i == last ? rest.size : size[i]);
    require(rest.size == 0, "a repeat has data");
}

header read_header(bytes body) {
    fields f = {.data = body};
    header h = {0};
    read_choice(&f, 0, "a later version");
    read_choice(&f, 0, "a later model");
    h.tool = read_choice(&f, TOOL_RAW, "a later tool");
    h.key = read_flag(&f);
    require(!h.key || h.tool != TOOL_REPEAT, "a key packet is a repeat");
    h.number = read_unsigned(&f);
    if (h.key)
        read_stream_fields(&f, &h.stream);
    else
        h.reference = read_u(&f, 24);
    if (read_flag(&f))
        read_tags(&f, &h.tags);
    if (h.tool == TOOL_SURFACE || h.tool == TOOL_EXACT)
        read_tool_fields(&f, &h);
    read_sections(&f, &h);
    return h;
}
