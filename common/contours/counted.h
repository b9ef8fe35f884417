/* The quick coder of region maps: a chain code whose odds are counted within the frame. */
#ifndef TRC_COUNTED_H
#define TRC_COUNTED_H

#include "common/contours/corners.h"
#include "common/entropy/coder.h"

/* Writes the corners' true cracks, or reads cracks into them. */
void trc_code_counted(const trc_corners *corners, trc_coder *coder);

#endif
