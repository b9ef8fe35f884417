/* Decodes the sections of one packet. */
#include "decoder/frame.h"

#include "common/format.h"
#include "common/jpeg2000.h"
#include "common/labels.h"
#include "common/sparse_residual.h"
#include "common/steps.h"

static terrace_status decode_exact(trc_workspace *work, trc_bytes section, int slices,
                                   trc_picture *prediction, trc_plane *plane) {
    trc_sliced_section exact = {.section = section,
                                .slices = slices,
                                .threads = work->threads,
                                .prediction = prediction ? &prediction->plane : NULL,
                                .plane = plane,
                                .meter = trc_layers_meter(&work->layers)};
    return trc_decode_sliced_exact(&work->sliced, exact);
}

static terrace_status decode_fills(trc_workspace *work, trc_picture *frame,
                                   const terrace_format *format, const trc_packet *packet) {
    frame->mixed_fills = packet->mixed_fills;
    frame->fill = packet->fill;
    double fill = trc_value_of_rank(format->type, frame->fill);
    if (format->type != TERRACE_F32 &&
        (fill < trc_type_min(format->type) || fill > trc_type_max(format->type)))
        return TERRACE_ERROR_DAMAGED;
    if (!frame->mixed_fills)
        return TERRACE_OK;
    uint8_t *mask = trc_pool_take(&work->pool, TRC_BYTE_PLANE);
    if (!mask)
        return TERRACE_ERROR_MEMORY;
    trc_plane fills = trc_picture_fill_plane(frame, format, mask);
    TRC_TRY(decode_exact(work, packet->sections[TRC_SECTION_FILLS], 1, NULL, &fills));
    trc_pool_give(&work->pool, mask);
    return TERRACE_OK;
}

static terrace_status decode_holes(trc_workspace *work, trc_picture *frame,
                                   const trc_packet *packet, trc_picture *prediction) {
    trc_sliced_section holes = {.section = packet->sections[TRC_SECTION_HOLES],
                                .slices = trc_packet_slices(packet, packet->sliced_holes),
                                .threads = work->threads,
                                .prediction = prediction ? &prediction->plane : NULL,
                                .plane = &frame->plane,
                                .meter = trc_layers_meter(&work->layers)};
    return trc_decode_sliced_holes(&work->sliced, holes);
}

static terrace_status decode_joint(trc_workspace *work, trc_picture *frame,
                                   const trc_packet *packet) {
    trc_sliced_section joint = {.section = packet->sections[TRC_SECTION_EXACT],
                                .slices = trc_packet_slices(packet, packet->sliced_exact),
                                .threads = work->threads,
                                .plane = &frame->plane,
                                .meter = trc_layers_meter(&work->layers)};
    return trc_decode_sliced_joint(&work->sliced, joint);
}

static terrace_status decode_surface(trc_workspace *work, trc_picture *frame,
                                     const trc_packet *packet, trc_picture *prediction) {
    trc_plane view = trc_surface_view(&frame->plane);
    trc_sliced_section surface = {
        .section = packet->sections[TRC_SECTION_REGIONS],
        .slices = trc_packet_slices(packet, packet->sliced_surface),
        .threads = work->threads,
        .prediction = prediction && trc_suits_surfaces(&frame->plane) ? &prediction->plane : NULL,
        .plane = &view,
        .cracks = frame->cracks,
        .predicted_cracks = trc_picture_cracks(prediction),
        .meter = trc_layers_meter(&work->layers)};
    TRC_TRY(trc_decode_sliced_regions(&work->sliced, surface));
    frame->has_cracks = surface.section.size > 0;
    surface.section = packet->sections[TRC_SECTION_SAMPLES];
    TRC_TRY(trc_decode_sliced_samples(&work->sliced, surface));
    trc_layers_keep_surface(&work->layers, &frame->plane);
    trc_bytes residual = packet->sections[TRC_SECTION_RESIDUAL];
    if (residual.size)
        TRC_TRY(trc_add_residual(&view, residual.data, residual.size));
    trc_widen_surface(&frame->plane);
    return TERRACE_OK;
}

/* The surface is corrected by a sparse residual, or by an exact section that takes it as its
 * prediction. */
static terrace_status decode_corrections(trc_workspace *work, trc_picture *frame,
                                         const trc_packet *packet) {
    trc_picture surface = *frame;
    frame->plane.samples = trc_pool_take(&work->pool, TRC_WORD_PLANE);
    if (!frame->plane.samples)
        return TERRACE_ERROR_MEMORY;
    trc_bytes exact = packet->sections[TRC_SECTION_EXACT];
    if (!packet->sparse_residual)
        return decode_exact(work, exact, trc_packet_slices(packet, packet->sliced_exact), &surface,
                            &frame->plane);
    trc_coder coder = trc_coder_reader(exact.data, exact.size);
    coder.meter = trc_layers_meter(&work->layers);
    trc_code_sparse_residual(&coder, &surface.plane, frame->plane.samples, NULL);
    return TERRACE_OK;
}

static terrace_status decode_labels(trc_workspace *work, trc_bytes section,
                                    const trc_picture *prediction, trc_plane *plane) {
    trc_coder coder = trc_coder_reader(section.data, section.size);
    coder.meter = trc_layers_meter(&work->layers);
    return trc_code_labels(&coder, NULL, trc_picture_plane(prediction), plane, &work->label_memory)
               ? TERRACE_OK
               : TERRACE_ERROR_MEMORY;
}

static terrace_status decode_raw(trc_picture *frame, const terrace_format *format, trc_bytes raw) {
    size_t stride = trc_row_bytes(format);
    if (raw.size != stride * (size_t)format->height ||
        trc_picture_import(frame, format, NULL,
                           &(terrace_image){.depth = raw.data, .depth_stride = stride}, 1, NULL))
        return TERRACE_ERROR_DAMAGED;
    return TERRACE_OK;
}

/* Makes the prediction, which the tools may then use up. Without motion, that is the last frame. */
static terrace_status predict(trc_workspace *work, trc_decoded_view *view, const trc_packet *packet,
                              trc_picture *prediction) {
    trc_bytes motion = packet->sections[TRC_SECTION_MOTION];
    const trc_decoded_view *base = view - packet->base;
    bool moves = motion.size || packet->base;
    if (!trc_float_maps_match(&base->frame.map, &packet->map) ||
        (moves && !trc_suits_surfaces(&base->frame.plane)))
        return TERRACE_ERROR_DAMAGED;
    if (!moves) {
        trc_picture_swap(prediction, &view->frame);
        trc_pool_give(&work->pool, prediction->fills);
        prediction->fills = NULL;
    } else if (!trc_pool_take_picture(&work->pool, prediction, true, false)) {
        return TERRACE_ERROR_MEMORY;
    } else if (packet->base) {
        trc_decode_view_warp(motion.data, motion.size, &base->frame, prediction);
    } else {
        trc_decode_motion(motion.data, motion.size, &view->motion, &view->frame, prediction);
    }
    trc_layers_keep_prediction(&work->layers, &prediction->plane);
    return TERRACE_OK;
}

/* A frame's trip. */
terrace_status trc_decode_frame(trc_workspace *work, trc_decoded_view *view,
                                const trc_packet *packet) {
    const terrace_format *format = &view->stream.format;
    trc_picture *frame = &view->frame;
    TRC_TRY(trc_layers_start(&work->layers, format));
    if (packet->coding == TRC_CODING_REPEAT)
        return TERRACE_OK;
    if (packet->coding != TRC_CODING_RAW && packet->floats != trc_is_mapped(format->type))
        return TERRACE_ERROR_DAMAGED;
    trc_picture predicted = {0}, *prediction = packet->predicted ? &predicted : NULL;
    if (prediction)
        TRC_TRY(predict(work, view, packet, prediction));
    trc_pool_give_picture(&work->pool, frame);
    if (!trc_pool_take_picture(&work->pool, frame, packet->coding == TRC_CODING_SURFACE, true))
        return TERRACE_ERROR_MEMORY;
    if (packet->coding == TRC_CODING_RAW)
        return decode_raw(frame, format, packet->sections[TRC_SECTION_EXACT]);

    trc_sliced_decoder_use(&work->sliced, trc_model_numbered(packet->model));
    if (!trc_picture_set_map(frame, format, &packet->map))
        return TERRACE_ERROR_DAMAGED;
    TRC_TRY(packet->coding == TRC_CODING_JOINT ? decode_joint(work, frame, packet)
                                               : decode_holes(work, frame, packet, prediction));
    TRC_TRY(decode_fills(work, frame, format, packet));
    if (packet->coding == TRC_CODING_EXACT)
        TRC_TRY(decode_exact(work, packet->sections[TRC_SECTION_EXACT],
                             trc_packet_slices(packet, packet->sliced_exact), prediction,
                             &frame->plane));
    else if (packet->coding == TRC_CODING_LABELS)
        TRC_TRY(
            decode_labels(work, packet->sections[TRC_SECTION_EXACT], prediction, &frame->plane));
    else if (packet->coding == TRC_CODING_SURFACE)
        TRC_TRY(decode_surface(work, frame, packet, prediction));
    trc_pool_give_picture(&work->pool, &predicted);
    if (packet->corrected)
        TRC_TRY(decode_corrections(work, frame, packet));
    trc_avoid_markers(&packet->markers, &frame->plane);
    return TERRACE_OK;
}
