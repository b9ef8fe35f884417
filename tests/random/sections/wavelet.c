/* Random choices in the wavelet: tiles open and lean by chance, and indices are mostly rounded.
 */
#include <stdlib.h>

#include "common/samples_header.h"
#include "common/wavelet/wavelet.h"
#include "tests/random/sections/sections.h"

typedef struct {
    trc_wavelet_chooser chooser; /* first, so that the walk's calls find the rest */
    whims *whims;
    int leaning; /* in 4 */
    bool coarse; /* the row of tiles has few cells, and all are heeded */
} fickle_chooser;

static void start_row(trc_wavelet_chooser *chooser, const trc_tile_row *row) {
    ((fickle_chooser *)chooser)->coarse = row->lattice->evens * row->lattice->height < 128;
}

static bool leans(trc_wavelet_chooser *chooser, int x, const trc_bit_model *model) {
    const fickle_chooser *f = (fickle_chooser *)chooser;
    (void)x, (void)model;
    return from_to(f->whims->c, 1, 4) <= f->leaning;
}

static bool opens(trc_wavelet_chooser *chooser, int x, bool leaning, const trc_bit_model *model) {
    const fickle_chooser *f = (fickle_chooser *)chooser;
    const whims *w = f->whims;
    (void)x, (void)leaning, (void)model;
    return (f->coarse || one_in(w->c, w->heeded)) != one_in(w->c, w->wild_flags);
}

static int32_t choose_index(const whims *w, int32_t error, int32_t step) {
    if (one_in(w->c, w->wild_indices))
        return (int32_t)any_signed(w->c, one_in(w->c, 4) ? TRC_LARGEST_SIZE : 4);
    return (int32_t)trc_clamp(error / step, -TRC_LARGEST_SIZE, TRC_LARGEST_SIZE);
}

static void quantise(trc_wavelet_chooser *chooser, const trc_tile_row *row,
                     const trc_wavelet_cell *cell, const int32_t *plane,
                     int32_t indices[TRC_CELL_DETAILS]) {
    for (int d = 0; d < TRC_CELL_DETAILS; d++) {
        ptrdiff_t at = cell->at + row->offsets[d];
        if (cell->present[d])
            indices[d] = choose_index(((fickle_chooser *)chooser)->whims,
                                      chooser->targets[at] - plane[at], row->steps[d]);
    }
}

static int32_t quantise_stray(trc_wavelet_chooser *chooser, int32_t error, int32_t step,
                              const trc_bit_model *nonzero) {
    const whims *w = ((fickle_chooser *)chooser)->whims;
    (void)nonzero;
    return one_in(w->c, w->heeded) ? choose_index(w, error, step) : 0;
}

void write_wavelet(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out) {
    trc_plane copy = working_copy(on);
    trc_wavelet quick;
    if (!trc_wavelet_init(&quick, source->width, source->height) ||
        !trc_wavelet_prepare(&quick, source, on->cracks, on->prediction ? &copy : NULL))
        must(NULL);
    int32_t *targets = new_values(source);
    for (size_t i = 0; i < trc_plane_pixels(source); i++)
        targets[i] = source->samples[i] << trc_wavelet_shift(source);
    trc_lift_forward(&quick.lattices, targets);
    fickle_chooser f = {.chooser = {targets, start_row, leans, opens, quantise, quantise_stray},
                        .whims = w,
                        .leaning = from_to(w->c, 0, 4)};
    trc_samples_header header = {
        .quick = true, .step_code = trc_step_code_near(ldexp(step, trc_value_shift(source)))};
    trc_coder coder = trc_coder_writer(out);
    trc_code_samples_header(&coder, &header);
    trc_code_wavelet(&quick, &coder, header.step_code, &f.chooser, &on->plane);
    trc_coder_finish(&coder);
    trc_wavelet_free(&quick);
    free(targets);
    free(copy.samples);
}
