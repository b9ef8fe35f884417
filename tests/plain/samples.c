// The samples section: the fields that its two tools share, and the choice between them.
#include "tests/plain/samples.h"

#include "tests/plain/pyramid/pyramid.h"
#include "tests/plain/wavelet/wavelet.h"

void decode_samples(bytes section, plane *frame, const region_map *regions, const plane *prediction,
                    const region_map *predicted_regions) {
    message m = start_message(section);
    bool is_wavelet = bit(&m, 8192);
    integer code = bits(&m, 9);
    integer step = shl(16 + code % 16, code / 16);
    if (is_wavelet)
        decode_wavelet(&m, step, frame, regions, prediction);
    else
        decode_pyramid(&m, step, frame, regions, prediction, predicted_regions);
}
