/* The syntax of a packet's header, written once for both directions. Absent things cost one bit. */
#include "common/bitstream/header.h"
#include "common/tables/model.h"

#include "common/bitstream/annex.h"
#include "common/error.h"
#include "common/format.h"
#include "common/slices.h"

enum {
    SIDE_UNIT = 16, /* most frames' sides are multiples of it */
    /* Version 2 is followed by these two bits. Release 1.0's streams of an unknown version have
       others. */
    VERSION_2_SIGNATURE = 2,
    SECTION_SIZE_ORDER = 7 /* a section under 128 bytes states its size in one */
};

#define MAX_SECTION_BYTES (UINT64_C(1) << 40)

static int code_small(trc_bits *bits, int value, int order, int max) {
    return (int)trc_bits_golomb(bits, (uint64_t)value, order, (uint64_t)max);
}

static uint32_t code_u32(trc_bits *bits, uint32_t value) {
    uint64_t coded = trc_bits_unsigned(bits, value);
    bits->failed |= coded > UINT32_MAX;
    return (uint32_t)coded;
}

static int code_side(trc_bits *bits, int side) {
    if (trc_bits_flag(bits, side % SIDE_UNIT == 0))
        return SIDE_UNIT *
               (1 + code_small(bits, side / SIDE_UNIT - 1, 6, TRC_MAX_SIDE / SIDE_UNIT));
    return 1 + code_small(bits, side - 1, 9, TRC_MAX_SIDE - 1);
}

static void code_format(trc_bits *bits, int version, terrace_format *format) {
    format->width = code_side(bits, format->width);
    format->height = code_side(bits, format->height);
    int type =
        (int)trc_bits_field(bits, format->type < TERRACE_I16 ? format->type : TERRACE_I16, 2);
    bits->failed |= type == TERRACE_I16 && version == 1;
    if (type == TERRACE_I16 && version > 1)
        type += code_small(bits, (int)format->type - TERRACE_I16, 0, TERRACE_U32 - TERRACE_I16);
    format->type = (terrace_sample_type)type;
    format->holes = (terrace_holes)trc_bits_field(bits, format->holes, 1);
    if (trc_bits_flag(bits, format->max_value != 0))
        format->max_value = (uint32_t)trc_bits_field(bits, format->max_value, 16);
}

static void code_doubles(trc_bits *bits, double *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = trc_bits_double(bits, values[i]);
}

static void code_pose(trc_bits *bits, bool *present, terrace_pose *pose) {
    *present = trc_bits_flag(bits, *present);
    if (*present) {
        code_doubles(bits, pose->rotation, 9);
        code_doubles(bits, pose->position, 3);
    }
}

/* A camera's numbers: those of its lens and depth, its rotation and its position; then the peak. */
enum { LENS = 10, ROTATION = LENS + 9, POSITION = ROTATION + 3, NUMBERS = POSITION + 1 };

static double *number_of(terrace_camera *camera, double *peak, int i) {
    double *const lens[LENS] = {
        &camera->fx,   &camera->fy,    &camera->cx,   &camera->cy,       &camera->skew,
        &camera->unit, &camera->znear, &camera->zfar, &camera->baseline, &camera->disparity_offset};
    return i < LENS       ? lens[i]
           : i < ROTATION ? &camera->pose.rotation[i - LENS]
           : i < POSITION ? &camera->pose.position[i - ROTATION]
                          : peak;
}

static void code_camera_flags(trc_bits *bits, terrace_camera *camera) {
    camera->has_intrinsics = trc_bits_flag(bits, camera->has_intrinsics);
    camera->meaning = (terrace_meaning)trc_bits_field(bits, camera->meaning, 2);
    camera->world_z = trc_bits_flag(bits, camera->world_z);
}

static void code_camera(trc_bits *bits, terrace_camera *camera) {
    bool any = camera->has_intrinsics || camera->meaning || camera->world_z || camera->has_pose;
    for (int i = 0; i < LENS; i++)
        any |= *number_of(camera, NULL, i) != 0;
    if (!trc_bits_flag(bits, any))
        return;
    code_camera_flags(bits, camera);
    for (int i = 0; i < LENS; i++)
        code_doubles(bits, number_of(camera, NULL, i), 1);
    code_pose(bits, &camera->has_pose, &camera->pose);
}

/* One flag says that all the numbers from `first` to `end` are the first view's. */
static void code_unshared(trc_bits *bits, trc_packet *packet, int first, int end) {
    uint32_t group = (1U << end) - (1U << first);
    bool all = trc_bits_flag(bits, (packet->shared & group) == group);
    for (int i = first; i < end; i++) {
        bool shared = all || (end - first > 1 && trc_bits_flag(bits, packet->shared >> i & 1));
        packet->shared |= (uint32_t)shared << i;
        if (!shared)
            code_doubles(bits, number_of(&packet->stream.camera, &packet->peak, i), 1);
    }
}

static void code_later_stream(trc_bits *bits, trc_packet *packet) {
    terrace_camera *camera = &packet->stream.camera;
    code_camera_flags(bits, camera);
    code_unshared(bits, packet, 0, LENS);
    camera->has_pose = trc_bits_flag(bits, camera->has_pose);
    if (camera->has_pose) {
        code_unshared(bits, packet, LENS, ROTATION);
        code_unshared(bits, packet, ROTATION, POSITION);
    }
    code_unshared(bits, packet, POSITION, NUMBERS);
}

/* As a decoder has it: a pose that is not stated is all zeros. */
static terrace_camera coded_camera(const terrace_stream_info *stream) {
    terrace_camera camera = stream->camera;
    camera.pose = camera.has_pose ? camera.pose : (terrace_pose){0};
    return camera;
}

void trc_packet_share_stream(trc_packet *packet, const terrace_stream_info *first,
                             double first_peak) {
    terrace_camera camera = coded_camera(first);
    for (int i = 0; i < NUMBERS; i++) {
        double own = *number_of(&packet->stream.camera, &packet->peak, i),
               other = *number_of(&camera, &first_peak, i);
        packet->shared |= (uint32_t)(own == other && !signbit(own) == !signbit(other)) << i;
    }
}

bool trc_packet_inherit_stream(trc_packet *packet, const terrace_stream_info *first,
                               double first_peak) {
    terrace_stream_info *stream = &packet->stream;
    terrace_camera camera = coded_camera(first);
    for (int i = 0; i < NUMBERS; i++)
        if (packet->shared >> i & 1)
            *number_of(&stream->camera, &packet->peak, i) = *number_of(&camera, &first_peak, i);
    stream->format = first->format;
    stream->fps_numerator = first->fps_numerator;
    stream->fps_denominator = first->fps_denominator;
    if (trc_check_nodata(stream, NULL))
        stream->nodata_count = 0;
    return !trc_check_stream_info(stream, NULL);
}

static void code_stream(trc_bits *bits, int version, terrace_stream_info *stream, double *peak) {
    code_format(bits, version, &stream->format);
    code_camera(bits, &stream->camera);
    if (trc_bits_flag(bits, stream->fps_numerator != 0)) {
        stream->fps_numerator = code_u32(bits, stream->fps_numerator);
        stream->fps_denominator = code_u32(bits, stream->fps_denominator);
    }
    bool usual = stream->format.type == TERRACE_U8 && trc_bits_flag(bits, *peak == UINT8_MAX);
    *peak = usual ? UINT8_MAX : trc_bits_double(bits, *peak);
}

static void code_tags(trc_bits *bits, trc_packet *packet) {
    terrace_frame_tags *tags = &packet->tags;
    if (!trc_bits_flag(bits, tags->has_timestamp || tags->has_pose || tags->name[0] ||
                                 trc_annex_size(packet)))
        return;
    tags->has_timestamp = trc_bits_flag(bits, tags->has_timestamp);
    if (tags->has_timestamp)
        tags->timestamp = trc_bits_round_number(bits, tags->timestamp);
    code_pose(bits, &tags->has_pose, &tags->pose);
    int length = code_small(bits, (int)strlen(tags->name), 0, TERRACE_MAX_NAME);
    for (int i = 0; i < length; i++)
        tags->name[i] = (char)trc_bits_field(bits, (uint8_t)tags->name[i], 8);
    trc_code_annex(bits, packet);
}

static void code_float_map(trc_bits *bits, trc_float_map *map) {
    map->linear = trc_bits_flag(bits, map->linear);
    if (!map->linear) {
        map->dropped_bits = code_small(bits, map->dropped_bits, 0, TRC_MANTISSA_BITS);
        return;
    }
    map->wide = trc_bits_flag(bits, map->wide);
    map->step = 1 + code_small(bits, map->step - 1, 0, (1 << TRC_STEP_BITS) - 1);
    map->exponent =
        (int)trc_bits_field(bits, (uint64_t)map->exponent + TRC_STEP_EXPONENT_LIMIT, 9) -
        TRC_STEP_EXPONENT_LIMIT;
    map->origin = trc_bits_signed(bits, map->origin);
    bits->failed |= map->origin >> TRC_ORIGIN_BITS != map->origin >> 63;
}

/* The usual fills, 0, infinity and NaN, have all their set bits in the upper half. */
static int32_t code_fill(trc_bits *bits, int32_t fill) {
    uint32_t pattern = (uint32_t)trc_float_rank(fill);
    if (!trc_bits_flag(bits, pattern != 0))
        return 0;
    int low = trc_bits_flag(bits, pattern & UINT16_MAX) ? 0 : 16;
    return trc_float_rank((int32_t)(trc_bits_field(bits, pattern >> low, 32 - low) << low));
}

static void code_floats(trc_bits *bits, trc_packet *packet) {
    packet->floats = packet->key && !packet->view ? trc_is_mapped(packet->stream.format.type)
                                                  : trc_bits_flag(bits, packet->floats);
    if (!packet->floats)
        return;
    code_float_map(bits, &packet->map);
    packet->mixed_fills = trc_bits_flag(bits, packet->mixed_fills);
    if (!packet->mixed_fills)
        packet->fill = code_fill(bits, packet->fill);
}

static void code_markers(trc_bits *bits, trc_packet *packet) {
    trc_markers *markers = &packet->markers;
    markers->count = code_small(bits, markers->count, 0, TERRACE_MAX_NODATA + 1);
    for (int i = 0; i < markers->count; i++)
        markers->values[i] = packet->floats
                                 ? code_small(bits, markers->values[i], 0, (1 << TRC_WIDE_BITS) - 1)
                                 : (int32_t)trc_bits_field(bits, (uint64_t)markers->values[i], 16);
    if (!markers->count || packet->floats)
        return;
    packet->mixed_fills = trc_bits_flag(bits, packet->mixed_fills);
    if (packet->mixed_fills)
        return;
    int which = markers->count;
    while (which > 0 && markers->values[which - 1] != packet->fill)
        which--;
    which = code_small(bits, which, 0, markers->count);
    packet->fill = which ? markers->values[which - 1] : 0;
}

static void code_slices(trc_bits *bits, trc_packet *packet) {
    if (!trc_bits_flag(bits,
                       packet->sliced_holes || packet->sliced_surface || packet->sliced_exact))
        return;
    packet->slice_bits = 1 + code_small(bits, packet->slice_bits - 1, 0, TRC_MAX_SLICE_BITS - 1);
    packet->sliced_holes = trc_bits_flag(bits, packet->sliced_holes);
    packet->sliced_surface = trc_bits_flag(bits, packet->sliced_surface);
    packet->sliced_exact = trc_bits_flag(bits, packet->sliced_exact);
}

/* Which sections this packet has room for. An absent one is empty. */
static void code_presence(trc_bits *bits, trc_packet *packet, int version,
                          bool present[TRC_SECTION_COUNT]) {
    if (packet->coding == TRC_CODING_REPEAT || packet->coding == TRC_CODING_RAW) {
        present[TRC_SECTION_EXACT] = packet->coding == TRC_CODING_RAW;
        return;
    }
    const trc_bytes *sections = packet->sections;
    bool joint = packet->coding == TRC_CODING_JOINT;
    packet->predicted =
        !joint && (!packet->key || packet->view) && trc_bits_flag(bits, packet->predicted);
    if (packet->predicted && packet->view)
        packet->base = packet->key +
                       code_small(bits, packet->base - packet->key, 0, packet->view - packet->key);
    code_floats(bits, packet);
    if (version > 1)
        code_markers(bits, packet);
    code_slices(bits, packet);
    present[TRC_SECTION_MOTION] =
        packet->predicted && trc_bits_flag(bits, sections[TRC_SECTION_MOTION].size);
    present[TRC_SECTION_HOLES] = !joint && trc_bits_flag(bits, sections[TRC_SECTION_HOLES].size);
    present[TRC_SECTION_FILLS] = packet->mixed_fills;
    present[TRC_SECTION_EXACT] = true;
    if (packet->coding == TRC_CODING_SURFACE) {
        present[TRC_SECTION_REGIONS] = trc_bits_flag(bits, sections[TRC_SECTION_REGIONS].size);
        present[TRC_SECTION_SAMPLES] = true;
        present[TRC_SECTION_RESIDUAL] = trc_bits_flag(bits, sections[TRC_SECTION_RESIDUAL].size);
        present[TRC_SECTION_EXACT] = packet->corrected = trc_bits_flag(bits, packet->corrected);
        packet->sparse_residual = packet->corrected && trc_bits_flag(bits, packet->sparse_residual);
    }
}

/* The last section takes what is left of the body. */
static void code_sections(trc_bits *bits, trc_packet *packet, int version, size_t body) {
    bool present[TRC_SECTION_COUNT] = {false};
    code_presence(bits, packet, version, present);
    trc_bytes *last = NULL;
    uint64_t taken = 0;
    for (int i = 0; i < TRC_SECTION_COUNT; i++) {
        if (!present[i])
            continue;
        if (last) {
            last->size = trc_bits_golomb(bits, last->size, SECTION_SIZE_ORDER, MAX_SECTION_BYTES);
            taken += last->size;
        }
        last = &packet->sections[i];
    }
    taken += trc_bits_bytes(bits);
    if (trc_bits_writes(bits))
        return;
    bits->failed |= last ? taken > body : taken != body;
    if (last && !bits->failed)
        last->size = body - taken;
}

/* A number that later releases may raise. It is coded less `first`. */
static terrace_status code_known(trc_bits *bits, int *value, int first, int latest,
                                 const char *what, terrace_error *error) {
    int coded = code_small(bits, *value - first, 0, INT16_MAX);
    *value = bits->failed ? first : first + coded;
    if (*value <= latest)
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_UNSUPPORTED,
                    "the packet needs %s %d, and terrace %s knows up to %d; upgrade terrace", what,
                    *value, terrace_version(), latest);
}

static terrace_status code_version(trc_bits *bits, int *version, terrace_error *error) {
    if (code_known(bits, version, 1, TRC_FORMAT_VERSION, "format version", error))
        return TERRACE_ERROR_UNSUPPORTED;
    if (*version == 1 || trc_bits_field(bits, VERSION_2_SIGNATURE, 2) == VERSION_2_SIGNATURE ||
        bits->failed)
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_UNSUPPORTED,
                    "the packet needs an unknown revision of format version 2; upgrade terrace");
}

terrace_status trc_code_header(trc_bits *bits, trc_packet *packet, size_t body,
                               terrace_error *error) {
    int version = packet->markers.count || packet->later_views || packet->coding > TRC_CODING_RAW ||
                          (packet->key && packet->stream.format.type > TERRACE_F32)
                      ? 2
                      : 1,
        coding = (int)packet->coding;
    packet->model += !packet->model;
    if (code_version(bits, &version, error) ||
        code_known(bits, &packet->model, 1, TRC_LATEST_MODEL, "trained model", error) ||
        code_known(bits, &coding, 0, version > 1 ? TRC_CODING_COUNT - 1 : TRC_CODING_RAW,
                   "coding tool", error))
        return TERRACE_ERROR_UNSUPPORTED;
    packet->coding = (trc_coding)coding;
    packet->key = trc_bits_flag(bits, packet->key);
    packet->frame_number = trc_bits_unsigned(bits, packet->frame_number);
    if (version > 1)
        packet->later_views = code_small(bits, packet->later_views, 0, TERRACE_MAX_VIEWS - 1);
    if (packet->later_views)
        packet->view = code_small(bits, packet->view, 0, packet->later_views);
    if (packet->key && packet->view)
        code_later_stream(bits, packet);
    else if (packet->key)
        code_stream(bits, version, &packet->stream, &packet->peak);
    if (!packet->key || packet->view)
        packet->reference = (uint32_t)trc_bits_field(bits, packet->reference, TRC_MARK_BITS);
    bits->failed |= packet->key && packet->coding == TRC_CODING_REPEAT;
    code_tags(bits, packet);
    code_sections(bits, packet, version, body);
    return TERRACE_OK;
}
