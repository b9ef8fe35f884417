/* The annex of a packet's header: metadata that changes no sample, so that older decoders can skip
 * it. */
#ifndef TRC_ANNEX_H
#define TRC_ANNEX_H

#include "common/bitstream/bits.h"
#include "common/bitstream/packet.h"

/* The bytes that the packet's annex takes: 0 if it has nothing to say. */
size_t trc_annex_size(const trc_packet *packet);

/* Writes or reads the annex with its size. A reader ignores what it cannot make sense of, and fails
 * only if the size runs past the packet. */
void trc_code_annex(trc_bits *bits, trc_packet *packet);

#endif
