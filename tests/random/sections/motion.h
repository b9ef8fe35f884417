/* Writes the motion section of a packet that is predicted from another view. */
#ifndef RANDOM_SECTIONS_MOTION_H
#define RANDOM_SECTIONS_MOTION_H

#include "common/buffer.h"
#include "common/picture.h"
#include "tests/random/choices.h"

/* Leaves in `prediction` what a decoder must come to. The section may be empty. */
void write_view_motion(choices *c, const trc_picture *reference, trc_picture *prediction,
                       trc_buffer *out);

#endif
