/* Chooses a header's fields, each over its whole legal range. */
#include "tests/random/metadata.h"

static int choose_side(choices *c, int most) {
    if (one_in(c, 6))
        return from_to(c, 1, 5);
    return one_in(c, 6) ? 16 * from_to(c, 1, 2) : from_to(c, 6, most);
}

static terrace_sample_type choose_type(choices *c) {
    use first = pick(c, USE_U8, USE_F32), later = pick(c, USE_I16, USE_U32);
    if (later != USE_COUNT && (first == USE_COUNT || one_in(c, 2)))
        return (terrace_sample_type)(TERRACE_I16 + (int)later - USE_I16);
    return (terrace_sample_type)(first == USE_COUNT ? from_to(c, 0, 1) : (int)first - USE_U8);
}

terrace_format choose_format(choices *c) {
    terrace_format format = {0};
    format.width = c->width ? c->width : choose_side(c, 40);
    format.height = c->height ? c->height : choose_side(c, 32);
    format.type = choose_type(c);
    format.holes = one_in(c, 2) ? TERRACE_HOLES_ZERO : TERRACE_HOLES_NONE;
    if (!trc_is_mapped(format.type) && one_in(c, 4))
        format.max_value = (uint32_t)any_size(c, format.type == TERRACE_U8 ? 255 : 65535);
    return format;
}

/* Any finite one: zero, a decimal, or plain bits. */
static double choose_real(choices *c) {
    if (one_in(c, 3))
        return one_in(c, 8) ? -0.0 : 0;
    double value = (double)any_signed(c, INT64_C(1) << 46);
    if (!one_in(c, 5))
        return value / pow(10, (double)any_size(c, 22));
    return ldexp(value, from_to(c, -1100, 970));
}

static double choose_nonzero(choices *c, double unlike) {
    double value;
    do
        value = choose_real(c);
    while (value == 0 || value == unlike);
    return value;
}

static bool choose_pose(choices *c, terrace_pose *pose) {
    if (!one_in(c, 3))
        return false;
    for (int i = 0; i < 9; i++)
        pose->rotation[i] = choose_real(c);
    for (int i = 0; i < 3; i++)
        pose->position[i] = choose_real(c);
    return true;
}

static void choose_camera(choices *c, terrace_camera *camera) {
    double *const reals[] = {
        &camera->fx,   &camera->fy,    &camera->cx,   &camera->cy,       &camera->skew,
        &camera->unit, &camera->znear, &camera->zfar, &camera->baseline, &camera->disparity_offset};
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        *reals[i] = choose_real(c);
    camera->has_intrinsics = camera->fx != 0 && camera->fy != 0 && !one_in(c, 4);
    camera->meaning = (terrace_meaning)from_to(c, 0, TERRACE_MEANING_DISPARITY);
    if (camera->meaning == TERRACE_MEANING_INVERSE) {
        camera->znear = choose_nonzero(c, 0);
        camera->zfar = choose_nonzero(c, camera->znear);
    }
    if (one_in(c, 5))
        camera->zfar = INFINITY;
    camera->world_z = one_in(c, 2);
    camera->has_pose = choose_pose(c, &camera->pose);
}

static void choose_tags(choices *c, terrace_frame_tags *tags) {
    tags->has_timestamp = one_in(c, 2);
    tags->timestamp = tags->has_timestamp ? any_signed(c, INT64_MAX) : 0;
    int64_t unit = (int64_t)pow(10, (double)any_size(c, 18));
    tags->timestamp -= tags->timestamp % unit;
    tags->has_pose = choose_pose(c, &tags->pose);
    for (size_t i = 0, length = any_size(c, one_in(c, 6) ? TERRACE_MAX_NAME : 9); i < length; i++)
        tags->name[i] = (char)from_to(c, 1, 255);
}

/* Two of the quarter degrees from -limit to limit, which are at most 360 degrees apart. */
static void choose_angles(choices *c, int limit, double range[2]) {
    int min = one_in(c, 3) ? -4 * limit : from_to(c, -4 * limit, 4 * limit - 1);
    int max = min + 4 * 360 < 4 * limit ? min + 4 * 360 : 4 * limit;
    range[0] = min / 4.0;
    range[1] = (one_in(c, 3) ? max : from_to(c, min + 1, max)) / 4.0;
}

static void choose_annex(choices *c, terrace_sample_type type, trc_packet *packet,
                         trc_buffer *bytes) {
    terrace_stream_info *stream = &packet->stream;
    packet->dropped = packet->coding == TRC_CODING_REPEAT && one_in(c, 2);
    if (!packet->key && one_in(c, 2))
        packet->peak = fabs(choose_real(c));
    stream->nodata_count = one_in(c, 2) ? from_to(c, 1, TERRACE_MAX_NODATA) : 0;
    for (int i = 0; i < stream->nodata_count; i++)
        stream->nodata[i] =
            one_in(c, 12) ? choose_real(c) : trc_value_of_rank(type, choose_rank(c, type));
    if (packet->key && one_in(c, 2)) {
        stream->projection = TERRACE_PROJECTION_EQUIRECTANGULAR;
        choose_angles(c, 360, stream->longitude_range);
        choose_angles(c, 90, stream->latitude_range);
    }
    for (size_t left = one_in(c, 2) ? any_size(c, 40) : 0; left > 0; left--)
        trc_buffer_put(bytes, (uint8_t)roll(&c->dice));
    packet->metadata = trc_bytes_of(bytes);
}

void choose_description(choices *c, terrace_sample_type type, trc_packet *packet,
                        trc_buffer *bytes) {
    if (takes(c, USE_ANNEX))
        choose_annex(c, type, packet, bytes);
    if (takes(c, USE_TAGS))
        choose_tags(c, &packet->tags);
    if (takes(c, USE_TAGS) && one_in(c, 4))
        packet->annex_padding = from_to(c, 1, 9);
    if (!packet->key)
        return;
    packet->peak = takes(c, USE_TAGS) ? fabs(choose_real(c)) : 255;
    if (takes(c, USE_TAGS))
        choose_camera(c, &packet->stream.camera);
    if (takes(c, USE_TAGS)) {
        packet->stream.fps_numerator = 1 + (uint32_t)any_size(c, UINT32_MAX - 1);
        packet->stream.fps_denominator = 1 + (uint32_t)any_size(c, UINT32_MAX - 1);
    }
}

void choose_shared_fields(choices *c, const trc_packet *first, trc_packet *packet) {
    terrace_camera *camera = &packet->stream.camera;
    if (one_in(c, 2))
        packet->peak = first->peak;
    if (one_in(c, 2)) {
        *camera = first->stream.camera;
        camera->cx = one_in(c, 2) ? camera->cx : choose_real(c);
        camera->has_pose = one_in(c, 2);
        camera->pose.position[from_to(c, 0, 2)] = choose_real(c);
    }
    if (!one_in(c, 8))
        trc_packet_share_stream(packet, &first->stream, first->peak);
}

static trc_float_map choose_integer_map(choices *c, terrace_sample_type type) {
    if (one_in(c, 3))
        return (trc_float_map){0};
    trc_float_map map = {.linear = true, .wide = one_in(c, 4), .step = 1};
    map.exponent = (int)any_size(c, 8 * trc_sample_bytes(type) - 1);
    map.origin = (int64_t)trc_value_of_rank(type, choose_rank(c, type)) >> map.exponent;
    map.origin -= (int64_t)any_size(c, (uint64_t)trc_float_map_highest(&map));
    return map;
}

static trc_float_map choose_float_map(choices *c) {
    if (one_in(c, 3))
        return (trc_float_map){.dropped_bits = one_in(c, 3) ? 0 : from_to(c, 0, TRC_MANTISSA_BITS)};
    /* Ordinary floats, then those that come to be subnormal, too large, or anything. */
    static const int EXPONENTS[][2] = {{-30, 0}, {-30, 0}, {-175, -145}, {90, 115}, {-255, 256}};
    const int *exponents = EXPONENTS[from_to(c, 0, 4)];
    trc_float_map map = {.linear = true, .wide = one_in(c, 4)};
    map.step = 1 + (int)any_size(c, (1 << TRC_STEP_BITS) - 1);
    map.exponent = from_to(c, exponents[0], exponents[1]);
    map.origin = any_signed(c, (INT64_C(1) << (one_in(c, 4) ? TRC_ORIGIN_BITS : 21)) - 1);
    return map;
}

trc_float_map choose_value_map(choices *c, const terrace_format *format) {
    if (format->type == TERRACE_F32)
        return choose_float_map(c);
    return choose_integer_map(c, format->type);
}

trc_markers choose_markers(choices *c, const trc_plane *plane, bool mapped) {
    int32_t max = mapped ? (1 << TRC_WIDE_BITS) - 1 : UINT16_MAX;
    trc_markers markers = {.count = from_to(c, 1, TERRACE_MAX_NODATA + 1)};
    for (int i = 0; i < markers.count; i++) {
        int64_t value = plane->samples[roll(&c->dice) % trc_plane_pixels(plane)];
        if (i && one_in(c, 2))
            value = markers.values[i - 1] + from_to(c, -1, 1);
        else if (one_in(c, 4))
            value = (int64_t)any_size(c, (uint64_t)max);
        markers.values[i] = (int32_t)trc_clamp(value, 0, max);
    }
    return markers;
}

/* Often that of a zero, an infinity or a NaN. */
static int32_t choose_float_pattern(choices *c) {
    static const uint32_t SPECIAL[] = {0,          0x80000000, 0x7F800000, 0xFF800000, 0x7FC00000,
                                       0x7F800001, 0xFFFFFFFF, 0x7F7FFFFF, 1};
    return (int32_t)(one_in(c, 3) ? roll(&c->dice) : SPECIAL[from_to(c, 0, 8)]);
}

int32_t choose_rank(choices *c, terrace_sample_type type) {
    if (type == TERRACE_F32)
        return trc_float_rank(choose_float_pattern(c));
    if (one_in(c, 4))
        return trc_rank_of_value(type, one_in(c, 2) ? -INFINITY : INFINITY);
    return trc_rank_of_value(type, (double)any_signed(c, (int64_t)trc_type_max(type)));
}
