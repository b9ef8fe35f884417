/* The encoder object. A frame is analysed, given its request, coded by mode decision and counted.
 */
#include <stdlib.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "encoder/analysis/nodata.h"
#include "encoder/ceiling.h"
#include "encoder/kernels.h"
#include "encoder/preview.h"
#include "encoder/settings.h"

#define ROUNDING_MARGIN (1 - 1e-9) /* so that a PSNR holds however its sum is ordered */

struct terrace_encoder {
    terrace_settings settings;
    terrace_stream_info given;   /* with the markers that the caller named */
    terrace_stream_info sent;    /* as a decoder has it after the last packet */
    terrace_stream_info current; /* with the markers of the frame in hand */
    trc_frame_coder coder;
    trc_rate_control rate;
    trc_preview preview;
    double peak;         /* as a decoder has it; 0 until a frame shows it */
    double needed_bytes; /* for trc_decide_under_ceiling */
    bool key_pending;    /* a key frame was dropped */
    uint32_t mark;       /* of the last packet */
};

terrace_status terrace_encoder_create(const terrace_stream_info *info,
                                      const terrace_settings *settings, terrace_encoder **encoder,
                                      terrace_error *error) {
    if (encoder)
        *encoder = NULL;
    if (!info || !settings || !encoder)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    TRC_TRY(TRC_CHECK_RESERVED(settings, error));
    TRC_TRY(trc_check_stream_info(info, error));
    TRC_TRY(trc_check_limits(&settings->limits, error));
    TRC_TRY(trc_check_size(&info->format, &settings->limits, error));
    TRC_TRY(trc_check_settings(settings, info, error));
    terrace_encoder *made = calloc(1, sizeof *made);
    if (made) {
        made->settings = *settings;
        made->given = made->sent = made->current = *info;
        made->peak = settings->peak;
        trc_tools_init(&made->coder.tools, &made->current, &made->settings);
    }
    if (!made || !trc_rate_init(&made->rate, settings, info)) {
        terrace_encoder_destroy(made);
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for an encoder");
    }
    *encoder = made;
    return TERRACE_OK;
}

void terrace_encoder_destroy(terrace_encoder *encoder) {
    if (!encoder)
        return;
    trc_frame_coder_free(&encoder->coder);
    trc_rate_free(&encoder->rate);
    trc_preview_free(&encoder->preview);
    free(encoder);
}

static terrace_status check_frame(const terrace_encoder *encoder, const terrace_frame *frame,
                                  terrace_error *error) {
    const terrace_format *format = &encoder->given.format;
    const terrace_image *image = &frame->image;
    TRC_TRY(TRC_CHECK_RESERVED(frame, error));
    TRC_TRY(trc_check_depth_rows(format, image->depth, image->depth_stride, error));
    if (image->color && image->color_stride < 3 * (size_t)format->width)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the colour stride is %zu bytes, and a row takes %d", image->color_stride,
                        3 * format->width);
    if (!image->color && trc_tunes_for_synthesis(&encoder->settings))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "tuning for synthesis needs colour");
    if (frame->metadata_size > (frame->metadata ? TERRACE_MAX_METADATA : 0))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the frame's metadata is NULL, or its %zu bytes are over the limit of %d",
                        frame->metadata_size, TERRACE_MAX_METADATA);
    return trc_check_tags(&frame->tags, error);
}

/* Imports the frame, and finds its markers, its valid pixels and, while that is unknown, the peak.
 */
static terrace_status analyse(terrace_encoder *encoder, bool key, trc_frame_job *job, double *peak,
                              terrace_error *error) {
    const terrace_settings *settings = &encoder->settings;
    terrace_stream_info *info = &encoder->current;
    trc_plane *plane = &encoder->coder.imported.plane;
    *info = key ? encoder->given : encoder->sent;
    job->markers = trc_markers_of(info);
    TRC_TRY(trc_import_frame(&encoder->coder, job->image, &job->markers, error));
    bool found = !settings->only_named_nodata && trc_find_markers(plane, info);
    job->valid_pixels = trc_frame_kernels_best()->count_valid(plane);
    /* A lossless stream has a peak too, so that no lossy request that comes out exact is longer. */
    if (*peak == 0 && (key || trc_is_lossy(settings)))
        *peak = trc_stream_peak(plane, info->format.type, settings->threads);
    /* Integer holes that return as markers need format version 2. Lossless coding can do without.
     */
    bool as_samples = trc_is_lossless(settings) && info->format.type != TERRACE_F32 &&
                      !encoder->given.nodata_count;
    job->markers = as_samples ? (trc_markers){0} : trc_markers_of(info);
    if (found || job->markers.count != info->nodata_count)
        TRC_TRY(trc_import_frame(&encoder->coder, job->image, &job->markers, error));
    return TERRACE_OK;
}

/* A packet inside a group states the peak and the markers only when they are new. */
static trc_packet make_header(const terrace_encoder *encoder, const terrace_frame *frame, bool key,
                              double peak) {
    trc_packet header = {.key = key,
                         .frame_number = encoder->rate.frame_number,
                         .tags = frame->tags,
                         .metadata = {frame->metadata, frame->metadata_size},
                         .stream = encoder->current,
                         .peak = key || peak != encoder->peak ? peak : 0,
                         .reference = encoder->mark};
    if (!key && header.stream.nodata_count == encoder->sent.nodata_count)
        header.stream.nodata_count = 0;
    return header;
}

/* The squared error that the frame brings to its group's allowance. */
static double own_error(const trc_frame_job *job) {
    return job->usual_error * job->usual_error * (double)job->valid_pixels * ROUNDING_MARGIN;
}

static void choose_quality(const terrace_encoder *encoder, double peak, trc_frame_job *job) {
    const terrace_settings *settings = &encoder->settings;
    trc_quality quality = {INFINITY, INFINITY, INFINITY};
    if (settings->max_error > 0 && settings->relative_error)
        quality.relative = settings->max_error;
    else if (settings->max_error > 0 || trc_is_lossless(settings))
        quality.absolute = settings->max_error;
    if (trc_limits_mean_error(settings)) {
        job->usual_error =
            fmin(settings->psnr > 0 ? peak * pow(10, -settings->psnr / 20) : settings->rms_error,
                 FLT_MAX);
        quality.squared_error =
            trc_rate_error_budget(&encoder->rate, job->header.key, own_error(job));
    }
    /* Less than one unit of error is none. */
    double unit = encoder->given.format.type == TERRACE_F32 ? FLT_TRUE_MIN : 1;
    job->quality =
        quality.absolute < unit || quality.squared_error < unit * unit ? TRC_LOSSLESS : quality;
}

/* Makes the best packet part of the stream. */
static void commit(terrace_encoder *encoder, const trc_frame_job *job, bool key_was_due,
                   terrace_packet *packet) {
    const trc_choice *best = &encoder->coder.best;
    const trc_packet *header = &best->packet;
    trc_commit_frame(&encoder->coder, job);
    trc_rate_record(&encoder->rate, job->header.key, own_error(job) - best->score.errors.squared,
                    best->charge);
    encoder->key_pending = key_was_due && !header->key;
    encoder->sent = header->key || !header->dropped ? encoder->current : encoder->sent;
    encoder->peak = fmax(encoder->peak, header->peak);
    encoder->mark = trc_packet_mark(best->bytes.data, best->bytes.size);
    *packet = (terrace_packet){.data = best->bytes.data,
                               .size = best->bytes.size,
                               .key = header->key,
                               .peak = encoder->peak,
                               .valid_pixels = header->dropped ? 0 : (int64_t)job->valid_pixels,
                               .squared_error = best->score.errors.squared,
                               .worst_error = best->score.errors.worst,
                               .dropped = header->dropped};
}

/* A frame's trip. */
static terrace_status encode_frame(terrace_encoder *encoder, const terrace_frame *frame,
                                   terrace_packet *packet, terrace_error *error) {
    const terrace_settings *settings = &encoder->settings;
    TRC_TRY(check_frame(encoder, frame, error));
    TRC_TRY(trc_finish_preview(&encoder->preview, &encoder->rate));
    bool key = frame->force_key || encoder->key_pending || trc_rate_key_is_due(&encoder->rate);
    trc_frame_job job = {.image = &frame->image, .rate = &encoder->rate};
    double peak = encoder->peak;
    TRC_TRY(analyse(encoder, key, &job, &peak, error));

    job.header = make_header(encoder, frame, key, peak);
    trc_packet key_header = make_header(encoder, frame, true, peak);
    if (!key && settings->keyint == 0 && trc_is_lossless(settings))
        job.key_header = &key_header;
    choose_quality(encoder, peak, &job);

    if (trc_has_ceiling(settings))
        TRC_TRY(
            trc_decide_under_ceiling(&encoder->coder, &job, peak, &encoder->needed_bytes, error));
    else
        TRC_TRY(trc_decide_mode(&encoder->coder, &job, error));
    commit(encoder, &job, key, packet);
    return TERRACE_OK;
}

static terrace_status explain(const terrace_encoder *encoder, terrace_status status,
                              terrace_error *error) {
    if (status != TERRACE_ERROR_MEMORY)
        return status;
    return trc_fail(error, status, "out of memory for a frame of %dx%d",
                    encoder->given.format.width, encoder->given.format.height);
}

terrace_status terrace_encode(terrace_encoder *encoder, const terrace_frame *frame,
                              terrace_packet *packet, terrace_error *error) {
    if (!encoder || !frame || !packet)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    *packet = (terrace_packet){0};
    return explain(encoder, encode_frame(encoder, frame, packet, error), error);
}

terrace_status terrace_encoder_preview(terrace_encoder *encoder, const terrace_frame *frame,
                                       terrace_error *error) {
    if (!encoder || !frame)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    if (encoder->settings.bpp == 0 || encoder->settings.frame_count < 2 ||
        encoder->rate.since_key > 0 || encoder->rate.plan)
        return TERRACE_OK;
    terrace_frame depth = *frame;
    depth.image.color = NULL;
    return explain(
        encoder,
        trc_preview_frame(&encoder->preview, &encoder->given, &encoder->settings, &depth, error),
        error);
}

const terrace_stream_info *terrace_encoder_stream(const terrace_encoder *encoder) {
    return encoder ? &encoder->sent : NULL;
}

terrace_status terrace_encoder_reconstruction(const terrace_encoder *encoder, void *depth,
                                              size_t depth_stride) {
    if (!encoder || trc_check_depth_rows(&encoder->given.format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    if (encoder->rate.since_key == 0)
        return TERRACE_ERROR_MISSING_REFERENCE;
    trc_picture_export(&encoder->coder.reference, &encoder->given.format, depth, depth_stride,
                       encoder->settings.threads);
    return TERRACE_OK;
}

terrace_status terrace_encoder_set_bitrate(terrace_encoder *encoder, double bitrate) {
    if (!encoder || encoder->settings.bitrate == 0 || !(bitrate > 0 && isfinite(bitrate)))
        return TERRACE_ERROR_ARGUMENT;
    encoder->settings.bitrate = bitrate;
    trc_rate_set_bitrate(&encoder->rate, bitrate);
    return TERRACE_OK;
}
