/* Puts random sections together as packets. It keeps its own frames, in fresh memory each time, and
 * shares nothing with decoder/, so that the two can be compared. */
#include <stdlib.h>

#include "common/bitstream/bits.h"
#include "common/format.h"
#include "common/slices.h"
#include "tests/random/encoder.h"
#include "tests/random/metadata.h"
#include "tests/random/sections/motion.h"
#include "tests/random/sections/sections.h"

typedef struct {
    trc_picture last;
    trc_camera_motion motion;
    uint32_t mark;
} view_state;

typedef struct {
    choices c;
    terrace_format format;
    view_state views[TERRACE_MAX_VIEWS];
    trc_picture frame, prediction;
    uint32_t shapes;
    trc_packet packet, first_view; /* the second is this frame's packet of view 0 */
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

/* Those of an unmapped type follow from its markers. */
static void write_fills(encoder *e) {
    trc_packet *packet = &e->packet;
    trc_picture *frame = &e->frame;
    frame->mixed_fills = packet->mixed_fills = allows_exact(e) && one_in(&e->c, 2);
    if (packet->mixed_fills) {
        uint8_t *mask = must(malloc(trc_plane_pixels(&frame->plane)));
        write_sliced(e, &EXACT_TOOL, TRC_SECTION_FILLS, false,
                     (canvas){.plane = trc_picture_fill_plane(frame, &e->format, mask)});
        free(mask);
    } else if (packet->floats) {
        packet->fill = choose_rank(&e->c, e->format.type);
    } else {
        int32_t marker = packet->markers.values[from_to(&e->c, 0, packet->markers.count - 1)];
        packet->fill = marker > trc_type_max(e->format.type) || one_in(&e->c, 4) ? 0 : marker;
    }
    frame->fill = packet->fill;
}

static void write_holes(encoder *e, const trc_picture *prediction) {
    trc_packet *packet = &e->packet;
    if (packet->coding == TRC_CODING_JOINT)
        write_sliced(e, &JOINT_TOOL, TRC_SECTION_EXACT, packet->sliced_exact,
                     (canvas){.plane = e->frame.plane});
    else if (takes(&e->c, USE_HOLES))
        write_sliced(
            e, &HOLES_TOOL, TRC_SECTION_HOLES, packet->sliced_holes,
            (canvas){.plane = e->frame.plane, .prediction = trc_picture_plane(prediction)});
}

static void avoid_markers(encoder *e) {
    trc_packet *packet = &e->packet;
    packet->markers = choose_markers(&e->c, &e->frame.plane, packet->floats);
    trc_avoid_markers(&packet->markers, &e->frame.plane);
    if (!packet->floats)
        write_fills(e);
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

/* Returns the reference, or NULL if the packet is not predicted. */
static const trc_picture *predict(encoder *e) {
    trc_packet *packet = &e->packet;
    if (packet->coding == TRC_CODING_JOINT || (packet->key && !packet->view) ||
        !takes(&e->c, USE_PREDICTED))
        return NULL;
    int base = packet->view ? from_to(&e->c, packet->key, packet->view) : 0;
    view_state *from = &e->views[packet->view - base];
    bool narrow = trc_suits_surfaces(&from->last.plane);
    if (base && !narrow)
        return NULL;
    packet->predicted = true;
    packet->base = base;
    choices part = choices_for_part(&e->c);
    trc_buffer *section = &e->sections[TRC_SECTION_MOTION];
    trc_copy_prediction(&from->last, &e->prediction);
    if (base)
        write_view_motion(&part, &from->last, &e->prediction, section);
    else if (narrow)
        write_motion(&part, &from->motion, &from->last, &e->prediction, section);
    return &from->last;
}

static void write_coded(encoder *e) {
    trc_packet *packet = &e->packet;
    const trc_picture *reference = predict(e), *prediction = reference ? &e->prediction : NULL;
    packet->floats = trc_is_mapped(e->format.type);
    if (packet->floats)
        packet->map = reference ? reference->map : choose_value_map(&e->c, &e->format);
    if (!trc_picture_set_map(&e->frame, &e->format, &packet->map))
        abort();
    choose_slices(e);
    write_holes(e, prediction);
    if (packet->floats)
        write_fills(e);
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
    if (takes(&e->c, USE_MARKERS))
        avoid_markers(e);
}

/* In its low bytes. */
static int32_t choose_raw_sample(encoder *e) {
    terrace_sample_type type = e->format.type;
    if (!trc_is_mapped(type))
        return (int32_t)any_size(&e->c, (uint64_t)trc_max_value(&e->format));
    int32_t rank = choose_rank(&e->c, type);
    return type == TERRACE_F32   ? trc_float_rank(rank)
           : type == TERRACE_U32 ? rank ^ INT32_MIN
                                 : rank;
}

static void write_raw(encoder *e) {
    trc_buffer *raw = &e->sections[TRC_SECTION_EXACT];
    for (size_t i = 0; i < trc_plane_pixels(&e->frame.plane); i++) {
        int32_t sample = choose_raw_sample(e);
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
    int rarity = allows(c, USE_ANY) ? 5 : 2;
    if (allows(c, USE_LABELS) &&
        ((!surface && !exact && !allows(c, USE_JOINT)) || one_in(c, rarity)))
        return TRC_CODING_LABELS;
    if (allows(c, USE_JOINT) && ((!surface && !exact) || one_in(c, rarity)))
        return TRC_CODING_JOINT;
    if ((!surface && !exact) ||
        (allows(c, USE_RAW) && one_in(c, 3 + e->format.width * e->format.height / 16)))
        return TRC_CODING_RAW;
    return surface && (!exact || !one_in(c, 3)) ? TRC_CODING_SURFACE : TRC_CODING_EXACT;
}

static void write_packet(encoder *e, trc_buffer *stream) {
    trc_packet *packet = &e->packet;
    view_state *view = &e->views[packet->view];
    trc_buffer metadata = {0};
    if (packet->key) {
        packet->stream.format = e->format;
        view->motion = (trc_camera_motion){0};
    }
    packet->reference = (packet->view ? view - 1 : view)->mark;
    packet->coding = choose_coding(e);
    choose_description(&e->c, e->format.type, packet, &metadata);
    if (!packet->view)
        e->first_view = *packet;
    else if (packet->key)
        choose_shared_fields(&e->c, &e->first_view, packet);
    if (packet->coding != TRC_CODING_REPEAT) {
        if (!trc_picture_prepare(&e->frame, &e->format) ||
            !trc_picture_prepare(&e->prediction, &e->format))
            must(NULL);
        (packet->coding == TRC_CODING_RAW ? write_raw : write_coded)(e);
        trc_picture_swap(&view->last, &e->frame);
        trc_picture_free(&e->frame);
        trc_picture_free(&e->prediction);
    }
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        packet->sections[i] = trc_bytes_of(&e->sections[i]);
    trc_packet_write(packet, stream);
    view->mark = trc_packet_mark(stream->data, stream->size);
    for (int i = 0; i < TRC_SECTION_COUNT; i++)
        trc_buffer_free(&e->sections[i]);
    trc_buffer_free(&metadata);
}

static void append_frame(const encoder *e, trc_buffer *frames) {
    size_t stride = trc_row_bytes(&e->format), size = stride * (size_t)e->format.height;
    if (!trc_buffer_reserve(frames, size))
        must(NULL);
    trc_picture_export(&e->views[e->packet.view].last, &e->format, frames->data + frames->size,
                       stride, 1);
    frames->size += size;
}

static int choose_views(choices *c) {
    if (c->views)
        return (int)trc_clamp(c->views, 1, TERRACE_MAX_VIEWS);
    return allows(c, USE_VIEWS) ? from_to(c, allows(c, USE_ALL) ? 1 : 2, 3) : 1;
}

bool make_random_stream(const char *name, trc_buffer *stream, trc_buffer *frames) {
    encoder e = {0};
    choices *c = &e.c;
    if (!choices_of_name(name, c))
        return false;
    int count = c->frames ? c->frames : from_to(c, 3, 4), views = 1;
    uint64_t number = 0;
    for (int i = 0; i < count; i++, number++) {
        bool spliced = allows(c, USE_SPLICED) && one_in(c, 2), key = !i || spliced || one_in(c, 8);
        if (!i || spliced) {
            e.format = choose_format(c);
            views = choose_views(c);
        }
        number = spliced ? any_size(c, UINT64_MAX - (uint64_t)count) : number;
        e.shapes = !i || one_in(c, 2) ? roll(&c->dice) : e.shapes;
        for (int view = 0; view < views; view++) {
            e.packet = (trc_packet){
                .key = key, .frame_number = number, .view = view, .later_views = views - 1};
            write_packet(&e, stream);
            append_frame(&e, frames);
        }
    }
    for (int view = 0; view < TERRACE_MAX_VIEWS; view++)
        trc_picture_free(&e.views[view].last);
    return true;
}
