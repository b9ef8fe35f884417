// The wavelet's order of decoding ("Order").
#include "tests/plain/wavelet/wavelet.h"

#include "tests/plain/wavelet/parts.h"

static void decode_lattice(quick *q, integer k) {
    lattice *l = &q->lattices[k];
    const lattice *above = &q->lattices[k + 1];
    for (integer j = 0; j < above->height; j++)
        for (integer i = 0; i < above->width; i++)
            point_at(l, 2 * i, 2 * j)->value = point_at(above, i, j)->value;
    decode_tiles(q, k);
    unlift(l, COLUMN);
    decode_strays(q, k, COLUMN);
    unlift(l, ROW);
    limit_points(l);
    decode_strays(q, k, ROW);
}

void decode_wavelet(message *m, integer step, plane *frame, const region_map *regions,
                    const plane *prediction) {
    quick q = {.message = m, .step = step, .shift = 23 - bitlength(frame->highest | 1)};
    q.top = build_lattices(q.lattices, frame, regions);
    if (prediction) {
        q.predicted = true;
        make_wavelet_reference(&q, frame, regions, prediction);
    }
    decode_top_point(&q);
    for (integer k = q.top - 1; k >= 0; k--)
        decode_lattice(&q, k);

    for (integer i = 0; i < frame->width * frame->height; i++) {
        integer rounded = shr(q.lattices[0].points[i].value + shl(1, q.shift) / 2, q.shift);
        if (!frame->hole[i])
            frame->sample[i] = clamp(rounded, frame->lowest, frame->highest);
    }
}
