/* The decoder: a packet in, a frame out. */
#include <stdlib.h>

#include "common/bitstream/packet.h"
#include "common/error.h"
#include "common/format.h"
#include "common/jpeg2000.h"
#include "common/motion/motion.h"
#include "common/pool.h"
#include "common/sparse_residual.h"
#include "common/steps.h"
#include "decoder/slices.h"

/* Everything that is sized to the frame. Each tool is made when a packet first needs it. */
typedef struct {
    trc_pool pool;
    trc_picture frame;        /* the last one, and then the one being decoded */
    trc_camera_motion motion; /* as last coded in this group */
    trc_sliced_decoder sliced;
    int threads;
} workspace;

struct terrace_decoder {
    terrace_limits limits;
    terrace_stream_info stream;
    double peak;
    bool has_frame; /* work.frame is good, and came from the packet with this number and mark */
    uint64_t frame_number;
    uint32_t mark;
    workspace work;
};

static void free_workspace(workspace *work) {
    trc_pool_free(&work->pool);
    trc_sliced_decoder_free(&work->sliced);
    *work = (workspace){.threads = work->threads};
}

terrace_status terrace_decoder_create(const terrace_limits *limits, terrace_decoder **decoder,
                                      terrace_error *error) {
    if (!decoder)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    *decoder = NULL;
    terrace_limits chosen = limits ? *limits : (terrace_limits){0};
    terrace_status status = trc_check_limits(&chosen, error);
    if (status)
        return status;
    *decoder = calloc(1, sizeof **decoder);
    if (!*decoder)
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for a decoder");
    (*decoder)->limits = chosen;
    return TERRACE_OK;
}

void terrace_decoder_destroy(terrace_decoder *decoder) {
    if (decoder)
        free_workspace(&decoder->work);
    free(decoder);
}

void terrace_decoder_set_threads(terrace_decoder *decoder, int threads) {
    if (decoder)
        decoder->work.threads = threads;
}

static terrace_status decode_exact(workspace *work, trc_bytes section, int slices,
                                   trc_picture *prediction, trc_plane *plane) {
    trc_sliced_section exact = {.section = section,
                                .slices = slices,
                                .threads = work->threads,
                                .prediction = prediction ? &prediction->plane : NULL,
                                .plane = plane};
    return trc_decode_sliced_exact(&work->sliced, exact);
}

static terrace_status decode_fills(workspace *work, const terrace_format *format,
                                   const trc_packet *packet) {
    trc_picture *frame = &work->frame;
    frame->mixed_fills = packet->mixed_fills;
    frame->fill = packet->fill;
    if (!frame->mixed_fills)
        return format->type == TERRACE_U8 && frame->fill > UINT8_MAX ? TERRACE_ERROR_DAMAGED
                                                                     : TERRACE_OK;
    uint8_t *mask = trc_pool_take(&work->pool, TRC_BYTE_PLANE);
    if (!mask)
        return TERRACE_ERROR_MEMORY;
    trc_plane fills = trc_picture_fill_plane(frame, format, mask);
    TRC_TRY(decode_exact(work, packet->sections[TRC_SECTION_FILLS], 1, NULL, &fills));
    trc_pool_give(&work->pool, mask);
    return TERRACE_OK;
}

static terrace_status decode_holes(workspace *work, const trc_packet *packet,
                                   trc_picture *prediction) {
    trc_sliced_section holes = {.section = packet->sections[TRC_SECTION_HOLES],
                                .slices = trc_packet_slices(packet, packet->sliced_holes),
                                .threads = work->threads,
                                .prediction = prediction ? &prediction->plane : NULL,
                                .plane = &work->frame.plane};
    return trc_decode_sliced_holes(&work->sliced, holes);
}

static terrace_status decode_surface(workspace *work, const trc_packet *packet,
                                     trc_picture *prediction) {
    trc_picture *frame = &work->frame;
    trc_plane view = trc_surface_view(&frame->plane);
    trc_sliced_section surface = {
        .section = packet->sections[TRC_SECTION_REGIONS],
        .slices = trc_packet_slices(packet, packet->sliced_surface),
        .threads = work->threads,
        .prediction = prediction && trc_suits_surfaces(&frame->plane) ? &prediction->plane : NULL,
        .plane = &view,
        .cracks = frame->cracks,
        .predicted_cracks = trc_picture_cracks(prediction)};
    TRC_TRY(trc_decode_sliced_regions(&work->sliced, surface));
    frame->has_cracks = surface.section.size > 0;
    surface.section = packet->sections[TRC_SECTION_SAMPLES];
    TRC_TRY(trc_decode_sliced_samples(&work->sliced, surface));
    trc_bytes residual = packet->sections[TRC_SECTION_RESIDUAL];
    if (residual.size)
        TRC_TRY(trc_add_residual(&view, residual.data, residual.size));
    trc_widen_surface(&frame->plane);
    return TERRACE_OK;
}

/* The surface is corrected by a sparse residual, or by an exact section that takes it as its
 * prediction. */
static terrace_status decode_corrections(workspace *work, const trc_packet *packet) {
    trc_picture surface = work->frame;
    work->frame.plane.samples = trc_pool_take(&work->pool, TRC_WORD_PLANE);
    if (!work->frame.plane.samples)
        return TERRACE_ERROR_MEMORY;
    trc_bytes exact = packet->sections[TRC_SECTION_EXACT];
    if (!packet->sparse_residual)
        return decode_exact(work, exact, trc_packet_slices(packet, packet->sliced_exact), &surface,
                            &work->frame.plane);
    trc_coder coder = trc_coder_reader(exact.data, exact.size);
    trc_code_sparse_residual(&coder, &surface.plane, work->frame.plane.samples, NULL);
    return TERRACE_OK;
}

static terrace_status decode_raw(trc_picture *frame, const terrace_format *format, trc_bytes raw) {
    size_t stride = trc_row_bytes(format);
    if (raw.size != stride * (size_t)format->height ||
        trc_picture_import(frame, format, NULL,
                           &(terrace_image){.depth = raw.data, .depth_stride = stride}, 1, NULL))
        return TERRACE_ERROR_DAMAGED;
    return TERRACE_OK;
}

/* Turns the last frame into the prediction for this packet, which the tools may then use up. */
static terrace_status predict(workspace *work, const trc_packet *packet, trc_picture *prediction) {
    trc_bytes motion = packet->sections[TRC_SECTION_MOTION];
    if (!trc_float_maps_match(&work->frame.map, &packet->map) ||
        (motion.size && !trc_suits_surfaces(&work->frame.plane)))
        return TERRACE_ERROR_DAMAGED;
    if (!motion.size) {
        trc_picture_swap(prediction, &work->frame);
        trc_pool_give(&work->pool, prediction->fills);
        prediction->fills = NULL;
        return TERRACE_OK;
    }
    if (!trc_pool_take_picture(&work->pool, prediction, true, false))
        return TERRACE_ERROR_MEMORY;
    trc_decode_motion(motion.data, motion.size, &work->motion, &work->frame, prediction);
    return TERRACE_OK;
}

/* A frame's trip. It replaces the last one. */
static terrace_status decode_frame(workspace *work, const terrace_format *format,
                                   const trc_packet *packet) {
    if (packet->coding == TRC_CODING_REPEAT)
        return TERRACE_OK;
    if (packet->coding != TRC_CODING_RAW && packet->floats != (format->type == TERRACE_F32))
        return TERRACE_ERROR_DAMAGED;
    trc_pool_reclaim(&work->pool, &work->frame, 1);
    trc_picture predicted = {0}, *prediction = packet->predicted ? &predicted : NULL;
    if (prediction)
        TRC_TRY(predict(work, packet, prediction));
    trc_pool_give_picture(&work->pool, &work->frame);
    if (!trc_pool_take_picture(&work->pool, &work->frame, packet->coding == TRC_CODING_SURFACE,
                               true))
        return TERRACE_ERROR_MEMORY;
    if (packet->coding == TRC_CODING_RAW)
        return decode_raw(&work->frame, format, packet->sections[TRC_SECTION_EXACT]);

    trc_sliced_decoder_use(&work->sliced, trc_model_numbered(packet->model));
    trc_picture_set_map(&work->frame, format, &packet->map);
    TRC_TRY(decode_holes(work, packet, prediction));
    TRC_TRY(decode_fills(work, format, packet));
    if (packet->coding == TRC_CODING_EXACT)
        TRC_TRY(decode_exact(work, packet->sections[TRC_SECTION_EXACT],
                             trc_packet_slices(packet, packet->sliced_exact), prediction,
                             &work->frame.plane));
    else
        TRC_TRY(decode_surface(work, packet, prediction));
    trc_pool_give_picture(&work->pool, &predicted);
    if (packet->corrected)
        TRC_TRY(decode_corrections(work, packet));
    trc_avoid_markers(&packet->markers, &work->frame.plane);
    return TERRACE_OK;
}

static terrace_status start_group(terrace_decoder *decoder, const trc_packet *packet,
                                  terrace_error *error) {
    const terrace_format *format = &packet->stream.format, *last = &decoder->stream.format;
    TRC_TRY(trc_check_size(format, &decoder->limits, error));
    if (format->width != last->width || format->height != last->height ||
        format->type != last->type)
        free_workspace(&decoder->work);
    decoder->work.pool.width = format->width;
    decoder->work.pool.height = format->height;
    decoder->work.motion = (trc_camera_motion){0};
    decoder->stream = packet->stream;
    decoder->peak = packet->peak;
    return TERRACE_OK;
}

/* The number alone would not do: the frame before may belong to another stream. */
static terrace_status check_reference(const terrace_decoder *decoder, const trc_packet *packet,
                                      terrace_error *error) {
    if (decoder->has_frame && packet->frame_number == decoder->frame_number + 1 &&
        packet->reference == decoder->mark)
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_MISSING_REFERENCE,
                    "missing reference: the frame before was not decoded; frames resume at the "
                    "next key frame");
}

/* A frame inside a group may be the first to show the peak, or a marker. */
static void update_stream(terrace_decoder *decoder, const trc_packet *packet) {
    terrace_stream_info stream = decoder->stream;
    stream.nodata_count = packet->stream.nodata_count;
    memcpy(stream.nodata, packet->stream.nodata, sizeof stream.nodata);
    if (stream.nodata_count && !trc_check_nodata(&stream, NULL))
        decoder->stream = stream;
    if (packet->peak > 0)
        decoder->peak = packet->peak;
}

terrace_status terrace_decode(terrace_decoder *decoder, const uint8_t *data, size_t size,
                              terrace_packet_info *info, terrace_error *error) {
    if (!decoder)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    trc_packet packet;
    TRC_TRY(trc_packet_read(data, size, &packet, info, error));
    TRC_TRY(packet.key ? start_group(decoder, &packet, error)
                       : check_reference(decoder, &packet, error));
    const terrace_format *format = &decoder->stream.format;
    terrace_status status = decode_frame(&decoder->work, format, &packet);
    decoder->has_frame = !status;
    if (status == TERRACE_ERROR_MEMORY)
        return trc_fail(error, status, "out of memory for a frame of %dx%d", format->width,
                        format->height);
    if (status == TERRACE_ERROR_UNSUPPORTED)
        return trc_fail(error, status, "the packet needs a newer coding tool; upgrade terrace");
    if (status)
        return trc_fail(error, status, "the packet's content is impossible");
    update_stream(decoder, &packet);
    decoder->frame_number = packet.frame_number;
    decoder->mark = trc_packet_mark(data, info->size);
    info->stream = decoder->stream;
    info->peak = decoder->peak;
    return TERRACE_OK;
}

terrace_status terrace_decoder_frame(const terrace_decoder *decoder, void *depth,
                                     size_t depth_stride) {
    if (decoder && !decoder->has_frame)
        return TERRACE_ERROR_MISSING_REFERENCE;
    if (!decoder || trc_check_depth_rows(&decoder->stream.format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    trc_picture_export(&decoder->work.frame, &decoder->stream.format, depth, depth_stride,
                       decoder->work.threads);
    return TERRACE_OK;
}
