/* The samples section: the syntax of its header, and decoding with the tool that it names. */
#include "common/samples.h"

#include "common/pyramid/pyramid.h"
#include "common/wavelet/wavelet.h"

void trc_code_samples_header(trc_coder *coder, trc_samples_header *header) {
    enum { RARELY = TRC_PROBABILITY_ONE / 8 };
    header->wavelet = trc_code_bit(coder, header->wavelet, RARELY);
    header->step_code = (int)trc_code_bits(coder, (uint32_t)header->step_code, 9);
    if (header->wavelet)
        return;
    header->skip_grade = (int)trc_code_bits(coder, (uint32_t)header->skip_grade, 3);
    header->bridged = trc_code_bit(coder, header->bridged, RARELY);
    bool stops = trc_code_bit(coder, header->finest > 0, RARELY);
    header->finest = stops ? (int)trc_code_bits(coder, (uint32_t)header->finest, 3) : 0;
}

int trc_step_code_near(double step) {
    int code = 0;
    while (code + 1 < TRC_STEP_CODES &&
           (double)(trc_step_of(code) + trc_step_of(code + 1)) < 2 * step)
        code++;
    return code;
}

struct trc_samples {
    trc_pyramid pyramid;
    trc_wavelet wavelet;
    trc_meter *meter;
};

trc_samples *trc_samples_create(const trc_model *model, int width, int height) {
    trc_samples *samples = calloc(1, sizeof *samples);
    if (!samples || !trc_pyramid_init(&samples->pyramid, model, trc_simd_best(), width, height) ||
        !trc_wavelet_init(&samples->wavelet, trc_simd_best(), width, height)) {
        trc_samples_destroy(samples);
        return NULL;
    }
    return samples;
}

void trc_samples_destroy(trc_samples *samples) {
    if (!samples)
        return;
    trc_pyramid_free(&samples->pyramid);
    trc_wavelet_free(&samples->wavelet);
    free(samples);
}

void trc_samples_use_meter(trc_samples *samples, trc_meter *meter) {
    samples->meter = meter;
}

terrace_status trc_samples_decode(trc_samples *samples, const uint8_t *data, size_t size,
                                  const uint8_t *cracks, trc_plane *prediction,
                                  const uint8_t *predicted_cracks, trc_plane *frame) {
    trc_coder coder = trc_coder_reader(data, size);
    coder.meter = samples->meter;
    trc_samples_header header = {0};
    trc_code_samples_header(&coder, &header);
    trc_side_info side = {cracks, prediction, predicted_cracks,
                          prediction ? prediction->samples : NULL};
    if (header.wavelet) {
        trc_wavelet_prepare(&samples->wavelet, frame, &side);
        trc_code_wavelet(&samples->wavelet, &coder, &header, NULL, frame);
    } else if (trc_pyramid_prepare(&samples->pyramid, frame, &side, header.bridged)) {
        trc_code_pyramid(&samples->pyramid, &coder, &header, NULL, frame);
    } else {
        return TERRACE_ERROR_MEMORY;
    }
    return TERRACE_OK;
}
