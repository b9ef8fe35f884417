// The samples section (docs/format/samples.md and wavelet.md).
#ifndef PLAIN_SAMPLES_H
#define PLAIN_SAMPLES_H

#include "tests/plain/plane.h"

// Gives every valid pixel of `frame` its sample. Its size, range and holes are set, and its samples
// are 0. `regions` is never NULL; either prediction may be. A slice comes as a whole frame.
void decode_samples(bytes section, plane *frame, const region_map *regions, const plane *prediction,
                    const region_map *predicted_regions);

#endif
