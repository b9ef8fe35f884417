/* The decoder's interface: checks that a packet follows those before it, and keeps each view. */
#include <stdlib.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "decoder/frame.h"

struct terrace_decoder {
    terrace_limits limits;
    trc_workspace work;
    trc_decoded_view views[TERRACE_MAX_VIEWS];
    int view_count, last_view;
};

static void free_workspace(trc_workspace *work) {
    trc_pool_free(&work->pool);
    trc_sliced_decoder_free(&work->sliced);
    trc_buffer_free(&work->label_memory);
    trc_layers_free(&work->layers);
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

/* The first view's key packet ends all views of the group before. */
static terrace_status start_group(terrace_decoder *decoder, const trc_packet *packet,
                                  terrace_error *error) {
    const terrace_format *format = &packet->stream.format;
    trc_pool *pool = &decoder->work.pool;
    TRC_TRY(trc_check_size(format, &decoder->limits, error));
    if (format->width != pool->width || format->height != pool->height)
        free_workspace(&decoder->work);
    pool->width = format->width;
    pool->height = format->height;
    memset(decoder->views, 0, (size_t)decoder->view_count * sizeof *decoder->views);
    decoder->view_count = packet->later_views + 1;
    return TERRACE_OK;
}

static bool is_at(const trc_decoded_view *view, uint64_t frame_number) {
    return view->has_frame && view->frame_number == frame_number;
}

/* Numbers alone would not do: the packet before may belong to another stream. */
static terrace_status check_reference(const terrace_decoder *decoder, const trc_packet *packet,
                                      terrace_error *error) {
    const trc_decoded_view *view = &decoder->views[packet->view];
    bool follows = packet->later_views + 1 == decoder->view_count &&
                   packet->reference == (packet->view ? view - 1 : view)->mark &&
                   (packet->key ? !view->has_frame : is_at(view, packet->frame_number - 1));
    for (int earlier = 0; earlier < packet->view; earlier++)
        follows &= is_at(&decoder->views[earlier], packet->frame_number);
    if (follows)
        return TERRACE_OK;
    return trc_fail(error, TERRACE_ERROR_MISSING_REFERENCE,
                    "missing reference: the frame%s before was not decoded; frames resume at the "
                    "next key frame",
                    packet->view ? " or view" : "");
}

/* A frame inside a group may be the first to show the peak, or a marker. */
static void update_stream(trc_decoded_view *view, const trc_packet *packet) {
    terrace_stream_info stream = view->stream;
    stream.nodata_count = packet->stream.nodata_count;
    memcpy(stream.nodata, packet->stream.nodata, sizeof stream.nodata);
    if (stream.nodata_count && !trc_check_nodata(&stream, NULL))
        view->stream = stream;
    if (packet->peak > 0)
        view->peak = packet->peak;
}

/* Refuses the packet and changes nothing, or makes its view ready for it. */
static terrace_status accept_packet(terrace_decoder *decoder, trc_packet *packet,
                                    terrace_error *error) {
    trc_decoded_view *view = &decoder->views[packet->view];
    TRC_TRY(packet->key && !packet->view ? start_group(decoder, packet, error)
                                         : check_reference(decoder, packet, error));
    if (packet->key && packet->view &&
        !trc_packet_inherit_stream(packet, &decoder->views->stream, decoder->views->peak))
        return trc_fail(error, TERRACE_ERROR_DAMAGED, "the packet's header is impossible");
    if (packet->key)
        *view = (trc_decoded_view){.stream = packet->stream, .peak = packet->peak};
    update_stream(view, packet);
    decoder->last_view = packet->view;
    trc_pool_reclaim(&decoder->work.pool);
    for (int i = 0; i < decoder->view_count; i++)
        trc_pool_keep(&decoder->work.pool, &decoder->views[i].frame);
    return TERRACE_OK;
}

terrace_status terrace_decode(terrace_decoder *decoder, const uint8_t *data, size_t size,
                              terrace_packet_info *info, terrace_error *error) {
    if (!decoder)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    trc_packet packet;
    TRC_TRY(trc_packet_read(data, size, &packet, info, error));
    TRC_TRY(accept_packet(decoder, &packet, error));
    trc_decoded_view *view = &decoder->views[packet.view];
    const terrace_format *format = &view->stream.format;
    terrace_status status = trc_decode_frame(&decoder->work, view, &packet);
    view->has_frame = !status;
    if (status == TERRACE_ERROR_MEMORY)
        return trc_fail(error, status, "out of memory for a frame of %dx%d", format->width,
                        format->height);
    if (status == TERRACE_ERROR_UNSUPPORTED)
        return trc_fail(error, status, "the packet needs a newer coding tool; upgrade terrace");
    if (status)
        return trc_fail(error, status, "the packet's content is impossible");
    view->frame_number = packet.frame_number;
    view->mark = trc_packet_mark(data, info->size);
    info->stream = view->stream;
    info->peak = view->peak;
    return TERRACE_OK;
}

terrace_status terrace_decoder_view_frame(const terrace_decoder *decoder, int view, void *depth,
                                          size_t depth_stride) {
    if (!decoder || view < 0 || view >= TERRACE_MAX_VIEWS)
        return TERRACE_ERROR_ARGUMENT;
    const trc_decoded_view *decoded = &decoder->views[view];
    if (!decoded->has_frame)
        return TERRACE_ERROR_MISSING_REFERENCE;
    if (trc_check_depth_rows(&decoded->stream.format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    trc_picture_export(&decoded->frame, &decoded->stream.format, depth, depth_stride,
                       decoder->work.threads);
    return TERRACE_OK;
}

terrace_status terrace_decoder_frame(const terrace_decoder *decoder, void *depth,
                                     size_t depth_stride) {
    return terrace_decoder_view_frame(decoder, decoder ? decoder->last_view : 0, depth,
                                      depth_stride);
}

void terrace_decoder_keep_layers(terrace_decoder *decoder, bool keep) {
    if (decoder)
        decoder->work.layers.wanted = keep;
}

terrace_status terrace_decoder_layer(const terrace_decoder *decoder, terrace_layer layer,
                                     void *data, size_t stride) {
    if (!decoder)
        return TERRACE_ERROR_ARGUMENT;
    const trc_decoded_view *view = &decoder->views[decoder->last_view];
    if (!view->has_frame)
        return TERRACE_ERROR_MISSING_REFERENCE;
    return trc_layers_export(&decoder->work.layers, &view->frame, &view->stream.format, layer, data,
                             stride);
}
