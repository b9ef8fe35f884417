/* The wavelet's memory, and its order of work from the top lattice down to the pixels. */
#include <string.h>

#include "common/dsp/scan.h"
#include "common/wavelet/coefficients.h"

enum { MARGIN = TRC_LATTICE_MARGIN };

static size_t flag_bytes(const trc_lattice *lattice) {
    return (size_t)lattice->stride * (size_t)(lattice->height + 2 * MARGIN);
}

bool trc_wavelet_init(trc_wavelet *wavelet, trc_simd simd, int width, int height) {
    *wavelet = (trc_wavelet){.kernels = trc_wavelet_kernels_for(simd),
                             .work = calloc((size_t)width + 4 * MARGIN, sizeof(int32_t)),
                             .tile_summaries = malloc((size_t)width + 2)};
    for (int k = 0; k < 2; k++)
        wavelet->cell_summaries[k] = calloc((size_t)(width >> (k + 1)) + 3,
                                            ((size_t)(height >> (k + 1)) + 3) * sizeof(uint16_t));
    for (int k = 0, w = width, h = height;; k++, w = (w + 1) / 2, h = (h + 1) / 2) {
        wavelet->lattices[k] = (trc_lattice){.k = k,
                                             .width = w,
                                             .height = h,
                                             .evens = (w + 1) / 2,
                                             .odds = w / 2,
                                             .pitch = (ptrdiff_t)width << k,
                                             .stride = w + 3 * MARGIN,
                                             .to_odds = (w + 1) / 2 + MARGIN};
        wavelet->uncleared += flag_bytes(&wavelet->lattices[k]);
        wavelet->top = k;
        if (w == 1 && h == 1)
            break;
    }
    uint8_t *next = wavelet->flags = malloc(wavelet->uncleared);
    for (int k = 0; next && k <= wavelet->top; next += flag_bytes(&wavelet->lattices[k++]))
        wavelet->lattices[k].flags = next + MARGIN * wavelet->lattices[k].stride + MARGIN;
    return next && wavelet->work && wavelet->tile_summaries && wavelet->cell_summaries[0] &&
           wavelet->cell_summaries[1];
}

void trc_wavelet_free(trc_wavelet *wavelet) {
    free(wavelet->flags);
    free(wavelet->work);
    free(wavelet->cell_summaries[0]);
    free(wavelet->cell_summaries[1]);
    free(wavelet->tile_summaries);
}

void trc_wavelet_transform(trc_wavelet *wavelet, const trc_plane *frame, const int32_t *samples,
                           const uint8_t *gaps, int32_t *coefficients) {
    ptrdiff_t width = frame->width, pixels = (ptrdiff_t)trc_plane_pixels(frame);
    wavelet->kernels->load(frame, samples, coefficients);
    /* A missing sample is taken from the left, or else from above. */
    for (ptrdiff_t i = 1; gaps && (i = trc_scan(gaps, i, pixels, 1)) < pixels;)
        for (; i < pixels && gaps[i]; i++)
            coefficients[i] = coefficients[i % width ? i - 1 : i - width];
    for (int k = 0; k < wavelet->top; k++)
        wavelet->kernels->forward(&wavelet->lattices[k], coefficients, wavelet->work);
}

void trc_wavelet_prepare(trc_wavelet *wavelet, const trc_plane *frame, const trc_side_info *side) {
    /* The margins are set on first use, so that a decoder of other streams never touches them. */
    memset(wavelet->flags, TRC_OUTSIDE, wavelet->uncleared);
    wavelet->uncleared = 0;
    for (int k = 0; k <= wavelet->top; k++)
        wavelet->kernels->find_flags(&wavelet->lattices[k], frame->holes, side->cracks,
                                     (uint8_t *)wavelet->work);
    wavelet->reference = side->prediction ? side->reference : NULL;
    if (side->prediction)
        trc_wavelet_transform(wavelet, frame, side->prediction->samples, side->prediction->holes,
                              side->reference);
}

void trc_code_wavelet(trc_wavelet *wavelet, trc_coder *coder, const trc_samples_header *header,
                      trc_wavelet_chooser *chooser, const trc_plane *frame) {
    const trc_wavelet_kernels *kernels = wavelet->kernels;
    trc_wavelet_pass pass = {wavelet, coder, chooser, frame->samples,
                             trc_step_of(header->step_code)};
    trc_detail_contexts details = {0};
    trc_isolated_contexts isolated = {0};
    trc_code_top_point(&pass, &isolated);
    for (int k = wavelet->top - 1; k >= 0; k--) {
        const trc_lattice *lattice = &wavelet->lattices[k];
        trc_code_tiles(&pass, &details, k);
        kernels->inverse_columns(lattice, pass.plane);
        for (int y = 1; y < lattice->height; y += 2)
            trc_code_isolated(&pass, &isolated, k, y, TRC_COLUMN_ISOLATED);
        /* Isolated samples read the rows above and below, so each step lags the last by a row. */
        for (int y = 0; y < lattice->height + 2; y++) {
            if (y < lattice->height)
                kernels->inverse_row(lattice, y, pass.plane + y * lattice->pitch, wavelet->work);
            if (y >= 1 && y <= lattice->height)
                trc_code_isolated(&pass, &isolated, k, y - 1, TRC_ROW_ISOLATED);
            if (y >= 2 && k == 0)
                kernels->round_row(frame, y - 2);
        }
    }
    if (!wavelet->top)
        kernels->round_row(frame, 0);
}
