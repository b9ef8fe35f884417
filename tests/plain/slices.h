// A section's parts (docs/format.md, "Slices").
#ifndef PLAIN_SLICES_H
#define PLAIN_SLICES_H

#include "tests/plain/conventions.h"

typedef struct {
    bytes part;
    integer first, rows;
} slice;

typedef struct {
    integer count;
    slice each[64];
} slice_list;

// A section that is not sliced is one slice.
slice_list split_slices(bytes section, bool sliced, integer n, integer height);

#endif
