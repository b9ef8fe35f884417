/* Random values for the fields of a header. */
#ifndef RANDOM_METADATA_H
#define RANDOM_METADATA_H

#include "common/bitstream/packet.h"
#include "tests/random/choices.h"

terrace_format choose_format(choices *c);

/* The camera, frame rate and peak of a key frame, and the tags of any. */
void choose_description(choices *c, trc_packet *packet);

trc_float_map choose_float_map(choices *c);

/* A float's bits, often those of a zero, an infinity or a NaN. */
int32_t choose_float_pattern(choices *c);

#endif
