// Changes to single pixels (docs/format.md, "The sparse residual").
#ifndef PLAIN_SPARSE_RESIDUAL_H
#define PLAIN_SPARSE_RESIDUAL_H

#include "tests/plain/plane.h"

void apply_sparse_residual(bytes section, plane *frame);

#endif
