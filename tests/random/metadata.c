/* Chooses a header's fields, each over its whole legal range. */
#include "tests/random/metadata.h"

static int choose_side(choices *c, int most) {
    if (one_in(c, 6))
        return from_to(c, 1, 5);
    return one_in(c, 6) ? 16 * from_to(c, 1, 2) : from_to(c, 6, most);
}

terrace_format choose_format(choices *c) {
    terrace_format format = {0};
    format.width = c->width ? c->width : choose_side(c, 40);
    format.height = c->height ? c->height : choose_side(c, 32);
    use type = pick(c, USE_U8, USE_F32);
    format.type = (terrace_sample_type)(type == USE_COUNT ? from_to(c, 0, 1) : (int)type - USE_U8);
    format.holes = one_in(c, 2) ? TERRACE_HOLES_ZERO : TERRACE_HOLES_NONE;
    if (format.type != TERRACE_F32 && one_in(c, 4))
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

void choose_description(choices *c, trc_packet *packet) {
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

trc_float_map choose_float_map(choices *c) {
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

int32_t choose_float_pattern(choices *c) {
    static const uint32_t SPECIAL[] = {0,          0x80000000, 0x7F800000, 0xFF800000, 0x7FC00000,
                                       0x7F800001, 0xFFFFFFFF, 0x7F7FFFFF, 1};
    return (int32_t)(one_in(c, 3) ? roll(&c->dice) : SPECIAL[from_to(c, 0, 8)]);
}
