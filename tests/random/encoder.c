/* Puts random sections together as packets. It keeps its own frames, in fresh memory each time, and
 * shares nothing with decoder/, so that the two can be compared. */
#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/format.h"
#include "common/slices.h"
#include "tests/random/encoder.h"
#include "tests/random/metadata.h"
#include "tests/random/sections/sections.h"

typedef struct {
    choices c;
    terrace_format format;
    trc_picture last, frame, prediction;
    trc_camera_motion motion;
    uint32_t shapes;
    trc_packet packet;
    trc_buffer sections[TRC_SECTION_COUNT];
} encoder;

static void write_sliced(encoder *e, const section_tool *tool, trc_section section, bool sliced,
                         canvas whole) {
    trc_buffer parts[TRC_MAX_SLICES] = {0};
    int slices = trc_packet_slices(&e->packet, sliced);
    for (int i = 0; i < slices; i++) {
        size_t offset = trc_slice_offset(&whole.plane, slices, i);
        trc_plane prediction =
            trc_slice_of(whole.prediction ? whole.prediction : &whole.plane, slices, i);
        canvas slice = {trc_slice_of(&whole.plane, slices, i),
                        whole.prediction ? &prediction : NULL,
                        whole.cracks ? whole.cracks + offset : NULL,
                        whole.predicted_cracks ? whole.predicted_cracks + offset : NULL, e->shapes};
        write_section(&e->c, tool, &slice, &parts[i]);
    }
    trc_join_slices(parts, slices, &e->sections[section]);
    for (int i = 0; i < slices; i++)
        trc_buffer_free(&parts[i]);
}

static void choose_slices(encoder *e) {
    trc_packet *packet = &e->packet;
    int most =
        (int)trc_clamp(trc_bit_length((uint64_t)e->format.height) - 1, 0, TRC_MAX_SLICE_BITS);
    if (!most || !takes(&e->c, USE_SLICES))
        return;
    packet->slice_bits = one_in(&e->c, 4) ? most : from_to(&e->c, 1, most < 2 ? most : 2);
    packet->sliced_holes = !one_in(&e->c, 3);
    packet->sliced_surface = !one_in(&e->c, 3);
    packet->sliced_exact = !one_in(&e->c, 3);
}

static bool allows_exact(encoder *e) {
    return pick(&e->c, USE_UNIFORM, USE_LARGE) != USE_COUNT;
}

static void write_holes_and_fills(encoder *e, const trc_picture *prediction) {
    trc_packet *packet = &e->packet;
    trc_picture *frame = &e->frame;
    if (packet->coding == TRC_CODING_JOINT)
        write_sliced(e, &JOINT_TOOL, TRC_SECTION_EXACT, packet->sliced_exact,
                     (canvas){.plane = frame->plane});
    else if (takes(&e->c, USE_HOLES))
        write_sliced(e, &HOLES_TOOL, TRC_SECTION_HOLES, packet->sliced_holes,
                     (canvas){.plane = frame->plane, .prediction = trc_picture_plane(prediction)});
    if (!packet->floats)
        return;
    packet->mixed_fills = allows_exact(e) && one_in(&e->c, 2);
    frame->mixed_fills = packet->mixed_fills;
    if (packet->mixed_fills) {
        uint8_t *mask = must(malloc(trc_plane_pixels(&frame->plane)));
        write_sliced(e, &EXACT_TOOL, TRC_SECTION_FILLS, false,
                     (canvas){.plane = trc_picture_fill_plane(frame, &e->format, mask)});
        free(mask);
        return;
    }
    packet->fill = trc_float_rank(choose_float_pattern(&e->c));

    frame->fill = packet->fill;
}

static void write_corrections(encoder *e) {
    trc_packet *packet = &e->packet;
    bool exact = allows_exact(e) && takes(&e->c, USE_CORRECTED);
    packet->sparse_residual = takes(&e->c, USE_SPARSE_RESIDUAL) && (!exact || one_in(&e->c, 2));
    packet->corrected = exact || packet->sparse_residual;
    if (!packet->corrected)
        return;
    trc_plane surface = e->frame.plane;
    e->frame.plane.samples = new_values(&surface);
    write_sliced(e, packet->sparse_residual ? &SPARSE_RESIDUAL_TOOL : &EXACT_TOOL,
                 TRC_SECTION_EXACT, packet->sliced_exact && !packet->sparse_residual,
                 (canvas){.plane = e->frame.plane, .prediction = &surface});
    free(surface.samples);
}

static void write_surface(encoder *e, const trc_picture *prediction) {
    trc_picture *frame = &e->frame;
    canvas view = {.plane = trc_surface_view(&frame->plane),
                   .prediction =
                       trc_suits_surfaces(&frame->plane) ? trc_picture_plane(prediction) : NULL,
                   .cracks = frame->cracks,
                   .predicted_cracks = trc_picture_cracks(prediction)};
    if (takes(&e->c, USE_REGIONS))
        write_sliced(e, &REGIONS_TOOL, TRC_SECTION_REGIONS, e->packet.sliced_surface, view);
    frame->has_cracks = e->sections[TRC_SECTION_REGIONS].size > 0;
    write_sliced(e, &SAMPLES_TOOL, TRC_SECTION_SAMPLES, e->packet.sliced_surface, view);
    choices part = choices_for_part(&e->c);
    if (takes(&part, USE_RESIDUAL))
        write_residual(&part, &view, &e->sections[TRC_SECTION_RESIDUAL]);
    trc_widen_surface(&frame->plane);
    write_corrections(e);
}

static const trc_picture *predict(encoder *e) {
    e->packet.predicted =
        e->packet.coding != TRC_CODING_JOINT && !e->packet.key && takes(&e->c, USE_PREDICTED);
    if (!e->packet.predicted)
        return NULL;
    choices part = choices_for_part(&e->c);
    trc_copy_prediction(&e->last, &e->prediction);
    if (trc_suits_surfaces(&e->last.plane))
        write_motion(&part, &e->motion, &e->last, &e->prediction, &e->sections[TRC_SECTION_MOTION]);
    return &e->prediction;
}

static void write_coded(encoder *e) {
    trc_packet *packet = &e->packet;
    const trc_picture *prediction = predict(e);
    packet->floats = e->format.type == TERRACE_F32;
    if (packet->floats)
        packet->map = prediction ? e->last.map : choose_float_map(&e->c);
    trc_picture_set_map(&e->frame, &e->format, &packet->map);
    choose_slices(e);
    write_holes_and_fills(e, prediction);
    if (packet->coding == TRC_CODING_SURFACE)
        write_surface(e, prediction);
    else if (packet->coding == TRC_CODING_LABELS)
        write_sliced(
            e, &LABELS_TOOL, TRC_SECTION_EXACT, false,
            (canvas){.plane = e->frame.plane, .prediction = trc_picture_plane(prediction)});
    else if (packet->coding == TRC_CODING_EXACT)
        write_sliced(
            e, &EXACT_TOOL, TRC_SECTION_EXACT, packet->sliced_exact,
            (canvas){.plane = e->frame.plane, .prediction = trc_picture_plane(prediction)});
}

static void write_raw(encoder *e) {
    trc_buffer *raw = &e->sections[TRC_SECTION_EXACT];
    for (size_t i = 0; i < trc_plane_pixels(&e->frame.plane); i++) {
        int32_t sample = e->format.type == TERRACE_F32
                             ? choose_float_pattern(&e->c)
                             : (int32_t)any_size(&e->c, (uint64_t)trc_max_value(&e->format));
        trc_buffer_append(raw, &sample, trc_sample_bytes(e->format.type));
    }
    trc_picture_import(
        &e->frame, &e->format, NULL,
        &(terrace_image){.depth = raw->data, .depth_stride = trc_row_bytes(&e->format)}, 1, NULL);
}

/* Raw frames are large, so they are seldom taken unless they are tiny or all there is. */
static trc_coding choose_coding(encoder *e) {
    choices *c = &e->c;
    bool surface = allows(c, USE_PYRAMID) || allows(c, USE_WAVELET), exact = allows_exact(e);
    if (!e->packet.key && allows(c, USE_REPEAT) && one_in(c, 6))
        return TRC_CODING_REPEAT;
    if (allows(c, USE_LABELS) && ((!surface && !exact) || one_in(c, 2)))
        return TRC_CODING_LABELS;
    if (allows(c, USE_JOINT) && ((!surface && !exact) || one_in(c, 2)))
        return TRC_CODING_JOINT;
    if ((!surface && !exact) ||
        (allows(c, USE_RAW) && one_in(c, 3 + e->format.width * e->format.height / 16)))
        return TRC_CODING_RAW;
    return surface && (!exact || !one_in(c, 3)) ? TRC_CODING_SURFACE : TRC_CODING_EXACT;
}

static void write_packet(encoder *e, trc_buffer *stream) {
    trc_packet *packet = &e->packet;
    packet->coding = choose_coding(e);
    choose_description(&e->c, packet);
    if (packet->coding != TRC_CODING_REPEAT) {
        trc_picture_free(&e->last);
        trc_picture_free(&e->prediction);
        trc_picture_swap(&e->last, &e->frame);
        if (!trc_picture_prepare(&e->frame, &e->format) ||
            !trc_picture_prepare(&e->prediction, &e->format))
            must(NULL);
        (packet->coding == TRC_CODING_RAW ? write_raw : write_coded)(e);
    }
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        packet->sections[i] = trc_bytes_of(&e->sections[i]);
    trc_packet_write(packet, stream);
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        trc_buffer_free(&e->sections[i]);
}

static void append_frame(const encoder *e, trc_buffer *frames) {
    size_t stride = trc_row_bytes(&e->format), size = stride * (size_t)e->format.height;
    if (!trc_buffer_reserve(frames, size))
        must(NULL);
    trc_picture_export(&e->frame, &e->format, frames->data + frames->size, stride, 1);
    frames->size += size;
}

bool make_random_stream(const char *name, trc_buffer *stream, trc_buffer *frames) {
    encoder e = {0};
    choices *c = &e.c;
    if (!choices_of_name(name, c))
        return false;
    int count = c->frames ? c->frames : from_to(c, 3, 4);
    uint64_t number = 0;
    for (int i = 0; i < count; i++, number++) {
        bool spliced = allows(c, USE_SPLICED) && one_in(c, 2);
        e.packet = (trc_packet){.key = !i || spliced || one_in(c, 8)};
        if (!i || spliced)
            e.format = choose_format(c);
        if (e.packet.key) {
            e.packet.stream.format = e.format;
            e.motion = (trc_camera_motion){0};
        } else {
            e.packet.reference = trc_packet_mark(stream->data, stream->size);
        }
        e.packet.frame_number = number =
            spliced ? any_size(c, UINT64_MAX - (uint64_t)count) : number;
        e.shapes = !i || one_in(c, 2) ? roll(&c->dice) : e.shapes;
        write_packet(&e, stream);
        append_frame(&e, frames);
    }
    trc_picture_free(&e.last);
    trc_picture_free(&e.frame);
    trc_picture_free(&e.prediction);
    return true;
}
