/* A clip's trip through the public interface, with every promise checked on the way. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/format.h"
#include "tests/support/clip.h"

typedef struct {
    double squared, worst;
    int64_t valid;
} tally;

terrace_settings trip_settings(const clip *source) {
    terrace_settings settings;
    terrace_settings_defaults(&settings);
    settings.frame_count = source->frames;
    return settings;
}

static bool is_hole(const terrace_stream_info *info, double value) {
    for (int i = 0; i < info->nodata_count; i++)
        if (value == (info->format.type == TERRACE_F32 ? (float)info->nodata[i] : info->nodata[i]))
            return true;
    return !isfinite(value) || (value == 0 && info->format.holes == TERRACE_HOLES_ZERO);
}

static tally check_samples(const clip *source, const clip *decoded, int frame,
                           const terrace_settings *settings) {
    const terrace_format *format = &source->info.format;
    bool lossless = !settings->max_error && !settings->psnr && !settings->bpp && !settings->bitrate;
    size_t size = trc_sample_bytes(format->type), pixels = clip_pixels(source);
    tally sums = {0};
    for (size_t i = frame * pixels; i < (frame + 1) * pixels; i++) {
        double value = clip_get(source, i), got = clip_get(decoded, i), error = fabs(got - value);
        bool hole = is_hole(&decoded->info, value);
        double bound = settings->max_error * (settings->relative_error ? fabs(value) : 1);
        bool good = hole || lossless
                        ? !memcmp(source->depth + i * size, decoded->depth + i * size, size)
                        : !is_hole(&decoded->info, got) && (!settings->max_error || error <= bound);
        if (!good || (!hole && format->max_value && got > format->max_value))
            fail_msg("sample %zu of frame %d was %.9g and is %.9g", i % pixels, frame, value, got);
        if (!hole)
            sums = (tally){sums.squared + error * error, fmax(sums.worst, error), sums.valid + 1};
    }
    return sums;
}

static tally check_dropped(const clip *decoded, int frame) {
    size_t bytes = clip_frame_bytes(decoded);
    if (frame > 0)
        assert_memory_equal(decoded->depth + frame * bytes, decoded->depth + (frame - 1) * bytes,
                            bytes);
    for (size_t i = 0; frame == 0 && i < clip_pixels(decoded); i++)
        assert_true(clip_get(decoded, i) == 0 || isnan(clip_get(decoded, i)));
    return (tally){0};
}

static void check_ceilings(const trip *self, const terrace_settings *settings, int frames) {
    const clip *decoded = &self->decoded;
    bool whole = settings->frame_count == 0 || settings->frame_count == frames;
    double bits = 8 * (double)self->starts[frames];
    if (settings->bpp && whole)
        assert_true(bits <= settings->bpp * (double)clip_pixels(decoded) * frames + 1e-6);
    if (!settings->bitrate)
        return;
    double fps = (double)decoded->info.fps_numerator / decoded->info.fps_denominator;
    int first = (int)fmax(0, frames - ceil(2 * fps));
    assert_true(bits - 8 * (double)self->starts[first] <= 1.05 * 2000 * settings->bitrate);
    if (settings->frame_count == frames)
        assert_true(bits <= 1000 * settings->bitrate * frames / fps + 1e-6);
}

/* Decodes the packet into the trip's next frame, and compares it with the encoder's. */
static void receive(trip *self, terrace_decoder *decoder, const terrace_encoder *encoder,
                    const terrace_packet *packet, int frame) {
    trc_buffer_append(&self->bytes, packet->data, packet->size);
    self->starts[frame + 1] = self->bytes.size;
    terrace_packet_info info;
    terrace_error error;
    if (terrace_decode(decoder, packet->data, packet->size, &info, &error))
        fail_msg("frame %d: %s", frame, error.message);
    assert_int_equal(info.frame_number, frame);
    assert_int_equal(info.key, packet->key);
    assert_true(info.peak == packet->peak);
    assert_int_equal(info.dropped, packet->dropped);
    const terrace_stream_info *sent = terrace_encoder_stream(encoder);
    assert_int_equal(info.stream.nodata_count, sent->nodata_count);
    assert_memory_equal(info.stream.nodata, sent->nodata, sent->nodata_count * sizeof(double));
    self->decoded.info = info.stream;
    self->dropped += packet->dropped;
    size_t sum = 0, bytes = clip_frame_bytes(&self->decoded), stride = clip_stride(&self->decoded);
    for (int part = 0; part < TERRACE_PART_COUNT; part++) {
        sum += info.part_sizes[part];
        self->parts[part] += info.part_sizes[part];
    }
    assert_int_equal(sum, packet->size);
    assert_true(packet->size <= bytes + bytes / 100 + 100);
    uint8_t *decoded = self->decoded.depth + frame * bytes, *expected = malloc(bytes);
    assert_non_null(expected);
    assert_int_equal(terrace_decoder_frame(decoder, decoded, stride), TERRACE_OK);
    assert_int_equal(terrace_encoder_reconstruction(encoder, expected, stride), TERRACE_OK);
    if (memcmp(decoded, expected, bytes) != 0)
        fail_msg("frame %d does not decode to the encoder's reconstruction", frame);
    free(expected);
}

terrace_status trip_try(const clip *source, const terrace_settings *settings, trip *result,
                        terrace_error *error) {
    *result = (trip){.starts = calloc((size_t)source->frames + 1, sizeof(size_t)),
                     .decoded = clip_blank(source->info.format, source->frames)};
    result->decoded.info = source->info;
    terrace_encoder *encoder;
    terrace_decoder *decoder;
    assert_int_equal(terrace_decoder_create(NULL, &decoder, NULL), TERRACE_OK);
    terrace_decoder_set_threads(decoder, settings->threads);
    terrace_status status = terrace_encoder_create(&source->info, settings, &encoder, error);
    for (int i = 0; !status && i < source->frames; i++) {
        terrace_frame frame = clip_frame(source, i);
        status = terrace_encoder_preview(encoder, &frame, error);
    }
    tally group = {0};
    for (int i = 0; !status && i < source->frames; i++) {
        terrace_frame frame = clip_frame(source, i);
        terrace_packet packet;
        status = terrace_encode(encoder, &frame, &packet, error);
        if (status)
            break;
        receive(result, decoder, encoder, &packet, i);
        tally sums = packet.dropped ? check_dropped(&result->decoded, i)
                                    : check_samples(source, &result->decoded, i, settings);
        assert_int_equal(packet.valid_pixels, sums.valid);
        assert_true(packet.worst_error == sums.worst);
        assert_true(fabs(packet.squared_error - sums.squared) <= 1e-9 * sums.squared);
        group.squared = sums.squared + (packet.key ? 0 : group.squared);
        group.valid = sums.valid + (packet.key ? 0 : group.valid);
        if (settings->psnr && group.squared > 0)
            assert_true(
                10 * log10(packet.peak * packet.peak * (double)group.valid / group.squared) >=
                settings->psnr);
        result->peak = packet.peak;
        check_ceilings(result, settings, i + 1);
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    return status;
}

trip trip_run(const clip *source, const terrace_settings *settings) {
    trip result;
    terrace_error error;
    if (trip_try(source, settings, &result, &error))
        fail_msg("%s", error.message);
    return result;
}

void trip_free(trip *self) {
    trc_buffer_free(&self->bytes);
    free(self->starts);
    clip_free(&self->decoded);
}

size_t trip_bytes(const clip *source, const terrace_settings *settings) {
    trip result = trip_run(source, settings);
    size_t size = result.bytes.size;
    trip_free(&result);
    return size;
}
