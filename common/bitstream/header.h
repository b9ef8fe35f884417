/* The syntax of a packet's header. */
#ifndef TRC_HEADER_H
#define TRC_HEADER_H

#include "common/bitstream/bits.h"
#include "common/bitstream/packet.h"

enum {
    TRC_FORMAT_VERSION = 2, /* the latest; a packet states the first that has its syntax */

    TRC_MARK_BITS = 24
};

/* Writes the header, or reads it into a zeroed packet. `body` is the size of header and sections
 * together, which only a reader needs. Fails on an unknown version, model or tool; what is merely
 * impossible sets bits->failed. */
terrace_status trc_code_header(trc_bits *bits, trc_packet *packet, size_t body,
                               terrace_error *error);

#endif
