/* The encoder object: turns the settings into a request for each frame, and keeps the accounts. */
#include <stdlib.h>

#include "common/error.h"
#include "common/format.h"
#include "common/steps.h"
#include "encoder/frame.h"
#include "encoder/peak.h"
#include "encoder/settings.h"

#define ROUNDING_MARGIN (1 - 1e-9) /* so that a PSNR holds however its sum is ordered */

struct terrace_encoder {
    terrace_stream_info info;
    terrace_settings settings;
    trc_frame_coder *coder;
    trc_rate rate;
    double peak;   /* 0 until a frame shows it */
    uint32_t mark; /* of the last packet */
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
        *made = (terrace_encoder){.info = *info, .settings = *settings, .peak = settings->peak};
        made->coder = trc_frame_coder_create(&made->info, &made->settings);
    }
    if (!made || !made->coder || !trc_rate_init(&made->rate, settings, info)) {
        terrace_encoder_destroy(made);
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory for an encoder");
    }
    *encoder = made;
    return TERRACE_OK;
}

void terrace_encoder_destroy(terrace_encoder *encoder) {
    if (!encoder)
        return;
    trc_frame_coder_destroy(encoder->coder);
    trc_rate_free(&encoder->rate);
    free(encoder);
}

static terrace_status check_frame(const terrace_encoder *encoder, const terrace_frame *frame,
                                  terrace_error *error) {
    const terrace_format *format = &encoder->info.format;
    const terrace_image *image = &frame->image;
    TRC_TRY(TRC_CHECK_RESERVED(frame, error));
    TRC_TRY(trc_check_depth_rows(format, image->depth, image->depth_stride, error));
    if (image->color && image->color_stride < 3 * (size_t)format->width)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT,
                        "the colour stride is %zu bytes, and a row takes %d", image->color_stride,
                        3 * format->width);
    if (!image->color && encoder->settings.tune == TERRACE_TUNE_SYNTHESIS &&
        terrace_settings_use_color(&encoder->settings))
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "tuning for synthesis needs colour");
    return trc_check_tags(&frame->tags, error);
}

/* The squared error that the frame brings to its group's allowance. */
static double own_error(const trc_frame_job *job) {
    return job->usual_error * job->usual_error * (double)job->valid_pixels * ROUNDING_MARGIN;
}

static trc_quality choose_quality(const terrace_encoder *encoder, const trc_frame_job *job) {
    const terrace_settings *settings = &encoder->settings;
    trc_quality quality = {INFINITY, INFINITY, INFINITY};
    if (settings->max_error > 0 && settings->relative_error)
        quality.relative = settings->max_error;
    else if (settings->max_error > 0 || trc_is_lossless(settings))
        quality.absolute = settings->max_error;
    if (settings->psnr > 0)
        quality.squared_error =
            trc_rate_error_budget(&encoder->rate, job->header.key, own_error(job));
    /* Less than one unit of error is none. */
    double unit = encoder->info.format.type == TERRACE_F32 ? FLT_TRUE_MIN : 1;
    if (quality.absolute < unit || quality.squared_error < unit * unit)
        return (trc_quality){0, INFINITY, INFINITY};
    return quality;
}

static trc_frame_job plan_frame(const terrace_encoder *encoder, const terrace_frame *frame,
                                const trc_plane *source) {
    const terrace_settings *settings = &encoder->settings;
    bool key = frame->force_key || trc_rate_key_is_due(&encoder->rate);
    /* Only a key frame can carry a peak that blank frames at the start did not show. A lossless
     * stream has one too, so that no lossy request that comes out exact is longer by it. */
    double peak = encoder->peak;
    if (peak == 0 && (key || settings->psnr > 0))
        peak = trc_find_peak(source, encoder->info.format.type, settings->threads);
    key |= peak != encoder->peak;
    trc_frame_job job = {.frame = frame,
                         .header = {.key = key,
                                    .frame_number = encoder->rate.frame_number,
                                    .tags = frame->tags,
                                    .stream = encoder->info,
                                    .peak = key ? peak : 0,
                                    .metadata = {frame->metadata, frame->metadata_size},
                                    .reference = encoder->mark},
                         .valid_pixels = trc_count_valid(source),
                         .rate = &encoder->rate,
                         .has_ceiling = trc_has_ceiling(settings)};
    if (settings->psnr > 0)
        job.usual_error = fmin(peak * pow(10, -settings->psnr / 20), FLT_MAX);
    job.quality = choose_quality(encoder, &job);
    return job;
}

static terrace_status refuse_rate(const terrace_encoder *encoder, size_t floor,
                                  terrace_error *error) {
    const terrace_format *format = &encoder->info.format;
    bool per_second = encoder->settings.bitrate > 0;
    double bits = 8 * (double)floor;
    double rate =
        per_second ? bits * encoder->rate.fps / 1000 : bits / format->width / format->height;
    /* Rounded up, so that asking for the printed figure works. */
    double digit = pow(10, ceil(log10(rate)) - 4);
    return trc_fail(error, TERRACE_ERROR_RATE,
                    "the header and the exact parts alone take %zu bytes, more than the ceiling "
                    "leaves; the floor for frames like this is %g %s",
                    floor, (1 + ceil(rate / digit)) * digit, per_second ? "kbps" : "bpp");
}

static terrace_status encode_frame(terrace_encoder *encoder, const terrace_frame *frame,
                                   terrace_packet *packet, terrace_error *error) {
    const trc_plane *source;
    TRC_TRY(check_frame(encoder, frame, error));
    TRC_TRY(trc_frame_import(encoder->coder, &frame->image, &source, error));
    trc_frame_job job = plan_frame(encoder, frame, source);
    trc_frame_result result;
    terrace_status status = trc_frame_encode(encoder->coder, &job, &result, error);
    if (status)
        return status == TERRACE_ERROR_RATE ? refuse_rate(encoder, result.charge, error) : status;
    trc_rate_record(&encoder->rate, job.header.key, own_error(&job) - result.errors.squared,
                    result.charge);
    encoder->peak = job.header.key ? job.header.peak : encoder->peak;
    encoder->mark = trc_packet_mark(result.packet.data, result.packet.size);
    *packet = (terrace_packet){.data = result.packet.data,
                               .size = result.packet.size,
                               .key = job.header.key,
                               .peak = encoder->peak,
                               .valid_pixels = job.valid_pixels,
                               .squared_error = result.errors.squared,
                               .worst_error = result.errors.worst};
    return TERRACE_OK;
}

terrace_status terrace_encode(terrace_encoder *encoder, const terrace_frame *frame,
                              terrace_packet *packet, terrace_error *error) {
    if (!encoder || !frame || !packet)
        return trc_fail(error, TERRACE_ERROR_ARGUMENT, "a required pointer is NULL");
    *packet = (terrace_packet){0};
    terrace_status status = encode_frame(encoder, frame, packet, error);
    if (status == TERRACE_ERROR_MEMORY)
        return trc_fail(error, status, "out of memory for a frame of %dx%d",
                        encoder->info.format.width, encoder->info.format.height);
    return status;
}

terrace_status terrace_encoder_reconstruction(const terrace_encoder *encoder, void *depth,
                                              size_t depth_stride) {
    if (!encoder || trc_check_depth_rows(&encoder->info.format, depth, depth_stride, NULL))
        return TERRACE_ERROR_ARGUMENT;
    if (encoder->rate.since_key == 0)
        return TERRACE_ERROR_MISSING_REFERENCE;
    trc_picture_export(trc_frame_reference(encoder->coder), &encoder->info.format, depth,
                       depth_stride, encoder->settings.threads);
    return TERRACE_OK;
}

terrace_status terrace_encoder_set_bitrate(terrace_encoder *encoder, double bitrate) {
    if (!encoder || encoder->settings.bitrate == 0 || !(bitrate > 0 && isfinite(bitrate)))
        return TERRACE_ERROR_ARGUMENT;
    encoder->settings.bitrate = bitrate;
    trc_rate_set_bitrate(&encoder->rate, bitrate);
    return TERRACE_OK;
}
