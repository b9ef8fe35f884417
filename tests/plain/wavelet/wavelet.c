// The wavelet's order of decoding ("Order").
#include "tests/plain/wavelet/wavelet.h"

#include "tests/plain/wavelet/parts.h"

static void decode_lattice(wavelet *w, integer k) {
    lattice *l = &w->lattices[k];
    const lattice *above = &w->lattices[k + 1];
    for (integer j = 0; j < above->height; j++)
        for (integer i = 0; i < above->width; i++)
            point_at(l, 2 * i, 2 * j)->value = point_at(above, i, j)->value;
    decode_tiles(w, k);
    unlift(l, COLUMN);
    decode_isolated(w, k, COLUMN);
    unlift(l, ROW);
    limit_points(l);
    decode_isolated(w, k, ROW);
}

void decode_wavelet(message *m, integer step, plane *frame, const region_map *regions,
                    const plane *prediction) {
    wavelet w = {.message = m, .step = step, .shift = 23 - bitlength(frame->highest | 1)};
    w.top = build_lattices(w.lattices, frame, regions);
    if (prediction) {
        w.predicted = true;
        make_wavelet_reference(&w, frame, regions, prediction);
    }
    decode_top_point(&w);
    for (integer k = w.top - 1; k >= 0; k--)
        decode_lattice(&w, k);

    for (integer i = 0; i < frame->width * frame->height; i++) {
        integer rounded = shr(w.lattices[0].points[i].value + shl(1, w.shift) / 2, w.shift);
        if (!frame->hole[i])
            frame->sample[i] = clamp(rounded, frame->lowest, frame->highest);
    }
}
