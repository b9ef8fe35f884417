/* Codes what is exact at every quality: the hole mask, and what the holes return as. */
#ifndef TRC_HOLES_H
#define TRC_HOLES_H

#include "encoder/tools.h"

/* Sets the packet's two sections, which last until the next call, and its fields for them. */
terrace_status trc_encode_holes(trc_tools *tools, const trc_picture *source,
                                const trc_picture *prediction, trc_packet *packet);

#endif
