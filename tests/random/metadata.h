/* Random values for the fields of a header. */
#ifndef RANDOM_METADATA_H
#define RANDOM_METADATA_H

#include "common/bitstream/packet.h"
#include "tests/random/choices.h"

terrace_format choose_format(choices *c);

/* The camera, frame rate and peak of a key frame, and the tags and annex of any. The metadata is
 * kept in `bytes`. */
void choose_description(choices *c, terrace_sample_type type, trc_packet *packet,
                        trc_buffer *bytes);

/* Makes a later view's key packet take much, or little, from the first view's. */
void choose_shared_fields(choices *c, const trc_packet *first, trc_packet *packet);

/* One that suits the type. */
trc_float_map choose_value_map(choices *c, const terrace_format *format);

/* Mostly samples of the plane, and runs of their neighbours. */
trc_markers choose_markers(choices *c, const trc_plane *plane, bool mapped);

/* Often one at an end of the type, or that of zero. */
int32_t choose_rank(choices *c, terrace_sample_type type);

#endif
