/* The encoder's interface: checks what it is given, and takes each frame through its views. */
#include <stdlib.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "encoder/ceiling.h"
#include "encoder/preview.h"
#include "encoder/settings.h"

struct terrace_encoder {
    trc_stream stream;
    terrace_stream_info *targets; /* a copy of the settings' */
    trc_preview preview;
    double needed_bytes; /* for trc_code_under_ceiling */
    bool key_pending;    /* a key frame was dropped */
};

static bool set_up(terrace_encoder *encoder, const terrace_stream_info *infos, int count,
                   const terrace_settings *settings) {
    trc_stream *stream = &encoder->stream;
    stream->settings = *settings;
    stream->views = calloc((size_t)count, sizeof *stream->views);
    stream->sent = calloc((size_t)count, sizeof *stream->sent);
    stream->settings.targets = encoder->targets =
        calloc((size_t)settings->target_count + 1, sizeof *infos);
    if (!stream->views || !stream->sent || !encoder->targets)
        return false;
    for (int i = 0; i < settings->target_count; i++)
        encoder->targets[i] = settings->targets[i];
    stream->scene.count = count;
    for (int i = 0; i < count; i++) {
        stream->sent[i] = infos[i];
        stream->views[i] =
            (trc_view){infos[i], infos[i], {.tools = &stream->tools}, .peak = settings->peak};
        stream->scene.views[i].info = &stream->views[i].current;
    }
    trc_tools_init(&stream->tools, &stream->views[0].current, &stream->settings);
    stream->tools.scene = &stream->scene;
    return trc_rate_init(&stream->rate, settings, infos, count);
}

terrace_status terrace_encoder_create_views(const terrace_stream_info *infos, int view_count,
                                            const terrace_settings *settings,
                                            terrace_encoder **encoder, terrace_error *error) {
    if (encoder)
        *encoder = NULL;
    if (!infos || !settings || !encoder)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    TRC_TRY(TRC_CHECK_RESERVED(settings, error));
    TRC_TRY(trc_check_views(infos, view_count, error));
    TRC_TRY(trc_check_limits(&settings->limits, error));
    TRC_TRY(trc_check_size(&infos->format, &settings->limits, error));
    TRC_TRY(trc_check_settings(settings, infos, error));
    if (!(settings->hole_error >= 0 && settings->hole_error < 1))
        return trc_fail(
            error, TERRACE_ERROR_ARGUMENT,
            "the hole error is %g, and must be a fraction under 1, such as 0.02 for 2%%",
            settings->hole_error);
    terrace_encoder *made = calloc(1, sizeof *made);
    if (!made || !set_up(made, infos, view_count, settings)) {
        terrace_encoder_destroy(made);
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for an encoder");
    }
    *encoder = made;
    return TERRACE_OK;
}

terrace_status terrace_encoder_create(const terrace_stream_info *info,
                                      const terrace_settings *settings, terrace_encoder **encoder,
                                      terrace_error *error) {
    return terrace_encoder_create_views(info, 1, settings, encoder, error);
}

void terrace_encoder_destroy(terrace_encoder *encoder) {
    if (!encoder)
        return;
    trc_stream *stream = &encoder->stream;
    for (int i = 0; i < stream->scene.count; i++) {
        trc_buffer_free(&stream->views[i].coder.best.bytes);
        trc_approximation_free(&stream->views[i].approximation);
    }
    trc_hole_search_destroy(stream->hole_search);
    trc_tools_free(&stream->tools);
    trc_rate_free(&stream->rate);
    trc_preview_free(&encoder->preview);
    free(stream->views);
    free(stream->sent);
    free(encoder->targets);
    free(encoder);
}

static terrace_status check_frame(const trc_stream *stream, const terrace_frame *frame,
                                  terrace_error *error) {
    const terrace_format *format = &stream->sent->format;
    const terrace_image *image = &frame->image;
    TRC_TRY(TRC_CHECK_RESERVED(frame, error));
    TRC_TRY(trc_check_depth_rows(format, image->depth, image->depth_stride, error));
    if (image->color && image->color_stride < 3 * (size_t)format->width)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the colour stride is %zu bytes, and a row takes %d", image->color_stride,
                        3 * format->width);
    if (!image->color && trc_tunes_for_synthesis(&stream->settings))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "tuning for synthesis needs colour");
    if (frame->coded_color && !image->color)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "coded colour needs the original colour beside it");
    if (frame->metadata_size > (frame->metadata ? TERRACE_MAX_METADATA : 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the frame's metadata is NULL, or its %zu bytes are over the limit of %d",
                        frame->metadata_size, TERRACE_MAX_METADATA);
    return trc_check_tags(&frame->tags, error);
}

/* Shows the tools the frame, and frees the planes of all but the reference pictures. */
static void start_frame(trc_stream *stream, const terrace_frame *frames) {
    trc_pool_reclaim(&stream->tools.pool);
    for (int i = 0; i < stream->scene.count; i++) {
        trc_frame_coder *coder = &stream->views[i].coder;
        trc_scene_view *view = &stream->scene.views[i];
        *view = (trc_scene_view){view->info, &frames[i], trc_pose_of(view->info, &frames[i].tags),
                                 NULL};
        coder->imported = coder->best.picture = (trc_picture){0};
        stream->views[i].approximation.made = false;
        trc_pool_keep(&stream->tools.pool, &coder->reference);
    }
}

/* A frame's trip. */
static terrace_status encode_frame(terrace_encoder *encoder, const terrace_frame *frames,
                                   terrace_packet *packets, terrace_error *error) {
    trc_stream *stream = &encoder->stream;
    bool key = encoder->key_pending || trc_rate_key_is_due(&stream->rate);
    for (int i = 0; i < stream->scene.count; i++) {
        TRC_TRY(check_frame(stream, &frames[i], error));
        key |= frames[i].force_key;
    }
    TRC_TRY(trc_finish_preview(&encoder->preview, &stream->rate));
    start_frame(stream, frames);

    trc_frame_plan plan = {.key = key};
    trc_frame_outcome outcome;
    if (trc_has_ceiling(&stream->settings))
        TRC_TRY(trc_code_under_ceiling(stream, &plan, &encoder->needed_bytes, &outcome, error));
    else
        TRC_TRY(trc_code_views(stream, &plan, &outcome, error));

    for (int i = 0; i < stream->scene.count; i++)
        trc_commit_view(stream, i, plan.key, &packets[i]);
    trc_rate_record(&stream->rate, plan.key, outcome.charge);
    encoder->key_pending = key && !plan.key;
    return TERRACE_OK;
}

static terrace_status explain(const terrace_encoder *encoder, terrace_status status,
                              terrace_error *error) {
    const terrace_format *format = &encoder->stream.sent->format;
    if (status != TERRACE_ERROR_MEMORY)
        return status;
    return trc_fail(error, status, "out of memory for a frame of %dx%d", format->width,
                    format->height);
}

terrace_status terrace_encode_views(terrace_encoder *encoder, const terrace_frame *frames,
                                    terrace_packet *packets, terrace_error *error) {
    if (!encoder || !frames || !packets)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    memset(packets, 0, (size_t)encoder->stream.scene.count * sizeof *packets);
    return explain(encoder, encode_frame(encoder, frames, packets, error), error);
}

terrace_status terrace_encode(terrace_encoder *encoder, const terrace_frame *frame,
                              terrace_packet *packet, terrace_error *error) {
    if (encoder && encoder->stream.scene.count > 1)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "an encoder of %d views needs terrace_encode_views",
                        encoder->stream.scene.count);
    return terrace_encode_views(encoder, frame, packet, error);
}

terrace_status terrace_encoder_preview(terrace_encoder *encoder, const terrace_frame *frame,
                                       terrace_error *error) {
    if (!encoder || !frame)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    const trc_stream *stream = &encoder->stream;
    if (stream->settings.bpp == 0 || stream->settings.frame_count < 2 ||
        stream->rate.since_key > 0 || stream->rate.plan)
        return TERRACE_OK;
    return explain(encoder,
                   trc_preview_frame(&encoder->preview, stream->sent, stream->scene.count,
                                     &stream->settings, frame, error),
                   error);
}

const terrace_stream_info *terrace_encoder_stream(const terrace_encoder *encoder) {
    return encoder ? encoder->stream.sent : NULL;
}

terrace_status terrace_encoder_view_reconstruction(const terrace_encoder *encoder, int view,
                                                   void *depth, size_t depth_stride) {
    const trc_stream *stream = encoder ? &encoder->stream : NULL;
    if (!stream || view < 0 || view >= stream->scene.count ||
        trc_check_depth_rows(&stream->sent->format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    if (stream->rate.since_key == 0)
        return TERRACE_ERROR_MISSING_REFERENCE;
    trc_picture_export(&stream->views[view].coder.reference, &stream->sent->format, depth,
                       depth_stride, stream->settings.threads);
    return TERRACE_OK;
}

terrace_status terrace_encoder_reconstruction(const terrace_encoder *encoder, void *depth,
                                              size_t depth_stride) {
    return terrace_encoder_view_reconstruction(encoder, 0, depth, depth_stride);
}

terrace_status terrace_encoder_set_bitrate(terrace_encoder *encoder, double bitrate) {
    if (!encoder || encoder->stream.settings.bitrate == 0 || !(bitrate > 0 && isfinite(bitrate)))
        return TERRACE_ERROR_ARGUMENT;
    encoder->stream.settings.bitrate = bitrate;
    trc_rate_set_bitrate(&encoder->stream.rate, bitrate);
    return TERRACE_OK;
}
