/* Random choices in the wavelet: tiles are coded and inter by chance, and indices mostly rounded.
 */
#include <stdlib.h>

#include "common/samples_header.h"
#include "common/wavelet/wavelet.h"
#include "tests/random/sections/sections.h"

typedef struct {
    trc_wavelet_chooser chooser; /* first, so that its functions can find the rest */
    whims *whims;
    int inter_share; /* of the tiles, in quarters */
    bool coarse;     /* the row of tiles has few cells, and all are coded */
} random_chooser;

static void start_row(trc_wavelet_chooser *chooser, const trc_tile_row *row) {
    ((random_chooser *)chooser)->coarse = row->lattice->evens * row->lattice->height < 128;
}

static bool is_inter(trc_wavelet_chooser *chooser, int x, const trc_bit_model *model) {
    const random_chooser *f = (random_chooser *)chooser;
    (void)x, (void)model;
    return from_to(f->whims->c, 1, 4) <= f->inter_share;
}

static bool is_coded(trc_wavelet_chooser *chooser, int x, bool inter, const trc_bit_model *model) {
    const random_chooser *f = (random_chooser *)chooser;
    const whims *w = f->whims;
    (void)x, (void)inter, (void)model;
    return (f->coarse || one_in(w->c, w->heeded)) != one_in(w->c, w->wild_flags);
}

static int32_t choose_index(const whims *w, int32_t error, int32_t step) {
    if (one_in(w->c, w->wild_indices))
        return (int32_t)any_signed(w->c, one_in(w->c, 4) ? TRC_MAX_INDEX : 4);
    return (int32_t)trc_clamp(error / step, -TRC_MAX_INDEX, TRC_MAX_INDEX);
}

static void quantise(trc_wavelet_chooser *chooser, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_SUBBANDS]) {
    for (int d = 0; d < TRC_SUBBANDS; d++) {
        ptrdiff_t at = cell->at + row->offsets[d];
        if (cell->present[d])
            indices[d] = choose_index(((random_chooser *)chooser)->whims,
                                      chooser->targets[at] - plane[at], row->steps[d]);
    }
}

static int32_t quantise_isolated(trc_wavelet_chooser *chooser, int32_t error, int32_t step,
                                 const trc_bit_model *nonzero) {
    const whims *w = ((random_chooser *)chooser)->whims;
    (void)nonzero;
    return one_in(w->c, w->heeded) ? choose_index(w, error, step) : 0;
}

void write_wavelet(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out) {
    trc_side_info side = {on->cracks, on->prediction, NULL, new_values(source)};
    trc_wavelet wavelet;
    if (!trc_wavelet_init(&wavelet, trc_simd_best(), source->width, source->height))
        must(NULL);
    trc_wavelet_prepare(&wavelet, source, &side);
    int32_t *targets = new_values(source);
    trc_wavelet_transform(&wavelet, source, source->samples, NULL, targets);

    random_chooser f = {
        .chooser = {targets, start_row, is_inter, is_coded, quantise, quantise_isolated},
        .whims = w,
        .inter_share = from_to(w->c, 0, 4)};
    trc_samples_header header = {
        .wavelet = true, .step_code = trc_step_code_near(ldexp(step, trc_value_shift(source)))};
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &header);
    trc_code_wavelet(&wavelet, &coder, &header, &f.chooser, &on->plane);
    trc_coder_finish(&coder);
    trc_wavelet_free(&wavelet);
    free(targets);
    free(side.reference);
}
