// The pyramid's header and order of decoding ("Header and order").
#include "tests/plain/pyramid/pyramid.h"

#include "tests/plain/pyramid/parts.h"

void decode_pyramid(message *m, integer step, plane *frame, const region_map *regions,
                    const plane *prediction, const region_map *predicted_regions) {
    pyramid p = {.message = m, .frame = frame, .regions = regions, .step = step};
    p.skip_grade = bits(m, 3);
    p.bridged = bit(m, 8192);
    p.finest = bit(m, 8192) ? bits(m, 3) : 0;
    p.shift = 25 - bitlength(frame->highest | 1);
    p.low = shl(frame->lowest, p.shift);
    p.high = shl(frame->highest, p.shift);

    build_shape(&p);
    if (prediction) {
        p.predicted = true;
        make_reference(&p, prediction, predicted_regions);
    }
    decode_roots(&p, p.top);
    for (integer k = p.top; k >= 1; k--) {
        split_level(&p, k);
        decode_roots(&p, k - 1);
    }

    for (integer i = 0; i < frame->width * frame->height; i++)
        if (!frame->hole[i])
            frame->sample[i] =
                shr(p.levels[0].cells[i].nodes->value + shl(1, p.shift) / 2, p.shift);
}
