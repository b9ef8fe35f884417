// Constant regions (docs/format/labels.md).
#ifndef PLAIN_LABELS_H
#define PLAIN_LABELS_H

#include "tests/plain/plane.h"

// The prediction may be NULL.
void decode_labels(bytes section, plane *frame, const plane *prediction);

#endif
