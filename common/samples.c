/* Reads the samples part of a packet, with the tool that it names. */
#include "common/samples.h"

#include "common/pyramid/pyramid.h"
#include "common/wavelet/wavelet.h"

struct trc_samples {
    trc_pyramid pyramid;
    trc_wavelet quick;
};

trc_samples *trc_samples_create(const trc_model *model, int width, int height) {
    trc_samples *samples = calloc(1, sizeof *samples);
    if (!samples || !trc_pyramid_init(&samples->pyramid, model, width, height) ||
        !trc_wavelet_init(&samples->quick, width, height)) {
        trc_samples_destroy(samples);
        return NULL;
    }
    return samples;
}

void trc_samples_destroy(trc_samples *samples) {
    if (!samples)
        return;
    trc_pyramid_free(&samples->pyramid);
    trc_wavelet_free(&samples->quick);
    free(samples);
}

terrace_status trc_samples_decode(trc_samples *samples, const uint8_t *data, size_t size,
                                  const uint8_t *cracks, trc_plane *prediction,
                                  const uint8_t *predicted_cracks, trc_plane *frame) {
    trc_coder coder = trc_coder_reader(data, size);
    trc_samples_header header = {0};
    trc_code_samples_header(&coder, &header);
    trc_layout layout = {cracks, header.bridged, prediction, predicted_cracks};
    if (header.quick ? !trc_wavelet_prepare(&samples->quick, frame, cracks, prediction)
                     : !trc_pyramid_prepare(&samples->pyramid, frame, &layout))
        return TERRACE_ERROR_MEMORY;
    if (header.quick)
        trc_code_wavelet(&samples->quick, &coder, header.step_code, NULL, frame);
    else
        trc_code_pyramid(&samples->pyramid, &coder, &header, NULL, frame);
    return TERRACE_OK;
}
