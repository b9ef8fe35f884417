/* The wavelet's memory, and its walk from the top lattice to the pixels. */
#include <string.h>

#include "common/samples_header.h"
#include "common/steps.h"
#include "common/wavelet/pass.h"

bool trc_wavelet_init(trc_wavelet *quick, int width, int height) {
    *quick = (trc_wavelet){.marks = malloc((size_t)width + 2)};
    for (int k = 0; k < 2; k++)
        quick->traces[k] = calloc((size_t)(width >> (k + 1)) + 3,
                                  ((size_t)(height >> (k + 1)) + 3) * sizeof(uint16_t));
    return trc_lattices_init(&quick->lattices, width, height) && quick->marks && quick->traces[0] &&
           quick->traces[1];
}

void trc_wavelet_free(trc_wavelet *quick) {
    trc_lattices_free(&quick->lattices);
    free(quick->traces[0]);
    free(quick->traces[1]);
    free(quick->marks);
}

/* What the prediction lacks is taken from the left, or else from above. */
static void lay_reference(int32_t *values, const trc_plane *frame, const trc_plane *prediction) {
    int shift = trc_wavelet_shift(frame);
    int32_t lowest = frame->lowest, highest = frame->highest;
    ptrdiff_t width = frame->width, pixels = (ptrdiff_t)trc_plane_pixels(frame);
    const int32_t *samples = prediction->samples;
    for (ptrdiff_t i = 0; i < pixels; i++)
        values[i] = (samples[i] < lowest    ? lowest
                     : samples[i] > highest ? highest
                                            : samples[i])
                    << shift;
    const uint8_t *gaps = prediction->holes, *gap = memchr(gaps, 1, (size_t)pixels);
    for (ptrdiff_t i = gap ? gap - gaps : pixels; i < pixels; i++)
        if (gaps[i] && i > 0)
            values[i] = values[i % width ? i - 1 : i - width];
}

TRC_WIDEN(lay_reference, (int32_t * values, const trc_plane *frame, const trc_plane *prediction),
          (values, frame, prediction))

bool trc_wavelet_prepare(trc_wavelet *quick, const trc_plane *frame, const uint8_t *cracks,
                         trc_plane *prediction) {
    trc_lattices_build(&quick->lattices, frame->holes, cracks);
    quick->predicted = prediction != NULL;
    if (!prediction)
        return true;
    quick->reference = prediction->samples;
    TRC_WIDEST(quick->lattices.simd, lay_reference)(quick->reference, frame, prediction);
    trc_lift_forward(&quick->lattices, quick->reference);
    return true;
}

int32_t trc_wavelet_step(const trc_wavelet_pass *pass, int k, int norm) {
    enum { FINEST = 2, SCALE = 64 >> (TRC_VALUE_BITS - TRC_LIFTING_BITS) };
    return (int32_t)trc_clamp(trc_step_of(pass->step_code) * SCALE / norm >> k, FINEST,
                              TRC_LIFTING_LIMIT);
}

static void round_row(const trc_plane *frame, ptrdiff_t y) {
    int shift = trc_wavelet_shift(frame);
    int32_t *restrict row = frame->samples + y * frame->width, half = 1 << shift >> 1;
    int32_t lowest = frame->lowest, highest = frame->highest;
    const uint8_t *holes = frame->holes + y * frame->width;
    for (ptrdiff_t x = 0, width = frame->width; x < width; x++) {
        int32_t sample = (row[x] + half) >> shift;
        sample = sample < lowest ? lowest : sample;
        row[x] = (sample > highest ? highest : sample) & (holes[x] - 1);
    }
}

TRC_WIDEN(round_row, (const trc_plane *frame, ptrdiff_t y), (frame, y))

void trc_code_wavelet(trc_wavelet *quick, trc_coder *coder, int step_code,
                      trc_wavelet_chooser *chooser, const trc_plane *frame) {
    const trc_lattices *lattices = &quick->lattices;
    trc_wavelet_pass pass = {.quick = quick,
                             .coder = coder,
                             .chooser = chooser,
                             .plane = frame->samples,
                             .step_code = step_code};
    trc_code_top_point(&pass);
    for (int k = lattices->top - 1; k >= 0; k--) {
        int height = lattices->levels[k].height;
        trc_code_tiles(&pass, k);
        trc_unlift_columns(lattices, k, pass.plane);
        for (int y = 1; y < height; y += 2)
            trc_code_strays(&pass, k, y, TRC_COLUMN_STRAY);
        for (int y = 0; y < height + 2; y++) {
            if (y < height)
                trc_unlift_row(lattices, k, y, pass.plane);
            if (y >= 1 && y <= height)
                trc_code_strays(&pass, k, y - 1, TRC_ROW_STRAY);
            if (y >= 2 && k == 0)
                TRC_WIDEST(lattices->simd, round_row)(frame, y - 2);
        }
    }
    if (!lattices->top)
        round_row(frame, 0);
}
