// The wavelet (docs/format/wavelet.md).
#ifndef PLAIN_WAVELET_H
#define PLAIN_WAVELET_H

#include "tests/plain/arithmetic.h"
#include "tests/plain/plane.h"

// As decode_samples, from a message that has been read as far as its step.
void decode_wavelet(message *m, integer step, plane *frame, const region_map *regions,
                    const plane *prediction);

#endif
